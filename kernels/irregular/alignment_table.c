// The score table of a global alignment of two sequences.
#include "case.h"
#include <math.h>

static int max(int a, int b) { return a > b ? a : b; }

KERNEL void align(int n, int m, const uint8_t *a, const uint8_t *b, int gap, int score[n + 1][m + 1]) {
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= m; j++)
      score[i][j] = max(score[i - 1][j - 1] + ((a[i - 1] & 3) == (b[j - 1] & 3) ? 2 : -1), max(score[i - 1][j], score[i][j - 1]) - gap);
}

int main(void) {
  long rounds = case_size(40), n = case_size(600), m = case_size(700);
  uint8_t *a = case_u8(n), *b = case_u8(m);
  void *score = case_i32((n + 1) * (m + 1));
  TIMED(for (long r = 0; r < rounds; r++) align(n, m, a, b, 2, score));
}
