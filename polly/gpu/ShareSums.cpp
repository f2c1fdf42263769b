#include "polly/gpu/ShareSums.h"

#include "polly/gpu/Grid.h"
#include "polly/gpu/Limits.h"
#include "polly/loopir/Traversal.h"
#include "polly/lower/Slice.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace polly::loopir;

namespace polly::gpu {
namespace {

/// A box of loops around `x = op(x, ...)`.
struct Sum {
  std::vector<const For *> Loops;
  const Instance *Own = nullptr;
  /// The load of x, and the operation.
  ValueId Old{}, Update{};
  /// Whether x may enter the result any number of times.
  bool IsIdempotent = false;
};

bool findUpdate(Sum &Found) {
  const Instance &Own = *Found.Own;
  const Instr &Last = Own.Code.back();
  const auto *Write = std::get_if<Store>(&Last.Op);
  if (!Write || Last.Predicate)
    return false;
  const Instr &Update = Own[Found.Update = Last.Operands[0]];
  const auto *Op = std::get_if<Compute>(&Update.Op);
  auto Touches = [&](const Instr &I) {
    return accessOf(I) && accessOf(I)->Place.Buffer == Write->Place.Buffer;
  };
  if (!Op || !Op->IsReorderable || Update.Predicate ||
      count_if(Own.Code, Touches) != 2 ||
      count_if(Own.Code, [](const Instr &I) { return !hasResult(I); }) != 1)
    return false;
  Found.Old = ValueId(find_if(Own.Code, Touches) - Own.Code.begin());
  size_t Uses = 0;
  for (const Instr &I : Own.Code)
    Uses += count(I.Operands, Found.Old) + (I.Predicate == Found.Old);
  if (Uses != 1 || Own[Found.Old].Predicate ||
      Own[Found.Old].T.Element != Update.T.Element ||
      accessOf(Own[Found.Old])->Place.Subscripts != Write->Place.Subscripts)
    return false;
  Reduction Kind = infoOf(Op->Code).Reduces;
  Found.IsIdempotent = Kind == Reduction::Extreme || Op->Code == Opcode::And ||
                       Op->Code == Opcode::Or;
  if (Kind == Reduction::Difference || Kind == Reduction::MultiplyAdd)
    return Update.Operands[Kind == Reduction::Difference ? 0 : 2] == Found.Old;
  return (Kind == Reduction::Sum || Found.IsIdempotent) &&
         is_contained(Update.Operands, Found.Old);
}

std::optional<Sum> sumOf(const Stmt &S) {
  Sum Found;
  const Stmt *Inner = &S;
  for (const For *Loop = nullptr;
       (Loop = Inner->as<For>()) && !Loop->IsParallel && Loop->Body.size() == 1;
       Inner = &Loop->Body[0])
    Found.Loops.push_back(Loop);
  Found.Own = Inner->as<Instance>();
  if (!Found.Own || Found.Loops.empty() || !findUpdate(Found))
    return std::nullopt;
  const Address &Place = accessOf(Found.Own->Code.back())->Place;
  for (const For *Loop : Found.Loops)
    if (controlUses(Loop->Body, Loop->Counter) ||
        any_of(Place.Subscripts,
               [&](const Expr &E) { return E.uses(numberOf(Loop->Counter)); }))
      return std::nullopt;
  Expr Length = Found.Loops.back()->Range.count();
  if (Length.isConstant() && Length.value() < ShortestSharedSum)
    return std::nullopt;
  return Found;
}

class SumSharer {
public:
  SumSharer(BlockBuilder &B, const Kernel &K, const Sum &Whole)
      : B(B), Whole(Whole), Own(*Whole.Own), Thread(exprOf(K.Thread)),
        Element(Own[Whole.Old].T.Element) {}

  void run(Stmt Loops) {
    Address Part{allocate(B, "part", Element, 1, Allocate::Space::Registers),
                 {0}};
    BufferId Parts =
        allocate(B, "parts", Element, BlockThreads, Allocate::Space::Shared);
    const Address &Result = accessOf(Own.Code.back())->Place;
    if (Whole.IsIdempotent) {
      // Only one thread may touch x, so it hands x to the others.
      B.when(equal(Thread, 0), [&] { move({Parts, {0}}, Result); });
      B.add(Barrier());
      move(Part, {Parts, {0}});
      B.add(Barrier());
    } else {
      Slice Start(Own, "Start");
      Start.store(Part, Start.add({{Element}, Plus()}));
      B.add(Start.take());
    }

    For *Innermost = Loops.as<For>();
    while (For *Inner = Innermost->Body[0].as<For>())
      Innermost = Inner;
    Innermost->Range.Min = Innermost->Range.Min + Thread;
    Innermost->Step = BlockThreads;
    std::vector<Instr> &Code = Innermost->Body[0].as<Instance>()->Code;
    for (Instr *I : {&Code[numberOf(Whole.Old)], &Code.back()})
      accessOf(*I)->Place = Part;
    B.add(std::move(Loops));

    move({Parts, {Thread}}, Part);
    for (int64_t Half = BlockThreads / 2; Half > 0; Half /= 2) {
      B.add(Barrier());
      B.when(atLeast(Half - 1, Thread),
             [&] { combine({Parts, {Thread}}, {Parts, {Thread + Half}}); });
    }
    B.when(equal(Thread, 0), [&] { combine(Result, {Parts, {0}}); });
  }

private:
  void move(const Address &To, const Address &From) {
    Slice Step(Own, "Move");
    Step.store(To, Step.load(Element, From));
    B.add(Step.take());
  }

  void combine(const Address &Into, const Address &Other) {
    Slice Step(Own, "Combine");
    Instr Both =
        Whole.IsIdempotent ? Own[Whole.Update] : Instr{{Element}, Plus()};
    Both.Operands = {Step.load(Element, Into), Step.load(Element, Other)};
    Step.store(Into, Step.add(std::move(Both)));
    B.add(Step.take());
  }

  BlockBuilder &B;
  const Sum &Whole;
  const Instance &Own;
  Expr Thread;
  TypeId Element;
};

} // namespace

bool isSharedSum(const Stmt &S) { return sumOf(S).has_value(); }

void shareSums(Program &P) {
  mapKernels(P, [&](BlockBuilder &B, Kernel &K, const Grid &G) {
    std::optional<Sum> Whole =
        G.Body.size() == 1 ? sumOf(G.Body[0]) : std::nullopt;
    auto WalksRow = [&](const Instr &I) {
      return accessOf(I) && isStrided(P, I, G.Axes.back().Counter) &&
             movesBy(P, accessOf(I)->Place, Whole->Loops.back()->Counter,
                     P.bytesOf(I.T.Element));
    };
    if (!Whole || (!G.Axes.empty() && none_of(Whole->Own->Code, WalksRow)))
      return false;
    K.Threads = BlockThreads;
    K.Note = "the threads of a block share a sum";
    G.tile(B, K, {});
    Expr Runs = G.isInside();
    for (const For *Loop : Whole->Loops)
      Runs = Runs && atLeast(Loop->Range.count(), 1);
    B.when(Runs, [&] { SumSharer(B, K, *Whole).run(G.Body[0]); });
    return true;
  });
}

} // namespace polly::gpu
