// Mixes heat vertically in water columns of different depth, by an implicit step that solves a tridiagonal system in each.
#include "case.h"

#include <algorithm>
#include <vector>

struct Ocean {
  int columns, levels;
  std::vector<int> depth;
  std::vector<double> temperature, diffusivity, gain; // level by level
};

KERNEL void mix(Ocean &o, double dt) {
  const int n = o.columns;
  for (int c = 0; c < n; c++) {
    double above = 0, gain = 0, value = 0;
    for (int k = 0; k < o.depth[c]; k++) {
      double below = k + 1 < o.depth[c] ? dt * o.diffusivity[k * n + c] : 0;
      double pivot = 1 + below + above * (1 - gain);
      gain = below / pivot;
      value = (o.temperature[k * n + c] + above * value) / pivot;
      o.gain[k * n + c] = gain;
      o.temperature[k * n + c] = value;
      above = below;
    }
    for (int k = o.depth[c] - 2; k >= 0; k--) o.temperature[k * n + c] += o.gain[k * n + c] * o.temperature[(k + 1) * n + c];
  }
}

int main() {
  int steps = case_size(30), columns = case_size(1500), levels = case_size(60), cells = columns * levels;
  double *temperature = case_f64(cells), *diffusivity = case_f64(cells);
  int32_t *floor = case_i32(columns);
  Ocean o{columns, levels, {}, {temperature, temperature + cells}, {diffusivity, diffusivity + cells}, std::vector<double>(cells)};
  for (int c = 0; c < columns; c++) o.depth.push_back(floor[c] < 8 ? 0 : (floor[c] + 1) * levels / 100);
  TIMED(for (int step = 0; step < steps; step++) mix(o, 0.2));
  std::copy(o.temperature.begin(), o.temperature.end(), temperature);
}
