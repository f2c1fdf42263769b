// Calls `sums` with a clock that charges each version what the arguments say, and counts the calls of each.
// Usage: program (CALLS ORIGINAL_CYCLES FAST_CYCLES COLUMNS)...
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 64, MOST_COLUMNS = 4096 };
extern long polly_fast_runs;
void sums(long n, long m, const double *a, double *c);

static double a[ROWS * MOST_COLUMNS], c[MOST_COLUMNS];
static long costs[2], now, fast_runs_before, is_running;

// A call that is timed reads it twice.
long fake_clock(void) {
  if (is_running) now += costs[polly_fast_runs > fast_runs_before];
  is_running = !is_running;
  return now;
}

int main(int count, char **words) {
  for (long i = 0; i < ROWS * MOST_COLUMNS; i++) a[i] = 1;
  for (char **phase = words + 1; phase + 3 < words + count; phase += 4) {
    long calls = atol(phase[0]), columns = atol(phase[3]), first = polly_fast_runs;
    costs[0] = atol(phase[1]), costs[1] = atol(phase[2]);
    c[0] = 0;
    for (long call = 0; call < calls; call++) {
      fast_runs_before = polly_fast_runs;
      sums(ROWS, columns, a, c);
    }
    if (c[0] != calls * ROWS) return 1;
    printf("%ld\n", polly_fast_runs - first);
  }
}
