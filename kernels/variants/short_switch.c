// LLVM makes a switch of two tests of one counter.
// bench: no
#include "case.h"

KERNEL void weigh(int n, const double *a, double *sums) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      if (i == 0 || i == 5)
        sums[j] -= a[i * n + j];
      else
        sums[j] += a[i * n + j];
}

int main(void) {
  long n = case_size(1000);
  double *a = case_f64(n * n), *sums = case_f64(n);
  TIMED(weigh(n, a, sums));
}
