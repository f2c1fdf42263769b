// Converts a photo from a wide-gamut colour space to sRGB for the screen, and to 16-bit Lab for the archive, with default flags.
#include "common.h"
#include "lcms2.h"

int main(void) {
  enum { WIDTH = 4000, HEIGHT = 3000 };
  unsigned char *photo = make_photo(WIDTH, HEIGHT, 3);
  static unsigned char screen[3 * WIDTH];
  static uint16_t archive[3 * WIDTH];
  cmsToneCurve *gamma = cmsBuildGamma(NULL, 2.2);
  cmsHPROFILE camera = cmsCreateRGBProfile(&(cmsCIExyY){0.3127, 0.329, 1}, &(cmsCIExyYTRIPLE){{0.64, 0.33, 1}, {0.21, 0.71, 1}, {0.15, 0.06, 1}},
                                           (cmsToneCurve *[]){gamma, gamma, gamma});
  cmsHTRANSFORM to_screen = cmsCreateTransform(camera, TYPE_RGB_8, cmsCreate_sRGBProfile(), TYPE_RGB_8, INTENT_PERCEPTUAL, 0),
                to_archive = cmsCreateTransform(camera, TYPE_RGB_8, cmsCreateLab4Profile(NULL), TYPE_Lab_16, INTENT_PERCEPTUAL, 0);
  CHECK(to_screen && to_archive);
  for (int y = 0; y < HEIGHT; y++) {
    cmsDoTransform(to_screen, photo + 3 * WIDTH * y, screen, WIDTH);
    cmsDoTransform(to_archive, photo + 3 * WIDTH * y, archive, WIDTH);
    hash(screen, sizeof screen), hash(archive, sizeof archive);
  }
  return print_hash();
}
