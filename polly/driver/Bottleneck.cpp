#include "polly/driver/Bottleneck.h"

#include "polly/extract/SourceText.h"
#include "polly/schedule/Profile.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace polly {

namespace {

/// The innermost loop of one statement.
class InnerLoop {
public:
  InnerLoop(const BoundScop &Modelled, unsigned Number)
      : S(Modelled.Model), IR(Modelled.IR), Stmt(S.Statements[Number]),
        Depth(Stmt.Loops.size() - 1), Profile(profileBody(S, Stmt, {})),
        Name("loop '" + S.Loops[Stmt.Loops.back()].Name + "'") {}

  std::string dependence(ArrayRef<Dependence> Dependences) const {
    for (const Dependence &D : Dependences) {
      const Statement &From = S.Statements[D.Source];
      if (!D.IsFlow || D.IsReduction || D.IsForward || D.Level != Depth ||
          D.Level >= D.Signs.size() || From.Loops[Depth] != Stmt.Loops[Depth] ||
          S.Arrays[D.Array].K == Array::Kind::Errno)
        continue;
      std::string Written = textOf(From.Accesses[D.SourceAccess]),
                  Read =
                      textOf(S.Statements[D.Target].Accesses[D.TargetAccess]);
      if (Written != Read)
        return formatv("a dependence: {0} writes {1}, and a later iteration "
                       "reads it as {2}",
                       Name, Written, Read);
      return formatv("a dependence: each iteration of {0} {1} the last one's "
                     "update of {2}{3}",
                     Name,
                     From.Accesses[D.SourceAccess].IsIndirect ? "may wait for"
                                                              : "waits for",
                     Written,
                     isOrderedSum(From, D.Array)
                         ? ", a floating-point sum that must keep its order"
                         : "");
    }
    return "";
  }

  std::string stride() const {
    constexpr double CacheLine = 64;
    for (auto [A, Seen] : zip(Stmt.Accesses, Profile.Accesses)) {
      if (A.Source == NoIndex || !moves(Seen) ||
          std::abs(Seen.Strides[Depth]) < CacheLine)
        continue;
      if (A.IsIndirect)
        return formatv("scattered accesses: {0} goes through {1} in no "
                       "regular order",
                       Name, textOf(A));
      return formatv("a stride: each step of {0} moves {1} to another cache "
                     "line, which a different layout of '{2}' would avoid",
                     Name, textOf(A), S.Arrays[A.Array].Name);
    }
    return "";
  }

  std::string slowOperation() const {
    const Operation *Slowest = nullptr;
    for (auto [Op, Varies] : zip(Stmt.Operations, Profile.Varies))
      if (Op.K == Operation::Kind::Compute && Op.Source != NoIndex &&
          (Varies & only(Depth)) &&
          Op.info().Cost >
              (Slowest ? Slowest->info().Cost : CostClass::FloatArithmetic))
        Slowest = &Op;
    if (!Slowest)
      return "";
    const Instruction &I = *IR.Computations[Slowest->Source];
    const auto *Call = dyn_cast<CallBase>(&I);
    StringRef Callee = Call ? Call->getCalledOperand()->getName() : "";
    if (Callee.consume_front("llvm."))
      Callee = Callee.split('.').first;
    return formatv("arithmetic: each iteration of {0} {1}{2}", Name,
                   Call ? "calls '" + Callee.str() + "'" : "divides",
                   lineOf(I));
  }

  std::string balance() const {
    unsigned Bytes = 0, Operations = 0;
    SmallVector<std::pair<unsigned, bool>> Streams;
    for (const AccessProfile &Seen : Profile.Accesses) {
      if (!moves(Seen) ||
          is_contained(Streams, std::pair(Seen.Array, Seen.IsWrite)))
        continue;
      Streams.emplace_back(Seen.Array, Seen.IsWrite);
      Bytes += Seen.Bytes;
    }
    for (auto [Op, Varies] : zip(Stmt.Operations, Profile.Varies))
      Operations += Op.K == Operation::Kind::Compute && (Varies & only(Depth));
    return formatv("{0}: each iteration of {1} moves {2} bytes for {3} "
                   "operation{4}",
                   Operations > Bytes ? "arithmetic" : "bandwidth", Name, Bytes,
                   Operations, Operations == 1 ? "" : "s");
  }

private:
  bool moves(const AccessProfile &Seen) const {
    Array::Kind Kind = S.Arrays[Seen.Array].K;
    // No operation stands for the access to errno, so it has no strides.
    return (Kind == Array::Kind::Memory || Kind == Array::Kind::Rows) &&
           Seen.Bytes != 0 && Seen.Strides[Depth] != 0;
  }

  /// Whether \p Own adds to what it stores in \p Cell, and may not reorder
  /// that.
  bool isOrderedSum(const Statement &Own, unsigned Cell) const {
    return any_of(Own.Operations, [&](const Operation &Op) {
      if (Op.K != Operation::Kind::Store ||
          Own.Accesses[Op.Source].Array != Cell)
        return false;
      const Operation &Value = Own.Operations[Op.Operands.front()];
      return !Value.IsReorderable &&
             is_contained({Opcode::FAdd, Opcode::FSub, Opcode::fmuladd},
                          Value.Code) &&
             any_of(Value.Operands, [&](unsigned Number) {
               const Operation &Term = Own.Operations[Number];
               return Term.K == Operation::Kind::Load &&
                      sameElement(Own.Accesses[Term.Source],
                                  Own.Accesses[Op.Source]);
             });
    });
  }

  static std::string lineOf(const Instruction &I) {
    unsigned Line = I.getDebugLoc() ? I.getDebugLoc().getLine() : 0;
    return Line ? " (line " + std::to_string(Line) + ")" : "";
  }

  std::string textOf(const Access &A) const {
    const Instruction *I =
        A.Source == NoIndex ? nullptr : IR.Accesses[A.Source];
    if (!I)
      return "'" + S.Arrays[A.Array].Name + "'";
    std::string Text = isa<LoadInst, StoreInst>(I) ? sourceText(I) : "...";
    return "'" +
           (StringRef(Text).starts_with("...") ? S.Arrays[A.Array].Name
                                               : Text) +
           "'" + lineOf(*I);
  }

  const Scop &S;
  const Binding &IR;
  const Statement &Stmt;
  unsigned Depth;
  BodyProfile Profile;
  std::string Name;
};

} // namespace

std::string describeBottleneck(const BoundScop &Modelled,
                               ArrayRef<Dependence> Dependences) {
  const std::vector<Statement> &All = Modelled.Model.Statements;
  auto Busiest = max_element(All, [](const Statement &A, const Statement &B) {
    return std::pair(A.Loops.size(), A.Operations.size()) <
           std::pair(B.Loops.size(), B.Operations.size());
  });
  if (Busiest == All.end() || Busiest->Loops.empty())
    return "";
  InnerLoop Own(Modelled, Busiest - All.begin());
  std::string Chain = Own.dependence(Dependences), Stride = Own.stride();
  if (!Chain.empty() || !Stride.empty())
    return Chain + (Chain.empty() || Stride.empty() ? "" : "; and ") + Stride;
  std::string Slow = Own.slowOperation();
  return Slow.empty() ? Own.balance() : Slow;
}

} // namespace polly
