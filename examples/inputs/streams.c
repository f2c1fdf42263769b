// Producers and consumers of `middle`.
#include <stddef.h>

void produce(size_t n, const float *in, float *middle) {
  for (size_t i = 0; i < n; i++)
    middle[i] = 2 * in[i];
}

void copy(size_t n, const float *middle, float *out) {
  for (size_t i = 0; i < n; i++)
    out[i] = middle[i] + 1;
}

void reverse(size_t n, const float *middle, float *out) {
  for (size_t i = 0; i < n; i++)
    out[i] = middle[n - 1 - i];
}

void smooth(size_t n, const float *middle, float *out) {
  for (size_t i = 0; i < n; i++)
    out[i] = (i > 0 ? middle[i - 1] : 0) + middle[i] + (i + 1 < n ? middle[i + 1] : 0);
}

void scale_then_blur(size_t rows, size_t cols, const float *in, float *middle, float *out) {
  for (size_t y = 0; y < rows; y++)
    for (size_t x = 0; x < cols; x++)
      middle[y * cols + x] = 2 * in[y * cols + x];
  for (size_t y = 0; y < rows; y++)
    for (size_t x = 0; x < cols; x++) {
      float sum = 0;
      for (size_t dy = 0; dy < 3; dy++)
        for (size_t dx = 0; dx < 3; dx++)
          if (y + dy >= 1 && y + dy <= rows && x + dx >= 1 && x + dx <= cols)
            sum += middle[(y + dy - 1) * cols + (x + dx - 1)];
      out[y * cols + x] = sum / 9;
    }
}
