// A product whose outer loop clang shares among threads itself.
// flags: -fopenmp
#include "case.h"

KERNEL void product(int n, double *c, const double *a, const double *b) {
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

int main(void) {
  long n = case_size(700);
  double *c = case_f64(n * n), *a = case_f64(n * n), *b = case_f64(n * n);
  TIMED(product(n, c, a, b));
}
