// The guard must not scan a local for zeros, however long the way from its address to an element is.
// bench: no
#include "case.h"
#include <stdlib.h>

#define W(k) w[o][o][o][o][o][o][o][o][o][o][o][k]

KERNEL void kernel(long n, long p, long m, double *restrict *restrict a, const double *restrict b, double *restrict c, long o) {
  for (long i = 0; i < n; i++) {
    double w[2][2][2][2][2][2][2][2][2][2][2][64];
    for (long k = 0; k < p; k++) {
      W(k) = a[i][k];
      if (k > 0 && W(k - 1) != 0)
        for (long j = 0; j < m; j++) c[i * m + j] += b[k * m + j];
    }
  }
}

KERNEL void fill_stack(void) {
  volatile double stale[200000];
  for (int i = 0; i < 200000; i++) stale[i] = 1;
}

int main(void) {
  long n = 64 + case_size(64), p = 30 + case_size(31), m = 128 + case_size(128);
  double *a = case_f64(n * p), *b = case_f64(p * m), *c = case_f64(n * m), **rows = malloc(n * sizeof *rows);
  for (long i = 0; i < n * p; i += 3) a[i] = 0;
  for (long i = 0; i < n; i++) rows[i] = a + i * p;
  fill_stack();
  TIMED(kernel(n, p, m, rows, b, c, case_size(1) - 1));
}
