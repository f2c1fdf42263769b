// Jacobi steps, each of which ends with one flat copy of the whole grid.
#include "case.h"
#include <string.h>

KERNEL void relax(int steps, int ny, int nx, double *u, double *next) {
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < ny - 1; y++)
      for (int x = 1; x < nx - 1; x++)
        next[y * nx + x] = 0.25 * (u[(y - 1) * nx + x] + u[(y + 1) * nx + x] + u[y * nx + x - 1] + u[y * nx + x + 1]);
    memcpy(u, next, sizeof(double) * ny * nx);
  }
}

int main(void) {
  long steps = case_size(40), ny = case_size(1500), nx = case_size(1400);
  double *u = case_f64(ny * nx), *next = case_f64(ny * nx);
  TIMED(relax(steps, ny, nx, u, next));
}
