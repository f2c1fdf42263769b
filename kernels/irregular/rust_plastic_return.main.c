// Drives rust_plastic_return.rs.
#include "case.h"

void return_map(size_t n, double *stress, double *strain, const uint8_t *material, const double *yields);

int main(void) {
  long n = case_size(300000);
  double *stress = case_f64(3 * n), *strain = case_f64(n), *yields = case_f64(100);
  uint8_t *material = case_u8(n);
  for (long i = 0; i < 3 * n; i++) stress[i] = 900 * (stress[i] - 1);
  for (long i = 0; i < n; i++) strain[i] = 0.001 * (strain[i] - 0.5);
  for (int m = 0; m < 100; m++) yields[m] *= 250;
  TIMED(return_map(n, stress, strain, material, yields));
}
