// A solver that keeps its grids as members, and swaps them after each step.
#include "case.h"

#include <algorithm>
#include <vector>

struct Plate {
  std::size_t rows, columns;
  std::vector<double> now, next;
};

KERNEL void diffuse(Plate &plate, int steps) {
  const std::size_t n = plate.rows, m = plate.columns;
  for (int t = 0; t < steps; t++) {
    for (std::size_t i = 1; i + 1 < n; i++)
      for (std::size_t j = 1; j + 1 < m; j++)
        plate.next[i * m + j] = 0.25 * (plate.now[(i - 1) * m + j] + plate.now[(i + 1) * m + j] +
                                        plate.now[i * m + j - 1] + plate.now[i * m + j + 1]);
    std::swap(plate.now, plate.next);
  }
}

int main() {
  std::size_t rows = case_size(2000), columns = case_size(2100);
  long steps = case_size(23);
  double *values = case_f64(rows * columns);
  Plate plate{rows, columns, {values, values + rows * columns}, {values, values + rows * columns}};
  TIMED(diffuse(plate, steps));
  std::copy(plate.now.begin(), plate.now.end(), values);
}
