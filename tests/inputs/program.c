// A whole program for polly-jit.
int printf(const char *, ...);

double a[200][200], b[200][200], c[200][200];

__attribute__((constructor)) static void fill(void) {
  for (int i = 0; i < 200; i++)
    for (int j = 0; j < 200; j++)
      a[i][j] = b[j][i] = (i + j) % 5;
}

int main(void) {
  for (int i = 0; i < 200; i++)
    for (int j = 0; j < 200; j++)
      for (int k = 0; k < 200; k++)
        c[i][j] += a[i][k] * b[k][j];
  printf("c[0][0] is %g\n", c[0][0]);
  return 7;
}
