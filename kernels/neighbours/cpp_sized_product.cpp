// A product of nested vectors, whose loops ask each row for its size.
#include "case.h"

#include <algorithm>
#include <vector>

using Matrix = std::vector<std::vector<double>>;

KERNEL void multiply(Matrix &c, const Matrix &a, const Matrix &b) {
  for (std::size_t i = 0; i < a.size(); i++)
    for (std::size_t j = 0; j < c[i].size(); j++)
      for (std::size_t k = 0; k < a[i].size(); k++) c[i][j] += a[i][k] * b[k][j];
}

static Matrix make(long rows, long columns) {
  double *values = case_f64(rows * columns);
  Matrix all;
  for (long i = 0; i < rows; i++) all.emplace_back(values + i * columns, values + (i + 1) * columns);
  return all;
}

int main() {
  long n = case_size(500), m = case_size(480), p = case_size(520);
  Matrix a = make(n, p), b = make(p, m), c = make(n, m);
  double *result = case_f64(n * m);
  TIMED(multiply(c, a, b));
  for (long i = 0; i < n; i++) std::copy(c[i].begin(), c[i].end(), result + i * m);
}
