//===- MathFunctions.h - The C library's functions in lanes -----*- C++ -*-===//

#ifndef POLLY_MODEL_MATHFUNCTIONS_H
#define POLLY_MODEL_MATHFUNCTIONS_H

#include "polly/model/OperationTable.h"
#include <algorithm>

namespace polly {

// Columns: the name in C, then the cycles of one scalar call and of 32 bytes of
// lanes, each for float and for double. They were measured on Zen 3 with glibc
// 2.36, by //tools:compare_math.
// clang-format off
#define POLLY_MATH_FUNCTIONS(X) \
  X(Other, "", 25, 25, 25, 25) \
  X(Exp, "exp", 12, 18, 24, 16) \
  X(Exp2, "exp2", 11, 16, 24, 16) \
  X(Expm1, "expm1", 40, 40, 56, 40) \
  X(Log, "log", 13, 16, 28, 25) \
  X(Log2, "log2", 13, 16, 28, 26) \
  X(Log10, "log10", 22, 27, 36, 40) \
  X(Log1p, "log1p", 40, 40, 42, 40) \
  X(Pow, "pow", 18, 42, 66, 66) \
  X(Sin, "sin", 27, 60, 40, 55) \
  X(Cos, "cos", 27, 60, 40, 55) \
  X(SineOfPair, "sincos", 17, 41, 40, 54) \
  X(CosineOfPair, "sincos", 17, 41, 40, 54) \
  X(Atan2, "atan2", 90, 75, 51, 63) \
  X(Sinh, "sinh", 60, 60, 66, 55) \
  X(Cosh, "cosh", 24, 26, 52, 33) \
  X(Tanh, "tanh", 55, 55, 64, 50) \
  X(Erf, "erf", 50, 53, 150, 120)
// clang-format on

/// `Other` stands for any other call. `SineOfPair` and `CosineOfPair` are the
/// results of `sincos`, whose bits are not those of `sin` and `cos`.
enum class MathFunction : uint8_t {
#define POLLY_ENUMERATOR(Name, ...) Name,
  POLLY_MATH_FUNCTIONS(POLLY_ENUMERATOR)
#undef POLLY_ENUMERATOR
};

struct MathFunctionInfo {
  /// That of the function on doubles.
  const char *Symbol;
  /// For float, and for double.
  double ScalarCycles[2], VectorCycles[2];
};

inline constexpr MathFunctionInfo MathFunctionTable[] = {
#define POLLY_ROW(Name, Symbol, Float, Double, Floats, Doubles)                \
  {Symbol, {Float, Double}, {Floats, Doubles}},
    POLLY_MATH_FUNCTIONS(POLLY_ROW)
#undef POLLY_ROW
};

constexpr const MathFunctionInfo &infoOf(MathFunction Function) {
  return MathFunctionTable[static_cast<unsigned>(Function)];
}

constexpr bool isOfPair(MathFunction Function) {
  return Function == MathFunction::SineOfPair ||
         Function == MathFunction::CosineOfPair;
}

/// Who computes a vector of calls.
enum class MathLanes : uint8_t {
  /// The callee, for one lane after another.
  Scalar,
  /// The code of polly/math.
  Own,
  /// The host's vector library, as in the original.
  Library,
};

struct MathCall {
  MathFunction Function = MathFunction::Other;
  MathLanes Lanes = MathLanes::Scalar;
  /// Whether estimates take it that a branch on data mostly makes the call.
  /// Only trials could correct that.
  bool IsExpected = false;

  bool runsInLanes() const { return Lanes != MathLanes::Scalar; }
  /// For \p Count elements of \p Bytes each, in registers of \p VectorBytes.
  double cycles(unsigned Count, unsigned Bytes, unsigned VectorBytes) const {
    bool IsOwn = Lanes == MathLanes::Own;
    if (Count == 1 || !runsInLanes())
      return Count * infoOf(Function).ScalarCycles[Bytes > 4];
    unsigned Registers = (Count * Bytes + VectorBytes - 1) / VectorBytes;
    // Tables are read lane by lane, so half of the time grows with the width.
    return Registers *
           (IsOwn ? 0.5 + std::min(Count * Bytes, VectorBytes) / 64.0 : 1) *
           infoOf(IsOwn ? Function : MathFunction::Other)
               .VectorCycles[Bytes > 4];
  }
};

inline VectorForm vectorFormOf(Opcode Code, MathCall Math) {
  return Math.runsInLanes() ? VectorForm::Math : infoOf(Code).Vector;
}

} // namespace polly

#endif
