// Measures stereo music by EBU R 128: short-term loudness each second, integrated loudness, loudness range and true peak.
#include "common.h"
#include "ebur128.h"

int main(void) {
  enum { RATE = 48000, SECONDS = 60 };
  float *sound = make_sound(RATE * SECONDS, 2);
  ebur128_state *meter = ebur128_init(2, RATE, EBUR128_MODE_I | EBUR128_MODE_LRA | EBUR128_MODE_TRUE_PEAK);
  CHECK(meter);
  double value[4];
  for (int second = 0; second < SECONDS; second++) {
    CHECK(!ebur128_add_frames_float(meter, sound + 2 * RATE * second, RATE) && !ebur128_loudness_shortterm(meter, value));
    hash(value, sizeof *value);
  }
  CHECK(!ebur128_loudness_global(meter, value) && !ebur128_loudness_range(meter, value + 1));
  CHECK(!ebur128_true_peak(meter, 0, value + 2) && !ebur128_true_peak(meter, 1, value + 3));
  CHECK(value[0] > -40 && value[0] < 0);
  hash(value, sizeof value);
  return print_hash();
}
