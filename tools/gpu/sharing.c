// Runs a nest before, during and after something that a program's own CUDA code does, and checks each result.
// Usage: sharing reset | fault | capture | hidden-capture | free
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CUDA(name, parameters, ...) ((int(*) parameters)dlsym(cuda, name))(__VA_ARGS__)
#define MUST(call) ((call) ? (printf("failed: %s\n", #call), exit(1)) : (void)0)

void pollyGpuFreeMemory(void);

enum { SIDE = 300, GLOBAL_CAPTURE = 0 };
static const char FAULT[] = ".version 7.0\n.target sm_75\n.address_size 64\n.visible .entry fault() { trap; }";

__attribute__((noinline)) void transpose(long n, int *restrict to, const int *restrict from) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      to[i * n + j] = from[j * n + i];
}

// Each call needs more memory than the last, and so allocates.
static void offload(void) {
  static int from[SIDE * SIDE], to[SIDE * SIDE], calls;
  int n = SIDE / 3 * ++calls, is_right = 1;
  for (volatile int i = 0; i < n * n; i++)
    from[i] = i + calls;
  transpose(n, to, from);
  for (volatile int i = 0; i < n * n; i++)
    is_right &= to[i] == i % n * n + i / n + calls;
  puts(is_right ? "right" : "WRONG");
}

int main(int argc, char **argv) {
  void *cuda = dlopen("libcuda.so.1", RTLD_NOW), *context, *stream, *module, *kernel, *graph;
  int device;
  MUST(!cuda || argc != 2);
  offload();
  MUST(CUDA("cuDeviceGet", (int *, int), &device, 0));
  MUST(CUDA("cuDevicePrimaryCtxRetain", (void **, int), &context, device));
  MUST(CUDA("cuCtxPushCurrent_v2", (void *), context));
  MUST(CUDA("cuStreamCreate", (void **, unsigned), &stream, !strcmp(argv[1], "hidden-capture")));
  if (strstr(argv[1], "capture")) {
    MUST(CUDA("cuStreamBeginCapture_v2", (void *, int), stream, GLOBAL_CAPTURE));
    offload();
    MUST(CUDA("cuStreamEndCapture", (void *, void **), stream, &graph));
  } else if (!strcmp(argv[1], "fault")) {
    MUST(CUDA("cuModuleLoadData", (void **, const void *), &module, FAULT));
    MUST(CUDA("cuModuleGetFunction", (void **, void *, const char *), &kernel, module, "fault"));
    MUST(CUDA("cuLaunchKernel", (void *, int, int, int, int, int, int, int, void *, void **, void **), kernel, 1, 1, 1,
              1, 1, 1, 0, stream, NULL, NULL));
    MUST(!CUDA("cuStreamSynchronize", (void *), stream));
  }
  MUST(CUDA("cuCtxPopCurrent_v2", (void **), &context));
  // Twice: the program may or may not have started the context again.
  if (!strcmp(argv[1], "reset")) {
    MUST(CUDA("cuDevicePrimaryCtxReset_v2", (int), device));
    offload();
    MUST(CUDA("cuDevicePrimaryCtxReset_v2", (int), device));
    MUST(CUDA("cuDevicePrimaryCtxRetain", (void **, int), &context, device));
  }
  offload();
  if (!strcmp(argv[1], "free"))
    pollyGpuFreeMemory();
  // The error is still there for the program to read.
  if (!strcmp(argv[1], "fault")) {
    MUST(CUDA("cuCtxPushCurrent_v2", (void *), context));
    MUST(!CUDA("cuStreamSynchronize", (void *), stream));
    MUST(CUDA("cuCtxPopCurrent_v2", (void **), &context));
  }
}
