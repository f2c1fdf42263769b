// A cube root for each element, by Newton's steps until one is small enough.
#include "case.h"
#include <math.h>

KERNEL void roots(long n, const double *a, double *root) {
  for (long i = 0; i < n; i++) {
    double x = 40 * a[i];
    for (int step = 0; step < 100; step++) {
      double change = (x * x * x - a[i]) / (3 * x * x);
      x -= change;
      if (fabs(change) < 1e-13) break;
    }
    root[i] = x;
  }
}

int main(void) {
  long n = case_size(300000);
  double *a = case_f64(n), *root = case_f64(n);
  TIMED(roots(n, a, root));
}
