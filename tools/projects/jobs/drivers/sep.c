// Catalogues an image of the sky: subtracts the background, extracts and deblends the stars, and measures them in apertures.
#include "common.h"
#include "sep.h"

int main(void) {
  enum { SIDE = 2560, STARS = 3000 };
  float *sky = NEW(float, SIDE * SIDE), kernel[] = {1, 2, 1, 2, 4, 2, 1, 2, 1};
  for (int y = 0; y < SIDE; y++)
    for (int x = 0; x < SIDE; x++) sky[y * SIDE + x] = 1000 + 0.01 * x + 0.02 * y + 10 * (centred() + centred() + centred());
  for (int star = 0; star < STARS; star++) {
    double x0 = 10 + (SIDE - 20) * uniform(), y0 = 10 + (SIDE - 20) * uniform(), peak = 30 / (0.01 + uniform());
    for (int y = y0 - 8; y < y0 + 8; y++)
      for (int x = x0 - 8; x < x0 + 8; x++) sky[y * SIDE + x] += peak * exp(-((x - x0) * (x - x0) + (y - y0) * (y - y0)) / 8);
  }
  sep_image image = {.data = sky, .dtype = SEP_TFLOAT, .w = SIDE, .h = SIDE, .gain = 1};
  sep_bkg *background;
  sep_catalog *found;
  CHECK(!sep_background(&image, 64, 64, 3, 3, 0, &background) && !sep_bkg_subarray(background, sky, SEP_TFLOAT));
  image.noiseval = sep_bkg_globalrms(background), image.noise_type = SEP_NOISE_STDDEV;
  CHECK(!sep_extract(&image, 1.5, SEP_THRESH_REL, 5, kernel, 3, 3, SEP_FILTER_CONV, 32, 0.005, 1, 1, &found));
  CHECK(found->nobj > 0.9 * STARS && found->nobj < 1.1 * STARS);
  for (int i = 0; i < found->nobj; i++) {
    double row[5] = {found->x[i], found->y[i]};
    short flag;
    CHECK(!sep_sum_circle(&image, row[0], row[1], 6, 0, 5, 0, row + 2, row + 3, row + 4, &flag));
    hash(row, sizeof row);
  }
  hash(sky, SIDE * SIDE * sizeof *sky);
  return print_hash();
}
