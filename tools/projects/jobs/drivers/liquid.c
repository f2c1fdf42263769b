// An FM receiver: estimates the spectrum, tunes, decimates, filters the channel, demodulates, and resamples to audio.
#include "common.h"
#include <complex.h>

#include "liquid.h"

int main(void) {
  enum { SAMPLES = 1 << 18, BLOCK = 4096, BINS = 1024, REPEATS = 24 };
  static float complex tuned[BLOCK], narrow[BLOCK], channel[BLOCK];
  static float message[BLOCK], audio[BLOCK], spectrum[BINS];
  float *sound = make_sound(SAMPLES / 16, 1);
  float complex *radio = NEW(float complex, SAMPLES);
  double phase = 0;
  for (int i = 0; i < SAMPLES; i++) {
    phase += 0.7 + 0.3 * sound[i / 16];
    radio[i] = cexp(I * phase) + 0.05 * centred(), radio[i] += 0.05 * I * centred();
  }
  spgramcf periodogram = spgramcf_create_default(BINS);
  nco_crcf tuner = nco_crcf_create(LIQUID_NCO);
  nco_crcf_set_frequency(tuner, 0.7f);
  msresamp_crcf to_channel = msresamp_crcf_create(0.24f, 60);
  firfilt_crcf filter = firfilt_crcf_create_kaiser(65, 0.25f, 60, 0);
  freqdem demodulator = freqdem_create(0.2f);
  msresamp_rrrf to_audio = msresamp_rrrf_create(0.2f, 60);
  for (int repeat = 0; repeat < REPEATS; repeat++)
    for (int i = 0; i < SAMPLES; i += BLOCK) {
      unsigned count, frames;
      spgramcf_write(periodogram, radio + i, BLOCK);
      nco_crcf_mix_block_down(tuner, radio + i, tuned, BLOCK);
      msresamp_crcf_execute(to_channel, tuned, BLOCK, narrow, &count);
      firfilt_crcf_execute_block(filter, narrow, count, channel);
      freqdem_demodulate_block(demodulator, channel, count, message);
      msresamp_rrrf_execute(to_audio, message, count, audio, &frames);
      CHECK(frames > 0 && isfinite(audio[0]));
      hash(audio, frames * sizeof(float));
    }
  spgramcf_get_psd(periodogram, spectrum), hash(spectrum, sizeof spectrum);
  return print_hash();
}
