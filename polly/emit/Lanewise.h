//===- Lanewise.h - An operation on whole vectors ---------------*- C++ -*-===//

#ifndef POLLY_EMIT_LANEWISE_H
#define POLLY_EMIT_LANEWISE_H

#include "polly/builder/Builder.h"

namespace polly {

/// \p Original, whose vector form is Lanewise or Saturating, with the vector
/// type \p T.
llvm::Value *computeLanewise(Builder &B, const llvm::Instruction &Original,
                             Opcode Code, llvm::Type *T,
                             llvm::MutableArrayRef<llvm::Value *> Operands);

/// The first and the last lane of \p Mask that are true.
llvm::SmallVector<llvm::Value *, 2> outerLanes(Builder &B, llvm::Value *Mask);

/// `llvm.fptosi.sat` or `llvm.fptoui.sat`, as a plain conversion and selects.
llvm::Value *saturate(llvm::IRBuilderBase &B, llvm::Value *X, llvm::Type *T,
                      bool IsSigned);

/// `lrint` of \p X, or with \p TiesAway `lround`, in 64 bits. The second value
/// says where that is not the result, since \p X is too large or a NaN.
std::pair<llvm::Value *, llvm::Value *>
roundToInteger(llvm::IRBuilderBase &B, llvm::Value *X, bool TiesAway);

/// See loopir::Dot. For 4, 8 or 16 lanes, as far as the Target has them.
llvm::Value *addProducts(Builder &B, llvm::Value *Sum, llvm::Value *First,
                         llvm::Value *Second, unsigned Parts);

} // namespace polly

#endif
