// Drives rust_lossless_decode.rs.
#include "case.h"

void decode_plane(size_t width, size_t height, const int16_t *residuals, uint16_t *pixels);

int main(void) {
  long rounds = case_size(8), width = case_size(1200), height = case_size(900);
  int16_t *residuals = case_i16(width * height);
  uint16_t *pixels = (uint16_t *)case_i16((width + 1) * (height + 1));
  for (long k = 0; k < width * height; k++) residuals[k] = residuals[k] % 25 - 12;
  for (long k = 0; k < (width + 1) * (height + 1); k++) pixels[k] += 2000;
  TIMED(for (long round = 0; round < rounds; round++) decode_plane(width, height, residuals, pixels));
}
