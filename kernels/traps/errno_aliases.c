// More ways in which errno is memory, and library calls that the source skips.
// variants: FORM=0 FORM=1 FORM=2 FORM=3
// bench: no
#include "case.h"
#include <errno.h>
#include <math.h>
#include <stdio.h>

KERNEL void roots(long rows, long cols, const double *restrict a, double *restrict out, int *error, int **errors) {
  for (long j = 0; j < cols; j++)
    for (long i = 0; i < rows; i++) {
      double x = a[i * cols + j] - 1;
#if FORM == 0 // Only read.
      out[i * cols + j] = *error + fmin(sqrt(x), 9);
#elif FORM == 1 // Through a table of pointers.
      out[i * cols + j] = errors[i][0] + fmin(sqrt(x), 9);
#elif FORM == 2 // Only written.
      out[i * cols + j] = fmin(log(x), 9);
      *error = 0;
#else // Skipped, and used twice.
      out[i * cols + j] = x > 0 ? log(x) * log(x) : 0;
#endif
    }
}

int main(void) {
  long rows = case_size(300), cols = case_size(300);
  double *a = case_f64(rows * cols), *out = case_f64(2 * rows * cols);
  int other = 5, *errors[300];
  for (int round = 0; round < 2; round++) {
    for (long i = 0; i < rows; i++) errors[i] = round ? &errno : &other;
    errno = 0;
    TIMED(roots(rows, cols, a, out + round * rows * cols, errors[0], errors));
    printf("%d %d\n", errno, other);
  }
}
