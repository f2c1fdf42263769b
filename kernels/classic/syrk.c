// Symmetric rank-k update of a lower triangle: C = alpha * A * A^T + beta * C.
#include "case.h"

#ifdef OPENBLAS
#include <cblas.h>
static void syrk(int n, int rank, double alpha, double beta, double *C, double *A) {
  cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, n, rank, alpha, A, rank, beta, C, n);
}
#else
KERNEL void syrk(int n, int rank, double alpha, double beta, double C[n][n], double A[n][rank]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) {
      C[i][j] *= beta;
      for (int k = 0; k < rank; k++)
        C[i][j] += alpha * A[i][k] * A[j][k];
    }
}
#endif

int main(void) {
  long n = case_size(1100), rank = case_size(900);
  void *C = case_f64(n * n), *A = case_f64(n * rank);
  TIMED(syrk(n, rank, 1.5, 1.25, C, A));
}
