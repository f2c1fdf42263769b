// Finds each key's interval in a sorted table by bisection, and interpolates there.
#include "case.h"

KERNEL void interpolate(int n, int size, const double *keys, const double *xs, const double *ys, double *out) {
  for (int i = 0; i < n; i++) {
    int low = 0, high = size - 1;
    while (high - low > 1) {
      int middle = (low + high) / 2;
      if (xs[middle] > keys[i]) high = middle;
      else low = middle;
    }
    out[i] = ys[low] + (ys[high] - ys[low]) * (keys[i] - xs[low]) / (xs[high] - xs[low]);
  }
}

int main(void) {
  long n = case_size(1000000), size = case_size(4000) + 1;
  double *keys = case_f64(n), *xs = case_f64(size), *ys = case_f64(size), *out = case_f64(n);
  for (long k = 0; k < size; k++) xs[k] = 0.5 + (k + 0.3 * xs[k]) / size;
  TIMED(interpolate(n, size, keys, xs, ys, out));
}
