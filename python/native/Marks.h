//===- Marks.h - What polly_jit.numba says in the IR ------------*- C++ -*-===//
//
// Each mark is right as it stands, for a module that never comes here.
//
//   llvm.expect(c, true)       c, which a guard may require
//   polly_jit.in_model(id)     false at run time, and true in the model: both
//                              ways give one result
//   llvm.is.constant(c)        whether c is known after inlining
//   polly_jit.are_apart(p, q)  whether p and q are known to point into
//                              different allocations
//   polly_jit.is_negated(n)    whether n has a form such as -k
//
//===----------------------------------------------------------------------===//

#ifndef PYTHON_NATIVE_MARKS_H
#define PYTHON_NATIVE_MARKS_H

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

namespace polly_jit {

/// Turns the marks of \p M into calls that no pass resolves.
void hideMarks(llvm::Module &M);
bool hasMarks(const llvm::Function &F);
/// Whether \p I is a mark, which can move anywhere.
bool isMark(const llvm::Instruction &I);

/// Answers the questions, and gives the other marks the form that Polly
/// reads. Returns whether \p F had any.
bool showMarksToPolly(llvm::Function &F);
/// `polly_jit.in_model` in that form.
llvm::Value *inModel(llvm::IRBuilderBase &B);
/// Drops those of them whose conditions have become constants.
bool foldMarks(llvm::Function &F);
void removeMarks(llvm::Function &F);

} // namespace polly_jit

#endif
