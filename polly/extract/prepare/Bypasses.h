//===- Bypasses.h - Code that a front end keeps out of the model *- C++ -*-===//
//
// A front end may write two ways to one result: one that is easy to model, and
// a bypass that LLVM compiles better. It branches on `llvm.expect(true,
// false)`, and makes that false once Polly has run. A region holds both ways.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_EXTRACT_PREPARE_BYPASSES_H
#define POLLY_EXTRACT_PREPARE_BYPASSES_H

#include <optional>

namespace llvm {
class BasicBlock;
class Loop;
class Value;
} // namespace llvm

namespace polly {

/// The value of \p Test, if such a mark decides it.
std::optional<bool> valueInModel(llvm::Value *Test, unsigned Steps = 8);

/// Whether \p L is on the side of such a branch that the model does not take.
bool isBypass(const llvm::Loop &L);

/// The block of the branch, if \p Block begins one of its sides. Otherwise
/// \p Block itself.
llvm::BasicBlock *beforeBypass(llvm::BasicBlock *Block);

} // namespace polly

#endif
