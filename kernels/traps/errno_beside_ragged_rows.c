// Two calls that set errno differently, beside a sum over a row of its own length, or after a load that may overlap.
// bench: no
#include "case.h"
#include <errno.h>
#include <math.h>
#include <stdio.h>

KERNEL void beside(long n, double *restrict y, double *restrict sums, const double *a, const double *b, const int *ends) {
  for (long i = 0; i < n; i++) {
    double s = 0;
    for (int k = 0; k < ends[i] % 2; k++) s += a[k];
    sums[i] = s;
    y[i] = exp(a[i]) + log(b[i]);
  }
}

KERNEL void in_place(long n, double *y, const double *x, const int *picks) {
  for (long i = 0; i < n; i++) {
    double v = x[(picks[i] ^ picks[i + 1]) % n];
    y[i] = sqrt(v) / (v + 3) / (v + 5) + log(v + 1) / (v + 9) / (v + 11);
  }
}

int main(void) {
  long n = case_size(64) + 2;
  double *a = case_f64(n), *b = case_f64(n), *y = case_f64(n), *sums = case_f64(n);
  int *table = case_i32(n + 1);
  b[0] = -1, a[1] = 1e9;
  TIMED(beside(n, y, sums, a, b, table); printf("%d\n", errno));
  TIMED(errno = EINTR; in_place(n, a, a, table); printf("%d\n", errno));
}
