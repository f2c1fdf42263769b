// Drives rust_tyre_forces.rs.
#include "case.h"

void tyre_forces(size_t n, const float *wheels, const uint8_t *surface, float *forces);

int main(void) {
  long rounds = case_size(70), n = case_size(50000);
  float *wheels = case_f32(4 * n), *forces = case_f32(3 * n);
  uint8_t *surface = case_u8(n);
  for (float *w = wheels; w < wheels + 4 * n; w += 4) {
    w[0] *= 20;
    w[1] = 4 * (w[1] - 1);
    w[2] = w[0] * (0.8f + 0.2f * w[2]);
    w[3] = 8000 * (w[3] - 0.55f);
  }
  TIMED(for (long round = 0; round < rounds; round++) tyre_forces(n, wheels, surface, forces));
}
