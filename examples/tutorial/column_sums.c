void column_sums(long rows, long columns, const double *restrict a, double *restrict sums) {
  for (long j = 0; j < columns; j++)
    for (long i = 0; i < rows; i++)
      sums[j] += a[i * columns + j];
}
