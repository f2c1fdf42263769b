// Drives rust_reprojection_cost.rs.
#include "case.h"

float reprojection(size_t n, const float *camera, const float *points, const float *pixels);

int main(void) {
  long cameras = case_size(300), n = case_size(10000);
  float *camera = case_f32(10 * cameras), *points = case_f32(3 * n), *pixels = case_f32(2 * n), *costs = case_f32(cameras);
  TIMED(for (long c = 0; c < cameras; c++) costs[c] = reprojection(n, camera + 10 * c, points, pixels));
}
