// A host with threads and an allocator of its own. Usage: own_pool SIZE WORKERS HAS_MEMORY
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void product(long n, double *c, const double *a, const double *b);

static long workers, has_memory, tasks, allocations, releases;

struct work {
  void (*task)(int64_t, void *);
  void *context;
  int64_t index;
};

static void *run(void *own) {
  struct work *w = own;
  w->task(w->index, w->context);
  return 0;
}

void parallel_for(int64_t count, void (*task)(int64_t, void *), void *context) {
  pthread_t threads[count];
  struct work all[count];
  tasks += count;
  for (int64_t i = 1; i < count; i++) {
    all[i] = (struct work){task, context, i};
    pthread_create(&threads[i], 0, run, &all[i]);
  }
  task(0, context);
  for (int64_t i = 1; i < count; i++) pthread_join(threads[i], 0);
}

int64_t worker_count(void) { return workers; }
void *allocate(size_t bytes) { return allocations++, has_memory ? malloc(bytes) : 0; }
void release(void *memory) { releases++, free(memory); }

int main(int count, char **words) {
  long n = atol(words[1]), wrong = 0;
  workers = atol(words[2]), has_memory = atol(words[3]);
  double *a = malloc(3 * n * n * sizeof *a), *b = a + n * n, *c = b + n * n;
  for (long i = 0; i < n * n; i++) a[i] = i / n, b[i] = i % n, c[i] = 1;
  struct timespec start, end;
  clock_gettime(CLOCK_MONOTONIC, &start);
  product(n, c, a, b);
  clock_gettime(CLOCK_MONOTONIC, &end);
  for (long i = 0; i < n * n; i++) wrong += c[i] != 1 + n * (i / n) * (i % n);
  printf("%s, %ld tasks, %ld allocations, %ld releases, %.3f s\n", wrong ? "wrong" : "right", tasks, allocations, releases,
         (end.tv_sec - start.tv_sec) + (end.tv_nsec - start.tv_nsec) * 1e-9);
}
