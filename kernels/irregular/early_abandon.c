// The distance of each window of a series to a pattern. A sum stops once it passes a limit.
#include "case.h"
#include <math.h>

KERNEL void distances(int n, int m, const double *series, const double *pattern, double limit, double *out) {
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < m && sum < limit; j++) sum += (series[i + j] - pattern[j]) * (series[i + j] - pattern[j]);
    out[i] = sqrt(sum);
  }
}

int main(void) {
  long n = case_size(200000), m = case_size(200);
  double *series = case_f64(n + m), *pattern = case_f64(m), *out = case_f64(n);
  TIMED(distances(n, m, series, pattern, 15, out));
}
