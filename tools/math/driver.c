// Usage: driver compare NAME BLOCKS PART PARTS | driver time NAME | driver list
// Compares the optimized loop of a function with the plain one, or times both and libmvec's.
#define _GNU_SOURCE
#include "functions.inc"
#include <dlfcn.h>
#include <errno.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <xmmintrin.h>

enum { BLOCK = 4096, TIMED = 16 * BLOCK, MOST_PRINTED = 64 };
typedef void Loop(long n, const void *x, const void *y, void *results, void *second);
#define DECLARE(T, name, ...) Loop plain_##name, fast_##name;
FUNCTIONS(DECLARE)
static const struct Function {
  const char *name;
  size_t bytes;
  Loop *plain, *fast;
  double low, high;
} functions[] = {
#define ROW(T, name, call, low, high) {#name, sizeof(T), plain_##name, fast_##name, low, high},
    FUNCTIONS(ROW)};

static _Alignas(64) char x[8 * TIMED], y[8 * TIMED], wanted[2][8 * TIMED], got[2][8 * TIMED];
static const struct Function *own;
static uint64_t state;

static uint64_t draw(void) {
  state += 0xa0761d6478bd642f;
  __uint128_t product = (__uint128_t)state * (state ^ 0xe7037ed1a0b428db);
  return (uint64_t)(product >> 64) ^ (uint64_t)product;
}
static double between(double low, double high) { return low + (high - low) * (int64_t)(draw() >> 11) * 0x1p-53; }
static double from_bits(uint64_t bits) { return (union { uint64_t bits; double number; }){bits}.number; }
static uint64_t bits_of(double number) { return (union { double number; uint64_t bits; }){number}.bits; }
static double get(const char *array, long i) { return own->bytes == 4 ? ((float *)array)[i] : ((double *)array)[i]; }
static void set(char *array, long i, double number) {
  // A conversion would flush a denormal.
  if (own->bytes == 4 && fabs(number) < 0x1p-126) ((uint32_t *)array)[i] = (uint32_t)(fabs(number) * 0x1p149) | bits_of(number) >> 63 << 31;
  else if (own->bytes == 4) ((float *)array)[i] = number;
  else ((double *)array)[i] = number;
}
static int is_binary(void) { return !strncmp(own->name, "pow", 3) || !strncmp(own->name, "atan2", 5); }

static double beside(double number) {
  uint64_t choice = draw();
  return from_bits(bits_of(number) + ((int64_t)draw() >> (14 + choice % 50)) * (own->bytes == 4 && choice >> 63 ? 1 << 9 : 1));
}

enum { KINDS = 10 };
// The hard cases are where a method changes its range or its table's row, or where a remainder cancels.
static double argument(unsigned kind) {
  static const double special[] = {0, 1, 2, 0.5, 3, 10, INFINITY, NAN, 0x1p-1074, 0x1p-1022, 0x1p-149, 0x1p-126, 0x1p1023};
  static const double borders[] = {
      1, 0.126, 0.25, 0x1.b6p-1, 0x1.368fdp1, 0x1.921fbp26, 0.84375, 1.25, 0x1.6db6ep1, 6, 22, 11, 0x1.62e43p-2, 0x1.62e43p-3,
      0x1.0a2b2p0, 0x1.0a2b2p-1, 0x1.3687ap5, 0x1.a827ap-2, 0x1.2bec4p-2, 0.9375, 0x1.109p0, 1 - 0x1.5b51p-5, 1 + 0x1.6ab2p-5,
      512, 709.782712893384, 745.1332191019411, 928, 1024, 0x1p53, 0x1p-26, 0x1p-27, 0x1p-28, 0x1p-29, 0x1p-54, 0x1p-55};
  uint64_t choice = draw();
  double sign = choice >> 61 ? 1 : -1, steps = (double)(uint32_t)((choice >> 8 & 0x3ffffff) >> choice % 26);
  if (own->low < 0 && choice & 128) sign = -sign;
  switch (kind) {
  case 0: return own->bytes == 4 ? (union { uint32_t bits; float number; }){choice}.number : from_bits(choice);
  case 1: return sign * from_bits((1023 - 64 + choice % 96) << 52 | draw() >> 12);
  case 2: return sign * between(0, 1 << choice % 11);
  case 3: return sign * beside(borders[choice % (sizeof borders / sizeof *borders)]);
  case 4: return sign * beside(steps * (choice & 64 ? M_PI_4 : M_LN2 / 2) / (choice & 32 ? 1 : 128));
  case 5: return sign * beside((choice >> 8) % 1024 / 256.0);
  case 6: return sign * steps;
  case 7: return choice >> 8 & 3 ? between(own->low, own->high) : sign * special[(choice >> 16) % (sizeof special / sizeof *special)];
  default: return between(own->low, own->high);
  }
}

// With no count of blocks, it takes all floats.
static int compare(uint64_t blocks, uint64_t part, uint64_t parts) {
  int takes_all = own->bytes == 4 && !is_binary() && blocks == 0;
  uint64_t mismatches = 0, count = 0;
  for (uint64_t block = part; block < (takes_all ? (1ULL << 32) / BLOCK : blocks); block += parts, count += BLOCK) {
    state = block * 0x9e3779b97f4a7c15;
    // In some blocks, each lane has a kind of its own.
    unsigned kinds[] = {draw() % (KINDS + 2), draw() % (KINDS + 2)};
    for (uint32_t i = 0; takes_all && i < BLOCK; i++) ((uint32_t *)x)[i] = block * BLOCK + i;
    for (int side = 0; !takes_all && side <= is_binary(); side++)
      for (long i = 0; i < BLOCK; i++) set(side ? y : x, i, argument(kinds[side] < KINDS ? kinds[side] : draw() % KINDS));
    errno = 0;
    own->plain(BLOCK, x, y, wanted[0], wanted[1]);
    int plain_errno = errno;
    errno = 0;
    own->fast(BLOCK, x, y, got[0], got[1]);
    if (errno != plain_errno && mismatches++ < MOST_PRINTED) printf("errno of %s differs in block %lu\n", own->name, block);
    for (int side = 0; side < 2; side++) {
      if (!memcmp(wanted[side], got[side], BLOCK * own->bytes)) continue;
      for (long i = 0; i < BLOCK; i++)
        if (memcmp(wanted[side] + i * own->bytes, got[side] + i * own->bytes, own->bytes) && mismatches++ < MOST_PRINTED)
          printf("%s(%a, %a) has %a as result %d, and not %a\n", own->name, get(x, i), get(y, i), get(got[side], i), side, get(wanted[side], i));
    }
  }
  printf("%s: %lu inputs, %lu mismatches\n", own->name, count, mismatches);
  return mismatches != 0;
}

#ifdef __AVX512F__
enum { VECTOR_BYTES = 64, ISA = 'e' };
#elif defined __AVX2__
enum { VECTOR_BYTES = 32, ISA = 'd' };
#else
enum { VECTOR_BYTES = 16, ISA = 'b' };
#endif
typedef double Vector __attribute__((vector_size(VECTOR_BYTES)));
static Vector (*libmvec[2])(Vector, Vector);

static void libmvec_loop(long n, const void *x, const void *y, void *results, void *second) {
  for (size_t i = 0; i < n * own->bytes / VECTOR_BYTES; i++) {
    ((Vector *)results)[i] = libmvec[0](((const Vector *)x)[i], ((const Vector *)y)[i]);
    if (libmvec[1]) ((Vector *)second)[i] = libmvec[1](((const Vector *)x)[i], ((const Vector *)y)[i]);
  }
}

static void *in_libmvec(const char *name, const char *suffix) {
  char symbol[64];
  snprintf(symbol, sizeof symbol, "_ZGV%cN%zu%s_%s%s", ISA, VECTOR_BYTES / own->bytes, is_binary() ? "vv" : "v", name, suffix);
  return dlsym(dlopen("libmvec.so.1", RTLD_NOW), symbol);
}

// Prints the nanoseconds for one element: plain, optimized, and in libmvec.
static void time_loops(void) {
  for (long i = 0; i < TIMED; i++) set(x, i, argument(KINDS)), set(y, i, argument(KINDS));
  int is_pair = !strncmp(own->name, "sincos", 6);
  libmvec[0] = is_pair ? in_libmvec("sin", own->name + 6) : in_libmvec(own->name, "");
  libmvec[1] = is_pair ? in_libmvec("cos", own->name + 6) : NULL;
  Loop *loops[] = {own->plain, own->fast, libmvec[0] ? libmvec_loop : NULL};
  double best[] = {NAN, NAN, NAN};
  for (int turn = 0; turn < 60; turn++) {
    struct timespec start, end;
    if (!loops[turn % 3]) continue;
    clock_gettime(CLOCK_MONOTONIC, &start);
    loops[turn % 3](TIMED, x, y, got[0], got[1]);
    clock_gettime(CLOCK_MONOTONIC, &end);
    best[turn % 3] = fmin(best[turn % 3], (1e9 * (end.tv_sec - start.tv_sec) + end.tv_nsec - start.tv_nsec) / TIMED);
  }
  printf("%f %f %f\n", best[0], best[1], best[2]);
}

int main(int count, char **arguments) {
  if (getenv("MXCSR_BITS")) _mm_setcsr(_mm_getcsr() | strtol(getenv("MXCSR_BITS"), NULL, 0));
  for (own = functions; own < functions + sizeof functions / sizeof *functions; own++) {
    if (count == 2) puts(own->name);
    else if (count == 3 && !strcmp(arguments[2], own->name)) return time_loops(), 0;
    else if (count == 6 && !strcmp(arguments[2], own->name))
      return compare(atol(arguments[3]), atol(arguments[4]), atol(arguments[5]));
  }
  return count == 2 ? 0 : 2;
}
