#include "polly/gpu/LiftBarriers.h"

#include "polly/loopir/Barriers.h"
#include "polly/loopir/BlockBuilder.h"
#include "polly/loopir/Traversal.h"

using namespace polly::loopir;

namespace polly::gpu {

/// \p E, for where its divisors may not be positive and its value is not used.
static Expr speculated(const Expr &E) {
  std::vector<Expr> Operands;
  for (const Expr &Operand : E.operands())
    Operands.push_back(speculated(Operand));
  if (E.kind() == Expr::Kind::FloorDiv)
    Operands[1] = maximum(Operands[1], 1);
  return Operands.empty() ? E : Expr::make(E.kind(), std::move(Operands));
}

/// Appends what \p Body does if \p Runs holds.
static void lift(BlockBuilder &B, Block Body, const Expr &Runs) {
  Block Guarded;
  auto Flush = [&] {
    if (!Guarded.empty())
      B.add(If{Runs, std::exchange(Guarded, {})});
  };
  for (Stmt &S : Body) {
    if (auto *Name = S.as<Let>())
      Name->Value = speculated(Name->Value);
    if (S.as<Let>() || S.as<Allocate>()) {
      B.add(std::move(S));
      continue;
    }
    if (!hasBarrier(S)) {
      Guarded.push_back(std::move(S));
      continue;
    }
    Flush();
    if (auto *Branch = S.as<If>()) {
      Expr Holds = B.let("holds", speculated(Branch->Condition));
      lift(B, std::move(Branch->Then), Runs && Holds);
      lift(B, std::move(Branch->Else), Runs && !Holds);
      continue;
    }
    if (auto *Loop = S.as<For>()) {
      ExprRange &Range = Loop->Range;
      Expr Starts = B.let("starts", Runs && atLeast(Range.Max, Range.Min));
      Range.Max = select(Starts, Range.Max, Range.Min);
      Loop->Body = B.collect([&] { lift(B, std::move(Loop->Body), Starts); });
    }
    B.add(std::move(S));
  }
  Flush();
}

void liftBarriers(Program &P) {
  forEachStmt(P.Body, [&](Stmt &S) {
    if (auto *Own = S.as<Kernel>(); Own && hasBarrier(S)) {
      Block Old = std::exchange(Own->Body, {});
      BlockBuilder B(P, Own->Body);
      lift(B, std::move(Old), 1);
    }
  });
}

} // namespace polly::gpu
