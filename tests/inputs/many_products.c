// Eight threads multiply matrices of their own at once. Link it with --wrap=mmap64,--wrap=malloc.
// It prints the fast runs, and the calls of mmap and of malloc.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 100, THREADS = 8, ROUNDS = 20 };
extern long polly_fast_runs;
void product(long n, const double *a, const double *b, double *c);

static atomic_int maps, mallocs;
void *__real_mmap64(void *, size_t, int, int, int, long);
void *__real_malloc(size_t);
void *__wrap_mmap64(void *at, size_t bytes, int access, int flags, int file, long offset) {
  maps++;
  return __real_mmap64(at, bytes, access, flags, file, offset);
}
void *__wrap_malloc(size_t bytes) {
  mallocs++;
  return __real_malloc(bytes);
}

static double a[THREADS][N * N], c[THREADS][N * N];

static void *work(void *number) {
  long own = (long)number;
  for (int i = 0; i < N * N; i++) a[own][i] = own + 1;
  for (int round = 0; round < ROUNDS; round++) product(N, a[own], a[own], c[own]);
  for (int i = 0; i < N * N; i++)
    if (c[own][i] != (own + 1) * (own + 1) * N * ROUNDS) exit(1);
  return 0;
}

int main(void) {
  pthread_t threads[THREADS];
  for (long i = 0; i < THREADS; i++) pthread_create(&threads[i], 0, work, (void *)i);
  for (long i = 0; i < THREADS; i++) pthread_join(threads[i], 0);
  printf("%ld %d %d\n", polly_fast_runs, maps, mallocs);
}
