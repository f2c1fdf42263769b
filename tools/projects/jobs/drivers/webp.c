// Compresses a photo as lossy WebP at quality 75, and decodes it again.
#include "common.h"
#include "src/webp/decode.h"
#include "src/webp/encode.h"

int main(void) {
  int width = 1920, height = 1280;
  uint8_t *file;
  size_t size = WebPEncodeRGB(make_photo(width, height, 3), width, height, 3 * width, 75, &file);
  CHECK(size);
  uint8_t *decoded = WebPDecodeRGB(file, size, &width, &height);
  CHECK(decoded);
  hash(file, size), hash(decoded, 3 * width * height);
  return print_hash();
}
