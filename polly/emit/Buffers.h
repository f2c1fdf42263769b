//===- Buffers.h - Addresses and alias scopes -------------------*- C++ -*-===//

#ifndef POLLY_EMIT_BUFFERS_H
#define POLLY_EMIT_BUFFERS_H

#include "polly/emit/Emitter.h"

namespace polly {

/// Where each buffer of a program starts, at the point where code is being
/// added.
class Buffers {
public:
  /// The guard must have defined the bases of the arrays.
  Buffers(Emitter &E, const loopir::Program &P);

  /// For new memory, which no other buffer has.
  void define(loopir::BufferId Id, llvm::Value *Start);
  void define(const loopir::View &Own);

  llvm::Value *pointerTo(const loopir::Address &Place);
  /// Tells LLVM which other buffers \p Access cannot touch.
  void annotate(llvm::Instruction *Access, loopir::BufferId Id);

private:
  /// Scopes are numbered as the model's arrays. These two follow.
  unsigned tableScope() const { return E.S.Arrays.size(); }
  unsigned localScope() const { return tableScope() + 1; }
  void annotate(llvm::Instruction *Access, unsigned Scope);

  Emitter &E;
  const loopir::Program &P;
  /// By buffer. A view that may lie in either of two scopes has none.
  std::vector<llvm::Value *> Starts;
  std::vector<std::optional<unsigned>> ScopeOf;
  /// By scope: it, and all others.
  std::vector<std::pair<llvm::MDNode *, llvm::MDNode *>> Scopes;
};

} // namespace polly

#endif
