// Maps a linear congruential sequence to samples of a rational density.
#include "case.h"
#include <math.h>

KERNEL uint64_t sample(long n, uint64_t state, const double *scale, double *out) {
  for (long i = 0; i < n; i++) {
    state = state * 6364136223846793005 + 1442695040888963407;
    double u = (int)(state >> 40) * 0x1p-24, q = u - 0.5, r = q * q;
    out[i] = scale[i] * q * (((-25.44 * r + 41.39) * r - 18.61) * r + 2.5) / ((((3.13 * r - 21.06) * r + 23.08) * r - 8.47) * r + 1) / (1 + u);
  }
  return state;
}

int main(void) {
  long rounds = case_size(2000), n = case_size(5000);
  double *scale = case_f64(n), *out = case_f64(n);
  uint64_t state = 1;
  TIMED(for (long r = 0; r < rounds; r++) state = sample(n, state, scale, out));
}
