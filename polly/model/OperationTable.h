//===- OperationTable.h - Every operation that a model may hold -*- C++ -*-===//
//
// Extraction accepts an instruction only if it has a row here, and all later
// stages learn what they need of it from that row.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_MODEL_OPERATIONTABLE_H
#define POLLY_MODEL_OPERATIONTABLE_H

#include <cstdint>

namespace polly {

enum class CostClass : uint8_t {
  Free,
  Simple,
  Multiply,
  FloatArithmetic,
  /// Also a square root.
  FloatDivide,
  IntegerDivide,
  Call,
};

/// In additions. Work of WorthABranch or more runs only if a lane needs it.
constexpr unsigned WorthABranch = 16;
constexpr unsigned workOf(CostClass Cost) {
  constexpr unsigned Work[] = {0, 1, 1, 1, 8, 16, 48};
  return Work[static_cast<unsigned>(Cost)];
}

/// How an operation runs on vectors. As a scalar, it is a copy of the source's
/// instruction.
enum class VectorForm : uint8_t {
  /// The same instruction or intrinsic, on vector types.
  Lanewise,
  /// One scalar copy for each lane.
  PerLane,
  /// `llvm.sqrt`, and one call of the library's if a lane is negative.
  SquareRoot,
  /// A plain conversion and selects. LLVM would make it lane by lane.
  Saturating,
  /// Arithmetic for numbers of the usual sizes, and a call for any other.
  Rounding,
  /// One call for all lanes. See MathFunctions.h.
  Math,
};

/// Where an operation gives the value that it gave in the source.
enum class Mobility : uint8_t { Anywhere, SameThread, SameFrame };

/// The reduction that `x = op(x, ...)` is, if the IR allows regrouping.
enum class Reduction : uint8_t {
  None,
  Sum,
  /// With x as the first operand.
  Difference,
  /// With x as the third operand.
  MultiplyAdd,
  Product,
  Bitwise,
  /// A minimum or a maximum.
  Extreme,
};

// Columns: name, cost class, vector form, whether it is speculatable, mobility
// and reduction.
// clang-format off

/// Named as in llvm::Instruction.
#define POLLY_INSTRUCTIONS(X) \
  X(Add, Simple, Lanewise, true, Anywhere, Sum) \
  X(Sub, Simple, Lanewise, true, Anywhere, Difference) \
  X(Mul, Multiply, Lanewise, true, Anywhere, Product) \
  X(UDiv, IntegerDivide, Lanewise, false, Anywhere, None) \
  X(SDiv, IntegerDivide, Lanewise, false, Anywhere, None) \
  X(URem, IntegerDivide, Lanewise, false, Anywhere, None) \
  X(SRem, IntegerDivide, Lanewise, false, Anywhere, None) \
  X(Shl, Simple, Lanewise, true, Anywhere, None) \
  X(LShr, Simple, Lanewise, true, Anywhere, None) \
  X(AShr, Simple, Lanewise, true, Anywhere, None) \
  X(And, Simple, Lanewise, true, Anywhere, Bitwise) \
  X(Or, Simple, Lanewise, true, Anywhere, Bitwise) \
  X(Xor, Simple, Lanewise, true, Anywhere, Bitwise) \
  X(FNeg, Free, Lanewise, true, Anywhere, None) \
  X(FAdd, FloatArithmetic, Lanewise, true, Anywhere, Sum) \
  X(FSub, FloatArithmetic, Lanewise, true, Anywhere, Difference) \
  X(FMul, FloatArithmetic, Lanewise, true, Anywhere, Product) \
  X(FDiv, FloatDivide, Lanewise, true, Anywhere, None) \
  X(FRem, Call, PerLane, false, Anywhere, None) \
  X(Trunc, Simple, Lanewise, true, Anywhere, None) \
  X(ZExt, Free, Lanewise, true, Anywhere, None) \
  X(SExt, Free, Lanewise, true, Anywhere, None) \
  X(FPToUI, Simple, Lanewise, true, Anywhere, None) \
  X(FPToSI, Simple, Lanewise, true, Anywhere, None) \
  X(UIToFP, FloatArithmetic, Lanewise, true, Anywhere, None) \
  X(SIToFP, FloatArithmetic, Lanewise, true, Anywhere, None) \
  X(FPTrunc, FloatArithmetic, Lanewise, true, Anywhere, None) \
  X(FPExt, FloatArithmetic, Lanewise, true, Anywhere, None) \
  X(PtrToInt, Simple, Lanewise, true, Anywhere, None) \
  X(PtrToAddr, Simple, PerLane, true, Anywhere, None) \
  X(IntToPtr, Simple, Lanewise, true, Anywhere, None) \
  X(BitCast, Free, Lanewise, true, Anywhere, None) \
  X(ICmp, Simple, Lanewise, true, Anywhere, None) \
  X(FCmp, Simple, Lanewise, true, Anywhere, None) \
  X(Select, FloatArithmetic, Lanewise, true, Anywhere, None) \
  X(Freeze, Free, Lanewise, true, Anywhere, None) \
  X(GetElementPtr, Simple, PerLane, true, Anywhere, None)

/// Named as in llvm::Intrinsic. LLVM calls the math intrinsics speculatable,
/// but they become library calls that set errno on a bad argument.
#define POLLY_INTRINSICS(X) \
  X(smin, Simple, Lanewise, true, Anywhere, Extreme) \
  X(smax, Simple, Lanewise, true, Anywhere, Extreme) \
  X(umin, Simple, Lanewise, true, Anywhere, Extreme) \
  X(umax, Simple, Lanewise, true, Anywhere, Extreme) \
  X(abs, Simple, Lanewise, true, Anywhere, None) \
  X(ctpop, Simple, Lanewise, true, Anywhere, None) \
  X(ctlz, Simple, Lanewise, true, Anywhere, None) \
  X(cttz, Simple, Lanewise, true, Anywhere, None) \
  X(bswap, Simple, Lanewise, true, Anywhere, None) \
  X(bitreverse, Simple, Lanewise, true, Anywhere, None) \
  X(fshl, Simple, Lanewise, true, Anywhere, None) \
  X(fshr, Simple, Lanewise, true, Anywhere, None) \
  X(sadd_sat, Simple, Lanewise, true, Anywhere, None) \
  X(uadd_sat, Simple, Lanewise, true, Anywhere, None) \
  X(ssub_sat, Simple, Lanewise, true, Anywhere, None) \
  X(usub_sat, Simple, Lanewise, true, Anywhere, None) \
  X(sshl_sat, Simple, Lanewise, true, Anywhere, None) \
  X(ushl_sat, Simple, Lanewise, true, Anywhere, None) \
  X(scmp, Simple, Lanewise, true, Anywhere, None) \
  X(ucmp, Simple, Lanewise, true, Anywhere, None) \
  X(fabs, Simple, Lanewise, true, Anywhere, None) \
  X(copysign, Simple, Lanewise, true, Anywhere, None) \
  X(smul_fix, Multiply, PerLane, true, Anywhere, None) \
  X(umul_fix, Multiply, PerLane, true, Anywhere, None) \
  X(smul_fix_sat, Multiply, PerLane, true, Anywhere, None) \
  X(umul_fix_sat, Multiply, PerLane, true, Anywhere, None) \
  X(fmuladd, FloatArithmetic, Lanewise, true, Anywhere, MultiplyAdd) \
  X(minnum, FloatArithmetic, Lanewise, true, Anywhere, Extreme) \
  X(maxnum, FloatArithmetic, Lanewise, true, Anywhere, Extreme) \
  X(minimum, FloatArithmetic, Lanewise, true, Anywhere, Extreme) \
  X(maximum, FloatArithmetic, Lanewise, true, Anywhere, Extreme) \
  X(minimumnum, FloatArithmetic, Lanewise, true, Anywhere, Extreme) \
  X(maximumnum, FloatArithmetic, Lanewise, true, Anywhere, Extreme) \
  X(fma, FloatArithmetic, Lanewise, true, Anywhere, None) \
  X(floor, FloatArithmetic, Lanewise, true, Anywhere, None) \
  X(ceil, FloatArithmetic, Lanewise, true, Anywhere, None) \
  X(trunc, FloatArithmetic, Lanewise, true, Anywhere, None) \
  X(rint, FloatArithmetic, Lanewise, true, Anywhere, None) \
  X(nearbyint, FloatArithmetic, Lanewise, true, Anywhere, None) \
  X(roundeven, FloatArithmetic, Lanewise, true, Anywhere, None) \
  X(sqrt, FloatDivide, Lanewise, true, Anywhere, None) \
  X(is_fpclass, Simple, Lanewise, true, Anywhere, None) \
  X(expect, Simple, PerLane, true, Anywhere, None) \
  X(ptrmask, Simple, PerLane, true, Anywhere, None) \
  X(arithmetic_fence, Simple, PerLane, true, Anywhere, None) \
  X(canonicalize, Simple, PerLane, true, Anywhere, None) \
  X(round, Call, PerLane, true, Anywhere, None) \
  X(fptosi_sat, FloatArithmetic, Saturating, true, Anywhere, None) \
  X(fptoui_sat, FloatArithmetic, Saturating, true, Anywhere, None) \
  X(powi, Call, PerLane, true, Anywhere, None) \
  X(lround, FloatArithmetic, Rounding, false, Anywhere, None) \
  X(llround, FloatArithmetic, Rounding, false, Anywhere, None) \
  X(lrint, FloatArithmetic, Rounding, false, Anywhere, None) \
  X(llrint, FloatArithmetic, Rounding, false, Anywhere, None) \
  X(ldexp, Call, PerLane, false, Anywhere, None) \
  X(pow, Call, PerLane, false, Anywhere, None) \
  X(exp, Call, PerLane, false, Anywhere, None) \
  X(exp2, Call, PerLane, false, Anywhere, None) \
  X(exp10, Call, PerLane, false, Anywhere, None) \
  X(log, Call, PerLane, false, Anywhere, None) \
  X(log2, Call, PerLane, false, Anywhere, None) \
  X(log10, Call, PerLane, false, Anywhere, None) \
  X(sin, Call, PerLane, false, Anywhere, None) \
  X(cos, Call, PerLane, false, Anywhere, None) \
  X(tan, Call, PerLane, false, Anywhere, None) \
  X(asin, Call, PerLane, false, Anywhere, None) \
  X(acos, Call, PerLane, false, Anywhere, None) \
  X(atan, Call, PerLane, false, Anywhere, None) \
  X(atan2, Call, PerLane, false, Anywhere, None) \
  X(sinh, Call, PerLane, false, Anywhere, None) \
  X(cosh, Call, PerLane, false, Anywhere, None) \
  X(tanh, Call, PerLane, false, Anywhere, None) \
  X(threadlocal_address, Simple, PerLane, true, SameThread, None) \
  X(returnaddress, Simple, PerLane, true, SameFrame, None) \
  X(addressofreturnaddress, Simple, PerLane, true, SameFrame, None) \
  X(frameaddress, Simple, PerLane, true, SameFrame, None) \
  X(sponentry, Simple, PerLane, true, SameFrame, None) \
  X(localaddress, Simple, PerLane, true, SameFrame, None)

/// Told apart by their operands or their callee. `None` stands for loads,
/// stores and the model's own logic. `ComplexProduct` is one part of what the
/// run-time library makes of a product that came out as NaN.
#define POLLY_OTHER_OPERATIONS(X) \
  X(None, Free, Lanewise, true, Anywhere, None) \
  X(DivideByConstant, Multiply, Lanewise, true, Anywhere, None) \
  X(PureCall, Call, PerLane, false, Anywhere, None) \
  X(ComplexProduct, Call, PerLane, false, Anywhere, None) \
  X(ThreadBoundCall, Call, PerLane, false, SameThread, None) \
  X(ErrnoCall, Call, PerLane, false, SameThread, None) \
  X(ErrnoRounding, FloatArithmetic, Rounding, false, SameThread, None) \
  X(ErrnoSquareRoot, FloatDivide, SquareRoot, false, SameThread, None)
// clang-format on

#define POLLY_OPERATIONS(X)                                                    \
  POLLY_OTHER_OPERATIONS(X) POLLY_INSTRUCTIONS(X) POLLY_INTRINSICS(X)

enum class Opcode : uint8_t {
#define POLLY_ENUMERATOR(Name, ...) Name,
  POLLY_OPERATIONS(POLLY_ENUMERATOR)
#undef POLLY_ENUMERATOR
};

struct OperationInfo {
  const char *Name;
  CostClass Cost;
  VectorForm Vector;
  /// Whether it may run on values that the source never gave it.
  bool IsSpeculatable;
  Mobility Moves;
  Reduction Reduces;
};

inline constexpr OperationInfo OperationTable[] = {
#define POLLY_ROW(Name, Cost, Vector, IsSpeculatable, Moves, Reduces)          \
  {#Name,          CostClass::Cost, VectorForm::Vector,                        \
   IsSpeculatable, Mobility::Moves, Reduction::Reduces},
    POLLY_OPERATIONS(POLLY_ROW)
#undef POLLY_ROW
};

constexpr const OperationInfo &infoOf(Opcode Code) {
  return OperationTable[static_cast<unsigned>(Code)];
}

constexpr bool setsErrno(Opcode Code) {
  return Code == Opcode::ErrnoCall || Code == Opcode::ErrnoRounding ||
         Code == Opcode::ErrnoSquareRoot;
}

} // namespace polly

#endif
