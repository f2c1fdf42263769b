// Solves L * X = B in place for many right-hand sides, forwards by dot products or backwards by updates.
// variants: BACKWARDS=0 BACKWARDS=1
#include "case.h"

KERNEL void solve(int m, int n, double L[m][m], double B[m][n]) {
#if BACKWARDS
  for (int j = 0; j < n; j++)
    for (int k = m - 1; k >= 0; k--) {
      B[k][j] /= L[k][k];
      for (int i = 0; i < k; i++)
        B[i][j] -= B[k][j] * L[i][k];
    }
#else
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      double rest = B[i][j];
      for (int k = 0; k < i; k++)
        rest -= L[i][k] * B[k][j];
      B[i][j] = rest / L[i][i];
    }
#endif
}

int main(void) {
  long m = case_size(800), n = case_size(900);
  double *L = case_f64(m * m);
  void *B = case_f64(m * n);
  for (long i = 0; i < m; i++)
    L[i * m + i] += 2 * m;
  TIMED(solve(m, n, (void *)L, B));
}
