// Drives fortran_channel_discharge.f90.
// tolerance: 1e-9
#include "case.h"

void discharge(int n, const double *width, const double *depth, const double *bank, const double *slope, const double *rough,
               double *totals);

int main(void) {
  long rounds = case_size(150), n = case_size(10000);
  double *width = case_f64(n), *depth = case_f64(n), *bank = case_f64(n), *slope = case_f64(n), *rough = case_f64(n);
  double *totals = case_f64(2 * rounds);
  for (long i = 0; i < n; i++) width[i] *= 12, slope[i] *= 0.001;
  TIMED(for (long round = 0; round < rounds; round++) discharge(n, width, depth, bank, slope, rough, totals + 2 * round));
}
