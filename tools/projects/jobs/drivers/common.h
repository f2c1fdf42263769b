// What the drivers share: a hash, random numbers, and made-up sound and
// pictures. They are cheap beside the jobs.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NEW(type, count) ((type *)calloc(count, sizeof(type)))
#define CHECK(condition)                                                       \
  ((condition) ? (void)0 : (printf("failed: %s\n", #condition), exit(1)))

static uint64_t hash_state = 1, random_state = 88172645463325252u;

static inline void hash_word(uint64_t word) {
  word *= 0x9e3779b97f4a7c15u;
  hash_state = (hash_state << 23 | hash_state >> 41) + (word ^ word >> 29);
}

static inline void hash(const void *data, size_t size) {
  const unsigned char *byte = (const unsigned char *)data;
  for (uint64_t word; size >= 8; size -= 8, byte += 8)
    memcpy(&word, byte, 8), hash_word(word);
  while (size--)
    hash_word(*byte++);
}

static inline int print_hash(void) {
  return printf("hash %016llx\n", (unsigned long long)hash_state) < 0;
}

static inline uint32_t random_bits(void) {
  random_state = random_state * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(random_state >> 32);
}

static inline double uniform(void) { return random_bits() / 4294967296.0; }
static inline double centred(void) { return 2 * uniform() - 1; }

// Interleaved samples within -1 and 1: plucked notes on four resonators, and a
// little noise.
static inline float *make_sound(int frames, int channels) {
  float *sound = NEW(float, (size_t)frames *channels);
  double now[4] = {0}, last[4] = {0}, twice_cosine[4] = {0};
  for (int t = 0; t < frames; t++) {
    if (t % 4000 == 0) {
      int voice = t / 4000 % 4;
      double angle = 0.02 * (1 + voice) * (1 + 3 * uniform());
      twice_cosine[voice] = 2 * 0.9999 * cos(angle),
      now[voice] = 0.2 * sin(angle), last[voice] = 0;
    }
    for (int voice = 0; voice < 4; voice++) {
      double next =
          twice_cosine[voice] * now[voice] - 0.9999 * 0.9999 * last[voice];
      last[voice] = now[voice], now[voice] = next;
    }
    for (int c = 0; c < channels; c++)
      sound[(size_t)t * channels + c] = now[0] + now[1] + now[2 + c % 2] +
                                        0.5 * now[3 - c % 2] +
                                        0.004 * centred();
  }
  return sound;
}

static inline int16_t *make_sound16(int frames, int channels) {
  float *sound = make_sound(frames, channels);
  int16_t *samples = NEW(int16_t, (size_t)frames *channels);
  for (size_t i = 0; i < (size_t)frames * channels; i++)
    samples[i] = (int16_t)(sound[i] * 30000);
  free(sound);
  return samples;
}

// Interleaved bytes: gradients, slanted edges and a little noise. A fourth
// channel is opaque.
static inline unsigned char *make_photo(int width, int height, int channels) {
  unsigned char *photo = NEW(unsigned char, (size_t)width * height * channels),
                *next = photo;
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      uint32_t noise = random_bits(),
               patch = (uint32_t)((x + y / 3) / 61 * 131 + (y + x / 5) / 47) *
                       2654435761u;
      for (int c = 0; c < channels; c++)
        *next++ = c == 3 ? 255
                         : abs((x * (3 - c) + y * (c + 1)) / 8 % 256 - 128) +
                               (patch >> (8 + 8 * c) & 255) * 7 / 16 +
                               (noise >> 8 * c & 7);
    }
  return photo;
}
