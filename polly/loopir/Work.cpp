#include "polly/loopir/Work.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace polly::loopir {

/// A product that saturates well below overflow.
static Expr cappedProduct(const Expr &A, const Expr &B) {
  constexpr int64_t Cap = 1 << 30;
  return minimum(A, Cap) * minimum(maximum(B, 0), Cap);
}

Expr workOf(const Block &Body, Weight Weigh) {
  Expr Work;
  // Its variables have no value outside.
  for (const Stmt &S : reverse(Body))
    if (const auto *Own = S.as<Let>())
      Work = Work.substitute(numberOf(Own->Variable), Own->Value);
    else
      Work = workOf(S, Weigh) + Work;
  return Work;
}

Expr workOfIteration(const For &Loop, Weight Weigh) {
  Expr Middle = floorDiv(Loop.Range.Min + Loop.Range.Max - (Loop.Step - 1), 2);
  return workOf(Loop.Body, Weigh).substitute(numberOf(Loop.Counter), Middle);
}

Expr workOf(const Stmt &S, Weight Weigh) {
  if (std::optional<Expr> Given = Weigh ? Weigh(S) : std::nullopt)
    return *Given;
  if (const auto *Product = S.as<Contract>()) {
    Expr Work = 1;
    for (const Contract::Axis &Axis : concat<const Contract::Axis>(
             Product->Rows.Axes, Product->Columns.Axes, Product->Reduction))
      Work = cappedProduct(Work, Axis.Range.count());
    return Work;
  }
  if (const auto *Branch = S.as<If>())
    return workOf(Branch->Then, Weigh);
  if (const auto *OnDevice = S.as<Kernel>())
    return workOf(OnDevice->Body, Weigh);
  if (const auto *Loop = S.as<For>())
    return cappedProduct(workOfIteration(*Loop, Weigh),
                         ceilDiv(Loop->Range.count(), Loop->Step));
  return S.as<Instance>() ? 1 : 0;
}

} // namespace polly::loopir
