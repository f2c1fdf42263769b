// One loop for each function. It is compiled with and without the optimizer, which PREFIX tells apart.
#define _GNU_SOURCE
#include "functions.inc"
#include <math.h>

#define JOIN(prefix, name) prefix##name
#define NAMED(prefix, name) JOIN(prefix, name)
#define LOOP(T, name, call, low, high)                                                 \
  void NAMED(PREFIX, name)(long n, const T *x, const T *y, T *results, T *second) {    \
    for (long i = 0; i < n; i++) {                                                     \
      T first;                                                                         \
      results[i] = call;                                                               \
    }                                                                                  \
  }
FUNCTIONS(LOOP)
