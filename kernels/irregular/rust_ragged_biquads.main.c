// Drives rust_ragged_biquads.rs.
#include "case.h"

void filter_clips(size_t clips, const int64_t *offsets, const float *input, float *output);

int main(void) {
  long rounds = case_size(15), clips = case_size(1000);
  int64_t *offsets = case_i64(clips + 1);
  offsets[0] = 0;
  for (long i = 1; i <= clips; i++) offsets[i] = offsets[i - 1] + 50 + 4 * offsets[i];
  float *input = case_f32(offsets[clips]), *output = case_f32(offsets[clips]);
  TIMED(for (long round = 0; round < rounds; round++) filter_clips(clips, offsets, input, output));
}
