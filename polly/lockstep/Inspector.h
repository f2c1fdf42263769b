//===- Inspector.h - What the first iteration would touch -------*- C++ -*-===//
//
// The other iterations touch the same, moved by each stream's stride.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOCKSTEP_INSPECTOR_H
#define POLLY_LOCKSTEP_INSPECTOR_H

#include "polly/lockstep/Iteration.h"

namespace polly::lockstep {

/// The run-time values of a stream.
struct Extent {
  /// Addresses as integers. Both are 0 if it touches nothing.
  llvm::Value *First = nullptr, *End = nullptr;
  llvm::Value *Stride = nullptr;
  /// First, as a pointer.
  llvm::Value *Start = nullptr;
  /// Of scratch: a Mark for each element, and the lanes' copies, interleaved.
  llvm::Value *Marks = nullptr, *Copies = nullptr;
};

/// The bits that say what an iteration does to an element of scratch.
enum Mark : uint8_t { Written = 1, ReadFirst = 2 };

struct Survey {
  /// By stream.
  std::vector<Extent> Extents;
  llvm::DenseMap<const llvm::Value *, llvm::Value *> Invariants;
  /// The iterations of the loop.
  llvm::Value *Count = nullptr;
  /// The loads and stores of one iteration.
  llvm::Value *Accesses = nullptr;
  /// Whether the narrow indices keep their strides in all of them.
  llvm::Value *NothingWraps = nullptr;
};

/// Goes to \p IfNone if the loop has no iteration.
Survey survey(Builder &B, const Nest &N, llvm::BasicBlock *IfNone);

/// Sets the marks, which must be zero. Returns whether no \p Lanes neighbouring
/// iterations share an element of a written stream, scratch aside.
llvm::Value *inspectWrites(Builder &B, const Nest &N, const Survey &Seen,
                           unsigned Lanes);

} // namespace polly::lockstep

#endif
