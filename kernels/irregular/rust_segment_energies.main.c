// Drives rust_segment_energies.rs.
#include "case.h"

void energies(size_t n, const int32_t *segments, size_t total, const float *samples, float *out);

int main(void) {
  long rounds = case_size(80), n = case_size(800), total = 0;
  int32_t *segments = case_i32(3 * n);
  for (long i = 0; i < n; i++) {
    int32_t *s = segments + 3 * i;
    s[0] = total, s[1] = 80 + 5 * s[1], s[2] = s[2] >= 20;
    total += s[1];
  }
  float *samples = case_f32(total), *out = case_f32(n);
  TIMED(for (long round = 0; round < rounds; round++) energies(n, segments, total, samples, out));
}
