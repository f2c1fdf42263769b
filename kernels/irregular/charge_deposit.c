// Moves particles, and adds each one's charge to the two cells beside it.
#include "case.h"
#include <math.h>

KERNEL void deposit(long n, const int *cell, double *offset, double *speed, const double *field, double *charge) {
  for (long p = 0; p < n; p++) {
    double u = speed[p] + 0.01 * field[p], gamma = 1 / sqrt(1 + u * u), x = offset[p] + 0.001 * u * gamma;
    speed[p] = u, offset[p] = x;
    charge[cell[p]] += (1 - x) * gamma;
    charge[cell[p] + 1] += x * gamma;
  }
}

int main(void) {
  long steps = case_size(300), n = case_size(20000);
  int *cell = case_i32(n);
  double *offset = case_f64(n), *speed = case_f64(n), *field = case_f64(n), *charge = case_f64(101);
  TIMED(for (long step = 0; step < steps; step++) deposit(n, cell, offset, speed, field, charge));
}
