// Drives fortran_leaf_photosynthesis.f90.
#include "case.h"

void photosynthesis(int n, const int32_t *plant, const double *vcmax25, const double *response, const double *temp, const double *light,
                    const double *co2, double *uptake);

int main(void) {
  long rounds = case_size(50), n = case_size(50000);
  int32_t *plant = case_i32(n);
  double *vcmax25 = case_f64(12), *response = case_f64(51);
  double *temp = case_f64(n), *light = case_f64(n), *co2 = case_f64(n), *uptake = case_f64(n);
  for (int k = 0; k < 12; k++) vcmax25[k] *= 60;
  for (int k = 0; k <= 50; k++) response[k] = 1.5 / (1 + (k - 33) * (k - 33) / 128.0);
  for (long i = 0; i < n; i++) {
    plant[i] = 1 + plant[i] % 12;
    temp[i] *= 22;
    light[i] = light[i] < 0.7 ? 0 : 2000 * (light[i] - 0.7);
    co2[i] *= 280;
  }
  TIMED(for (long round = 0; round < rounds; round++) photosynthesis(n, plant, vcmax25, response, temp, light, co2, uptake));
}
