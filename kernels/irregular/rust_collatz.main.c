// Drives rust_collatz.rs.
#include "case.h"

void steps(size_t n, const int32_t *starts, int32_t *counts);

int main(void) {
  long n = case_size(300000);
  int32_t *starts = case_i32(n), *counts = case_i32(n);
  TIMED(steps(n, starts, counts));
}
