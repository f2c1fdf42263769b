//===- SideExits.h - Checks that a nest does not leave early ----*- C++ -*-===//

#ifndef POLLY_EXTRACT_CONTROL_SIDEEXITS_H
#define POLLY_EXTRACT_CONTROL_SIDEEXITS_H

#include "polly/extract/LLVMVersions.h"
#include "polly/extract/memory/TableBounds.h"

namespace polly {

class SideExits : WalkContext {
public:
  SideExits(const WalkContext &Shared, BlockDomains &Domains,
            Discharger &Checks, TableBounds &Tables)
      : WalkContext(Shared), Domains(Domains), Checks(Checks), Tables(Tables) {}

  /// Has the guard show that \p Test is always \p Stays.
  bool ruleOutExit(CondBrInst &Branch, llvm::Value *Test, bool Stays);

private:
  std::optional<bool> ruleOutByTable(CondBrInst &Branch, llvm::Value *Test,
                                     bool Stays);
  std::optional<bool> ruleOutByScan(CondBrInst &Branch, llvm::Value *Test,
                                    bool Stays);
  std::optional<bool> ruleOutByEntries(CondBrInst &Branch, llvm::Value *Test,
                                       bool Stays);
  std::optional<bool> ruleOutByLimits(CondBrInst &Branch, llvm::Value *Test,
                                      bool Stays);
  std::optional<Expr> inEntries(llvm::Value *V, const llvm::Loop *Scope,
                                TableRead &Read, unsigned Distance);
  /// Lets the guard read what \p Load does, if it can.
  std::optional<TableEntry> readInGuard(llvm::LoadInst &Load);

  BlockDomains &Domains;
  Discharger &Checks;
  TableBounds &Tables;
};

} // namespace polly

#endif
