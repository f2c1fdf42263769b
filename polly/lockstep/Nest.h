//===- Nest.h - A loop whose iterations all take the same path --*- C++ -*-===//

#ifndef POLLY_LOCKSTEP_NEST_H
#define POLLY_LOCKSTEP_NEST_H

#include "polly/extract/Extract.h"
#include "polly/extract/Polynomial.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Instructions.h"
#include <set>

namespace polly::lockstep {

/// How a narrow integer is widened to 64 bits, and so how it must not wrap.
enum class Extension : uint8_t { None, Signed, Unsigned };

/// A factor of an address that is the same in all lanes.
struct Symbol {
  /// For the iteration count of a loop, its header.
  llvm::Value *Source;
  Extension Widened;
};

/// The accesses through one base pointer that move alike from one iteration of
/// the loop to the next.
struct Stream {
  llvm::Value *Base = nullptr;
  /// In bytes, over invariant symbols.
  Polynomial Stride;
  /// Those of the inner loops.
  std::set<Polynomial> InnerStrides;
  bool IsWritten = false;
  /// Of each access, if it is written.
  unsigned ElementBytes = 0;

  /// Each lane gets a copy of its own.
  bool isScratch() const { return IsWritten && Stride.isZero(); }
};

/// Where an access is. Those of a block that are a constant apart share a
/// leader.
struct Place {
  unsigned Stream = 0;
  llvm::Value *Leader = nullptr;
  int64_t Offset = 0, Bytes = 0;
  /// In bytes, of the innermost loop. Nothing if it is no constant.
  std::optional<int64_t> InnerStride;
};

/// An index of fewer than 64 bits, of which the IR does not say that it cannot
/// wrap. The guard checks that.
struct NarrowIndex {
  Polynomial Stride;
  /// The least and the greatest of the constants that are added to it.
  int64_t Below = 0, Above = 0;
};

struct Nest {
  llvm::Loop *L = nullptr;
  const llvm::LoopInfo *LI = nullptr;
  const llvm::TargetLibraryInfo *TLI = nullptr;
  /// In the order of execution.
  std::vector<llvm::BasicBlock *> Blocks;
  /// What the branches and the addresses are computed from. No store of the
  /// loop changes it.
  llvm::DenseSet<const llvm::Value *> Skeleton;
  /// The part of that which never changes, each with the first of its equals.
  llvm::DenseMap<const llvm::Value *, llvm::Instruction *> Invariants;
  /// What differs between lanes.
  llvm::DenseSet<const llvm::Value *> Varying;
  /// The part of that which leads to a store or to errno.
  llvm::DenseSet<const llvm::Value *> Wide;

  std::vector<Symbol> Symbols;
  std::vector<Stream> Streams;
  llvm::MapVector<std::pair<llvm::Value *, Extension>, NarrowIndex>
      NarrowIndices;
  /// Of all accesses outside the skeleton.
  llvm::DenseMap<const llvm::Instruction *, Place> Places;

  bool defines(const llvm::Value *V) const {
    const auto *I = llvm::dyn_cast<llvm::Instruction>(V);
    return I && L->contains(I);
  }
  llvm::BranchInst *exitBranch() const {
    return llvm::cast<llvm::BranchInst>(L->getExitingBlock()->getTerminator());
  }
  /// Adds to Varying all that is computed from \p Sources.
  void spreadVarying(llvm::SmallVector<const llvm::Value *> Sources);
};

/// Whether two objects, as the outlined function sees them, are known to
/// differ.
using AreDistinct =
    llvm::function_ref<bool(const llvm::Value *, const llvm::Value *)>;

/// For the only outermost loop of \p F. Also removes the accesses that a block
/// makes twice.
Result<Nest> analyse(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
                     AreDistinct Distinct);

/// The addition or the pointer step that gives \p Phi, of the header of \p L,
/// its next value; or null.
llvm::Instruction *incrementOf(const llvm::PHINode &Phi, const llvm::Loop &L);

} // namespace polly::lockstep

#endif
