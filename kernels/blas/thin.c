// C += A * B with one short side.
// variants: M=8,N=1000,K=1000 M=32,N=1000,K=1000 M=1000,N=8,K=1000 M=1000,N=32,K=1000 M=1000,N=1000,K=4 M=1000,N=1000,K=32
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
  long m = case_size(M), n = case_size(N), depth = case_size(K), calls = case_size(100);
  double *c = case_f64(m * n), *a = case_f64(m * depth), *b = case_f64(depth * n);
  TIMED(for (long call = 0; call < calls; call++) gemm(m, n, depth, c, a, b));
}
