#include "polly/loopir/Repeats.h"

#include "polly/loopir/Traversal.h"

using namespace llvm;

namespace polly::loopir {

RepeatParts partsOf(ArrayRef<Instr> Code, unsigned Start) {
  RepeatParts Parts{Start, Start + 1};
  while (Parts.Head < Code.size() && Code[Parts.Head].is<Carried>())
    ++Parts.Head;
  for (unsigned Place = Parts.Head, Depth = 0;
       Place < Code.size() && Parts.Latch == 0; ++Place) {
    if (Code[Place].is<Repeat>())
      ++Depth;
    else if (Code[Place].is<While>() && Depth == 0)
      Parts.Test = Place;
    else if (Code[Place].is<Again>() && Depth-- == 0)
      Parts.Latch = Place;
  }
  Parts.End = Parts.Latch + 1;
  while (Parts.End < Code.size() && Code[Parts.End].is<After>())
    ++Parts.End;
  return Parts;
}

bool isPartOfRepeat(const Instr &I) {
  return I.is<Repeat>() || I.is<Carried>() || I.is<While>() || I.is<Again>() ||
         I.is<After>();
}

bool startsInnermostRepeat(ArrayRef<Instr> Code, unsigned Place) {
  return Code[Place].is<Repeat>() &&
         none_of(Code.slice(Place + 1, partsOf(Code, Place).Latch - Place),
                 [](const Instr &I) { return I.is<Repeat>(); });
}

bool storesInHead(ArrayRef<Instr> Code, const RepeatParts &Loop) {
  return any_of(Code.slice(Loop.Head, Loop.Test - Loop.Head),
                [](const Instr &I) { return I.is<Store>(); });
}

bool hasRepeat(const Block &Body) {
  return hasInstr(Body, [](const Instr &I) { return I.is<Repeat>(); });
}

} // namespace polly::loopir
