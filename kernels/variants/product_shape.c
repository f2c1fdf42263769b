// Skinny and batched products with run-time sizes: COUNT times, C[M][N] += A[M][K] * B[K][N].
// variants: COUNT=1,M=20000,N=8,K=1000 COUNT=1,M=8,N=20000,K=1000 COUNT=1,M=3000,N=3000,K=8 COUNT=1,M=16,N=16,K=500000 COUNT=20000,M=16,N=16,K=16 COUNT=100000,M=5,N=5,K=5
#include "case.h"

KERNEL void products(int count, int m, int n, int depth, float C[][m][n], float A[][m][depth], float B[][depth][n]) {
  for (int b = 0; b < count; b++)
    for (int i = 0; i < m; i++)
      for (int k = 0; k < depth; k++)
        for (int j = 0; j < n; j++)
          C[b][i][j] += A[b][i][k] * B[b][k][j];
}

int main(void) {
  long count = case_size(COUNT), m = case_size(M), n = case_size(N), depth = case_size(K);
  void *C = case_f32(count * m * n), *A = case_f32(count * m * depth), *B = case_f32(count * depth * n);
  TIMED(products(count, m, n, depth, C, A, B));
}
