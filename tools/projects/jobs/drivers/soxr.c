// Resamples stereo music from 44.1 to 48 kHz in blocks, at the default (high) and at the very high quality.
#include "common.h"
#include "soxr.h"

int main(void) {
  enum { BLOCK = 4096, BLOCKS = 600 };
  float *sound = make_sound(BLOCK * BLOCKS, 2), out[4 * BLOCK];
  for (int best = 0; best < 2; best++) {
    soxr_error_t error;
    soxr_quality_spec_t quality = soxr_quality_spec(best ? SOXR_VHQ : SOXR_HQ, 0);
    soxr_t resampler = soxr_create(44100, 48000, 2, &error, NULL, &quality, NULL);
    CHECK(!error);
    for (int block = 0; block <= BLOCKS; block++) {
      size_t given, count = block < BLOCKS ? BLOCK : 0;
      CHECK(!soxr_process(resampler, count ? sound + 2 * BLOCK * block : NULL, count, NULL, out, 2 * BLOCK, &given));
      hash(out, 2 * given * sizeof(float));
    }
    soxr_delete(resampler);
  }
  return print_hash();
}
