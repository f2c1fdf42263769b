//===- TableBounds.h - Bounds on values from tables -------------*- C++ -*-===//

#ifndef POLLY_EXTRACT_MEMORY_TABLEBOUNDS_H
#define POLLY_EXTRACT_MEMORY_TABLEBOUNDS_H

#include "polly/extract/memory/DataSum.h"

namespace polly {

class TableBounds : WalkContext {
public:
  TableBounds(const WalkContext &Shared, BlockDomains &Domains,
              Discharger &Checks)
      : WalkContext(Shared), Domains(Domains), Checks(Checks) {}

  /// The address of \p Load, if the guard can read all that it reads. That
  /// it finds the same values takes a Memory::addGuardRead.
  std::optional<Symbolic> unchangedEntry(llvm::LoadInst &Load);
  bool isTable(llvm::LoadInst &Load);
  /// The least or the greatest value that \p Load, which isTable, can give.
  std::optional<Polynomial> extremeOf(llvm::LoadInst &Load,
                                      Parameter::Kind Which);
  /// The ends of the integer \p V, taken as signed, wherever \p At uses it, as
  /// far as its own arithmetic shows them.
  struct Limits {
    std::optional<Expr> Min, Max;
  };
  Limits limitsOf(llvm::Value *V, llvm::Instruction &At, unsigned Distance = 0);
  /// Finds the reach and the footprint of \p R, whose address data decides.
  void bound(Reference &R);

  /// For a check that may scan a whole table, and so must wait for finish().
  void defer(std::function<bool()> AddCheck) {
    LateChecks.push_back(std::move(AddCheck));
  }
  bool finish();

private:
  void requireLater(Expr Holds, llvm::Instruction *At);
  std::optional<ExprRange> rangeOfSelection(llvm::Instruction &Root);
  void requireFit(const ExprRange &Range, llvm::Value *V,
                  llvm::Instruction &At);
  std::optional<ExprRange> rangeOf(DataSum &Sum, llvm::Instruction &At,
                                   unsigned Distance);
  bool addTrips(DataSum &Sum, int64_t Scale, const llvm::Loop &L,
                llvm::Instruction &At, unsigned Distance);
  std::optional<ExprRange> rangeOfOwnCounter(llvm::PHINode &Phi,
                                             llvm::Instruction &At,
                                             unsigned Distance);
  std::optional<ExprRange> rangeOfData(llvm::Value *V, llvm::Instruction &At,
                                       unsigned Distance);

  BlockDomains &Domains;
  Discharger &Checks;
  std::vector<std::function<bool()>> LateChecks;
  /// The parameters that scan a table, by their numbers.
  std::map<unsigned, Polynomial> Extremes;
};

} // namespace polly

#endif
