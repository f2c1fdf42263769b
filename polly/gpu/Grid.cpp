#include "polly/gpu/Grid.h"

#include "polly/loopir/Traversal.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace polly::loopir;

namespace polly::gpu {

std::optional<Expr> boundOf(const Expr &E, VarId Variable,
                            const ExprRange &Range, bool IsUpper) {
  using Kind = Expr::Kind;
  if (!E.uses(numberOf(Variable)))
    return E;
  if (E.kind() == Kind::Variable)
    return IsUpper ? Range.Max : Range.Min;
  bool IsScaled = is_contained({Kind::Mul, Kind::FloorDiv}, E.kind());
  if (IsScaled ? !E.operand(1).isConstant()
               : !is_contained({Kind::Add, Kind::Min, Kind::Max}, E.kind()))
    return std::nullopt;
  bool Flips = IsScaled && E.operand(1).value() < 0;
  std::optional<Expr> A = boundOf(E.operand(0), Variable, Range,
                                  IsUpper != Flips),
                      B = boundOf(E.operand(1), Variable, Range, IsUpper);
  if (!A || !B)
    return std::nullopt;
  if (IsScaled)
    return E.kind() == Kind::Mul ? *A * *B : floorDiv(*A, *B);
  if (E.kind() == Kind::Add)
    return *A + *B;
  return E.kind() == Kind::Min ? minimum(*A, *B) : maximum(*A, *B);
}

Expr modulo(const Expr &A, const Expr &B) { return A - floorDiv(A, B) * B; }

bool movesBy(const Program &P, const Address &Place, VarId Counter,
             int64_t Bytes) {
  return P.offsetOf(Place).slope(numberOf(Counter)).value_or(0).is(Bytes);
}

bool isStrided(const Program &P, const Instr &Access, VarId Counter) {
  Expr Step =
      P.offsetOf(accessOf(Access)->Place).slope(numberOf(Counter)).value_or(0);
  return !Step.isConstant() ||
         std::abs(Step.value()) >
             WidestInterleave * P.bytesOf(Access.T.Element);
}

BufferId addBuffer(Program &P, std::string Name, int64_t Bytes) {
  BufferId Id = P.addBytes(std::move(Name));
  P.Buffers.back().Strides = {Bytes};
  return Id;
}

BufferId allocate(BlockBuilder &B, std::string Name, TypeId Element,
                  int64_t Count, Allocate::Space In) {
  BufferId Id = addBuffer(B.P, std::move(Name), B.P.bytesOf(Element));
  B.add(Allocate{Id, Count * B.P.bytesOf(Element), In});
  return Id;
}

bool Grid::addAxis(VarId Counter, const Expr &Length) {
  std::optional<Expr> Extent = Length;
  for (const Axis &Outer : reverse(Axes))
    if (Extent)
      Extent = boundOf(*Extent, Outer.Counter, {0, Outer.Extent - 1},
                       /*IsUpper=*/true);
  if (!Extent)
    return false;
  Axes.push_back({Counter, *Extent});
  Conditions.push_back(atLeast(Length - 1, exprOf(Counter)));
  return true;
}

Expr Grid::isInside() const {
  Expr All = 1;
  for (const Expr &Condition : Conditions)
    All = All && Condition;
  return All;
}

std::vector<Expr> Grid::tile(BlockBuilder &B, Kernel &K,
                             ArrayRef<int64_t> Sizes) const {
  std::vector<Expr> Starts(Sizes.size());
  Expr Rest = exprOf(K.BlockNumber);
  for (const Axis &Own : reverse(Axes)) {
    int64_t Size = Sizes.empty() ? 1 : Sizes.back();
    Expr Tiles = ceilDiv(Own.Extent, Size), Number = Rest;
    K.Blocks = K.Blocks * maximum(Tiles, 0);
    if (&Own != &Axes.front()) {
      Rest = B.let("quotient", floorDiv(Number, Tiles));
      Number = Number - Rest * Tiles;
    }
    if (Sizes.empty()) {
      B.add(Let{Own.Counter, Number});
      continue;
    }
    Sizes = Sizes.drop_back();
    Starts[Sizes.size()] =
        B.let(B.P.Variables[numberOf(Own.Counter)] + "_tile", Number * Size);
  }
  return Starts;
}

/// Whether \p Body is branches around one parallel loop or contraction.
static bool leadsToGrid(ArrayRef<Stmt> Body) {
  Body = Body.drop_while([](const Stmt &S) { return S.as<Allocate>(); });
  if (Body.size() != 1)
    return false;
  if (const auto *Branch = Body[0].as<If>())
    return Branch->Else.empty() && leadsToGrid(Branch->Then);
  return Body[0].as<Contract>() ||
         (Body[0].as<For>() && Body[0].as<For>()->IsParallel);
}

static Grid gridOf(const Kernel &K) {
  Grid G{{}, {}, K.Body};
  while (leadsToGrid(G.Body) && !G.Body.back().as<Contract>()) {
    Block Inner;
    if (auto *Branch = G.Body.back().as<If>()) {
      G.Conditions.push_back(Branch->Condition);
      Inner = std::move(Branch->Then);
    } else {
      For &Loop = *G.Body.back().as<For>();
      if (!G.addAxis(Loop.Counter, Loop.Range.count()))
        break;
      Inner = std::move(Loop.Body);
      substitute(Inner, Loop.Counter, exprOf(Loop.Counter) + Loop.Range.Min);
    }
    // No two threads use one element of a buffer, so each may have its own.
    G.Body.pop_back();
    append_range(G.Body, Inner);
  }
  return G;
}

void mapKernels(Program &P,
                function_ref<bool(BlockBuilder &, Kernel &, Grid)> Map) {
  forEachStmt(P.Body, [&](Stmt &S) {
    auto *Old = S.as<Kernel>();
    if (!Old || Old->Threads > 1)
      return;
    Kernel New{Old->BlockNumber, Old->Thread};
    BlockBuilder B(P, New.Body);
    if (Map(B, New, gridOf(*Old)))
      *Old = std::move(New);
  });
}

} // namespace polly::gpu
