// A product whose rows go through a permutation, and whose weights through a table of codes.
#include "case.h"

KERNEL void product(int n, float *c, const float *a, const int32_t *row, const uint8_t *code, const float *weight) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[row[i] * n + k] * weight[code[k * n + j]];
}

int main(void) {
  long n = case_size(700);
  float *c = case_f32(n * n), *a = case_f32(n * n), *weight = case_f32(256);
  int32_t *row = case_i32(n);
  uint8_t *code = case_u8(n * n);
  for (long i = 0; i < n; i++)
    row[i] = (row[i] + 3 * i) % n;
  TIMED(product(n, c, a, row, code, weight));
}
