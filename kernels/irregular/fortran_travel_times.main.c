// Drives fortran_travel_times.f90.
// tolerance: 1e-9
#include "case.h"

void sweep(int nx, int ny, const double *slow, double *t);

int main(void) {
  long nx = case_size(700), ny = case_size(600), cells = (nx + 2) * (ny + 2);
  double *slow = case_f64(nx * ny), *t = case_f64(cells);
  for (long i = 0; i < cells; i++) t[i] = 1e6;
  t[(1 + ny / 8) * (nx + 2) + 1 + nx / 8] = 0;
  TIMED(sweep(nx, ny, slow, t));
}
