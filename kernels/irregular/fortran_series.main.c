// Drives fortran_series.f90.
// tolerance: 1e-9
#include "case.h"

void series(int n, const double *x, double *y);

int main(void) {
  long n = case_size(500000);
  double *x = case_f64(n), *y = case_f64(n);
  TIMED(series(n, x, y));
}
