// Dynamic time warping of two series, in two rows that the parity of the counter picks.
#include "case.h"
#include <math.h>

static double least(double a, double b) { return a < b ? a : b; }

KERNEL void warp(long n, long m, const double *x, const double *y, double cost[2][m + 1]) {
  for (long i = 1; i <= n; i++) {
    cost[i & 1][0] = 1e30;
    for (long j = 1; j <= m; j++)
      cost[i & 1][j] = fabs(x[i - 1] - y[j - 1]) + least(least(cost[(i - 1) & 1][j], cost[(i - 1) & 1][j - 1]), cost[i & 1][j - 1]);
  }
}

int main(void) {
  long n = case_size(4000), m = case_size(3000);
  double *x = case_f64(n), *y = case_f64(m);
  void *cost = case_f64(2 * (m + 1));
  TIMED(warp(n, m, x, y, cost));
}
