// C += A * B in all six loop orders, with run-time sizes and, in two of them, constant ones.
// variants: X=i,Y=j,Z=k X=i,Y=k,Z=j X=j,Y=i,Z=k X=j,Y=k,Z=i X=k,Y=i,Z=j X=k,Y=j,Z=i X=i,Y=j,Z=k,FIXED=700 X=k,Y=j,Z=i,FIXED=700
// trials: 5
#include "case.h"

KERNEL void product(int n, double *c, const double *a, const double *b) {
#ifdef FIXED
  n = FIXED;
#endif
  for (int X = 0; X < n; X++)
    for (int Y = 0; Y < n; Y++)
      for (int Z = 0; Z < n; Z++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

int main(void) {
#ifdef FIXED
  long n = FIXED;
#else
  long n = case_size(700);
#endif
  double *c = case_f64(n * n), *a = case_f64(n * n), *b = case_f64(n * n);
  TIMED(product(n, c, a, b));
}
