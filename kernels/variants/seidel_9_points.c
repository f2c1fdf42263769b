// Gauss-Seidel sweeps with all eight neighbours, so that rows can overlap only when skewed.
#include "case.h"

KERNEL void seidel(int steps, int n, double A[n][n]) {
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        A[i][j] = (A[i - 1][j - 1] + A[i - 1][j] + A[i - 1][j + 1] + A[i][j - 1] + A[i][j] + A[i][j + 1] +
                   A[i + 1][j - 1] + A[i + 1][j] + A[i + 1][j + 1]) / 9;
}

int main(void) {
  long steps = case_size(20), n = case_size(1200);
  void *A = case_f64(n * n);
  TIMED(seidel(steps, n, A));
}
