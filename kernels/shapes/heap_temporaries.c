// Forces between all pairs, as an array language would compute them: each step fills a matrix from malloc.
#include "case.h"
#include <stdlib.h>

#define FOR_PAIRS for (long i = 0; i < n; i++) for (long j = 0; j < n; j++)

KERNEL void forces(long n, const double *x, const double *mass, double *out) {
  double *gap = malloc(n * n * sizeof(double));
  if (!gap) abort();
  FOR_PAIRS gap[i * n + j] = x[j] - x[i];
  double *square = malloc(n * n * sizeof(double));
  if (!square) abort();
  FOR_PAIRS square[i * n + j] = gap[i * n + j] * gap[i * n + j] + 0.01;
  double *pull = malloc(n * n * sizeof(double));
  if (!pull) abort();
  FOR_PAIRS pull[i * n + j] = mass[j] * gap[i * n + j] / (square[i * n + j] * square[i * n + j]);
  free(square);
  free(gap);
  FOR_PAIRS out[i] += pull[i * n + j];
  free(pull);
}

int main(void) {
  long n = case_size(1500);
  double *x = case_f64(n), *mass = case_f64(n), *out = case_f64(n);
  TIMED(forces(n, x, mass, out));
}
