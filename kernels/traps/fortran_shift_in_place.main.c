// Drives fortran_shift_in_place.f90.
// bench: no
#include "case.h"

void run(long n, double *x, double *a, double *c);

int main(void) {
  long n = case_size(200);
  double *x = case_f64(31), *a = case_f64(n * n), *c = case_f64(n * n);
  TIMED(run(n, x, a, c));
}
