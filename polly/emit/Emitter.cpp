#include "polly/emit/Emitter.h"

using namespace llvm;

namespace polly {

Emitter::Emitter(Builder &B, const Scop &S, const Binding &IR,
                 const Options &Opts, std::string Title)
    : B(B), S(S), IR(IR), Opts(Opts), Title(std::move(Title)),
      Inputs(IR.Inputs.size()), Bases(S.Arrays.size()) {}

Type *Emitter::storedType(unsigned Type) const {
  llvm::Type *Own = IR.Types[Type];
  return Own->isIntegerTy() ? B.getIntNTy(8 * S.Types[Type].Bytes) : Own;
}

Value *Emitter::integer(const Expr &E) {
  return emitAs(B.getInt64Ty(), E, nullptr);
}

Value *Emitter::condition(const Expr &E) {
  return emitAs(B.getInt1Ty(), E, nullptr);
}

Value *Emitter::checkedInteger(const Expr &E, Value *&Overflow) {
  return emitAs(B.getInt64Ty(), E, &Overflow);
}

Value *Emitter::checkedCondition(const Expr &E, Value *&Overflow) {
  return emitAs(B.getInt1Ty(), E, &Overflow);
}

Value *Emitter::emitAs(Type *T, const Expr &E, Value **Overflow) {
  return B.CreateZExtOrTrunc(emit(E, Overflow), T);
}

Value *Emitter::emit(const Expr &E, Value **Overflow) {
  using Kind = Expr::Kind;
  if (E.isConstant())
    return B.integer(E.value());
  if (E.kind() == Kind::Variable)
    return Variables[E.value()];
  auto MagnitudeOf = [&](unsigned Variable) {
    if (Variable >= S.Parameters.size())
      return Variable == EntryVariable || Variable >= entryVariable(1) ? 0x1p63
                                                                       : 0x1p52;
    const Parameter &Size = S.Parameters[Variable];
    return std::max(-static_cast<double>(Size.Min),
                    static_cast<double>(Size.Max));
  };
  if (Overflow && E.magnitude(MagnitudeOf) < SafeMagnitude)
    Overflow = nullptr;

  auto Operand = [&](unsigned I, Type *T) {
    return emitAs(T, E.operand(I), Overflow);
  };
  bool IsLogic = E.kind() == Kind::And || E.kind() == Kind::Or;
  Value *Left = Operand(
      0, IsLogic || E.kind() == Kind::Select ? B.getInt1Ty() : B.getInt64Ty());
  Value *Right = Operand(1, IsLogic ? B.getInt1Ty() : B.getInt64Ty());
  switch (E.kind()) {
  case Kind::Add:
  case Kind::Mul: {
    bool IsAdd = E.kind() == Kind::Add;
    if (!Overflow)
      return IsAdd ? B.CreateAdd(Left, Right) : B.CreateMul(Left, Right);
    Value *Pair = B.CreateBinaryIntrinsic(IsAdd ? Intrinsic::sadd_with_overflow
                                                : Intrinsic::smul_with_overflow,
                                          Left, Right);
    *Overflow = B.CreateOr(B.CreateExtractValue(Pair, 1), *Overflow);
    return B.CreateExtractValue(Pair, 0);
  }
  case Kind::FloorDiv: {
    if (E.operand(1).isConstant() && isPowerOf2_64(E.operand(1).value()))
      return B.CreateAShr(Left, Log2_64(E.operand(1).value()));
    // For a negative a, floor(a / b) is ~(~a / b).
    Value *Sign = B.CreateAShr(Left, 63);
    return B.CreateXor(B.CreateUDiv(B.CreateXor(Left, Sign), Right), Sign);
  }
  case Kind::Min:
    return B.min(Left, Right);
  case Kind::Max:
    return B.max(Left, Right);
  case Kind::Select:
    return B.CreateSelect(Left, Right, Operand(2, B.getInt64Ty()));
  case Kind::AtLeast:
    return B.CreateICmpSGE(Left, Right);
  case Kind::Equal:
    return B.CreateICmpEQ(Left, Right);
  case Kind::And:
    return B.CreateAnd(Left, Right);
  default:
    return B.CreateOr(Left, Right);
  }
}

} // namespace polly
