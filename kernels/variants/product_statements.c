// C = max(A * B + bias, 0) with its three statements fused, split into nests, or around a scalar sum.
// variants: FORM=FUSED FORM=SPLIT FORM=SCALAR
#include "case.h"

#define FUSED 1
#define SPLIT 2
#define SCALAR 3
#define EACH_OUTPUT for (int i = 0; i < n; i++) for (int j = 0; j < n; j++)

KERNEL void layer(int n, float C[n][n], float A[n][n], float B[n][n], float *bias) {
#if FORM == FUSED
  EACH_OUTPUT {
    C[i][j] = bias[j];
    for (int k = 0; k < n; k++)
      C[i][j] += A[i][k] * B[k][j];
    C[i][j] = C[i][j] > 0 ? C[i][j] : 0;
  }
#elif FORM == SPLIT
  EACH_OUTPUT C[i][j] = bias[j];
  EACH_OUTPUT for (int k = 0; k < n; k++) C[i][j] += A[i][k] * B[k][j];
  EACH_OUTPUT C[i][j] = C[i][j] > 0 ? C[i][j] : 0;
#else
  EACH_OUTPUT {
    float sum = bias[j];
    for (int k = 0; k < n; k++)
      sum += A[i][k] * B[k][j];
    C[i][j] = sum > 0 ? sum : 0;
  }
#endif
}

int main(void) {
  long n = case_size(800);
  void *C = case_f32(n * n), *A = case_f32(n * n), *B = case_f32(n * n), *bias = case_f32(n);
  TIMED(layer(n, C, A, B, bias));
}
