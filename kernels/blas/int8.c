// A product of unsigned and signed bytes, with 32-bit sums.
#include "case.h"

#ifdef ONEDNN
#include <dnnl.h>
static void gemm(int m, int n, int depth, int32_t *c, const uint8_t *a, const int8_t *b) {
  dnnl_gemm_u8s8s32('N', 'T', 'F', m, n, depth, 1, a, depth, 0, b, depth, 0, 1, c, n, &(int32_t){0});
}
#else
KERNEL void gemm(int m, int n, int depth, int32_t *c, const uint8_t *a, const int8_t *b) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < depth; k++)
        c[i * n + j] += a[i * depth + k] * b[j * depth + k];
}
#endif

int main(void) {
  long m = case_size(1024), n = case_size(1024), depth = case_size(1024), calls = case_size(5);
  int32_t *c = case_i32(m * n);
  uint8_t *a = case_u8(m * depth), *b = case_u8(n * depth);
  TIMED(for (long call = 0; call < calls; call++) gemm(m, n, depth, c, a, (int8_t *)b));
}
