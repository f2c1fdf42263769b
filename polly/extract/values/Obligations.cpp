#include "polly/extract/values/Obligations.h"

#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace polly {

void merge(Obligations &Into, const Obligations &More) {
  Into.insert(More.begin(), More.end());
}

unsigned ObligationList::add(Obligation O) {
  All.push_back(std::move(O));
  return All.size() - 1;
}

unsigned ObligationList::needRange(const Polynomial &Value,
                                   std::optional<int64_t> Min,
                                   std::optional<int64_t> Max,
                                   Instruction *At) {
  return add({Obligation::Kind::Range, At, Value, Min, Max, 1, NoIndex});
}

unsigned ObligationList::needFact(Expr Holds, Instruction *At,
                                  unsigned Unlocks) {
  return add(
      {Obligation::Kind::Fact, At, 0, {}, {}, std::move(Holds), Unlocks});
}

void ObligationList::needHoists(Value *V, Obligations &Needs) {
  if (!X.R.defines(V))
    return;
  auto *I = cast<Instruction>(V);
  if (!Hoists.contains(I)) {
    Obligations Own;
    for (Value *Operand : I->operands())
      needHoists(Operand, Own);
    if (isa<LoadInst>(I) || (!isa<PHINode>(I) && !Fixed.isHarmless(*I)))
      Own.insert(add({Obligation::Kind::Hoist, I, 0, {}, {}, 1, NoIndex}));
    Hoists[I] = std::move(Own);
  }
  merge(Needs, Hoists[I]);
}

Obligations ObligationList::needsOfInput(Value *V, const Expr &Parameter) {
  Obligations Needs;
  needHoists(V, Needs);
  Obligation Use;
  Use.K =
      all_of(Needs, [&](unsigned N) { return Fixed.isHarmless(*All[N].At); })
          ? Obligation::Kind::EarlyUse
          : Obligation::Kind::Use;
  Use.Unlocks = Parameter.value();
  Needs.insert(add(std::move(Use)));
  return Needs;
}

} // namespace polly
