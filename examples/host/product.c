// A program for the host. It fails if the product is wrong.
enum { N = 300 };
double a[N][N], b[N][N], c[N][N];

int main(void) {
  for (int i = 0; i < N; i++) {
    a[i][i] = 2;
    b[i][N - 1] = i;
  }
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < N; k++)
        c[i][j] += a[i][k] * b[k][j];
  return c[7][N - 1] != 14;
}
