// C += A * B with one short side.
// variants: ROWS=8,COLUMNS=1000,STEPS=1000 ROWS=32,COLUMNS=1000,STEPS=1000 ROWS=1000,COLUMNS=8,STEPS=1000 ROWS=1000,COLUMNS=32,STEPS=1000 ROWS=1000,COLUMNS=1000,STEPS=4 ROWS=1000,COLUMNS=1000,STEPS=32
#include "case.h"

#ifdef OPENBLAS
#include <cblas.h>
static void gemm(int m, int n, int depth, double *c, const double *a, const double *b) {
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, depth, 1, a, depth, b, n, 1, c, n);
}
#else
KERNEL void gemm(int m, int n, int depth, double *c, const double *a, const double *b) {
  for (int i = 0; i < m; i++)
    for (int k = 0; k < depth; k++)
      for (int j = 0; j < n; j++)
        c[i * n + j] += a[i * depth + k] * b[k * n + j];
}
#endif

int main(void) {
  long m = case_size(ROWS), n = case_size(COLUMNS), depth = case_size(STEPS), calls = case_size(100);
  double *c = case_f64(m * n), *a = case_f64(m * depth), *b = case_f64(depth * n);
  TIMED(for (long call = 0; call < calls; call++) gemm(m, n, depth, c, a, b));
}
