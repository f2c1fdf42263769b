//===- ForJit.h - What a JIT needs in order to offload ----------*- C++ -*-===//

#ifndef POLLY_RUNTIME_GPU_FORJIT_H
#define POLLY_RUNTIME_GPU_FORJIT_H

#include <utility>
#include <vector>

namespace polly {

/// Registers LLVM's back ends for PTX and SPIR-V, if it was built with them.
void initializeGPUTargets();

/// The symbols that offloading code calls, and their addresses.
std::vector<std::pair<const char *, void *>> gpuRuntimeSymbols();

} // namespace polly

#endif
