// The iterations that each point of a grid needs to leave a circle, as for a Mandelbrot set.
#include "case.h"

KERNEL void escape(int height, int width, int most, double step, int *counts) {
  for (int row = 0; row < height; row++)
    for (int column = 0; column < width; column++) {
      double cx = -2 + column * step, cy = -1 + row * step, x = 0, y = 0;
      int n = 0;
      while (n < most && x * x + y * y <= 4) {
        double next = x * x - y * y + cx;
        y = 2 * x * y + cy, x = next, n++;
      }
      counts[row * width + column] = n;
    }
}

int main(void) {
  long height = case_size(400), width = case_size(600), most = case_size(200);
  int *counts = case_i32(height * width);
  TIMED(escape(height, width, most, 3.0 / width, counts));
}
