// One nest for each operation that a GPU computes exactly, on all pairs of some awkward values. Prints a checksum of each.
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef signed char i8;
typedef unsigned short u16;
typedef unsigned long u64;
#define E(name) __builtin_elementwise_##name

#define INTEGERS(X, T)                                                                                                 \
  X(T, arithmetic, (u64)x * (u64)y + (u64)(x ^ y) - (u64)(x & y | 5))                                                  \
  X(T, divisions, x / (y & 63 | 2) + (x % 7 ^ x % (y & 31 | 2)))                                                       \
  X(T, shifts, ((u64)x << (y & 7)) ^ (x >> (y & 7)))                                                                   \
  X(T, extremes, E(min)(x, y) ^ (E(max)(x, y) >> 1) ^ ((x > y) - (x < y)))                                             \
  X(T, saturated, E(add_sat)(x, y) ^ (E(sub_sat)(x, y) >> 1))                                                          \
  X(T, bits, E(popcount)(x) + 3 * E(clzg)(x, y) ^ E(ctzg)(y, x))                                                       \
  X(T, funnels, E(fshl)(x, y, y) ^ E(fshr)(y, x, x) ^ __builtin_bswap32(x))
#define FLOATS(X, T)                                                                                                   \
  X(T, arithmetic, x * y + x / y)                                                                                      \
  X(T, fused, E(fma)(x, y, -x))                                                                                        \
  X(T, signs, E(copysign)(E(abs)(x), isnan(y) ? 1 : y))                                                                \
  X(T, numbers, E(minnum)(x, y) + E(maxnum)(x, y) * 3 + 0)                                                             \
  X(T, minimum, E(minimum)(x, y))                                                                                      \
  X(T, maximum, E(maximum)(x, y))                                                                                      \
  X(T, minimumnum, E(minimumnum)(x, y))                                                                                \
  X(T, maximumnum, E(maximumnum)(x, y))                                                                                \
  X(T, bounds, E(floor)(x) + E(ceil)(y) * 3)                                                                           \
  X(T, whole, E(trunc)(x) + E(round)(y) * 3)                                                                           \
  X(T, nearest, E(rint)(x) + E(nearbyint)(y) * 3 + E(roundeven)(x * y))                                                \
  X(T, root, E(sqrt)(E(abs)(x * y)))                                                                                   \
  X(T, conversions, (E(abs)(x) < 1e9 ? (int)x : 0) + (float)y + (T)(y > 0 && y < 1e19 ? (u64)y : 1))
#define ALL(X) INTEGERS(X, i8) INTEGERS(X, u16) INTEGERS(X, int) INTEGERS(X, u64) FLOATS(X, float) FLOATS(X, double)

enum { N = 16 };
#define DEFINE(T, name, expression)                                                                                    \
  __attribute__((noinline)) void nest_##T##_##name(long n, T *restrict c, T *a) {                                      \
    for (long i = 0; i < n; i++)                                                                                       \
      for (long j = 0; j < n; j++) {                                                                                   \
        T x = a[i], y = a[j];                                                                                          \
        c[i * n + j] = expression;                                                                                     \
      }                                                                                                                \
  }
ALL(DEFINE)

static const long integers[N] = {0, 1, -1, 2, 7, -8, 127, -128, 255, 32767, -32768, 0x7fffffff, -0x7fffffff, 1L << 62, -1UL << 63, 1234567};
static const double floats[N] = {0, -0.0, 0.5, -0.5, 1.5, 2.5, -2.5, 0.1, 0.49999997, 1e-40, 1e-310, 1e30, 16777217, INFINITY, -INFINITY, NAN};

int main(int argc, char **argv) {
#define RUN(T, name, expression)                                                                                       \
  {                                                                                                                    \
    T a[N], c[N * N];                                                                                                  \
    u64 sum = 0;                                                                                                       \
    for (int i = 0; i < N; i++)                                                                                        \
      a[i] = (T)0.5 ? (T)floats[i] : (T)integers[i];                                                                   \
    nest_##T##_##name(N * argc, c, a);                                                                                 \
    for (int i = 0; i < N * N; i++) {                                                                                  \
      u64 bits = 1;                                                                                                    \
      if (c[i] == c[i])                                                                                                \
        memcpy(&bits, &c[i], sizeof(T));                                                                               \
      sum = (sum ^ sum >> 29) * 31 + bits;                                                                             \
    }                                                                                                                  \
    printf(#T " " #name " %lx\n", sum);                                                                                \
  }
  ALL(RUN)
}
