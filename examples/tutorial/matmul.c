#include <stdio.h>
#include <time.h>

#define N 768
float A[N][N], B[N][N], C[N][N];

__attribute__((noinline)) void multiply(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      C[i][j] = 0;
      for (int k = 0; k < N; k++)
        C[i][j] += A[i][k] * B[k][j];
    }
}

int main(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      A[i][j] = (float)(1 + i * j % 1024) / 3;
      B[i][j] = (float)(1 + (i + j) % 1024) / 7;
    }
  clock_t start = clock();
  multiply();
  fprintf(stderr, "%.0f ms\n", 1e3 * (double)(clock() - start) / CLOCKS_PER_SEC);
  double sum = 0;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      sum += C[i][j];
  printf("the sum is %a\n", sum);
}
