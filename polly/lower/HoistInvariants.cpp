#include "polly/lower/HoistInvariants.h"

#include "polly/loopir/Repeats.h"
#include "polly/loopir/Traversal.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace polly::loopir;

namespace polly {

namespace {

class Hoister {
public:
  explicit Hoister(Instance &Own)
      : Own(Own), Code(std::exchange(Own.Code, {})), Moved(Code.size()),
        IsMoved(Code.size()) {}

  void run() {
    for (unsigned Place = 0; Place < Code.size(); ++Place) {
      if (Code[Place].is<Repeat>())
        hoistFrom(partsOf(Code, Place));
      if (!IsMoved[Place])
        move(Place, std::nullopt);
    }
  }

private:
  /// Nothing stands for true.
  using Condition = std::optional<ValueId>;

  Condition both(Condition A, Condition B) {
    return A && B ? Own.add({{}, Select(), {*A, *B, *A}}) : A ? A : B;
  }

  ValueId copy(unsigned Place, ArrayRef<ValueId> Values, Condition Runs) {
    Instr I = Code[Place];
    renameOperands(I, Values);
    if (!isSpeculatable(I))
      I.Predicate = both(Runs, I.Predicate);
    return Own.add(std::move(I));
  }

  void move(unsigned Place, Condition Runs) {
    Moved[Place] = copy(Place, Moved, Runs);
    IsMoved.set(Place);
  }

  bool isInvariant(unsigned Place) const {
    const Instr &I = Code[Place];
    auto IsOutside = [&](ValueId Value) {
      return IsMoved.test(numberOf(Value));
    };
    return !IsMoved[Place] && hasResult(I) && !isPartOfRepeat(I) &&
           !setsErrno(I) && all_of(I.Operands, IsOutside) &&
           (!I.Predicate || IsOutside(*I.Predicate));
  }

  /// Whether the first iteration gets to the body.
  Condition entersBody(const RepeatParts &Loop, Condition Entry) {
    BitVector IsNeeded(Code.size());
    for (unsigned Place = Loop.Test; Place >= Loop.Head; --Place) {
      if (Place != Loop.Test && (!IsNeeded[Place] || IsMoved[Place]))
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
        First[Place] = copy(Place, First, Entry);
    return both(Entry, First[numberOf(Code[Loop.Test].Operands[0])]);
  }

  void hoistFrom(const RepeatParts &Loop) {
    Condition Runs;
    if (std::optional<ValueId> Entry = Code[Loop.Start].Predicate)
      Runs = Moved[numberOf(*Entry)];
    bool IsHeadStraight = true, HasTested = false;
    for (unsigned Place = Loop.Head; Place < Loop.Latch; ++Place) {
      if (Code[Place].is<Repeat>()) {
        IsHeadStraight &= Place > Loop.Test;
        Place = partsOf(Code, Place).End - 1;
      }
      if (!isInvariant(Place))
        continue;
      if (Place > Loop.Test && !isSpeculatable(Code[Place])) {
        if (!IsHeadStraight)
          continue;
        if (!std::exchange(HasTested, true))
          Runs = entersBody(Loop, Runs);
      }
      move(Place, Runs);
    }
  }

  Instance &Own;
  const std::vector<Instr> Code;
  std::vector<ValueId> Moved;
  BitVector IsMoved;
};

} // namespace

void hoistInvariants(Program &P) {
  forEachInstance(P.Body, [](Instance &Own) {
    if (any_of(Own.Code, isPartOfRepeat))
      Hoister(Own).run();
  });
}

} // namespace polly
