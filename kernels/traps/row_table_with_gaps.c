// Only the two ends of a table of row pointers are used, and the page between them cannot be read.
// bench: no
#include "case.h"
#include <sys/mman.h>

enum { PER_PAGE = 512 };

KERNEL void product(long n, double **rows, const double *b, double *c) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++) c[i * n + j] += rows[i][k] * b[k * n + j] + rows[2 * PER_PAGE + i][k];
}

int main(void) {
  long n = 40 + case_size(100);
  double **rows = mmap(NULL, 3 * PER_PAGE * sizeof *rows, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(rows + PER_PAGE, PER_PAGE * sizeof *rows, PROT_NONE);
  double *a = case_f64(2 * n * n);
  for (long i = 0; i < n; i++) rows[i] = a + i * n, rows[2 * PER_PAGE + i] = a + (n + i) * n;
  double *b = case_f64(n * n), *c = case_f64(n * n);
  TIMED(product(n, rows, b, c));
}
