// C += A * B on square matrices, called often enough to take a while.
// variants: T=double,SIZE=256 T=double,SIZE=512 T=double,SIZE=1024 T=double,SIZE=2048 T=float,SIZE=256 T=float,SIZE=512 T=float,SIZE=1024 T=float,SIZE=2048
#include "case.h"

#ifdef OPENBLAS
#include <cblas.h>
static void gemm(int n, T C[n][n], T A[n][n], T B[n][n]) {
  _Generic((T)0, double: cblas_dgemm, float: cblas_sgemm)(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, *A, n,
                                                          *B, n, 1, *C, n);
}
#else
KERNEL void gemm(int n, T C[n][n], T A[n][n], T B[n][n]) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        C[i][j] += A[i][k] * B[k][j];
}
#endif

#define BUFFER(count) (void *)_Generic((T)0, double: case_f64, float: case_f32)(count)

int main(void) {
  long n = case_size(SIZE), calls = n < SIZE || SIZE > 1024 ? 1 : 2 * (1024 / SIZE) * (1024 / SIZE) * (1024 / SIZE);
  void *C = BUFFER(n * n), *A = BUFFER(n * n), *B = BUFFER(n * n);
  TIMED(for (long call = 0; call < calls; call++) gemm(n, C, A, B));
}
