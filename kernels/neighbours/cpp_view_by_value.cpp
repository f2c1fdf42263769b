// A product of matrices that are passed as small views, whose two sizes arrive in one register.
#include "case.h"

struct View {
  double *data;
  int rows, cols;
  double &operator()(int i, int j) const { return data[i * cols + j]; }
};

KERNEL void multiply(View c, View a, View b) {
  for (int i = 0; i < c.rows; i++)
    for (int j = 0; j < c.cols; j++)
      for (int k = 0; k < a.cols; k++) c(i, j) += a(i, k) * b(k, j);
}

int main() {
  int n = case_size(500), m = case_size(480), p = case_size(460);
  View c{case_f64(n * m), n, m}, a{case_f64(n * p), n, p}, b{case_f64(p * m), p, m};
  TIMED(multiply(c, a, b));
}
