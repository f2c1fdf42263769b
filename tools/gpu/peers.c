// Prints the GB/s of a copy on a CUDA GPU, read and write counted, and the GFLOP/s of cuBLAS if it is installed.
// cuBLAS leaves TF32 off by default.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef unsigned long long Address;
enum { RUNS = 10 };

// Returns from main unless the function exists and succeeds.
#define CALL(library, name, parameters, ...)                                   \
  do {                                                                         \
    int(*function) parameters = library ? dlsym(library, name) : NULL;         \
    if (!function || function(__VA_ARGS__) != 0)                               \
      return 1;                                                                \
  } while (0)

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + 1e-9 * t.tv_nsec;
}

int main(int argc, char **argv) {
  int n = argc == 2 ? atoi(argv[1]) : 0, device;
  size_t bytes = 4 * sizeof(double) * n * n;
  void *cuda = dlopen("libcuda.so.1", RTLD_NOW), *context, *handle;
  Address data[3];
  CALL(cuda, "cuInit", (unsigned), 0);
  CALL(cuda, "cuDeviceGet", (int *, int), &device, 0);
  CALL(cuda, "cuDevicePrimaryCtxRetain", (void **, int), &context, device);
  CALL(cuda, "cuCtxPushCurrent_v2", (void *), context);
  for (int i = 0; i < 3; i++) {
    CALL(cuda, "cuMemAlloc_v2", (Address *, size_t), &data[i], bytes);
    CALL(cuda, "cuMemsetD8_v2", (Address, unsigned char, size_t), data[i], 0, bytes);
  }

  CALL(cuda, "cuCtxSynchronize", (void));
  double start = now();
  for (int run = 0; run < RUNS; run++)
    CALL(cuda, "cuMemcpyDtoD_v2", (Address, Address, size_t), data[0], data[1], bytes);
  CALL(cuda, "cuCtxSynchronize", (void));
  printf("copy %.1f\n", 2e-9 * bytes * RUNS / (now() - start));

  void *blas = dlopen("libcublas.so.13", RTLD_NOW);
  blas = blas ? blas : dlopen("libcublas.so.12", RTLD_NOW);
  CALL(blas, "cublasCreate_v2", (void **), &handle);
  const float one = 1;
  // The first run loads the kernel, and is not timed.
  for (int run = 0; run <= RUNS; run++) {
    CALL(blas, "cublasSgemm_v2",
         (void *, int, int, int, int, int, const float *, Address, int, Address, int, const float *, Address, int),
         handle, 0, 0, n, n, n, &one, data[0], n, data[1], n, &one, data[2], n);
    CALL(cuda, "cuCtxSynchronize", (void));
    start = run == 0 ? now() : start;
  }
  printf("cublas %.1f\n", 2e-9 * n * n * n * RUNS / (now() - start));
}
