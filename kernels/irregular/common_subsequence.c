// The length of the longest common subsequence, in one row and a scalar for the diagonal.
#include "case.h"
#include <math.h>

KERNEL int longest(int n, int m, const int *a, const int *b, int *row) {
  for (int j = 0; j <= m; j++) row[j] = 0;
  for (int i = 0; i < n; i++) {
    int diagonal = 0;
    for (int j = 1; j <= m; j++) {
      int above = row[j];
      if (a[i] == b[j - 1]) row[j] = diagonal + 1;
      else row[j] = above > row[j - 1] ? above : row[j - 1];
      diagonal = above;
    }
  }
  return row[m];
}

int main(void) {
  long n = case_size(5000), m = case_size(6000);
  int32_t *a = case_i32(n), *b = case_i32(m), *row = case_i32(m + 1), *length = case_i32(1);
  TIMED(*length = longest(n, m, a, b, row));
}
