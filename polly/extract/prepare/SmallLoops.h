//===- SmallLoops.h - Unrolling the loops over small tables -----*- C++ -*-===//

#ifndef POLLY_EXTRACT_PREPARE_SMALLLOOPS_H
#define POLLY_EXTRACT_PREPARE_SMALLLOOPS_H

#include "llvm/IR/PassManager.h"

namespace llvm {
class Loop;
} // namespace llvm

namespace polly {

/// Unrolls the short inner loops that walk a constant table, or a small array
/// that serves one iteration of the long loop around them. The table's entries
/// become constants and the array scalars, as LLVM would later make them.
/// In a nest that \p IsLarge, unrolls all loops of a few iterations, which
/// leaves fewer statements, and elsewhere those under a condition. A long loop
/// that \p IsHopeless keeps its loops, which may gain by themselves. Returns
/// whether there were any.
bool unrollSmallLoops(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
                      llvm::function_ref<bool(llvm::Loop *)> IsLarge,
                      llvm::function_ref<bool(const llvm::Loop &)> IsHopeless);

/// Unrolls all inner loops of a few iterations.
bool unrollTinyLoops(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

} // namespace polly

#endif
