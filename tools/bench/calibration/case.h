/* Stands in for kernels/case.h when calibrating. Sizes are constants, so that the cost model sees them.
 * DIVISORS lists, for each call of case_size in turn, by how much it shrinks its size. */
#ifndef CALIBRATION_CASE_H
#define CALIBRATION_CASE_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define KERNEL static __attribute__((noinline))

#define case_divisor(call) ((const long[]){DIVISORS})[(call) % 6]
#define case_size(large) (((large) - 1) / case_divisor(__COUNTER__) + 1)
#define case_align(bytes) ((void)0)

#define DEFINE_BUFFER(name, type, element)                                                                             \
  __attribute__((noinline, optnone, unused)) static type *name(size_t count) {                                         \
    type *data = aligned_alloc(64, (count * sizeof(type) + 64) / 64 * 64);                                             \
    for (size_t i = 0; i < count; i++)                                                                                 \
      data[i] = (type)(element);                                                                                       \
    return data;                                                                                                       \
  }
DEFINE_BUFFER(case_f64, double, 0.5 + (double)(i * 7919 % 1009) / 1009)
DEFINE_BUFFER(case_f32, float, 0.5 + (double)(i * 7919 % 1009) / 1009)
DEFINE_BUFFER(case_i64, int64_t, i * 7919 % 100)
DEFINE_BUFFER(case_i32, int32_t, i * 7919 % 100)
DEFINE_BUFFER(case_i16, int16_t, i * 7919 % 100)
DEFINE_BUFFER(case_u8, uint8_t, i * 7919 % 100)

static double case_clock(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Prints the shortest of the runs that fit 20 ms. */
#define TIMED(...)                                                                                                     \
  do {                                                                                                                 \
    double case_first = case_clock(), case_least = 1e9, case_end;                                                      \
    do {                                                                                                               \
      double case_start = case_clock();                                                                                \
      __VA_ARGS__;                                                                                                     \
      case_end = case_clock();                                                                                         \
      case_least = case_end - case_start < case_least ? case_end - case_start : case_least;                            \
    } while (case_end - case_first < 0.02);                                                                            \
    printf("seconds %.9f\n", case_least);                                                                              \
  } while (0)

#endif
