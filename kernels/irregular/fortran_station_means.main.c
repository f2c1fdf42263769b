// Drives fortran_station_means.f90.
// tolerance: 1e-9
#include "case.h"

void means(int ndays, int nstat, const int32_t *active, const int32_t *first, const int32_t *last, const double *obs, double *mean);

int main(void) {
  long rounds = case_size(100), ndays = case_size(365), nstat = case_size(500);
  int32_t *active = case_i32(nstat), *first = case_i32(nstat), *last = case_i32(nstat);
  double *obs = case_f64(ndays * nstat), *mean = case_f64(nstat);
  for (long s = 0; s < nstat; s++) {
    active[s] = active[s] >= 10;
    first[s] = 1 + first[s] * ndays / 300;
    last[s] = ndays - last[s] * ndays / 300;
  }
  for (long i = 0; i < ndays * nstat; i++)
    if (obs[i] < 0.53) obs[i] = -999;
  TIMED(for (long round = 0; round < rounds; round++) means(ndays, nstat, active, first, last, obs, mean));
}
