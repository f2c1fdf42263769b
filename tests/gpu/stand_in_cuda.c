// Stands in for libcuda.so.1. cuda.h checks its signatures, and it checks the rules that the driver documents.
// It logs each call, fails the one that FAIL_AT numbers, and runs no kernel: what it downloads is garbage.
// Its answers after a reset or a fault, and during a capture, are those that the driver 580 gave on an H100.
#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RULE(holds) ((holds) ? (void)0 : (fprintf(stderr, "broken rule: %s\n", #holds), abort()))
#define ENTER(needs)                                                           \
  RULE(needs);                                                                 \
  fprintf(stderr, "call %s\n", __func__);                                      \
  if (has_fault && strncmp(__func__, "cuCtx", 5))                              \
    return CUDA_ERROR_LAUNCH_FAILED;                                           \
  if (++calls == atoi(getenv("FAIL_AT")))                                      \
  return CUDA_ERROR_OUT_OF_MEMORY
#define SPARES_CAPTURE (!captured || capture_mode == CU_STREAM_CAPTURE_MODE_RELAXED)

enum { BASE = 1 << 20 };
static int calls, is_initialized, is_active, resets, has_fault, pending;
static _Thread_local int depth;
static _Thread_local CUstreamCaptureMode capture_mode;
static char context, stream, blocking_stream, *pinned, *loaded;
static CUstream captured;
static size_t device_bytes, pinned_bytes;

static int fits(CUdeviceptr device, const char *host, size_t bytes, CUstream own) {
  return depth && own == (CUstream)&stream && device >= BASE && device + bytes <= BASE + device_bytes &&
         host >= pinned && host + bytes <= pinned + pinned_bytes;
}

__attribute__((destructor)) static void leave(void) { RULE(depth == 0 && capture_mode == CU_STREAM_CAPTURE_MODE_GLOBAL); }

CUresult cuInit(unsigned flags) { ENTER(flags == 0); return is_initialized = 1, 0; }
CUresult cuDeviceGet(CUdevice *device, int number) {
  ENTER(is_initialized);
  return *device = 7, number == 0 ? 0 : CUDA_ERROR_INVALID_DEVICE;
}
CUresult cuDeviceGetName(char *name, int room, CUdevice device) {
  ENTER(device == 7);
  return snprintf(name, room, "stand-in"), 0;
}
CUresult cuDevicePrimaryCtxRetain(CUcontext *own, CUdevice device) {
  ENTER(device == 7);
  return *own = (CUcontext)&context, is_active = 1, 0;
}
CUresult cuDevicePrimaryCtxReset(CUdevice device) {
  free(pinned), free(loaded);
  return pinned = loaded = NULL, resets++, is_active = device_bytes = 0;
}
CUresult cuCtxGetId(CUcontext own, unsigned long long *id) {
  ENTER(own == (CUcontext)&context);
  return is_active ? (*id = resets + 1, 0) : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}
CUresult cuStreamBeginCapture(CUstream own, CUstreamCaptureMode mode) { return captured = own, 0; }
CUresult cuStreamEndCapture(CUstream own, CUgraph *graph) { return captured = NULL, 0; }
CUresult cuStreamIsCapturing(CUstream own, CUstreamCaptureStatus *status) {
  ENTER(depth && !own);
  return captured == (CUstream)&blocking_stream ? CUDA_ERROR_STREAM_CAPTURE_IMPLICIT : (*status = 0);
}
CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
  CUstreamCaptureMode old = capture_mode;
  return capture_mode = *mode, *mode = old, 0;
}
CUresult cuMemGetInfo(size_t *left, size_t *all) {
  ENTER(depth);
  return *all = atol(getenv("DEVICE_BYTES")), *left = *all - device_bytes, 0;
}
CUresult cuCtxPushCurrent(CUcontext own) { ENTER(own == (CUcontext)&context && is_active); return ++depth, 0; }
CUresult cuCtxPopCurrent(CUcontext *own) { RULE(depth-- > 0); return *own = (CUcontext)&context, 0; }
CUresult cuStreamCreate(CUstream *own, unsigned flags) {
  ENTER(depth);
  return *own = (CUstream)(flags == CU_STREAM_NON_BLOCKING ? &stream : &blocking_stream), 0;
}
CUresult cuStreamSynchronize(CUstream own) { pending = 0; ENTER(depth && (has_fault || own == (CUstream)&stream)); return 0; }
CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  ENTER(depth && strstr(image, ".target sm_") && SPARES_CAPTURE);
  return *module = (CUmodule)(loaded = strdup(image)), 0;
}
CUresult cuModuleUnload(CUmodule module) { RULE(depth && !pending); return free(module), 0; }
CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  char entry[64];
  snprintf(entry, sizeof entry, ".entry %s(", name);
  ENTER(depth && strstr((char *)module, entry));
  return *function = (CUfunction)strstr((char *)module, entry), 0;
}
CUresult cuMemAlloc(CUdeviceptr *memory, size_t bytes) {
  ENTER(depth && bytes && !device_bytes && SPARES_CAPTURE);
  return device_bytes = bytes, *memory = BASE, 0;
}
CUresult cuMemFree(CUdeviceptr memory) {
  RULE(depth && !pending && memory == BASE && device_bytes && SPARES_CAPTURE);
  return fputs("freed\n", stderr), device_bytes = 0;
}
CUresult cuMemAllocHost(void **memory, size_t bytes) {
  ENTER(depth && bytes && !pinned && SPARES_CAPTURE);
  return *memory = pinned = malloc(pinned_bytes = bytes), 0;
}
CUresult cuMemFreeHost(void *memory) { RULE(depth && !pending && memory == pinned); return free(pinned), pinned = 0, 0; }
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes, CUstream own) {
  ENTER(fits(to, from, bytes, own));
  return pending = 1, 0;
}
CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream own) {
  ENTER(fits(from, to, bytes, own));
  return memset(to, from == BASE ? 0 : 0x7e, bytes), pending = 1, 0;
}
CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned y, unsigned z, unsigned threads, unsigned ty,
                        unsigned tz, unsigned shared, CUstream own, void **parameters, void **extra) {
  if (!strncmp((char *)function, ".entry fault", 12))
    return has_fault = 1, 0;
  ENTER(depth && own == (CUstream)&stream && blocks && y * z * ty * tz == 1 && !shared && !extra);
  const char *text = (char *)function, *end = strchr(text, ')');
  RULE(*(CUdeviceptr *)parameters[0] == BASE && threads == atoi(strstr(end, ".maxntid") + 8));
  int count = 0;
  while ((text = strstr(text + 1, ".param ")) && text < end)
    RULE(parameters[count++]);
  RULE(!parameters[count]);
  return pending = 1, 0;
}
