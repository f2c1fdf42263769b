// A product that skips a row's update for a zero, as the reference BLAS does. One call has no zero, and one has many.
#include "case.h"

KERNEL void multiply(int n, int m, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++) {
      if (a[i * n + k] == 0)
        continue;
      for (int j = 0; j < m; j++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
}

int main(void) {
  long n = case_size(800);
  double *a = case_f64(n * n), *b = case_f64(n * n), *c = case_f64(n * n), *sparse = case_f64(n * n);
  for (long i = 0; i < n * n; i++)
    sparse[i] *= i % 97 == 0;
  TIMED(multiply(n, n, a, b, c));
  // Multiplied by a zero, this would spread.
  b[n * n - 1] = __builtin_inf();
  TIMED(multiply(n, n, sparse, b, c));
}
