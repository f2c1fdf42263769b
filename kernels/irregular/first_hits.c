// The first sphere that each ray hits.
#include "case.h"

typedef struct {
  float x, y, z, scale;
} Sphere;

KERNEL void trace(int rays, int count, const float *direction, const Sphere *s, int *hit) {
  for (int i = 0; i < rays; i++) {
    int first = -1;
    for (int k = 0; k < count; k++) {
      float along = direction[3 * i] * s[k].x + direction[3 * i + 1] * s[k].y + direction[3 * i + 2] * s[k].z;
      if (along * along - (s[k].x * s[k].x + s[k].y * s[k].y + s[k].z * s[k].z) * s[k].scale > 32.5f) {
        first = k;
        break;
      }
    }
    hit[i] = first;
  }
}

int main(void) {
  long rays = case_size(40000), count = case_size(400);
  float *direction = case_f32(3 * rays);
  Sphere *spheres = (Sphere *)case_f32(4 * count);
  int *hit = case_i32(rays);
  TIMED(trace(rays, count, direction, spheres, hit));
}
