// Drives fortran_rising_plumes.f90.
// tolerance: 1e-9
#include "case.h"

void plumes(int ncol, int nlev, const double *heat, const double *tenv, double *w, int32_t *top);

int main(void) {
  long rounds = case_size(50), ncol = case_size(1500), nlev = case_size(70);
  double *heat = case_f64(ncol), *tenv = case_f64(ncol * nlev), *w = case_f64(ncol * nlev);
  int32_t *top = case_i32(ncol);
  for (long i = 0; i < ncol; i++) heat[i] = 4 * heat[i] - 2;
  for (long k = 0; k < nlev; k++)
    for (long i = 0; i < ncol; i++) tenv[k * ncol + i] = 290 + 0.04 * k + 0.3 * tenv[k * ncol + i];
  TIMED(for (long round = 0; round < rounds; round++) plumes(ncol, nlev, heat, tenv, w, top));
}
