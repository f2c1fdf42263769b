// A filter whose position and phase follow from a ratio of rates.
#include "case.h"

KERNEL void resample(int taps, int count, double ratio, const float *table, const float *in, float *out) {
  for (int o = 0; o < count; o++) {
    double time = o * ratio;
    int first = (int)time, phase = (int)((time - first) * 64);
    float sum = 0;
    for (int j = 0; j < taps; j++) sum += table[phase * taps + j] * in[first + j];
    out[o] = sum;
  }
}

int main(void) {
  long count = case_size(300000), taps = case_size(96);
  float *table = case_f32(64 * taps), *in = case_f32(count + taps), *out = case_f32(count);
  TIMED(resample(taps, count, 0.77, table, in, out));
}
