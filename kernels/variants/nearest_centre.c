// The assignment step of k-means: squared distances, and the place of the least.
#include "case.h"

KERNEL void assign(int points, int centres, int width, int32_t *nearest, float P[][width], float C[][width]) {
  for (int p = 0; p < points; p++) {
    float least = 1e30f;
    int place = -1;
    for (int c = 0; c < centres; c++) {
      float distance = 0;
      for (int d = 0; d < width; d++)
        distance += (P[p][d] - C[c][d]) * (P[p][d] - C[c][d]);
      if (distance < least)
        least = distance, place = c;
    }
    nearest[p] = place;
  }
}

int main(void) {
  long points = case_size(20000), centres = case_size(200), width = case_size(64);
  void *nearest = case_i32(points), *P = case_f32(points * width), *C = case_f32(centres * width);
  TIMED(assign(points, centres, width, nearest, P, C));
}
