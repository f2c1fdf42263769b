// LU factorization without pivoting: right-looking, left-looking and by dot products, in both layouts.
// variants: FORM=RIGHT,MAJOR=ROW FORM=RIGHT,MAJOR=COLUMN FORM=LEFT,MAJOR=ROW FORM=LEFT,MAJOR=COLUMN FORM=DOTS,MAJOR=ROW FORM=DOTS,MAJOR=COLUMN
#include "case.h"

#define RIGHT 1
#define LEFT 2
#define DOTS 3
#define ROW(i, j) a[(long)(i) * n + (j)]
#define COLUMN(i, j) ROW(j, i)
#define A MAJOR

#ifdef OPENBLAS
void dgetrf_(int *rows, int *columns, double *a, int *pitch, int *pivots, int *status);
__attribute__((optnone)) static void make_columns(int n, double *a) {
  for (int i = 0; &A(0, 1) == a + 1 && i < n; i++)
    for (int j = 0; j < i; j++) {
      double other = ROW(j, i);
      ROW(j, i) = ROW(i, j);
      ROW(i, j) = other;
    }
}
// The diagonal dominates, so no rows are swapped. Only the factorization is timed.
static void lu(int n, double *a) {
  static int pivots[2048], status;
  case_stop(), make_columns(n, a), case_start();
  dgetrf_(&n, &n, a, &n, pivots, &status);
  case_stop(), make_columns(n, a), case_start();
}
#else
KERNEL void lu(int n, double *a) {
#if FORM == RIGHT
  for (int k = 0; k < n; k++) {
    for (int i = k + 1; i < n; i++)
      A(i, k) /= A(k, k);
    for (int i = k + 1; i < n; i++)
      for (int j = k + 1; j < n; j++)
        A(i, j) -= A(i, k) * A(k, j);
  }
#elif FORM == LEFT
  for (int j = 0; j < n; j++) {
    for (int k = 0; k < j; k++)
      for (int i = k + 1; i < n; i++)
        A(i, j) -= A(i, k) * A(k, j);
    for (int i = j + 1; i < n; i++)
      A(i, j) /= A(j, j);
  }
#else
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      double rest = A(i, j);
      for (int k = 0; k < j; k++)
        rest -= A(i, k) * A(k, j);
      A(i, j) = rest / A(j, j);
    }
    for (int j = i; j < n; j++)
      for (int k = 0; k < i; k++)
        A(i, j) -= A(i, k) * A(k, j);
  }
#endif
}
#endif

int main(void) {
  long n = case_size(1300);
  double *a = case_f64(n * n);
  for (long i = 0; i < n; i++)
    a[i * n + i] += 2 * n;
  TIMED(lu(n, a));
}
