//===- Binding.h - What the numbers of a Scop mean in the IR ----*- C++ -*-===//

#ifndef POLLY_EXTRACT_BINDING_H
#define POLLY_EXTRACT_BINDING_H

#include <utility>
#include <vector>

namespace llvm {
class Instruction;
class Type;
class Value;
} // namespace llvm

namespace polly {

struct Binding {
  std::vector<llvm::Type *> Types;
  /// Values that are fixed while the region runs. One that the region itself
  /// computes can be computed ahead of it, once the guard has come far enough.
  std::vector<llvm::Value *> Inputs;
  /// The instruction that each Compute operation repeats.
  std::vector<llvm::Instruction *> Computations;
  /// Instructions that are used after the region, with their Result arrays.
  std::vector<std::pair<llvm::Instruction *, unsigned>> Results;
};

} // namespace polly

#endif
