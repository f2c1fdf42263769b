// C = alpha * A * B + beta * C, with run-time sizes and pointers that may alias.
#include "case.h"

#ifdef OPENBLAS
#include <cblas.h>
static void gemm(int m, int n, int depth, double alpha, double beta, double *C, double *A, double *B) {
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, depth, alpha, A, depth, B, n, beta, C, n);
}
#else
KERNEL void gemm(int m, int n, int depth, double alpha, double beta, double C[m][n], double A[m][depth],
                 double B[depth][n]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      C[i][j] *= beta;
      for (int k = 0; k < depth; k++)
        C[i][j] += alpha * A[i][k] * B[k][j];
    }
}
#endif

int main(void) {
  long m = case_size(800), n = case_size(900), depth = case_size(1000);
  void *C = case_f64(m * n), *A = case_f64(m * depth), *B = case_f64(depth * n);
  TIMED(gemm(m, n, depth, 1.5, 1.25, C, A, B));
}
