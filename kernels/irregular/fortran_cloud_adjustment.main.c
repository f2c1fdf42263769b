// Drives fortran_cloud_adjustment.f90.
// tolerance: 1e-9
#include "case.h"

void adjust(int n, const double *p, double *t, double *qv, double *qc);

int main(void) {
  long n = case_size(200000);
  double *p = case_f64(n), *t = case_f64(n), *qv = case_f64(n), *qc = case_f64(n);
  for (long i = 0; i < n; i++) {
    p[i] = 500 + 330 * p[i];
    t[i] = 240 + 40 * t[i];
    qv[i] *= 0.007;
    qc[i] = qc[i] > 1.1 ? 0.002 * (qc[i] - 1.1) : 0;
  }
  TIMED(adjust(n, p, t, qv, qc));
}
