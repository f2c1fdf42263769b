// Runs `product` of nests.c: large, small, and with its output among its inputs.
#include <stdio.h>
#include <stdlib.h>

void product(long n, double *c, const double *a, const double *b);
void unknown(void) {}
void other(void) {}
long polly_fast_runs;

int main(int count, char **arguments) {
  long n = count > 1 ? atol(arguments[1]) : 131;
  double *a = calloc(3 * n * n + 27, sizeof(double)), *b = a + n * n + 9, *c = b + n * n + 9, sum = 0;
  for (long i = 0; i < n * n; i++) {
    a[i] = 1.0 / (double)(i % 13 + 1);
    b[i] = 1.0 / (double)(i % 7 + 3);
  }
  product(3, c, a, b);
  product(n, c, a, b);
  product(n, a, a, b);
  for (long i = 0; i < n * n; i++)
    sum += (c[i] + (a[i] < 9 ? a[i] : 9)) * (double)(i % 5);
  printf("%a\n", sum);
  fprintf(stderr, "fast runs %ld\n", polly_fast_runs);
}
