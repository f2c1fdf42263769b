// More values that depend on the thread or on the frame. Check with two threads.
// variants: FORM=0 FORM=1 FORM=2 FORM=3
// bench: no
#include "case.h"
#include <pthread.h>

_Thread_local struct { float scale, table[256]; } own;

__attribute__((const, noinline)) float *entry(int number) { return own.table + number; }

KERNEL void paint(long rows, long cols, pthread_t caller, const uint8_t *restrict pixels, float *restrict out) {
  void *volatile frame = __builtin_frame_address(0);
  void *expected = frame;
  for (long j = 0; j < cols; j++)
    for (long i = 0; i < rows; i++) {
      int pixel = pixels[i * cols + j];
#if FORM == 0
      out[i * cols + j] = own.table[pixel] * own.scale;
#elif FORM == 1
      out[i * cols + j] = pixel + (entry(pixel) == own.table + pixel);
#elif FORM == 2
      out[i * cols + j] = pixel + (pthread_self() == caller);
#else
      out[i * cols + j] = pixel + (__builtin_frame_address(0) == expected);
#endif
    }
}

int main(void) {
  long rows = 300 + case_size(200), cols = 300 + case_size(200);
  own.scale = 3;
  for (int v = 0; v < 256; v++) own.table[v] = v + 1;
  uint8_t *pixels = case_u8(rows * cols);
  float *out = case_f32(rows * cols);
  TIMED(paint(rows, cols, pthread_self(), pixels, out));
}
