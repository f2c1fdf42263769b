// Ragged rows read a static table by its name, while the nest writes one element of it through a pointer.
#include "case.h"

static int table[64];

KERNEL void sweep(long rounds, long rows, long shift, const int *first, const int *count, const unsigned short *next, float *out) {
  int *view = table + shift;
  for (long round = 0; round < rounds; round++) {
    if (count[round] == 0) continue;
    for (long i = 0; i < rows; i++) {
      float sum = 1;
      int k = first[i];
      do
        sum = sum * 0.3f + (float)table[k];
      while (++k < first[i] + count[i]);
      out[round * rows + i] = sum;
      view[round] = next[round + i];
    }
  }
}

int main(void) {
  long rounds = 16, rows = 16 + case_size(20000);
  int *first = case_i32(rows), *count = case_i32(rows);
  unsigned short *next = (unsigned short *)case_i16(rounds + rows);
  for (long i = 0; i < rows; i++) first[i] = i % 64 < 8 ? 0 : 24, count[i] = 20 + i % 7, next[i] = i * 31 % 1000;
  float *out = case_f32(rounds * rows);
  TIMED(sweep(rounds, rows, rows % 3, first, count, next, out));
}
