#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

using Matrix = std::vector<double>;

static bool covariance(long rows, long n, const Matrix &x, Matrix &c) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      for (long k = 0; k < rows; k++)
        c[i * n + j] += x[k * n + i] * x[k * n + j];
      if (std::isnan(c[i * n + j]))
        return false;
    }
  return true;
}

int main(int argc, char **) {
  long rows = 1000 * argc, n = 500 * argc;
  Matrix x(rows * n), c(n * n);
  for (long i = 0; i < rows * n; i++)
    x[i] = i % 17 - 8;
  std::printf("%.1f\n", covariance(rows, n, x, c) ? c[n + 3] : 0);
}
