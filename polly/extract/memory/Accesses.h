//===- Accesses.h - The addresses of loads, stores and copies ---*- C++ -*-===//

#ifndef POLLY_EXTRACT_MEMORY_ACCESSES_H
#define POLLY_EXTRACT_MEMORY_ACCESSES_H

#include "polly/extract/memory/TableBounds.h"

namespace llvm {
class MemIntrinsic;
} // namespace llvm

namespace polly {

/// An innermost loop whose counter takes Count values from First on.
struct FlatLoop {
  unsigned Counter = 0;
  Polynomial First, Count;
};

/// A memset, memcpy or memmove, as a loop over elements.
struct Sweep {
  unsigned Loop = 0;
  isl::Set Domain;
  unsigned Destination = 0;
  /// NoIndex for a memset, which stores Fill.
  unsigned Source = NoIndex;
  llvm::Value *Fill = nullptr;
  FlatLoop Elements;
};

class AccessCollector : WalkContext {
public:
  AccessCollector(const WalkContext &Shared, BlockDomains &Domains,
                  Discharger &Checks, TableBounds &Tables)
      : WalkContext(Shared), Domains(Domains), Checks(Checks), Tables(Tables) {}

  bool visitAccess(llvm::Instruction &I);
  bool visitSweep(llvm::MemIntrinsic &Call);

  /// Several for a pointer that goes round some buffers, or that data selects.
  llvm::DenseMap<const llvm::Instruction *, llvm::SmallVector<unsigned, 2>>
      References;
  llvm::DenseMap<const llvm::Instruction *, Sweep> Sweeps;

private:
  std::optional<bool> addAlternatives(Reference Whole);
  bool addUnguarded(Reference R);
  // SpeculatedLoads.cpp
  bool speculate(Reference &Load);
  llvm::Type *elementTypeOf(llvm::MemIntrinsic &Call, const Symbolic &Target,
                            const Polynomial &Length);

  BlockDomains &Domains;
  Discharger &Checks;
  TableBounds &Tables;
};

} // namespace polly

#endif
