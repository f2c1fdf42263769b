// The two kernels whose speed the bundle reports. The run-time library's trace has their times.
#include <stdlib.h>

__attribute__((noinline)) void product(long n, float *c, const float *a, const float *b) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

// 40 sweeps, each of which reads and writes n * n doubles.
__attribute__((noinline)) void jacobi(long n, double (*a)[n], double (*b)[n]) {
  for (long t = 0; t < 20; t++) {
    for (long i = 1; i < n - 1; i++)
      for (long j = 1; j < n - 1; j++)
        b[i][j] = 0.2 * (a[i][j] + a[i][j - 1] + a[i][j + 1] + a[i + 1][j] + a[i - 1][j]);
    for (long i = 1; i < n - 1; i++)
      for (long j = 1; j < n - 1; j++)
        a[i][j] = 0.2 * (b[i][j] + b[i][j - 1] + b[i][j + 1] + b[i + 1][j] + b[i - 1][j]);
  }
}

int main(int argc, char **argv) {
  long n = argc == 2 ? atol(argv[1]) : 0, bytes = 4 * n * n * sizeof(double);
  void *a = calloc(bytes, 1), *b = calloc(bytes, 1), *c = calloc(bytes, 1);
  if (n < 2 || !a || !b || !c)
    return 1;
  for (int run = 0; run < 3; run++) {
    product(n, c, a, b);
    jacobi(2 * n, a, b);
  }
}
