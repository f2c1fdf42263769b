// For each active point, the sum of its inverse distances to all sources.
#include "case.h"
#include <math.h>

KERNEL void potential(int n, int m, const int *active, const float *x, const float *y, const float *sx, const float *sy, float *out) {
  for (int i = 0; i < n; i++)
    if (active[i] > 10) {
      float sum = 0;
      for (int k = 0; k < m; k++) {
        float dx = x[i] - sx[k], dy = y[i] - sy[k];
        sum += 1 / sqrtf(dx * dx + dy * dy + 0.01f);
      }
      out[i] = sum;
    }
}

int main(void) {
  long n = case_size(6000), m = case_size(3000);
  int *active = case_i32(n);
  float *x = case_f32(n), *y = case_f32(n), *sx = case_f32(m), *sy = case_f32(m), *out = case_f32(n);
  TIMED(potential(n, m, active, x, y, sx, sy, out));
}
