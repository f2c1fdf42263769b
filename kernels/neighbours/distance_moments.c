// The mean and the largest of the gaps between the coordinates of each pair of points.
#include "case.h"
#include <math.h>

KERNEL void gaps(int n, int m, int d, const double *a, const double *b, double *total, double *largest) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double sum = 0, most = 0;
      for (int k = 0; k < d; k++) {
        double gap = fabs(a[i * d + k] - b[j * d + k]);
        sum += gap;
        most = gap > most ? gap : most;
      }
      total[i * m + j] = sum / d, largest[i * m + j] = most;
    }
}

int main(void) {
  long n = case_size(600), m = case_size(700), d = case_size(256);
  double *a = case_f64(n * d), *b = case_f64(m * d), *total = case_f64(n * m), *largest = case_f64(n * m);
  TIMED(gaps(n, m, d, a, b, total, largest));
}
