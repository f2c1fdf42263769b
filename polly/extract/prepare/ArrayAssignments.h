//===- ArrayAssignments.h - Fortran's assignments of arrays -----*- C++ -*-===//
//
// flang's library assigns to an allocatable array, since that may need a new
// shape. It seldom does:
//
//   assign(a, b)    =>    if (same shape, no gaps) memmove(a, b)
//                         else assign(a, b)
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_EXTRACT_PREPARE_ARRAYASSIGNMENTS_H
#define POLLY_EXTRACT_PREPARE_ARRAYASSIGNMENTS_H

namespace llvm {
class DominatorTree;
class Instruction;
class LoopInfo;
} // namespace llvm

namespace polly {

bool isArrayAssignment(const llvm::Instruction &I);

/// Expands those in loops that copy a fresh array. Returns whether there were
/// any.
bool expandArrayAssignments(const llvm::LoopInfo &LI,
                            const llvm::DominatorTree &DT);

} // namespace polly

#endif
