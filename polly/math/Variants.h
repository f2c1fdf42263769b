//===- Variants.h - The known builds of each function -----------*- C++ -*-===//

#ifndef POLLY_MATH_VARIANTS_H
#define POLLY_MATH_VARIANTS_H

#include "polly/math/Methods.h"
#include "polly/model/MathFunctions.h"

namespace polly::math {

/// The releases of glibc for x86-64 that were compared, as 2.N.
constexpr unsigned OldestGlibc = 28, NewestGlibc = 43;

struct Routine {
  MathFunction Function;
  bool IsDouble;

  bool operator<(const Routine &Other) const {
    return std::tie(Function, IsDouble) <
           std::tie(Other.Function, Other.IsDouble);
  }
  unsigned arity() const {
    return Function == MathFunction::Pow || Function == MathFunction::Atan2 ? 2
                                                                            : 1;
  }
};

/// One way in which a routine rounds.
struct Variant {
  enum class Kind : uint8_t { Plain, Fused, CorrectlyRounded };
  Kind Rounding;
  unsigned FirstGlibc = OldestGlibc, LastGlibc = NewestGlibc;
};

/// Those that run on a processor with or without FMA.
llvm::SmallVector<Variant, 2> variantsOf(Routine Own, bool HasFMA);
/// Whether glibc chooses by the processor.
bool dependsOnProcessor(Routine Own);

Outcome compute(Builder &B, Routine Own, Variant Chosen, bool HasFMA,
                llvm::ArrayRef<llvm::Value *> Arguments);

/// Arguments outside a method, whose result is the same for all.
struct Limit {
  /// The first kind sets no errno. All of the second set it to ERANGE.
  llvm::Value *IsSilent, *IsOutOfRange;
  double Result;
};
/// Masks, tails and empty bins make these too common for one call each.
std::optional<Limit> limitOf(Builder &B, Routine Own, llvm::Value *Argument);

/// The arguments of calls that tell the variants from each other, and from
/// other libraries.
llvm::ArrayRef<double> probesOf(Routine Own);

} // namespace polly::math

#endif
