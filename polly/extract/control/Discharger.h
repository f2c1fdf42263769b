//===- Discharger.h - Turning obligations into checks -----------*- C++ -*-===//

#ifndef POLLY_EXTRACT_CONTROL_DISCHARGER_H
#define POLLY_EXTRACT_CONTROL_DISCHARGER_H

#include "polly/extract/control/BlockDomains.h"

namespace polly {

class Discharger : WalkContext {
public:
  Discharger(const WalkContext &Shared, BlockDomains &Domains)
      : WalkContext(Shared), Domains(Domains) {}

  /// Whether meet() would need nothing that is known to be impossible.
  bool canMeet(const Obligations &Needs);
  bool meet(const Obligations &Needs);

  /// The entries of tables that side exits test, in program order.
  std::vector<TableRead> ExitTests;
  /// Whether it is too late to add one.
  bool HasScanned = false;

private:
  isl::Set firstRuns(llvm::Instruction &I);
  bool runsAtOnce(llvm::Instruction &I);
  bool meetEvenRows(const Obligation &O);
  bool meetHoist(llvm::Instruction &I);
  void scanExitsBefore(const llvm::Instruction &I);

  BlockDomains &Domains;
  Obligations Met;
  llvm::SmallPtrSet<llvm::Value *, 8> Hoisted;
  /// What scanExitsBefore last covered: how many of them, inside which loop.
  std::pair<size_t, const llvm::Loop *> ScannedExits;
};

} // namespace polly

#endif
