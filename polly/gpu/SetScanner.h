//===- SetScanner.h - Loops over the elements of a set ----------*- C++ -*-===//

#ifndef POLLY_GPU_SETSCANNER_H
#define POLLY_GPU_SETSCANNER_H

#include "polly/loopir/BlockBuilder.h"
#include "polly/model/Scop.h"
#include "llvm/ADT/ArrayRef.h"
#include <map>

namespace polly::gpu {

class SetScanner {
public:
  /// Gets the subscripts of an element, and how many in a row start there.
  using Visitor = llvm::function_ref<void(std::vector<Expr>, const Expr &)>;

  SetScanner(loopir::BlockBuilder &B, const Scop &S);

  /// Appends loops that visit each element once: alone, or \p InRuns.
  void scan(const isl::Set &Elements, bool InRuns, Visitor Visit);
  /// Whether there is any element, or may be.
  Expr hasElement(const isl::Set &Elements);
  /// Of dimension \p D, if there is any element.
  ExprRange rangeOf(const isl::Set &Elements, unsigned D);

  /// Whether all of that can be computed in 64 bits, and in few loops.
  bool IsSimple = true;

private:
  void scan(const isl::Set &Points, llvm::ArrayRef<loopir::VarId> Counters,
            std::vector<Expr> Outer, const isl::Set &Known, bool InRuns,
            Visitor Visit);
  Expr conditionFor(const isl::Set &Points, const isl::Set &Known);
  double check(const Expr &E);

  loopir::BlockBuilder &B;
  const Scop &S;
  std::map<unsigned, double> Magnitudes;
};

} // namespace polly::gpu

#endif
