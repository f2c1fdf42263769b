// An initialize-then-multiply nest. The sums are whole numbers, so any order gives the same bits.
void multiply(long m, long n, long depth, const double *a, const double *b, double *c) {
  for (long i = 0; i < m; i++)
    for (long j = 0; j < n; j++) {
      c[i * n + j] = i - j;
      for (long k = 0; k < depth; k++)
        c[i * n + j] += a[i * depth + k] * b[k * n + j];
    }
}

enum { M = 70, N = 50, DEPTH = 30 };
double a[M * DEPTH], b[DEPTH * N], c[M * N];

int main(void) {
  for (int i = 0; i < M * DEPTH; i++)
    a[i] = i / DEPTH;
  for (int i = 0; i < DEPTH * N; i++)
    b[i] = i % N;
  multiply(M, N, DEPTH, a, b, c);
  for (int i = 0; i < M * N; i++)
    if (c[i] != i / N - i % N + DEPTH * (i / N) * (i % N))
      return 1;
  // Here the output is also an input, so the guard keeps BLAS out.
  multiply(1, 1, 2, c + 1, c, c);
  return c[0] != 2;
}
