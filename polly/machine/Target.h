//===- Target.h - What the optimizer knows of the machine -------*- C++ -*-===//

#ifndef POLLY_MACHINE_TARGET_H
#define POLLY_MACHINE_TARGET_H

#include "polly/machine/Families.h"

namespace polly {

struct Target {
  unsigned VectorBytes = 16;
  unsigned VectorRegisters = 16;
  /// Whether a multiplication and an addition can be one instruction.
  bool HasFusedMultiplyAdd = false;
  unsigned CacheLineBytes = 64;
  int64_t Level1Bytes = int64_t(32) << 10;
  int64_t Level2Bytes = int64_t(512) << 10;
  unsigned Level1Ways = 8, Level2Ways = 8;
  /// How many independent vector sums keep the arithmetic busy, or 0.
  unsigned SumsInFlight = 0;
  /// If LLVM holds back wider vectors, their bytes.
  unsigned WiderVectorBytes = 0;
  /// The most lanes in which one instruction adds two products of 16 bits, and
  /// four of bytes.
  unsigned PairedLanes = 0, ByteProductLanes = 0;
  /// Whether a load or a store under a mask is about as quick as a plain one.
  bool HasMasks = false;
  /// Whether LLVM's vectorizer uses gathers, which it takes to be quick.
  bool InvitesGathers = false;
  /// Whether math calls may run in our own lanes. See MathFunctions.h.
  bool RunsOwnMath = true;
  Family Core = familyOf("");

  bool hasSlowGathers() const { return InvitesGathers && Core.GathersPay == 0; }
  /// For code that is mostly arithmetic, such as a packed kernel.
  unsigned widestBytes() const {
    return std::max(VectorBytes, WiderVectorBytes);
  }
};

} // namespace polly

#endif
