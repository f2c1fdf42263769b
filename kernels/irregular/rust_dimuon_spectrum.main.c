// Drives rust_dimuon_spectrum.rs.
#include "case.h"

void mass_spectrum(size_t n, const double *pairs, const double *weights, size_t bins, double *counts);

int main(void) {
  long rounds = case_size(100), n = case_size(20000), bins = case_size(400);
  double *pairs = case_f64(6 * n), *weights = case_f64(n), *counts = case_f64(bins);
  for (long t = 0; t < 2 * n; t++) {
    if (t % 2) pairs[3 * t] = -pairs[3 * t];
    pairs[3 * t + 1] -= 1;
    pairs[3 * t + 2] -= 1;
  }
  TIMED(for (long round = 0; round < rounds; round++) mass_spectrum(n, pairs, weights, bins, counts));
}
