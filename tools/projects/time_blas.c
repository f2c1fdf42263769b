// Prints the seconds that four routines of a Fortran BLAS take: the least of three calls.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { N = 1000 };
typedef const char *Mode;
typedef const int *Size;
void dgemm_(Mode, Mode, Size, Size, Size, double *, double *, Size, double *, Size, double *, double *, Size, long, long);
void dsyrk_(Mode, Mode, Size, Size, double *, double *, Size, double *, double *, Size, long, long);
void dtrsm_(Mode, Mode, Mode, Mode, Size, Size, double *, double *, Size, double *, Size, long, long, long, long);
void dgemv_(Mode, Size, Size, double *, double *, Size, double *, Size, double *, double *, Size, long);

static double a[N * N], b[N * N], c[N * N];

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

#define TIME(name, ...)                                                                                                \
  do {                                                                                                                 \
    double least = 1e9;                                                                                                \
    for (int round = 0; round < 3; round++) {                                                                          \
      for (int i = 0; i < N * N; i++)                                                                                  \
        a[i] = i % (N + 1) ? 1e-4 * (i % 7 + 1) : 1, b[i] = c[i] = i % 5 + 1;                                          \
      double start = now();                                                                                            \
      __VA_ARGS__;                                                                                                     \
      double seconds = now() - start;                                                                                  \
      least = seconds < least ? seconds : least;                                                                       \
    }                                                                                                                  \
    printf("%s %g\n", name, least);                                                                                    \
  } while (0)

int main(void) {
  int n = N, step = 1;
  double alpha = 1.5, beta = 0.5;
  TIME("dgemm NN", dgemm_("N", "N", &n, &n, &n, &alpha, a, &n, b, &n, &beta, c, &n, 1, 1));
  TIME("dgemm TN", dgemm_("T", "N", &n, &n, &n, &alpha, a, &n, b, &n, &beta, c, &n, 1, 1));
  TIME("dsyrk UN", dsyrk_("U", "N", &n, &n, &alpha, a, &n, &beta, c, &n, 1, 1));
  TIME("dsyrk UT", dsyrk_("U", "T", &n, &n, &alpha, a, &n, &beta, c, &n, 1, 1));
  TIME("dtrsm LUN", dtrsm_("L", "U", "N", "N", &n, &n, &alpha, a, &n, c, &n, 1, 1, 1, 1));
  TIME("dtrsm LUT", dtrsm_("L", "U", "T", "N", &n, &n, &alpha, a, &n, c, &n, 1, 1, 1, 1));
  TIME("dgemv N", for (int i = 0; i < 50; i++) dgemv_("N", &n, &n, &alpha, a, &n, b, &step, &beta, c, &step, 1));
  TIME("dgemv T", for (int i = 0; i < 50; i++) dgemv_("T", &n, &n, &alpha, a, &n, b, &step, &beta, c, &step, 1));
}
