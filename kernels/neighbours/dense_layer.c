// A layer of a network: a product with few terms, a bias and a clamp.
#include "case.h"

KERNEL void layer(int n, int m, int p, const float *in, const float *weight, const float *bias, float *out) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      float sum = 0;
      for (int k = 0; k < p; k++) sum += in[i * p + k] * weight[k * m + j];
      sum += bias[j];
      out[i * m + j] = sum > 0 ? sum : 0;
    }
}

int main(void) {
  long rounds = case_size(4), n = case_size(4000), m = case_size(1500), p = case_size(64);
  float *in = case_f32(n * p), *weight = case_f32(p * m), *bias = case_f32(m), *out = case_f32(n * m);
  TIMED(for (long r = 0; r < rounds; r++) layer(n, m, p, in, weight, bias, out));
}
