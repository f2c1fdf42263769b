// Sums of columns, and a blur, through views whose strides are arguments, as NumPy passes them.
#include "case.h"

KERNEL void sum_squares(int n, int m, const double *a, long row, long column, double *sum, long step) {
  for (int j = 0; j < m; j++) {
    double total = 0;
    for (int i = 0; i < n; i++) total += a[i * row + j * column] * a[i * row + j * column];
    sum[j * step] = total;
  }
}

KERNEL void blur(int n, int m, const float *in, float *out, long row, long column) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < m - 1; j++) {
      float total = 0;
      for (int k = -1; k <= 1; k++)
        for (int l = -1; l <= 1; l++) total += in[(i + k) * row + (j + l) * column];
      out[i * row + j * column] = total / 9;
    }
}

__attribute__((optnone)) static void run(long rounds, long n, long m, long step, double *a, double *sum, float *in, float *out) {
  for (long r = 0; r < rounds; r++) {
    sum_squares(n, m, a, m * step, step, sum, step);
    blur(n, m, in, out, m * step, step);
  }
}

int main(void) {
  long rounds = case_size(200), n = case_size(300), m = case_size(400), step = 1 + rounds % 2;
  double *a = case_f64(n * m * step), *sum = case_f64(m * step);
  float *in = case_f32(n * m * step), *out = case_f32(n * m * step);
  TIMED(run(rounds, n, m, step, a, sum, in, out));
}
