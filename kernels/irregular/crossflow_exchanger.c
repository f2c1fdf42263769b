// The steady temperatures in a cross-flow heat exchanger, where hot fluid enters each cell from the left and cold fluid from above.
#include "case.h"

KERNEL void exchange(int rows, int cols, const double *conductance, const double *inlet, double *cold, double *outlet, double *wall) {
  for (int i = 0; i < rows; i++) {
    double hot = inlet[i];
    for (int j = 0; j < cols; j++) {
      double ua = conductance[i * cols + j];
      double hot_capacity = 1.9 + 0.004 * hot, cold_capacity = 1.0 + 0.0002 * cold[j];
      double heat = ua * (hot - cold[j]) / (1 + 0.5 * ua * (1 / hot_capacity + 1 / cold_capacity));
      hot -= heat / hot_capacity;
      cold[j] += heat / cold_capacity;
      wall[i * cols + j] = 0.5 * (hot + cold[j]);
    }
    outlet[i] = hot;
  }
}

int main(void) {
  long rounds = case_size(8), rows = case_size(400), cols = case_size(500);
  double *conductance = case_f64(rows * cols), *wall = case_f64(rows * cols);
  double *inlet = case_f64(rows), *outlet = case_f64(rows), *cold = case_f64(rounds * cols);
  for (long k = 0; k < rows * cols; k++) conductance[k] *= 0.005;
  for (long i = 0; i < rows; i++) inlet[i] = 110 + 10 * inlet[i];
  for (long j = 0; j < rounds * cols; j++) cold[j] *= 20;
  TIMED(for (long round = 0; round < rounds; round++) exchange(rows, cols, conductance, inlet, cold + round * cols, outlet, wall));
}
