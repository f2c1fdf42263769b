// Prepares a photo for the web: scales it down, blurs and sharpens it, raises the contrast, and rotates it a little.
#include "common.h"
#include "gd.h"

static void hash_image(gdImagePtr image) {
  CHECK(image);
  for (int y = 0; y < gdImageSY(image); y++) hash(image->tpixels[y], gdImageSX(image) * sizeof(int));
}

int main(void) {
  enum { WIDTH = 2400, HEIGHT = 1800 };
  unsigned char *next = make_photo(WIDTH, HEIGHT, 3);
  gdImagePtr photo = gdImageCreateTrueColor(WIDTH, HEIGHT);
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++, next += 3) gdImageTrueColorPixel(photo, x, y) = gdTrueColor(next[0], next[1], next[2]);
  CHECK(gdImageSetInterpolationMethod(photo, GD_CATMULLROM));
  gdImagePtr small = gdImageScale(photo, 1200, 900);
  hash_image(small);
  hash_image(gdImageCopyGaussianBlurred(small, 4, -1));
  float sharpen[3][3] = {{-1, -1, -1}, {-1, 16, -1}, {-1, -1, -1}};
  CHECK(gdImageConvolution(small, sharpen, 8, 0) && gdImageContrast(small, -10));
  hash_image(gdImageRotateInterpolated(small, 5, 0));
  return print_hash();
}
