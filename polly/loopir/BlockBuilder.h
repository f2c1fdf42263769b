//===- BlockBuilder.h - Appending nested statements -------------*- C++ -*-===//

#ifndef POLLY_LOOPIR_BLOCKBUILDER_H
#define POLLY_LOOPIR_BLOCKBUILDER_H

#include "polly/loopir/IR.h"

namespace polly::loopir {

/// Appends to a block, and to the bodies of what it appends. What constants
/// decide is folded.
class BlockBuilder {
public:
  using Fill = llvm::function_ref<void()>;
  /// Takes the counter.
  using FillLoop = llvm::function_ref<void(const Expr &)>;

  BlockBuilder(Program &P, Block &Out) : P(P), Current(&Out) {}

  void add(Stmt S) { Current->push_back(std::move(S)); }
  /// What \p Body appends, as a block of its own.
  Block collect(Fill Body);

  /// A variable with the value \p Value, unless that is as simple as one.
  Expr let(std::string Name, const Expr &Value);
  void when(const Expr &Condition, Fill Then, Fill Else = {});
  void loop(std::string Name, const ExprRange &Range, const Expr &Step,
            FillLoop Body, LoopHint Hint = LoopHint::Final);
  /// These count from 0.
  void repeat(std::string Name, const Expr &Count, FillLoop Body);
  void jam(unsigned Copies, FillLoop Body);
  void vector(unsigned Lanes, FillLoop Body);

  Program &P;

private:
  Block *Current;
};

} // namespace polly::loopir

#endif
