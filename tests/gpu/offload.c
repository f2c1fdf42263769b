// Runs the nest that its first argument names twice, or else the product once, and prints a checksum.
// The second argument is the size. With a third, threads and a child process run it too.
// MXCSR_BITS changes the rounding or the flushing.
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xmmintrin.h>

#define NEST(name) __attribute__((noinline)) void name(long n, float *restrict c, float *restrict a, float *restrict b)
#define EACH for (long i = 0; i < n; i++) for (long j = 0; j < n; j++)

NEST(product) { EACH for (long k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j]; }
NEST(chain) { EACH c[i * n + j] = a[i * n + j] * b[j] + 1; EACH a[i * n + j] = c[i * n + j] / b[i]; }
NEST(denormals) { EACH c[i * n + j] = sqrtf(a[i * n + j] * 0x1p-140f) + a[j * n + i] * 0x1p-135f / b[j]; }
NEST(roots) { EACH c[i * n + j] = sqrtf(a[i * n + j] - 1); }
NEST(masked) { EACH if (a[i * n + j] > 1) c[i * n + j] = a[i * n + j] * j; }
NEST(exponentials) { EACH c[i * n + j] = expf(a[i * n + j]) + logf(a[j * n + i]); }
NEST(wide) { EACH c[i * n + j] = a[j * n + i] * 0.1; }
NEST(copy) { EACH c[i * n + j] = a[j * n + i]; }
NEST(sums) {
  for (long i = 0; i < n; i++) {
    int sum = 0, most = 0;
    for (long j = 0; j < n; j++) {
      int own = (int)(a[i * n + j] * 100);
      sum += own;
      most = own > most ? own : most;
    }
    c[i] = sum + most;
  }
}

static long n, rounds;
static void (*nest)(long, float *, float *, float *);

static void *run(void *unused) {
  float *data = malloc(3 * n * n * sizeof *data);
  for (long i = 0; i < 3 * n * n; i++)
    data[i] = 0.5f + i * 37 % 101 / 101.0f;
  errno = 0;
  for (int round = 0; round < rounds; round++)
    nest(n, data, data + n * n, data + 2 * n * n);
  unsigned long sum = errno;
  for (long i = 0; i < 3 * n * n; i++) {
    unsigned bits = 1;
    if (!isnan(data[i]))
      memcpy(&bits, &data[i], sizeof bits);
    sum = sum * 31 + bits;
  }
  printf("%lx %.3f\n", sum, data[1]);
  fflush(stdout);
  free(data);
  return unused;
}

int main(int argc, char **argv) {
#define PICK(name) nest = strcmp(argv[1], #name) ? nest : name
  PICK(product), PICK(chain), PICK(denormals), PICK(roots), PICK(masked), PICK(exponentials), PICK(sums);
  PICK(wide), PICK(copy);
  rounds = nest ? 2 : 1;
  nest = nest ? nest : product;
  n = atol(argv[2]);
  if (getenv("MXCSR_BITS"))
    _mm_setcsr(_mm_getcsr() | strtol(getenv("MXCSR_BITS"), NULL, 0));
  run(0);
  if (argc > 3) {
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
      pthread_create(&threads[i], 0, run, 0);
    for (int i = 0; i < 4; i++)
      pthread_join(threads[i], 0);
    if (fork() == 0)
      _exit(run(0) != 0);
    wait(0);
  }
}
