// Records that follow each other, such as complex numbers or points, where the
// instance uses all of their fields. Those of all lanes are one long vector.

#include "polly/lower/Widener.h"

#include "polly/loopir/Traversal.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;
using namespace polly::loopir;

namespace polly {

/// The elements from one lane to the next, or 0 unless that is a constant.
int64_t Widener::stepOf(const Instr &I) const {
  std::optional<Expr> Stride = strideOf(I);
  int64_t Bytes = P.bytesOf(I.T.Element);
  return Stride && Stride->isConstant() && Stride->value() % Bytes == 0
             ? Stride->value() / Bytes
             : 0;
}

/// The elements from \p First to \p Second, if all lanes have that distance.
std::optional<int64_t> Widener::gapBetween(const Instr &First,
                                           const Instr &Second) const {
  std::optional<int64_t> Gap =
      accessOf(Second) &&
              accessOf(Second)->Place.Buffer == accessOf(First)->Place.Buffer &&
              Second.T.Element == First.T.Element &&
              stepOf(Second) == stepOf(First)
          ? distance(First, Second)
          : std::nullopt;
  int64_t Bytes = P.bytesOf(First.T.Element);
  return Gap && *Gap % Bytes == 0 ? std::optional(*Gap / Bytes) : std::nullopt;
}

/// Whether any lane of \p Other may touch what any lane of \p Store does.
bool Widener::mayMeet(const Instr &Store, const Instr &Other) const {
  if (!accessOf(Other) || mayAlias(Other))
    return accessOf(Other);
  const Address &A = accessOf(Store)->Place, &B = accessOf(Other)->Place;
  if (A.Buffer != B.Buffer)
    return false;
  if (std::optional<int64_t> Gap = gapBetween(Store, Other))
    return *Gap % stepOf(Store) == 0 && std::abs(*Gap / stepOf(Store)) < Lanes;
  return accessOf(Other)->IsIndirect ||
         none_of(zip(drop_end(A.Subscripts), B.Subscripts),
                 [&](const auto &Rows) {
                   auto [Own, Next] = Rows;
                   return !Own.uses(numberOf(Counter)) &&
                          (Own - Next).isConstant() && Own != Next;
                 });
}

/// An access like that at \p Place to each field of its record, or nothing.
Widener::Fields Widener::recordOf(unsigned Place) const {
  constexpr unsigned Window = 512;
  const Instr &Own = Code[Place];
  int64_t Step = stepOf(Own);
  if (Step < 2 || Step > MostRecordFields || accessOf(Own)->IsIndirect ||
      mayAlias(Own) || P[accessOf(Own)->Place.Buffer].K == Buffer::Kind::Local)
    return {};
  // An earlier store has had its turn.
  unsigned Next = Place;
  while (hasResult(Own) && Next > 0 && Place - Next < Window &&
         !isPartOfRepeat(Code[Next - 1]))
    --Next;
  std::map<int64_t, unsigned> Near{{0, Place}};
  for (; Next < std::min<size_t>(Code.size(), Place + Window) &&
         !isPartOfRepeat(Code[Next]);
       ++Next)
    if (const Instr &I = Code[Next]; hasResult(I) == hasResult(Own) &&
                                     !I.Predicate && !Facts.Tail[Next] &&
                                     !FieldsOf.count(Next))
      if (std::optional<int64_t> Gap = gapBetween(Own, I))
        Near.emplace(*Gap, Next);
  // All loads of a run of records then agree on where each starts.
  int64_t Start = 0;
  while (Near.count(Start - 1))
    --Start;
  Fields Found;
  for (int64_t Field : seq(Start % Step, Start % Step + Step)) {
    if (!Near.count(Field))
      return {};
    Found.push_back(Near[Field]);
  }
  // Stores wait for the last of them.
  unsigned Last = *max_element(Found);
  auto CannotWait = [&](unsigned Member) {
    return any_of(seq(Member + 1, Last + 1), [&](unsigned Later) {
      return mayMeet(Code[Member], Code[Later]);
    });
  };
  return !hasResult(Own) && any_of(Found, CannotWait) ? Fields() : Found;
}

/// Each load takes the whole records again, which LLVM then does only once.
Widener::Form Widener::loadField(const Fields &Record, unsigned Place) {
  Values Whole{add(fieldsInLanes(Record, 0, Lanes), 0)};
  size_t Field = find(Record, Place) - Record.begin();
  return {pick(Whole, Lanes,
               [&](unsigned Lane) { return Lane * Record.size() + Field; })};
}

} // namespace polly
