//===- NonAffine.h - The operation that keeps a value from the model ------===//

#ifndef POLLY_DRIVER_NONAFFINE_H
#define POLLY_DRIVER_NONAFFINE_H

#include "polly/Reason.h"

namespace llvm {
class BasicBlock;
class Instruction;
class Loop;
} // namespace llvm

namespace polly {

/// Of \p Nest and its loops, around \p Block; or null.
const llvm::Loop *innermostLoop(const llvm::Loop &Nest,
                                const llvm::BasicBlock *Block);

/// Whether the address that \p Access uses is the same throughout \p Nest, if
/// the nest overwrites none of its own sizes and pointers.
bool hasFixedAddress(const llvm::Instruction &Access, const llvm::Loop &Nest);

/// If \p Why is about a subscript, a bound or a condition of \p Nest: a clause
/// that names it and what in it is not affine. Else, or if unsure, empty.
std::string explainNonAffine(const Reason &Why, const llvm::Loop &Nest);

} // namespace polly

#endif
