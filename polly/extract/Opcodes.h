//===- Opcodes.h - The row of an instruction --------------------*- C++ -*-===//

#ifndef POLLY_EXTRACT_OPCODES_H
#define POLLY_EXTRACT_OPCODES_H

#include "polly/model/OperationTable.h"
#include <optional>

namespace llvm {
class Instruction;
class TargetLibraryInfo;
class Value;
} // namespace llvm

namespace polly {

/// Nothing for an instruction that computes no value, or that has no row in the
/// table of operations.
std::optional<Opcode> opcodeOf(const llvm::Instruction &I,
                               const llvm::TargetLibraryInfo &TLI);

/// Whether chains of \p I, which has the row \p Code, may be regrouped.
bool isReorderable(const llvm::Instruction &I, Opcode Code);

/// The one value that a call can give errno, or 0 if it has several.
int onlyErrnoValue(const llvm::Instruction &I,
                   const llvm::TargetLibraryInfo &TLI);

/// Whether \p V is a call of the run-time library's complex multiplication, and
/// its block only takes it apart.
bool isComplexProduct(const llvm::Value &V);
bool isPartOfComplexProduct(const llvm::Instruction &I);

} // namespace polly

#endif
