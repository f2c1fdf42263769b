#include "polly/lower/OutputLoops.h"

#include "polly/loopir/Repeats.h"
#include "polly/loopir/Traversal.h"
#include "llvm/ADT/STLExtras.h"
#include <map>

using namespace llvm;
using namespace polly::loopir;

namespace polly {

static std::vector<Contract::Axis> outputAxes(const Contract &K) {
  std::vector<Contract::Axis> All = K.Rows.Axes;
  append_range(All, K.Columns.Axes);
  return All;
}

/// Whether only the accesses that it shows tie \p S to its place in the order.
static bool isPlain(const Stmt &S) {
  const auto *Own = S.as<Instance>();
  return Own && !Own->Defines && all_of(Own->Code, [](const Instr &I) {
           const MemoryAccess *Access = accessOf(I);
           return Access ? !Access->IsIndirect && !Access->IsOrdered &&
                               !mayAlias(I)
                         : hasResult(I) && !setsErrno(I) && !isPartOfRepeat(I);
         });
}

std::optional<OutputLoops> OutputLoops::match(const Stmt &Nest,
                                              const Contract &K) {
  std::vector<Contract::Axis> All = outputAxes(K);
  SmallVector<const For *, 4> Loops;
  ArrayRef<Stmt> Inside = Nest;
  for (; Inside.size() == 1 && Inside[0].as<For>(); Inside = Loops.back()->Body)
    Loops.push_back(Inside[0].as<For>());
  if (Loops.size() != All.size() || !all_of(Inside, isPlain))
    return std::nullopt;
  OutputLoops Found(Nest);
  Found.Body.assign(Inside.begin(), Inside.end());
  for (const For *Loop : Loops) {
    // The subscripts tell apart two axes of one length.
    auto MovesAlike = [&](const Contract::Axis &Axis, const Instr &I) {
      return accessOf(I) && any_of(K.Accumulators, [&](ValueId Sum) {
               const Address &Place = accessOf(I)->Place,
                             &Output = accessOf(K.Update[Sum])->Place;
               return Place.Buffer == Output.Buffer &&
                      std::equal(Place.Subscripts.begin(),
                                 Place.Subscripts.end(),
                                 Output.Subscripts.begin(),
                                 [&](const Expr &A, const Expr &B) {
                                   return A.uses(numberOf(Loop->Counter)) ==
                                          B.uses(numberOf(Axis.Counter));
                                 });
             });
    };
    auto Same = find_if(All, [&](const Contract::Axis &Axis) {
      return Axis.Range.Min == Loop->Range.Min &&
             Axis.Range.Max == Loop->Range.Max &&
             hasInstr(Loops.back()->Body,
                      [&](const Instr &I) { return MovesAlike(Axis, I); });
    });
    if (Same == All.end() || is_contained(Found.Axes, Same - All.begin()) ||
        !Loop->Step.is(1) || Loop->Resume || Loop->JoinsRows ||
        (Loop->Group && Loop->Group->Inside))
      return std::nullopt;
    Found.Axes.push_back(Same - All.begin());
    substitute(Found.Body, Loop->Counter, exprOf(Same->Counter));
  }
  return Found;
}

bool OutputLoops::areElementwise(const Program &P, const Contract &K,
                                 ArrayRef<OutputLoops> Nests) {
  Block All{K.Update};
  for (const OutputLoops &Own : Nests)
    append_range(All, Own.Body);
  std::map<BufferId, SmallVector<const Instr *>> Accesses;
  for (const Stmt &Own : All)
    for (const Instr &I : Own.as<Instance>()->Code)
      if (accessOf(I))
        Accesses[accessOf(I)->Place.Buffer].push_back(&I);
  // Each axis must have a subscript to itself, the same in all accesses.
  auto Selects = [&](const Contract::Axis &Axis, ArrayRef<const Instr *> Some) {
    const Address &First = accessOf(*Some[0])->Place;
    const std::vector<Expr> &Strides = P[First.Buffer].Strides;
    return any_of(enumerate(First.Subscripts), [&](const auto &Entry) {
      size_t D = Entry.index();
      Expr Shift = Entry.value() - exprOf(Axis.Counter);
      return none_of(concat<const Contract::Axis>(K.Rows.Axes, K.Columns.Axes,
                                                  K.Reduction),
                     [&](const Contract::Axis &Other) {
                       return Shift.uses(numberOf(Other.Counter));
                     }) &&
             all_of(Some, [&](const Instr *I) {
               return accessOf(*I)->Place.Subscripts[D] == Entry.value() &&
                      (D + 1 < Strides.size() ||
                       Strides[D].is(P.bytesOf(I->T.Element)));
             });
    });
  };
  return isPlain(All[0]) &&
         all_of(make_second_range(Accesses), [&](ArrayRef<const Instr *> Some) {
           return all_of(Some, [](const Instr *I) { return hasResult(*I); }) ||
                  all_of(outputAxes(K), [&](const Contract::Axis &Axis) {
                    return Selects(Axis, Some);
                  });
         });
}

Stmt OutputLoops::within(ArrayRef<ExprRange> Ranges) const {
  Stmt Part = Nest;
  For *Loop = Part.as<For>();
  for (unsigned Axis : Axes) {
    Loop->Range = Ranges[Axis];
    Loop = Loop->Body[0].as<For>();
  }
  return Part;
}

} // namespace polly
