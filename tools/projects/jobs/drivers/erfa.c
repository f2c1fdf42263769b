// Tracks stars through a night: turns catalogue places into observed ones, with precession, nutation, aberration and refraction.
#include "common.h"
#include "erfa.h"

int main(void) {
  enum { TIMES = 3000, STARS = 20 };
  double ascension[STARS], declination[STARS];
  for (int star = 0; star < STARS; star++) ascension[star] = 2 * M_PI * uniform(), declination[star] = asin(centred());
  for (int t = 0; t < TIMES; t++) {
    eraASTROM frame;
    double origins, a, d, seen[5];
    CHECK(!eraApco13(2459000.5, 0.4 * t / TIMES, -0.25, -1.2345, -0.4298, 2635, 5e-7, 2e-6, 745, 12, 0.2, 0.55, &frame, &origins));
    for (int star = 0; star < STARS; star++) {
      eraAtciq(ascension[star], declination[star], 1e-7, -2e-7, 0.01, 20, &frame, &a, &d);
      eraAtioq(a, d, &frame, seen, seen + 1, seen + 2, seen + 3, seen + 4);
      hash(seen, sizeof seen);
    }
  }
  return print_hash();
}
