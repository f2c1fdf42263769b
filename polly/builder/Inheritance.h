//===- Inheritance.h - What a function takes from its parent ----*- C++ -*-===//

#ifndef POLLY_BUILDER_INHERITANCE_H
#define POLLY_BUILDER_INHERITANCE_H

namespace llvm {
class DILocation;
class Function;
} // namespace llvm

namespace polly {

/// Gives \p F the attributes and the section of \p Parent, except those that
/// describe the parent's own behaviour or interface.
void inheritAttributes(llvm::Function &F, const llvm::Function &Parent);

/// AArch64 would call a library for each exchange, which neither a JIT nor a
/// program without a C library has.
void inlineAtomics(llvm::Function &F);

/// Asks LLVM for no gathers or scatters in \p F. It would make them of the
/// accesses of jammed iterations.
void keepFromGathers(llvm::Function &F);

/// Gives \p F debug information of its own. Its instructions keep the lines
/// that they have in the parent, and those without one get that of \p Start.
void inheritDebugInfo(llvm::Function &F, const llvm::DILocation *Start);

} // namespace polly

#endif
