#include "polly/lower/HoistInvariants.h"

#include "polly/loopir/Rewriter.h"
#include "polly/loopir/Traversal.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"
#include <map>
#include <set>

using namespace llvm;
using namespace polly::loopir;

namespace polly {

namespace {

class Hoister : Rewriter {
public:
  explicit Hoister(Instance &Own) : Rewriter(Own) {}

  void run() {
    for (unsigned Place = 0; Place < Code.size(); ++Place) {
      if (Code[Place].is<Repeat>())
        hoistFrom(partsOf(Code, Place));
      if (!IsMoved[Place])
        move(Place);
    }
  }

private:
  /// Nothing stands for true.
  using Condition = std::optional<ValueId>;

  Condition both(Condition A, Condition B) {
    return A && B ? Own.add({{}, Select(), {*A, *B, *A}}) : A ? A : B;
  }

  ValueId copy(Instr I, ArrayRef<ValueId> Values, Condition Runs) {
    renameOperands(I, Values);
    if (!isSpeculatable(I))
      I.Predicate = both(Runs, I.Predicate);
    return Own.add(std::move(I));
  }

  void hoist(unsigned Place, Instr I, Condition Runs) {
    Moved[Place] = copy(std::move(I), Moved, Runs);
    IsMoved[Place] = true;
  }

  bool isOutside(ValueId Value) const { return IsMoved[numberOf(Value)]; }

  bool hasInvariantOperands(unsigned Place) const {
    const Instr &I = Code[Place];
    return !IsMoved[Place] && hasResult(I) && !isPartOfRepeat(I) &&
           !setsErrno(I) &&
           all_of(I.Operands, [&](ValueId Value) { return isOutside(Value); });
  }

  /// Whether \p Whole is \p Part, or a conjunction with it.
  bool implies(ValueId Whole, ValueId Part) const {
    const Instr &I = Code[numberOf(Whole)];
    if (Whole == Part || !I.is<Select>())
      return Whole == Part;
    const auto *Else = std::get_if<Index>(&Code[numberOf(I.Operands[2])].Op);
    return Else && Else->Value.is(0) &&
           (implies(I.Operands[0], Part) || implies(I.Operands[1], Part));
  }

  /// Whether \p Test, from the head of \p Loop, holds in the first iteration.
  Condition holdsAtFirst(const RepeatParts &Loop, ValueId Test,
                         Condition Entry) {
    BitVector IsNeeded(Code.size());
    IsNeeded.set(numberOf(Test));
    for (unsigned Place = Loop.Test; Place-- > Loop.Head;) {
      if (!IsNeeded[Place] || IsMoved[Place])
        continue;
      for (ValueId Operand : Code[Place].Operands)
        IsNeeded.set(numberOf(Operand));
      if (std::optional<ValueId> Runs = Code[Place].Predicate)
        IsNeeded.set(numberOf(*Runs));
    }
    std::vector<ValueId> First = Moved;
    for (unsigned Place = Loop.Start + 1; Place < Loop.Test; ++Place)
      if (Place < Loop.Head)
        First[Place] = Moved[numberOf(Code[Place].Operands[0])];
      else if (IsNeeded[Place] && !IsMoved[Place])
        First[Place] = copy(Code[Place], First, Entry);
    return both(Entry, First[numberOf(Test)]);
  }

  void hoistFrom(const RepeatParts &Loop) {
    Condition Entry;
    if (std::optional<ValueId> Runs = Code[Loop.Start].Predicate)
      Entry = Moved[numberOf(*Runs)];
    ValueId GoesOn = Code[Loop.Test].Operands[0];
    std::map<ValueId, Condition> AtFirst;
    bool IsHeadStraight = !storesInHead(Code, Loop);
    std::set<BufferId> Written;
    for (unsigned Place = Loop.Head; Place < Loop.Latch; ++Place)
      if (const auto *Write = std::get_if<Store>(&Code[Place].Op))
        Written.insert(Write->Place.Buffer);
    for (unsigned Place = Loop.Head; Place < Loop.Latch; ++Place) {
      if (Code[Place].is<Repeat>()) {
        IsHeadStraight &= Place > Loop.Test;
        Place = partsOf(Code, Place).End - 1;
      }
      const MemoryAccess *Access = accessOf(Code[Place]);
      if (!hasInvariantOperands(Place) ||
          (Access && Written.count(Access->Place.Buffer)))
        continue;
      Instr I = Code[Place];
      // A test that ends the loop holds later only if it holds at first.
      Condition Test;
      if (I.Predicate && !isOutside(*I.Predicate)) {
        if (Place > Loop.Test || !implies(GoesOn, *I.Predicate))
          continue;
        Test = std::exchange(I.Predicate, std::nullopt);
      } else if (Place > Loop.Test && !isSpeculatable(I)) {
        Test = GoesOn;
      }
      if (Test && !IsHeadStraight)
        continue;
      if (Test && !AtFirst.count(*Test))
        AtFirst[*Test] = holdsAtFirst(Loop, *Test, Entry);
      hoist(Place, std::move(I), Test ? AtFirst[*Test] : Entry);
    }
  }
};

} // namespace

void hoistInvariants(Program &P) {
  forEachInstance(P.Body, [](Instance &Own) {
    if (any_of(Own.Code, isPartOfRepeat))
      Hoister(Own).run();
  });
}

} // namespace polly
