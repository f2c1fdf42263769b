#include "polly/lower/DeferChecks.h"

#include "polly/loopir/Rewriter.h"
#include "polly/loopir/Traversal.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include <map>

using namespace llvm;
using namespace polly::loopir;

namespace polly {

namespace {

class CheckMover : Rewriter {
public:
  explicit CheckMover(Instance &Own) : Rewriter(Own) {}

  void run() {
    moveAround([&](const RepeatParts &Loop) { moveLoop(Loop); });
  }

private:
  /// The values that must be right while \p Loop runs.
  BitVector findSteering(const RepeatParts &Loop) const {
    BitVector Steers(Code.size());
    for (BitVector Before; Before != Steers;) {
      Before = Steers;
      for (unsigned Place : reverse(seq(Loop.Head, Loop.Latch))) {
        const Instr &I = Code[Place];
        if (I.Predicate)
          Steers.set(numberOf(*I.Predicate));
        if (Steers[Place] || !isSpeculatable(I))
          for (ValueId Operand : I.Operands)
            Steers.set(numberOf(Operand));
      }
      for (auto [Number, Next] : enumerate(Code[Loop.Latch].Operands))
        if (Steers[Loop.Start + 1 + Number])
          Steers.set(numberOf(Next));
    }
    return Steers;
  }

  /// The instructions of \p Loop that give the address of \p Load, in order.
  SmallVector<unsigned> sliceOf(const RepeatParts &Loop, unsigned Load) const {
    BitVector IsNeeded(Code.size());
    IsNeeded.set(numberOf(Code[Load].Operands.back()));
    for (unsigned Place : reverse(seq(Loop.Head, Load)))
      if (IsNeeded[Place])
        for (ValueId Operand : Code[Place].Operands)
          IsNeeded.set(numberOf(Operand));
    IsNeeded.reset(0, Loop.Start);
    return to_vector(IsNeeded.set_bits());
  }

  void moveLoop(const RepeatParts &Loop) {
    BitVector Steers = findSteering(Loop);
    std::map<unsigned, SmallVector<unsigned>> Slices;
    for (unsigned Place : seq(Loop.Head, Loop.Latch)) {
      Instr &I = Code[Place];
      if (!mayAlias(I) || accessOf(I)->Overlap != Aliasing::Linear ||
          I.Predicate || Steers[Place])
        continue;
      SmallVector<unsigned> Slice = sliceOf(Loop, Place);
      if (!all_of(Slice,
                  [&](unsigned Own) { return isSpeculatable(Code[Own]); }))
        continue;
      accessOf(I)->Overlap = Aliasing::Deferred;
      Slices[Place] = std::move(Slice);
    }

    // By Carried, and by whether the body needs it: its value in the last
    // iteration that gets there.
    std::map<std::pair<unsigned, bool>, ValueId> Last;
    for (unsigned Place : seq(Loop.Start, Loop.Head))
      move(Place);
    SmallVector<ValueId> Lagging;
    for (const auto &[Load, Slice] : Slices) {
      for (unsigned Place : Slice) {
        std::pair Key(Place, Load > Loop.Test);
        if (Place >= Loop.Head || !Last.emplace(Key, Moved[Place]).second ||
            !Key.second)
          continue;
        Lagging.push_back(Moved[Place]);
        Last[Key] = Own.add(Instr(Own[Moved[Place]]));
      }
    }
    for (unsigned Place : seq(Loop.Head, Loop.End))
      move(Place);
    append_range(Own.Code[numberOf(Moved[Loop.Latch])].Operands, Lagging);
    for (auto &[Key, Value] : Last)
      Value = Own.add({Own[Value].T, After(), {Value}});

    for (const auto &[Load, Slice] : Slices) {
      Instr Check{
          Code[Load].T, CheckRange(), {}, Own[Moved[Loop.Start]].Predicate};
      for (bool IsLast : {false, true}) {
        std::vector<ValueId> Values = Moved;
        for (unsigned Place : Slice) {
          Instr I = Code[Place];
          renameOperands(I, Values);
          Values[Place] = Place >= Loop.Head ? Own.add(std::move(I))
                          : IsLast           ? Last[{Place, Load > Loop.Test}]
                                             : I.Operands[0];
        }
        Check.Operands.push_back(Values[numberOf(Code[Load].Operands.back())]);
      }
      Own.add(std::move(Check));
    }
  }
};

} // namespace

void deferChecks(Instance &Own) { CheckMover(Own).run(); }

} // namespace polly
