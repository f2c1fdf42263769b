// Dithers a grey image to black and white, passing each pixel's error to four neighbours as Floyd and Steinberg do.
#include "case.h"

#include <algorithm>
#include <vector>

KERNEL void dither(int height, int width, std::vector<float> &grey, std::vector<uint8_t> &bits) {
  for (int y = 0; y + 1 < height; y++)
    for (int x = 1; x + 1 < width; x++) {
      int at = y * width + x;
      bool white = grey[at] > 0.5f;
      float error = grey[at] - (white ? 1.0f : 0.0f);
      bits[at] = white;
      grey[at + 1] += error * (7.0f / 16);
      grey[at + width - 1] += error * (3.0f / 16);
      grey[at + width] += error * (5.0f / 16);
      grey[at + width + 1] += error * (1.0f / 16);
    }
}

int main() {
  long height = case_size(1080), width = case_size(1920), n = height * width;
  float *image = case_f32(n);
  uint8_t *out = case_u8(n);
  std::vector<float> grey(n);
  std::vector<uint8_t> bits(n);
  for (long i = 0; i < n; i++) grey[i] = image[i] - 0.5f;
  TIMED(dither(height, width, grey, bits));
  std::copy(grey.begin(), grey.end(), image);
  std::copy(bits.begin(), bits.end(), out);
}
