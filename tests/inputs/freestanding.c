// Checks a few kernels against unoptimized twins. It needs no C library, so it
// can be built for any target. It exits with 0, or with the number of the check
// that failed.

typedef unsigned long size_t;
long polly_fast_runs;

static char heap[8 << 20];
static int heap_is_full;

// Each kernel holds one allocation at a time.
void *malloc(size_t bytes) { return heap_is_full || bytes > sizeof heap ? 0 : heap; }
void free(void *memory) { (void)memory; }

__attribute__((optnone)) void *memset(void *to, int byte, size_t count) {
  for (size_t i = 0; i < count; i++)
    ((char *)to)[i] = (char)byte;
  return to;
}

#define KERNELS(name, attribute)                                               \
  attribute void name(int n, float *c, float *a, float *b, double *l,          \
                      int *sums, const short *x) {                             \
    for (int i = 0; i < n; i++)                                                \
      for (int j = 0; j < n; j++)                                              \
        for (int k = 0; k < n; k++)                                            \
          c[i * n + j] += a[i * n + k] * b[k * n + j];                         \
    for (int t = 0; t < 5; t++) {                                              \
      for (int i = 1; i < n - 1; i++)                                          \
        for (int j = 1; j < n - 1; j++)                                        \
          a[i * n + j] = (b[(i - 1) * n + j] + b[i * n + j + 1]) / 2;          \
      for (int i = 1; i < n - 1; i++)                                          \
        for (int j = 1; j < n - 1; j++)                                        \
          b[i * n + j] = a[i * n + j];                                         \
    }                                                                          \
    for (int k = 0; k < n; k++)                                                \
      for (int i = k + 1; i < n; i++) {                                        \
        l[i * n + k] /= l[k * n + k] + n;                                      \
        for (int j = k + 1; j < n; j++)                                        \
          l[i * n + j] -= l[i * n + k] * l[k * n + j];                         \
      }                                                                        \
    for (int i = 0; i < n; i++)                                                \
      for (int j = 0; j <= i; j++)                                             \
        for (int k = 0; k < n; k++)                                            \
          sums[i * n + j] += x[i * n + k] * x[j * n + k];                      \
  }
KERNELS(optimized, __attribute__((noinline)))
KERNELS(reference, __attribute__((optnone)))

enum { N = 131 };
static struct Data {
  double l[N * N];
  float a[N * N], b[N * N], c[N * N];
  int sums[N * N];
  short x[N * N];
} data[2];

__attribute__((optnone)) static int agree(void) {
  for (struct Data *d = data; d < data + 2; d++)
    for (int i = 0; i < N * N; i++) {
      d->x[i] = (short)(i * 37 % 201 - 100);
      d->l[i] = d->a[i] = d->b[i] = d->c[i] = (float)d->x[i] / 97;
    }
  optimized(N, data[0].c, data[0].a, data[0].b, data[0].l, data[0].sums, data[0].x);
  reference(N, data[1].c, data[1].a, data[1].b, data[1].l, data[1].sums, data[1].x);
  for (size_t i = 0; i < sizeof *data; i++)
    if (((char *)data)[i] != ((char *)(data + 1))[i])
      return 0;
  return 1;
}

__attribute__((optnone)) static long check(void) {
  if (!agree())
    return 1;
  if (polly_fast_runs == 0)
    return 2;
  // Without memory, the original must do the work.
  polly_fast_runs = 0;
  heap_is_full = 1;
  if (!agree())
    return 3;
  return polly_fast_runs == 0 ? 0 : 4;
}

#ifdef __aarch64__
void _start(void) {
  register long status __asm__("x0") = check();
  register long call __asm__("x8") = 93;
  __asm__ volatile("svc 0" : : "r"(status), "r"(call));
}
#else
__attribute__((force_align_arg_pointer)) void _start(void) {
  __asm__ volatile("syscall" : : "D"(check()), "a"(60));
}
#endif
