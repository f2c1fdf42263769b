//===- LaneFunctions.h - The functions that a fast version calls *- C++ -*-===//

#ifndef POLLY_MATH_LANEFUNCTIONS_H
#define POLLY_MATH_LANEFUNCTIONS_H

#include "polly/math/Variants.h"
#include <map>

namespace polly::math {

/// Variants are numbered from 1. With this one, no lane is computed.
constexpr uint8_t NoVariant = 0;

struct LaneResults {
  llvm::Value *Values;
  /// Integers with a bit for each lane: those that have no value, and those
  /// that have one but would set errno to ERANGE.
  llvm::Value *Missing, *OutOfRange;
};

/// Adds each function to the module when it is first needed.
class LaneFunctions {
public:
  LaneFunctions(Builder &B, bool HasFMA) : B(B), HasFMA(HasFMA) {}

  /// \p Number is that of a variant, as a byte.
  LaneResults call(Routine Own, llvm::Value *Number,
                   llvm::ArrayRef<llvm::Value *> Arguments);

  /// The number of the variant that the program's own function is. The first
  /// call in a process finds that out, with vectors of \p Lanes, and needs the
  /// default rounding.
  llvm::Value *identify(Routine Own, unsigned Lanes);

private:
  llvm::Value *isGlibcs(llvm::Value *Function);
  llvm::Value *agreesOnProbes(Routine Own, llvm::Value *Number,
                              llvm::Value *Function, unsigned Lanes);

  Builder &B;
  bool HasFMA;
  /// By routine, lanes, and whether it has the first variant alone.
  std::map<std::tuple<Routine, unsigned, bool>, Closure> Known;
};

/// Leaves one of each function that several fast versions have added. Returns
/// whether it changed \p M.
bool mergeLaneFunctions(llvm::Module &M);

} // namespace polly::math

#endif
