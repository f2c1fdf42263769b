// Solves many tridiagonal systems by the Thomas algorithm, with one scratch row for all of them.
#include "case.h"

KERNEL void solve(long count, long n, const double *a, const double *b, const double *c, double *d, double *scratch) {
  for (long s = 0; s < count; s++) {
    scratch[0] = c[s * n] / b[s * n];
    d[s * n] /= b[s * n];
    for (long i = 1; i < n; i++) {
      double pivot = b[s * n + i] - a[s * n + i] * scratch[i - 1];
      scratch[i] = c[s * n + i] / pivot;
      d[s * n + i] = (d[s * n + i] - a[s * n + i] * d[s * n + i - 1]) / pivot;
    }
    for (long i = n - 2; i >= 0; i--)
      d[s * n + i] -= scratch[i] * d[s * n + i + 1];
  }
}

int main(void) {
  long count = case_size(6000), n = case_size(900);
  double *a = case_f64(count * n), *b = case_f64(count * n), *c = case_f64(count * n), *d = case_f64(count * n);
  double *scratch = case_f64(n);
  for (long i = 0; i < count * n; i++)
    b[i] += 8;
  TIMED(solve(count, n, a, b, c, d, scratch));
}
