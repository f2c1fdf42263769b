//===- TableBounds.h - Bounds on row lengths and on indices from tables -*- C++
//-*-===//

#ifndef POLLY_EXTRACT_TABLEBOUNDS_H
#define POLLY_EXTRACT_TABLEBOUNDS_H

#include "polly/extract/Discharger.h"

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
  std::optional<ExprRange> rangeOfAddress(llvm::Instruction &Access,
                                          const Symbolic &Object);

  /// For a check that may scan a whole table, and so must wait for finish().
  void defer(std::function<bool()> AddCheck) {
    LateChecks.push_back(std::move(AddCheck));
  }
  bool finish();

private:
  void requireLater(Expr Holds, llvm::Instruction *At);
  std::optional<ExprRange> rangeOfSelection(llvm::Instruction &Root);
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
