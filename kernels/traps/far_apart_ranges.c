// Two nests over one array whose counters start far apart. Fused as they are, they would run through the gap.
// bench: no
#include "case.h"

KERNEL void twice(long far, long n, double *a) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      a[i * n + j] += 1;
  for (long i = far; i < far + n; i++)
    for (long j = 0; j < n; j++)
      a[(i - far) * n + j] *= 3;
}

int main(void) {
  long n = case_size(1500), far = (1L << 39) + case_size(9);
  double *a = case_f64(n * n);
  TIMED(twice(far, n, a));
}
