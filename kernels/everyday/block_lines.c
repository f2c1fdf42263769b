// A block-tridiagonal solve along each row of a grid, with small helpers and scratch arrays that all rows reuse.
#include "case.h"

enum { FIELDS = 4, LONGEST = 64 };
static double upper[LONGEST][FIELDS][FIELDS], pivot[FIELDS][FIELDS];

#define EACH(F, ...) F(0, __VA_ARGS__) F(1, __VA_ARGS__) F(2, __VA_ARGS__) F(3, __VA_ARGS__)
#define SUBTRACT_ROW(r, p)                                                                                             \
  if (r != p) {                                                                                                        \
    double f = b[r][p];                                                                                                \
    b[r][0] -= f * b[p][0], b[r][1] -= f * b[p][1], b[r][2] -= f * b[p][2], b[r][3] -= f * b[p][3];                    \
    c[r][0] -= f * c[p][0], c[r][1] -= f * c[p][1], c[r][2] -= f * c[p][2], c[r][3] -= f * c[p][3];                    \
    x[r] -= f * x[p];                                                                                                  \
  }
#define SCALE(q, p) b[p][q] *= s, c[p][q] *= s;
#define PIVOT(p) s = 1 / b[p][p]; EACH(SCALE, p) x[p] *= s; EACH(SUBTRACT_ROW, p)

// Gauss-Jordan: c and x become the inverse of b times themselves.
void divide(double b[FIELDS][FIELDS], double c[FIELDS][FIELDS], double *x) {
  double s;
  PIVOT(0) PIVOT(1) PIVOT(2) PIVOT(3)
}

KERNEL void solve_rows(int rows, int n, const double *speed, double *x) {
  for (int j = 0; j < rows; j++) {
    for (int i = 0; i < n; i++) {
      double v = speed[j * n + i], *here = x + (j * n + i) * FIELDS;
      for (int r = 0; r < FIELDS; r++)
        for (int q = 0; q < FIELDS; q++) {
          pivot[r][q] = r == q ? 9 + v : 0.1 * (r - q) * v;
          upper[i][r][q] = r == q ? -v : 0.05 * v;
        }
      if (i > 0)
        for (int r = 0; r < FIELDS; r++) {
          for (int q = 0; q < FIELDS; q++) pivot[r][q] += v * upper[i - 1][r][q];
          here[r] += v * here[r - FIELDS];
        }
      divide(pivot, upper[i], here);
    }
    for (int i = n - 2; i >= 0; i--)
      for (int r = 0; r < FIELDS; r++)
        for (int q = 0; q < FIELDS; q++) x[(j * n + i) * FIELDS + r] -= upper[i][r][q] * x[(j * n + i + 1) * FIELDS + q];
  }
}

int main(void) {
  int rows = case_size(20000), n = case_size(50);
  n = n < LONGEST ? n : LONGEST;
  double *speed = case_f64(rows * n), *x = case_f64(rows * n * FIELDS);
  TIMED(solve_rows(rows, n, speed, x));
}
