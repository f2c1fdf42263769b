#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

using Matrix = std::vector<double>;

static bool covariance(long Rows, long N, const Matrix &X, Matrix &C) {
  for (long I = 0; I < N; I++)
    for (long J = 0; J < N; J++) {
      for (long K = 0; K < Rows; K++)
        C[I * N + J] += X[K * N + I] * X[K * N + J];
      if (std::isnan(C[I * N + J]))
        return false;
    }
  return true;
}

int main(int Count, char **) {
  long Rows = 1000L * Count, N = 500L * Count;
  Matrix X(Rows * N), C(N * N);
  for (long I = 0; I < Rows * N; I++)
    X[I] = I % 17 - 8;
  std::printf("%.1f\n", covariance(Rows, N, X, C) ? C[N + 3] : 0);
}
