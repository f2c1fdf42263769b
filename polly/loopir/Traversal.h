//===- Traversal.h - Visiting and rewriting the loop IR ---------*- C++ -*-===//

#ifndef POLLY_LOOPIR_TRAVERSAL_H
#define POLLY_LOOPIR_TRAVERSAL_H

#include "polly/loopir/IR.h"
#include "llvm/ADT/ArrayRef.h"

namespace polly::loopir {

/// Lets std::visit take a lambda for each kind of node.
template <typename... Cases> struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <typename... Cases> Overloaded(Cases...) -> Overloaded<Cases...>;

bool hasResult(const Instr &I);
using polly::setsErrno;
bool setsErrno(const Instr &I);
bool isSelect(const Instr &I);
bool hasRank(const Instr &I);
/// Whether it runs only for a NaN.
bool isRare(const Instr &I);
/// Whether it may also run where its value is not needed.
bool isSpeculatable(const Instr &I);
/// Whether it is a load that may lie in one of the program's Hazards.
bool mayAlias(const Instr &I);

/// The load or the store that \p I is, or null.
MemoryAccess *accessOf(Instr &I);
const MemoryAccess *accessOf(const Instr &I);

/// These visit only what belongs to the node itself.
void forEachBody(Stmt &S, llvm::function_ref<void(Block &)> Visit);
void forEachBody(const Stmt &S, llvm::function_ref<void(const Block &)> Visit);
void forEachExpr(Instr &I, llvm::function_ref<void(Expr &)> Visit);
void forEachExpr(Stmt &S, llvm::function_ref<void(Expr &)> Visit);
void forEachExpr(const Stmt &S, llvm::function_ref<void(const Expr &)> Visit);

/// These visit all depths, outer statements first.
void forEachStmt(Block &Body, llvm::function_ref<void(Stmt &)> Visit);
void forEachStmt(const Block &Body,
                 llvm::function_ref<void(const Stmt &)> Visit);
void forEachInstr(const Block &Body,
                  llvm::function_ref<void(const Instr &)> Visit);
/// Also the update of a Contract.
void forEachInstance(Block &Body, llvm::function_ref<void(Instance &)> Visit);

/// Whether \p IsWanted holds for an instruction at any depth.
bool hasInstr(const Block &Body,
              llvm::function_ref<bool(const Instr &)> IsWanted);

template <typename Kind> bool contains(const Block &Body) {
  bool Found = false;
  forEachStmt(Body, [&](const Stmt &S) { Found |= S.as<Kind>() != nullptr; });
  return Found;
}

/// Replaces each statement by what \p Rewrite appends for it, if that returns
/// true. Inner statements go first.
void rewrite(Block &Body, llvm::function_ref<bool(Stmt &, Block &)> Rewrite);

void substitute(Instr &I, VarId Variable, const Expr &Value);
void substitute(Instance &Own, VarId Variable, const Expr &Value);
void substitute(Block &Body, VarId Variable, const Expr &Value);

/// Gives \p I the operands that \p Renamed has at the places of its own.
void renameOperands(Instr &I, llvm::ArrayRef<ValueId> Renamed);

/// Plain loops that do what \p K does. Those of its rows and columns are
/// parallel.
Block loopsOf(const Contract &K);

/// Whether anything but an instance depends on \p Variable.
bool controlUses(const Stmt &S, VarId Variable);
bool controlUses(const Block &Body, VarId Variable);

} // namespace polly::loopir

#endif
