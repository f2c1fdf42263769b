// bench: no
#include "case.h"

void add_columns(const int *m, const int *n, const int *step, double *y, const double *a, const double *x);

int main(void) {
  int m = case_size(3000), n = case_size(2000), step = case_size(2);
  double *y = case_f64(m), *a = case_f64((size_t)m * n), *x = case_f64(n * step);
  TIMED(for (int round = 0; round < 20; round++) add_columns(&m, &n, &step, y, a, x));
}
