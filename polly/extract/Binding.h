//===- Binding.h - What the numbers of a Scop mean in the IR ----*- C++ -*-===//

#ifndef POLLY_EXTRACT_BINDING_H
#define POLLY_EXTRACT_BINDING_H

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace llvm {
class Instruction;
class Loop;
class PHINode;
class Type;
class Value;
} // namespace llvm

namespace polly {

/// A function of the host's vector library.
struct VectorCallee {
  std::string Name;
  unsigned Lanes = 0, CallingConvention = 0;
};

/// All that decides when a loop ends, in the order in which it runs. That
/// includes the phis of its header, and its exits.
struct ExitSlice {
  const llvm::Loop *Of = nullptr;
  std::vector<llvm::Instruction *> Steps;
};

struct Binding {
  std::vector<llvm::Type *> Types;
  /// Values that are fixed while the region runs. One that the region itself
  /// computes can be computed ahead of it, once the guard has come far enough.
  std::vector<llvm::Value *> Inputs;
  /// The instruction that each Compute operation repeats.
  std::vector<llvm::Instruction *> Computations;
  /// Those of them that the source does not have.
  std::vector<std::shared_ptr<llvm::Instruction>> Patterns;
  /// By computation, for the calls that a vector library has a function for.
  /// One without a name must never use that.
  std::map<unsigned, VectorCallee> VectorCallees;
  /// Whether the target has an instruction for `llvm.fma`.
  bool HasFMA = false;
  /// The instruction of each access and each dead store.
  std::vector<llvm::Instruction *> Accesses;
  /// By loop, for those that the IR has: it, and its counter or null.
  std::map<unsigned, std::pair<const llvm::Loop *, llvm::PHINode *>> Loops;
  /// What the guard runs for a parameter of the kind TripCount.
  ExitSlice Counted;
  /// Instructions that are used after the region, with their Result arrays.
  std::vector<std::pair<llvm::Instruction *, unsigned>> Results;
};

/// A name for \p V that its user may recognize, or \p Fallback.
std::string sourceName(llvm::Value *V, const std::string &Fallback);

} // namespace polly

#endif
