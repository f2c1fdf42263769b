// A product of complex matrices of floats, whose parts are written out by hand.
#include "case.h"

typedef struct { float re, im; } Complex;

KERNEL void multiply(int n, int m, int p, Complex *c, const Complex *a, const Complex *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      float re = 0, im = 0;
      for (int k = 0; k < p; k++) {
        Complex x = a[i * p + k], y = b[k * m + j];
        re += x.re * y.re - x.im * y.im;
        im += x.re * y.im + x.im * y.re;
      }
      c[i * m + j] = (Complex){re, im};
    }
}

int main(void) {
  long n = case_size(500), m = case_size(480), p = case_size(460);
  void *c = case_f32(2 * n * m), *a = case_f32(2 * n * p), *b = case_f32(2 * p * m);
  TIMED(multiply(n, m, p, c, a, b));
}
