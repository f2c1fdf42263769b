//===- Verifier.h - The rules of the loop IR --------------------*- C++ -*-===//

#ifndef POLLY_LOOPIR_VERIFIER_H
#define POLLY_LOOPIR_VERIFIER_H

#include "polly/loopir/IR.h"

namespace polly::loopir {

/// The first rule that \p P breaks, or nothing: about scopes, subscripts, the
/// operands and types of instructions, and what a Jam or a Vector may hold.
std::string verify(const Program &P);

/// Whether \p P has only what an emitter takes: no Jam, Vector or Contract, no
/// loop that waits for a pass, and no Allocate in scratch memory.
bool isLowered(const Program &P);

} // namespace polly::loopir

#endif
