// More tables that are shorter than their loops. Each ends at a guard page in some trials.
// variants: FORM=0 FORM=1 FORM=2 FORM=3 FORM=4
// bench: no
#include "case.h"
#include <stdio.h>

struct row { double *data; long length; };

KERNEL int product(long capacity, long n, long limit, const struct row *a, const struct row *b, const long *index,
                   double *restrict c) {
#if FORM == 0 // The short table belongs to the inner loop.
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < capacity; k++) {
        if (j >= a[k].length) return 1;
        c[i * n + j] += a[k].data[j];
      }
#elif FORM == 1 // The sentinel of one table keeps the nest inside another.
  for (long i = 0; i < capacity; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++) {
        if (j >= b[i].length || k >= a[i].length) return 1;
        c[i * n + j] += a[i].data[k] * b[i].data[j];
      }
#elif FORM == 2 // A later exit keeps it inside a table of indices.
  for (long i = 0; i < capacity; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++) {
        c[i * n + j] += a[0].data[index[i] + k];
        if (i + k >= limit + n - 1) return 1;
      }
#elif FORM == 3 // The rows run backwards from the end of the table.
  for (long i = 0; i < capacity; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++) {
        if (k >= b[limit - i].length) return 1;
        c[i * n + j] += b[limit - i].data[k];
      }
#else // A triangle reaches each row later than the outer loop does.
  for (long i = 0; i < capacity; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k <= i; k++) {
        if (j >= b[k].length || j >= a[i].length) return 1;
        c[i * n + j] += a[i].data[j] * b[k].data[j];
      }
#endif
  return 0;
}

int main(void) {
  long rows = case_size(60), n = case_size(60), capacity = rows + 1000;
  struct row *a = (struct row *)case_i64(2 * (rows + 1)), *b = (struct row *)case_i64(2 * (rows + 1));
  long *index = (long *)case_i64(rows + 1);
  double *data = case_f64((rows + 1) * n + 100), *c = case_f64(capacity * n);
  for (long i = 0; i <= rows; i++) a[i] = b[i] = (struct row){data + i * n, n};
  // Tables that are long enough get the fast version.
  printf("%d\n", product(rows, n, rows, a, b, index, c));
  (FORM == 3 ? b : a + rows)->length = 0;
  TIMED(printf("%d\n", product(capacity, n, rows, a, b, index, c)));
  for (long i = 0; i <= rows; i++) a[i].data = b[i].data = 0;
}
