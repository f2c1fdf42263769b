// Plays stereo music 15% faster and two semitones higher.
#include "SoundTouch.h"
#include "common.h"

int main() {
  enum { RATE = 44100, BLOCK = 2048, BLOCKS = 600 };
  float *sound = make_sound(BLOCK * BLOCKS, 2), out[2 * BLOCK];
  soundtouch::SoundTouch player;
  player.setSampleRate(RATE), player.setChannels(2), player.setTempoChange(15),
      player.setPitchSemiTones(2);
  long total = 0;
  for (int block = 0; block <= BLOCKS; block++) {
    if (block < BLOCKS)
      player.putSamples(sound + 2 * BLOCK * block, BLOCK);
    else
      player.flush();
    while (unsigned given = player.receiveSamples(out, BLOCK))
      hash(out, 2 * given * sizeof(float)), total += given;
  }
  CHECK(total > 0.8 * BLOCK * BLOCKS);
  return print_hash();
}
