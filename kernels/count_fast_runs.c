/* Reports how often a fast version ran, in a program built with -polly-count-fast-runs. */
#include <stdio.h>

long polly_fast_runs;

__attribute__((destructor)) static void report(void) { fprintf(stderr, "fast runs %ld\n", polly_fast_runs); }
