// The running length of a curve in space, which each point keeps.
#include "case.h"
#include <math.h>

KERNEL void lengths(long n, const float *x, const float *y, const float *z, float *length) {
  for (long i = 1; i < n; i++) {
    float dx = x[i] - x[i - 1], dy = y[i] - y[i - 1], dz = z[i] - z[i - 1];
    length[i] = length[i - 1] + sqrtf(dx * dx + dy * dy + dz * dz) / (1 + x[i]);
  }
}

int main(void) {
  long rounds = case_size(1000), n = case_size(10000);
  float *x = case_f32(n), *y = case_f32(n), *z = case_f32(n), *length = case_f32(n);
  TIMED(for (long round = 0; round < rounds; round++) lengths(n, x, y, z, length));
}
