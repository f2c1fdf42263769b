//===- Screen.h - The instructions that a region may hold -------*- C++ -*-===//
//
// An allow-list that needs no analysis, so that most loops cost next to
// nothing.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_EXTRACT_PREPARE_SCREEN_H
#define POLLY_EXTRACT_PREPARE_SCREEN_H

#include "polly/Reason.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <optional>

namespace llvm {
class BasicBlock;
class Instruction;
class Loop;
class TargetLibraryInfo;
class Type;
} // namespace llvm

namespace polly {

enum class Role : uint8_t {
  /// A hint that the fast version can do without.
  Ignored,
  /// Computes a value, or branches.
  Pure,
  /// A math call that writes nothing but errno.
  SetsErrno,
  Access,
  /// memset, memcpy or memmove.
  Sweep,
  /// malloc or free.
  Allocation,
  Forbidden,
};

Role roleOf(const llvm::Instruction &I, const llvm::TargetLibraryInfo &TLI);

bool isFloatArithmetic(const llvm::Instruction &I);

bool hasInstruction(
    const llvm::Loop &L,
    llvm::function_ref<bool(const llvm::Instruction &)> IsWanted);

/// Whether \p L updates a row from another row of its array, and LLVM would
/// test those for overlap only once, over all iterations of the loop around.
bool failsOverlapTest(const llvm::Loop &L);

/// Whether values of \p T can be the operands of a statement.
bool isScalarType(const llvm::Type *T);
/// Whether it is the vector in which x86-64 passes two floats of a structure.
bool isPairOfFields(const llvm::Type *T);

/// Why no region can hold \p I even once it is simplified: a call with unknown
/// effects, an ordered access, or the store of a vector.
std::optional<Reason> screenEffects(const llvm::Instruction &I,
                                    const llvm::TargetLibraryInfo &TLI);

/// Why no region can hold \p Block, if that is so.
std::optional<Reason> screenBlock(const llvm::BasicBlock &Block,
                                  const llvm::TargetLibraryInfo &TLI);

/// A reason with the source line of \p Cause.
Reason reasonAt(const llvm::Instruction *Cause, ReasonKind Kind,
                std::string Message);

} // namespace polly

#endif
