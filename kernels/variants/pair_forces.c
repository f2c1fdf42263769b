// Forces between all pairs of bodies, without fast math: the sums keep their order, and sqrt may set errno.
// variants: SKIPS_ITSELF=0 SKIPS_ITSELF=1
#include "case.h"
#include <math.h>

KERNEL void forces(int n, const double *x, const double *y, const double *mass, double *fx, double *fy) {
  for (int i = 0; i < n; i++) {
    double sum_x = 0, sum_y = 0;
    for (int j = 0; j < n; j++) {
      if (SKIPS_ITSELF && i == j)
        continue;
      double dx = x[j] - x[i], dy = y[j] - y[i];
      double distance = sqrt(dx * dx + dy * dy + (SKIPS_ITSELF ? 0 : 0.01));
      double pull = mass[j] / (distance * distance * distance);
      sum_x += pull * dx;
      sum_y += pull * dy;
    }
    fx[i] = sum_x;
    fy[i] = sum_y;
  }
}

int main(void) {
  long n = case_size(6000);
  double *x = case_f64(n), *y = case_f64(n), *mass = case_f64(n), *fx = case_f64(n), *fy = case_f64(n);
  TIMED(forces(n, x, y, mass, fx, fy));
}
