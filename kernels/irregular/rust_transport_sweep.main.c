// Drives rust_transport_sweep.rs.
#include "case.h"

void transport(size_t nx, size_t ny, size_t angles, const double *cosines, const double *sigma, const double *source, double *flux);

int main(void) {
  long angles = case_size(12), nx = case_size(360), ny = case_size(300);
  double *cosines = case_f64(2 * angles), *sigma = case_f64(nx * ny), *source = case_f64(nx * ny), *flux = case_f64(nx * ny);
  for (long a = 0; a < 2 * angles; a++) cosines[a] *= 0.45;
  TIMED(transport(nx, ny, angles, cosines, sigma, source, flux));
}
