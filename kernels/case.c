/* Run-time support for case.h. Settings come from the runner through the environment:
 * CASE_TRIAL (-1 benchmarks), CASE_RECORD or CASE_EXPECT (a file), CASE_TOLERANCE, OMP_NUM_THREADS. */
#define _GNU_SOURCE
#include "case.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum Kind { F64, F32, INTEGER };
struct Buffer { char *data; size_t count, width; enum Kind kind; };

enum { MAX_BUFFERS = 256, MISMATCH = 97, SETUP_FAILED = 98 };
static struct Buffer buffers[MAX_BUFFERS];
static size_t buffer_count, alignment;
static long trial = -1;
static uint64_t state;
static double started, elapsed;

static void die(const char *why) { fprintf(stderr, "case: %s\n", why); _exit(SETUP_FAILED); }

static uint64_t next(void) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return state >> 33;
}

/* One thread is timed by CPU time, which other load on the machine disturbs less. */
static double now(void) {
  const char *threads = getenv("OMP_NUM_THREADS");
  struct timespec t;
  clock_gettime(threads && atoi(threads) > 1 ? CLOCK_MONOTONIC : CLOCK_PROCESS_CPUTIME_ID, &t);
  return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

static double value(const struct Buffer *b, const char *data, size_t i) {
  return b->kind == F64 ? ((const double *)data)[i] : ((const float *)data)[i];
}

static int agrees(const struct Buffer *b, const char *expected, size_t i, double tolerance) {
  if (!memcmp(b->data + i * b->width, expected + i * b->width, b->width)) return 1;
  if (b->kind == INTEGER) return 0;
  double got = value(b, b->data, i), want = value(b, expected, i);
  if (isnan(got) && isnan(want)) return 1;
  return tolerance > 0 && isfinite(want) && fabs(got - want) <= tolerance * fmax(1, fabs(want));
}

static void compare(FILE *file, double tolerance) {
  for (size_t n = 0; n < buffer_count; n++) {
    const struct Buffer *b = &buffers[n];
    char *expected = malloc(b->count * b->width + 1);
    if (fread(expected, b->width, b->count, file) != b->count) die("the reference is too short");
    for (size_t i = 0; i < b->count; i++) {
      if (agrees(b, expected, i, tolerance)) continue;
      fprintf(stderr, "buffer %zu differs at element %zu of %zu", n, i, b->count);
      if (b->kind != INTEGER) fprintf(stderr, ": %.17g, not %.17g", value(b, b->data, i), value(b, expected, i));
      fputc('\n', stderr);
      _exit(MISMATCH);
    }
    free(expected);
  }
  if (fgetc(file) != EOF) die("the reference is too long");
}

static void finish(void) {
  const char *record = getenv("CASE_RECORD"), *expect = getenv("CASE_EXPECT");
  const char *tolerance = getenv("CASE_TOLERANCE");
  if (!buffer_count) die("no buffer, so nothing is compared");
  if (record || expect) {
    FILE *file = fopen(record ? record : expect, record ? "wb" : "rb");
    if (!file) die("cannot open the reference");
    if (record)
      for (size_t n = 0; n < buffer_count; n++) fwrite(buffers[n].data, buffers[n].width, buffers[n].count, file);
    else
      compare(file, tolerance ? atof(tolerance) : 0);
    fclose(file);
  }
  fprintf(stderr, "seconds %.9f\n", elapsed);
}

__attribute__((constructor)) static void begin(void) {
  if (getenv("CASE_TRIAL")) trial = atol(getenv("CASE_TRIAL"));
  state = (uint64_t)trial * 7919 + 17;
  atexit(finish);
}

long case_size(long large) {
  static long calls;
  if (trial < 0) return large;
  long small = 4 + (long)(next() % 37), size;
  if (trial < 3) size = trial + 1;                                     /* degenerate */
  else if (trial < 9) size = trial % 2 ? small : 65 + (long)(next() % 90); /* within a tile, or across several */
  else if (trial < 11) size = (trial + calls) % 2 ? 1 : 3 * small;     /* flat and thin shapes */
  else size = (trial + calls) % 3 ? small : 515 + small;               /* one size crosses the cache blocks */
  calls++;
  return size < large ? size : large;
}

void case_align(size_t bytes) { alignment = bytes; }

static void *allocate(size_t count, size_t width, enum Kind kind) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE), align = alignment ? alignment : trial < 0 ? 64 : width;
  size_t bytes = (count * width + align - 1) / align * align;
  /* Benchmarks stagger their buffers, as malloc would, so that they do not share cache sets. */
  size_t stagger = trial < 0 ? buffer_count % 8 * 448 / align * align : 0;
  size_t span = (bytes + stagger + page - 1) / page * page;
  char *map = mmap(NULL, span + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (map == MAP_FAILED || buffer_count == MAX_BUFFERS) die("cannot allocate a buffer");
  mprotect(map + page, span, PROT_READ | PROT_WRITE);
  char *data = map + page + (trial >= 0 && trial % 3 != 1 ? span - bytes : stagger);
  buffers[buffer_count++] = (struct Buffer){data, count, width, kind};
  return data;
}

#define DEFINE_BUFFER(name, type, kind, element)          \
  type *name(size_t n) {                                  \
    type *data = allocate(n, sizeof(type), kind);         \
    for (size_t i = 0; i < n; i++) data[i] = (type)(element); \
    return data;                                          \
  }
DEFINE_BUFFER(case_f64, double, F64, 0.5 + (double)next() / 2147483649.0)
DEFINE_BUFFER(case_f32, float, F32, 0.5 + (double)next() / 2147483649.0)
DEFINE_BUFFER(case_i64, int64_t, INTEGER, next() % 100)
DEFINE_BUFFER(case_i32, int32_t, INTEGER, next() % 100)
DEFINE_BUFFER(case_i16, int16_t, INTEGER, next() % 100)
DEFINE_BUFFER(case_u8, uint8_t, INTEGER, next() % 100)

void case_start(void) { started = now(); }
void case_stop(void) { elapsed += now() - started; }
