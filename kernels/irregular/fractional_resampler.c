// A polyphase resampler whose position and phase advance by a fraction.
#include "case.h"
#include <math.h>

KERNEL void resample(int count, int taps, int whole, int part, int phases, const float *filters, const float *in, float *out) {
  int position = 0, phase = 0;
  for (int i = 0; i < count; i++) {
    float sum = 0;
    for (int j = 0; j < taps; j++) sum += filters[phase * taps + j] * in[position + j];
    out[i] = sum;
    position += whole, phase += part;
    if (phase >= phases) phase -= phases, position++;
  }
}

int main(void) {
  long count = case_size(200000), taps = case_size(128), phases = 147;
  float *filters = case_f32(phases * taps), *in = case_f32(2 * count + taps), *out = case_f32(count);
  TIMED(resample(count, taps, 1, 13, phases, filters, in, out));
}
