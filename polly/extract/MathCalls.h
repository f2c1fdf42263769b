//===- MathCalls.h - Calls of math functions --------------------*- C++ -*-===//

#ifndef POLLY_EXTRACT_MATHCALLS_H
#define POLLY_EXTRACT_MATHCALLS_H

#include "polly/model/MathFunctions.h"
#include <string>

namespace llvm {
class CallInst;
class Function;
class Instruction;
class Loop;
class LoopInfo;
class TargetLibraryInfo;
} // namespace llvm

namespace polly {

/// The function of the C library that \p I calls on floats or doubles, also as
/// an intrinsic.
MathFunction mathFunctionOf(const llvm::Instruction &I,
                            const llvm::TargetLibraryInfo &TLI);
std::string symbolOf(MathFunction Function, bool IsDouble);
/// The name of what \p Call runs for one lane, as vector libraries list it.
std::string scalarNameOf(const llvm::CallInst &Call);

/// Whether \p L calls `sincos`, or its intrinsic.
bool callsSinCos(const llvm::Loop &L, const llvm::TargetLibraryInfo &TLI);
/// Gives each result of `sincos` in a loop a call of its own, which takes no
/// pointer. So it does for a sine and a cosine that the back end would merge.
/// Returns whether there was any. The callees exist only until joinSinCos.
bool splitSinCos(const llvm::LoopInfo &LI, const llvm::TargetLibraryInfo &TLI);
void joinSinCos(llvm::Function &F);

} // namespace polly

#endif
