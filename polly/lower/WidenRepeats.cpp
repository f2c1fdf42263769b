// The loops inside an instance, for several lanes.

#include "polly/lower/Widener.h"

#include "polly/loopir/Traversal.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace polly::loopir;

namespace polly {

/// The new values that hold \p Old for the instruction at \p User.
Widener::Values Widener::piecesOf(ValueId Old, unsigned User) {
  if (!Facts.Varying[User])
    return {wholeOf(Old)};
  if (!IsScalar)
    return {asVector(wholeOf(Old))};
  Values Scalars;
  for (unsigned Lane = 0; Lane < Lanes; ++Lane)
    Scalars.push_back(laneOf(Old, Lane));
  return Scalars;
}

/// Adds the Repeat, and the source's Carried.
void Widener::openLoop(const RepeatParts &Loop, std::optional<ValueId> Entry,
                       Repeat::Length Trips) {
  std::vector<Values> Starts;
  for (unsigned Place : seq(Loop.Start + 1, Loop.Head))
    Starts.push_back(piecesOf(Code[Place].Operands[0], Place));
  Own.add({{}, Repeat{Trips}, {}, Entry});
  for (auto [Number, Start] : enumerate(Starts))
    Forms[Loop.Start + 1 + Number] = addFor<Carried>(Start);
}

/// Adds the While, the body and the Again. \p More are the next values of the
/// Carried that the source does not have.
void Widener::closeLoop(const RepeatParts &Loop, ValueId GoesOn,
                        ArrayRef<ValueId> More) {
  Own.add({{}, While(), {GoesOn}});
  widenRange(Loop.Test + 1, Loop.Latch);
  Instr Latch{{}, Again()};
  for (auto [Number, Next] : enumerate(Code[Loop.Latch].Operands))
    append_range(Latch.Operands, piecesOf(Next, Loop.Start + 1 + Number));
  append_range(Latch.Operands, More);
  Own.add(std::move(Latch));
}

/// All lanes that enter take the same trips.
void Widener::addUniformLoop(const RepeatParts &Loop) {
  std::optional<ValueId> Entry = Code[Loop.Start].Predicate, Mask;
  if (Entry && varies(Entry)) {
    Mask = Active ? both(*Active, wholeOf(*Entry)) : wholeOf(*Entry);
    Entry = asOld(Own.add({{}, AnyLane(), {*Mask}}));
  }
  {
    SaveAndRestore Outside(Broadcasts);
    SaveAndRestore Inside(Active, Mask ? Mask : Active);
    openLoop(Loop, Entry ? std::optional(wholeOf(*Entry)) : std::nullopt,
             Repeat::Length::Own);
    widenRange(Loop.Head, Loop.Test);
    std::vector<Values> Results;
    for (unsigned Place : seq(Loop.Latch + 1, Loop.End))
      Results.push_back(piecesOf(Code[Place].Operands[0], Place));
    closeLoop(Loop, wholeOf(Code[Loop.Test].Operands[0]));
    defineResults(Loop, Results);
  }
  for (unsigned Place : seq(Loop.Latch + 1, Loop.End))
    if (Mask && Code[Place].T.Element == Boolean)
      Forms[Place] = {both(*Mask, wholeOf(ValueId(Place)))};
}

void Widener::defineResults(const RepeatParts &Loop, ArrayRef<Values> Results) {
  for (auto [Number, Pieces] : enumerate(Results))
    Forms[Loop.Latch + 1 + Number] = addFor<After>(Pieces);
}

/// It runs until the last lane is done. Each lane's results stay as they were
/// when it left.
void Widener::addMaskedLoop(const RepeatParts &Loop, Repeat::Length Trips) {
  ValueId Mask = Active ? *Active : asVector(Own.add({{}, Index{1}}));
  std::optional<ValueId> Entry = Code[Loop.Start].Predicate;
  if (Entry) {
    Mask = both(Mask, asVector(wholeOf(*Entry)));
    Entry = Own.add({{}, AnyLane(), {Mask}});
  }
  Values Kept{Mask};
  for (unsigned Place : seq(Loop.Latch + 1, Loop.End))
    Kept.push_back(Own.add({{Code[Place].T.Element, Lanes}, Zero()}));
  SaveAndRestore Outside(Broadcasts);
  openLoop(Loop, Entry, Trips);
  for (ValueId &Value : Kept)
    Value = Own.add({Own[Value].T, Carried(), {Value}});
  SaveAndRestore Inside(Active, std::optional(Kept[0]));
  widenRange(Loop.Head, Loop.Test);
  std::vector<Values> Results;
  for (auto [Place, Last] :
       zip(seq(Loop.Latch + 1, Loop.End), drop_begin(Kept))) {
    ValueId Now = asVector(wholeOf(Code[Place].Operands[0]));
    Last = Own.add({Own[Last].T, Select(), {Kept[0], Now, Last}});
    Results.push_back({Last});
  }
  Kept[0] = both(Kept[0], asVector(wholeOf(Code[Loop.Test].Operands[0])));
  Active = Kept[0];
  closeLoop(Loop, Own.add({{}, AnyLane(), {Kept[0]}}), Kept);
  defineResults(Loop, Results);
}

ValueId Widener::inAllLanes(ValueId Old) {
  if (varies(Old) && !IsScalar) {
    auto Not = [&](ValueId Value) {
      return Own.add({Own[Value].T,
                      Select(),
                      {Value, constant(false, Own[Value].T),
                       constant(true, Own[Value].T)}});
    };
    return Not(Own.add({{}, AnyLane(), {Not(wholeOf(Old))}}));
  }
  ValueId All = laneOf(Old, 0);
  for (unsigned Lane = 1; Lane < Lanes && varies(Old); ++Lane)
    All = both(All, laneOf(Old, Lane));
  return All;
}

ValueId Widener::constant(bool Truth, loopir::Type T) {
  ValueId Scalar = Own.add({{}, Index{Truth}});
  return T.Lanes > 1 ? asVector(Scalar) : Scalar;
}

/// Runs the lanes together until the first is done, and lets \p Loop start
/// from there.
void Widener::addCommonTrips(const RepeatParts &Loop) {
  std::optional<ValueId> Entry = Code[Loop.Start].Predicate;
  if (Entry)
    Entry = inAllLanes(*Entry);
  auto Phis = seq(Loop.Start + 1, Loop.Head);
  {
    SaveAndRestore Outside(Broadcasts);
    openLoop(Loop, Entry, Repeat::Length::Shortest);
    widenRange(Loop.Head, Loop.Test);
    std::vector<Values> Reached;
    for (unsigned Place : Phis)
      Reached.push_back(piecesOf(ValueId(Place), Place));
    closeLoop(Loop, inAllLanes(Code[Loop.Test].Operands[0]));
    for (auto [Place, Pieces] : zip(Phis, Reached))
      Forms[Place] = addFor<After>(Pieces);
  }
  for (unsigned Place : Phis) {
    Form Start = Forms[Place];
    if (Entry) {
      Instr Resume{Code[Place].T,
                   Select(),
                   {asOld(*Entry), ValueId(Place), Code[Place].Operands[0]}};
      Start = IsScalar ? addEachLane(Resume) : widen(Resume);
    }
    Code[Place].Operands[0] = ValueId(Forms.size());
    Forms.push_back(std::move(Start));
  }
}

void Widener::addDivergentLoop(const RepeatParts &Loop) {
  SaveAndRestore Source(Code);
  // The lanes go on from the start of the iteration that ended those.
  bool HasCommonTrips = !storesInHead(Code, Loop);
  if (IsScalar) {
    if (HasCommonTrips) {
      addCommonTrips(Loop);
      Code[Loop.Start].Op = Repeat{Repeat::Length::Rest};
    }
    for (unsigned Lane = 0; Lane < Lanes; ++Lane)
      addInLane(to_vector(seq(Loop.Start, Loop.End)), Lane);
    return;
  }
  // A masked load waits for the test before it, so those are worth avoiding.
  auto Inside = seq(Loop.Head, Loop.Latch);
  bool StartsUnmasked =
      HasCommonTrips && !Active &&
      none_of(Inside,
              [&](unsigned Place) { return Code[Place].is<Repeat>(); }) &&
      any_of(Inside, [&](unsigned Place) {
        return accessOf(Code[Place]) && Facts.Varying[Place];
      });
  if (StartsUnmasked)
    addCommonTrips(Loop);
  addMaskedLoop(Loop, StartsUnmasked ? Repeat::Length::LongestRest
                                     : Repeat::Length::Longest);
}

} // namespace polly
