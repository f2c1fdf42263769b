// Levenshtein's table, whose cells depend on the left, upper and upper-left ones.
#include "case.h"

static int min(int a, int b) { return a < b ? a : b; }

KERNEL void distances(int m, int n, int D[m][n], const uint8_t *s, const uint8_t *t) {
  for (int i = 1; i < m; i++)
    for (int j = 1; j < n; j++)
      D[i][j] = min(min(D[i - 1][j], D[i][j - 1]) + 1, D[i - 1][j - 1] + (s[i] != t[j]));
}

int main(void) {
  long m = case_size(5000), n = case_size(5500);
  void *D = case_i32(m * n), *s = case_u8(m), *t = case_u8(n);
  TIMED(distances(m, n, D, s, t));
}
