#include "polly/gpu/MapThreads.h"

#include "polly/gpu/Grid.h"
#include "polly/gpu/Limits.h"
#include "polly/loopir/Traversal.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace polly::loopir;

namespace polly::gpu {

/// The least power of two that covers \p Extent, up to \p Most.
static int64_t covering(const Expr &Extent, int64_t Most) {
  return Extent.isConstant() && Extent.value() < Most
             ? int64_t(PowerOf2Ceil(std::max<int64_t>(Extent.value(), 1)))
             : Most;
}

static bool isShort(Block &Body) {
  constexpr size_t MostInstructions = 120;
  size_t Instructions = 0;
  forEachInstance(Body,
                  [&](Instance &Own) { Instructions += Own.Code.size(); });
  return Instructions <= MostInstructions && !contains<For>(Body);
}

static void mapGrid(BlockBuilder &B, Kernel &K, Grid G, bool UsesTiles) {
  constexpr int64_t SmallBlock = 64, RegisterTile = 4;
  bool HasRows = G.Axes.size() > 1;
  // Few threads with long loops should reach many multiprocessors.
  K.Threads = !HasRows && contains<For>(G.Body) ? SmallBlock : BlockThreads;
  const Grid::Axis &Across = G.Axes.back(),
                   &Repeated = G.Axes[G.Axes.size() - 1 - HasRows];
  int64_t Width = HasRows ? covering(Across.Extent, SmallBlock) : K.Threads;
  int64_t Height = K.Threads / Width;
  int64_t Copies = UsesTiles && isShort(G.Body) ? RegisterTile : 1;
  if (covering(Repeated.Extent, K.Threads * Copies) <
      (HasRows ? Height : Width) * Copies)
    Copies = 1;
  K.Note = formatv("{0} x {1} threads, each for {2} of the points", Height,
                   Width, Copies);

  Expr Thread = exprOf(K.Thread);
  int64_t Step = HasRows ? 1 : Width;
  if (HasRows) {
    std::vector<Expr> Starts = G.tile(B, K, {Height * Copies, Width});
    B.add(Let{Repeated.Counter, Starts[0] + floorDiv(Thread, Width) * Copies});
    B.add(Let{Across.Counter, Starts[1] + modulo(Thread, Width)});
  } else {
    Expr Start = G.tile(B, K, Width * Copies)[0];
    B.add(Let{Across.Counter, Start + Thread});
  }

  auto Moved = [&](const Expr &Copy) {
    return exprOf(Repeated.Counter) + Copy * Step;
  };
  auto IsInside = [&](const Expr &Copy) {
    return G.isInside().substitute(numberOf(Repeated.Counter), Moved(Copy));
  };
  auto AddPoint = [&](const Expr &Copy) {
    Block Own = G.Body;
    substitute(Own, Repeated.Counter, Moved(Copy));
    for (Stmt &S : Own)
      B.add(std::move(S));
  };
  auto AddEach = [&] {
    B.repeat("point", Copies, [&](const Expr &Copy) {
      B.when(IsInside(Copy), [&] { AddPoint(Copy); });
    });
  };
  Expr IsWhole = Copies > 1;
  for (const Expr &Condition : G.Conditions)
    for (int64_t Copy = 0; Copy < Copies; ++Copy)
      if (Copy == 0 || Condition.uses(numberOf(Repeated.Counter)))
        IsWhole = IsWhole &&
                  Condition.substitute(numberOf(Repeated.Counter), Moved(Copy));
  B.when(
      IsWhole,
      [&] {
        for (int64_t Copy = 0; Copy < Copies; ++Copy)
          AddPoint(Copy);
      },
      AddEach);
}

void mapThreads(Program &P, bool UsesRegisterTiles) {
  mapKernels(P, [&](BlockBuilder &B, Kernel &K, Grid G) {
    if (G.Axes.empty())
      return false;
    mapGrid(B, K, std::move(G), UsesRegisterTiles);
    return true;
  });
  // A parallel loop that no grid could take runs in its thread.
  forEachStmt(P.Body, [](Stmt &S) {
    if (auto *Own = S.as<Kernel>())
      forEachStmt(Own->Body, [](Stmt &Inner) {
        if (auto *Loop = Inner.as<For>())
          Loop->IsParallel = false;
      });
  });
}

} // namespace polly::gpu
