//===- Walk.h - One pass over a region in program order ---------*- C++ -*-===//

#ifndef POLLY_EXTRACT_CONTROL_WALK_H
#define POLLY_EXTRACT_CONTROL_WALK_H

#include "polly/extract/LLVMVersions.h"
#include "polly/extract/control/SideExits.h"
#include "polly/extract/memory/Accesses.h"

namespace polly {

/// Finds the iterations of each block, and hands each access and each side exit
/// to its part, so that the guard's checks come in the order of the program.
class Walk : public WalkContext {
public:
  explicit Walk(const WalkContext &Shared)
      : WalkContext(Shared), Domains(Shared), Checks(Shared, Domains),
        Tables(Shared, Domains, Checks), Exits(Shared, Domains, Checks, Tables),
        Accesses(Shared, Domains, Checks, Tables) {}

  bool run();

  BlockDomains Domains;
  Discharger Checks;
  TableBounds Tables;
  SideExits Exits;
  AccessCollector Accesses;

private:
  bool testsForUnitStride(llvm::Value *Test);
  void noteEqualities(llvm::Value *Test, bool Truth);
  void ruleOutOpaqueBlocks();
  bool enterBlock(llvm::BasicBlock *Block);
  bool enterLoop(const llvm::Loop *L);
  bool assumeLoopRuns(const llvm::Loop *L, const LoopBound &Bound,
                      const isl::Set &Body);
  bool ruleOutCall(CondBrInst &Branch, bool Stays);
  bool visitBranch(CondBrInst &Branch);
};

} // namespace polly

#endif
