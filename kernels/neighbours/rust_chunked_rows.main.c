// Drives rust_chunked_rows.rs.
#include "case.h"

void chunked_sums(size_t rows, size_t columns, double *sums, const double *a);

int main(void) {
  long rounds = case_size(30), rows = case_size(660), columns = case_size(680);
  double *sums = case_f64(columns), *a = case_f64(rows * columns);
  TIMED(for (long round = 0; round < rounds; round++) chunked_sums(rows, columns, sums, a));
}
