//===- ZeroSkips.h - Loops that are skipped for a zero ----------*- C++ -*-===//
//
// As in `if (a[i][k] != 0) for (j ...)`. The guard looks for a zero, and the
// model is that of data without one.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_EXTRACT_ZEROSKIPS_H
#define POLLY_EXTRACT_ZEROSKIPS_H

#include "polly/extract/TableBounds.h"

namespace llvm {
class BranchInst;
class CmpInst;
} // namespace llvm

namespace polly {

class ZeroSkips : WalkContext {
public:
  ZeroSkips(const WalkContext &Shared, BlockDomains &Domains,
            TableBounds &Tables)
      : WalkContext(Shared), Domains(Domains), Tables(Tables) {}

  bool assumeNoSkip(llvm::BranchInst &Branch);
  /// After the walk.
  bool prepareScans();

  /// The checks that read data. They are safe only after all others.
  std::vector<Check> Scans;

private:
  /// A test of data that is assumed to be Enters, so that a loop always runs.
  struct Skip {
    llvm::CmpInst *Test;
    bool Enters;
    llvm::SmallVector<const llvm::Loop *, 2> Moving;
  };
  llvm::SmallVector<const llvm::Loop *, 2> loopsOfBox(llvm::LoadInst &Load);

  BlockDomains &Domains;
  TableBounds &Tables;
  std::vector<Skip> Skips;
};

} // namespace polly

#endif
