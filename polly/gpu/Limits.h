//===- Limits.h - What every GPU offers -------------------------*- C++ -*-===//

#ifndef POLLY_GPU_LIMITS_H
#define POLLY_GPU_LIMITS_H

#include <cstdint>

namespace polly::gpu {

/// The usual block, and the side of its square in a contraction.
constexpr int64_t BlockThreads = 256, ThreadsPerSide = 16;
/// The shared memory that OpenCL guarantees a block.
constexpr int64_t SharedBytes = 32 << 10;
/// The most elements, and bytes, that one load takes.
constexpr int64_t WidestLoad = 4, WidestLoadBytes = 16;
/// A shorter sum would leave most of its block idle.
constexpr int64_t ShortestSharedSum = 64;

} // namespace polly::gpu

#endif
