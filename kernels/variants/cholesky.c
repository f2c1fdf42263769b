// Cholesky factorization: right-looking, left-looking and row by row, in both layouts.
// variants: FORM=RIGHT,MAJOR=ROW FORM=RIGHT,MAJOR=COLUMN FORM=LEFT,MAJOR=ROW FORM=LEFT,MAJOR=COLUMN FORM=DOTS,MAJOR=ROW FORM=DOTS,MAJOR=COLUMN
#include "case.h"
#include <math.h>

#define RIGHT 1
#define LEFT 2
#define DOTS 3
#define ROW(i, j) a[(long)(i) * n + (j)]
#define COLUMN(i, j) ROW(j, i)
#define A MAJOR

KERNEL void cholesky(int n, double *a) {
#if FORM == RIGHT
  for (int k = 0; k < n; k++) {
    A(k, k) = sqrt(A(k, k));
    for (int i = k + 1; i < n; i++)
      A(i, k) /= A(k, k);
    for (int j = k + 1; j < n; j++)
      for (int i = j; i < n; i++)
        A(i, j) -= A(i, k) * A(j, k);
  }
#elif FORM == LEFT
  for (int j = 0; j < n; j++) {
    for (int k = 0; k < j; k++)
      for (int i = j; i < n; i++)
        A(i, j) -= A(i, k) * A(j, k);
    double root = A(j, j) = sqrt(A(j, j));
    for (int i = j + 1; i < n; i++)
      A(i, j) /= root;
  }
#else
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++)
        A(i, j) -= A(i, k) * A(j, k);
      A(i, j) /= A(j, j);
    }
    for (int k = 0; k < i; k++)
      A(i, i) -= A(i, k) * A(i, k);
    A(i, i) = sqrt(A(i, i));
  }
#endif
}

int main(void) {
  long n = case_size(1400);
  double *a = case_f64(n * n);
  for (long i = 0; i < n; i++)
    a[i * n + i] += 2 * n;
  TIMED(cholesky(n, a));
}
