//===- GPURuntime.h - What offloading code calls ----------------*- C++ -*-===//
//
// A run has the GPU to itself, from pollyGpuBegin to pollyGpuEnd. It has one
// block of the GPU's memory, and a mirror of its start in the host's. Transfers
// and launches take effect in order. After one has failed, the others do
// nothing. A run leaves errno as it was.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_RUNTIME_GPU_GPURUNTIME_H
#define POLLY_RUNTIME_GPU_GPURUNTIME_H

#include <stdint.h>

#define POLLY_GPU_EXPORT __attribute__((visibility("default")))
#define POLLY_GPU_KERNEL_PREFIX "polly_kernel"
#define POLLY_GPU_CALLS(X)                                                     \
  X(pollyGpuBegin)                                                             \
  X(pollyGpuMirror)                                                            \
  X(pollyGpuUpload)                                                            \
  X(pollyGpuLaunch) X(pollyGpuDownload) X(pollyGpuWait) X(pollyGpuEnd)

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(performance-enum-size)
enum { PollyGpuCUDA, PollyGpuOpenCL };
/// What kernels may need to give the CPU's bits.
enum {
  PollyGpuFloatDenormals = 2,
  PollyGpuDoubleDenormals = 4,
  PollyGpuExactFloatDivision = 8,
  PollyGpuDoubles = 16,
  PollyGpuAllFeatures = 30
};
/// OpenCL guarantees a kernel 1024 bytes of arguments.
enum { PollyGpuMostKernels = 32, PollyGpuMostArguments = 120 };
// NOLINTEND(performance-enum-size)

struct PollyGpuRun;

/// Null if the CPU must do the work. \p Kind is the driver, plus the features
/// that the kernels do not need. \p Hash identifies \p Image. \p Saving is
/// the nanoseconds that the GPU is expected to save, or INT64_MAX to insist.
POLLY_GPU_EXPORT struct PollyGpuRun *
pollyGpuBegin(int32_t Kind, const void *Image, int64_t ImageBytes,
              uint64_t Hash, const char *Title, int64_t DeviceBytes,
              int64_t MirrorBytes, int64_t Saving);
POLLY_GPU_EXPORT char *pollyGpuMirror(struct PollyGpuRun *Run);
POLLY_GPU_EXPORT void pollyGpuUpload(struct PollyGpuRun *Run, int64_t Offset,
                                     int64_t Bytes);
/// The kernel gets the GPU's memory, and then \p Arguments.
POLLY_GPU_EXPORT void pollyGpuLaunch(struct PollyGpuRun *Run, int32_t Kernel,
                                     int64_t Blocks, int32_t Threads,
                                     int32_t Count, const int64_t *Arguments);
POLLY_GPU_EXPORT void pollyGpuDownload(struct PollyGpuRun *Run, int64_t Offset,
                                       int64_t Bytes);
/// Whether all has succeeded, so that the mirror has the results. A kernel that
/// sets the first 32 bits of the memory has failed.
POLLY_GPU_EXPORT int32_t pollyGpuWait(struct PollyGpuRun *Run);
/// Returns what pollyGpuWait did.
POLLY_GPU_EXPORT int32_t pollyGpuEnd(struct PollyGpuRun *Run);

/// For a program: the runs that have launched a kernel and succeeded.
POLLY_GPU_EXPORT int64_t pollyGpuRuns(void);
/// For a program: frees the memory that is kept for the next run.
POLLY_GPU_EXPORT void pollyGpuFreeMemory(void);

#ifdef __cplusplus
}
#endif

#endif
