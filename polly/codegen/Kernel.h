//===- Kernel.h - Cache blocks and packing around a tile --------*- C++ -*-===//

#ifndef POLLY_CODEGEN_KERNEL_H
#define POLLY_CODEGEN_KERNEL_H

#include "polly/codegen/Emitter.h"

namespace polly {

/// Emits the kernels of one program.
class KernelEmitter {
public:
  explicit KernelEmitter(Emitter &E) : E(E) {}
  void emit(const Code &Call);

private:
  Closure tileFor(const Code &Call);

  Emitter &E;
  /// Tile functions that need no value of their caller, and so can be shared.
  std::vector<llvm::Function *> Tiles;
};

} // namespace polly

#endif
