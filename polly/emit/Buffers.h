//===- Buffers.h - Addresses and alias scopes -------------------*- C++ -*-===//

#ifndef POLLY_EMIT_BUFFERS_H
#define POLLY_EMIT_BUFFERS_H

#include "polly/emit/Emitter.h"
#include <set>

namespace polly {

/// Where each buffer of a program starts, at the point where code is being
/// added.
class Buffers {
public:
  /// The guard must have defined the bases of the arrays, unless the code is
  /// \p InKernel. There, no two buffers overlap.
  Buffers(Emitter &E, const loopir::Program &P, bool InKernel = false);

  /// For new memory, which no other buffer has.
  void define(loopir::BufferId Id, llvm::Value *Start);
  void define(const loopir::View &Own);

  /// An innermost loop that walks along many rows.
  struct RowWalk {
    loopir::VarId Counter;
    /// One from each set of accesses whose subscripts differ by constants.
    std::vector<loopir::Address> Firsts;
  };
  /// The one that is being emitted, or null.
  RowWalk *Walk = nullptr;

  llvm::Value *pointerTo(const loopir::Address &Place);
  /// Of \p Access, whose elements have \p Bytes.
  llvm::Align alignmentOf(const loopir::MemoryAccess &Access,
                          int64_t Bytes) const;
  /// Tells LLVM that nothing changes the buffer while the code runs.
  void setInvariant(loopir::BufferId Id) { Invariant.insert(Id); }
  /// Tells LLVM which other buffers \p Access cannot touch.
  void annotate(llvm::Instruction *Access, loopir::BufferId Id);
  /// The same for a load that no store touches.
  void annotateUnwritten(llvm::Instruction *Load, loopir::BufferId Id);

  /// In an Attempt: where it goes on if it is abandoned.
  llvm::BasicBlock *Otherwise = nullptr;
  /// Goes there if a \p T between two pointers overlaps a hazard.
  void checkForHazards(llvm::Value *From, llvm::Value *To, llvm::Type *T);
  /// Enough for any scalar.
  llvm::Value *zeros();

private:
  /// Scopes are numbered as the model's arrays. These two follow. The first
  /// has tables of rows, and the elements that no store touches.
  unsigned unwrittenScope() const { return E.S.Arrays.size(); }
  unsigned localScope() const { return unwrittenScope() + 1; }
  void annotate(llvm::Instruction *Access, unsigned Scope);
  /// The walk's first access near \p Place, and the constants between them.
  std::pair<loopir::Address, loopir::Address>
  relativeToNeighbour(const loopir::Address &Place);

  Emitter &E;
  const loopir::Program &P;
  bool InKernel;
  std::set<loopir::BufferId> Invariant;
  /// By buffer. A view that may lie in either of two scopes has none.
  std::vector<llvm::Value *> Starts;
  std::vector<std::optional<unsigned>> ScopeOf;
  /// By scope: it, and all others.
  std::vector<std::pair<llvm::MDNode *, llvm::MDNode *>> Scopes;
};

} // namespace polly

#endif
