// A product over the min-plus semiring, as a choice of values and as a conditional store.
// variants: BRANCH=0 BRANCH=1
#include "case.h"

KERNEL void shortest(int n, float C[n][n], float A[n][n], float B[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) {
        float path = A[i][k] + B[k][j];
#if BRANCH
        if (path < C[i][j])
          C[i][j] = path;
#else
        C[i][j] = path < C[i][j] ? path : C[i][j];
#endif
      }
}

int main(void) {
  long n = case_size(700);
  void *C = case_f32(n * n), *A = case_f32(n * n), *B = case_f32(n * n);
  TIMED(shortest(n, C, A, B));
}
