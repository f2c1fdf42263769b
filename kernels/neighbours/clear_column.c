// A pivot step of the simplex method. LLVM's test for overlap covers all rows at once, so it fails for the pivot's own.
#include "case.h"

KERNEL void clear_column(long rows, long columns, long row, long column, double *m) {
  for (long r = 0; r < rows; r++) {
    double factor = m[r * columns + column] * 1e-3;
    if (r == row || factor == 0) continue;
    for (long c = 0; c < columns; c++) m[r * columns + c] -= factor * m[row * columns + c];
  }
}

int main(void) {
  long rows = case_size(100), columns = case_size(300);
  double *m = case_f64(rows * columns);
  TIMED(for (long step = 0; step < 2000; step++) clear_column(rows, columns, step % rows, step % columns, m));
}
