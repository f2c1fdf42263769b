//===- Accumulators.h - Sums that LLVM has taken out of memory --*- C++ -*-===//

#ifndef POLLY_EXTRACT_PREPARE_ACCUMULATORS_H
#define POLLY_EXTRACT_PREPARE_ACCUMULATORS_H

namespace llvm {
class DominatorTree;
class Loop;
} // namespace llvm

namespace polly {

/// Replaces a phi of \p L by loads of the element that always holds its value.
/// The scalar would tie the loop to the statement before it.
void demoteAccumulators(const llvm::Loop &L, const llvm::DominatorTree &DT);

} // namespace polly

#endif
