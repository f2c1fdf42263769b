// Neighbouring fields, such as a pixel's channels, where each lane has an
// element of its own. One short vector moves them for each lane, and shuffles
// sort them.

#include "polly/lower/Widener.h"

#include "polly/loopir/Traversal.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/bit.h"

using namespace llvm;
using namespace polly::loopir;

namespace polly {

/// The pointer of an indirect access, and the constant that is added to it.
static std::pair<ValueId, int64_t> splitPointer(ArrayRef<Instr> Code,
                                                const Instr &Access) {
  const Instr &Sum = Code[numberOf(Access.Operands.back())];
  const auto *Bytes =
      Sum.is<PointerAdd>()
          ? std::get_if<Index>(&Code[numberOf(Sum.Operands[1])].Op)
          : nullptr;
  return Bytes && Bytes->Value.isConstant()
             ? std::pair(Sum.Operands[0], Bytes->Value.value())
             : std::pair(Access.Operands.back(), int64_t(0));
}

/// The bytes from \p First to \p Second, if those are constant.
std::optional<int64_t> Widener::distance(const Instr &First,
                                         const Instr &Second) const {
  const MemoryAccess &A = *accessOf(First), &B = *accessOf(Second);
  if (A.IsIndirect != B.IsIndirect || A.Overlap != B.Overlap)
    return std::nullopt;
  if (A.IsIndirect) {
    auto From = splitPointer(Code, First), To = splitPointer(Code, Second);
    return From.first == To.first ? std::optional(To.second - From.second)
                                  : std::nullopt;
  }
  if (P[A.Place.Buffer].K == Buffer::Kind::Rows &&
      A.Place.Subscripts[0] != B.Place.Subscripts[0])
    return std::nullopt;
  Expr Gap = P.offsetOf(B.Place) - P.offsetOf(A.Place);
  return Gap.isConstant() ? std::optional(Gap.value()) : std::nullopt;
}

/// The accesses that can run together with that at \p Place, by address. They
/// follow it, with no other access to their buffer between that matters.
Widener::Fields Widener::fieldsFrom(unsigned Place) const {
  constexpr unsigned Window = 256;
  const Instr &First = Code[Place];
  int64_t Bytes = P.bytesOf(First.T.Element);
  int64_t Most = std::min<int64_t>(MostFields, MostFieldBytes / Bytes);
  std::map<int64_t, unsigned> Near{{0, Place}};
  for (unsigned Next = Place + 1;
       Next < std::min<size_t>(Code.size(), Place + Window) &&
       !isPartOfRepeat(Code[Next]);
       ++Next) {
    const Instr &I = Code[Next];
    if (!accessOf(I))
      continue;
    bool IsOfBuffer =
        accessOf(I)->Place.Buffer == accessOf(First)->Place.Buffer;
    if (!IsOfBuffer && !mayAlias(I) && !mayAlias(First))
      continue;
    std::optional<int64_t> Gap =
        IsOfBuffer && hasResult(I) == hasResult(First) &&
                I.T.Element == First.T.Element && !I.Predicate &&
                !Facts.Tail[Next] && !FieldsOf.count(Next)
            ? distance(First, I)
            : std::nullopt;
    bool IsNew =
        Gap && *Gap % Bytes == 0 && Near.emplace(*Gap / Bytes, Next).second;
    if (!IsNew && !(hasResult(I) && hasResult(First)))
      break;
  }
  int64_t Low = 0, Count = 1;
  while (Count < Most && Near.count(Low + Count))
    ++Count;
  for (; Count < Most && Near.count(Low - 1); --Low)
    ++Count;
  Count = static_cast<int64_t>(bit_floor<uint64_t>(Count));
  Fields Found;
  for (int64_t Field : seq(Count))
    Found.push_back(Near[std::max(Low, 1 - Count) + Field]);
  // In another lane, a store in between may be to the same place.
  unsigned Last = *max_element(Found);
  if (!hasResult(First) &&
      count_if(make_second_range(Near),
               [&](unsigned Other) { return Other <= Last; }) > Count)
    return {};
  return Found;
}

/// The access to \p All of \p Count lanes from \p Lane on.
Instr Widener::fieldsInLanes(const Fields &All, unsigned Lane, unsigned Count) {
  Instr I = Code[All.front()];
  // The other fields may be written.
  if (auto *Read = std::get_if<Load>(&I.Op))
    Read->IsUnwritten = false;
  MemoryAccess &Access = *accessOf(I);
  I.Operands.clear();
  if (Access.IsIndirect) {
    auto [Pointer, Bytes] = splitPointer(Code, Code[All.front()]);
    ValueId Start = laneOf(Pointer, Lane),
            Offset = Own.add({{P.indexType()}, Index{Bytes}});
    I.Operands = {Own.add({Own[Start].T, PointerAdd(), {Start, Offset}})};
  }
  Access.LaneStride = P.bytesOf(I.T.Element);
  I.T.Lanes = All.size() * Count;
  return I;
}

/// \p Count of the lanes of \p Parts, which it first joins into two vectors.
ValueId Widener::pick(Values &Parts, unsigned Count,
                      function_ref<size_t(unsigned)> LaneAt) {
  auto Mix = [&](ValueId A, ValueId B, unsigned Width,
                 function_ref<size_t(unsigned)> From) {
    Shuffle Op;
    for (unsigned Lane : seq(Width))
      Op.Lanes.push_back(From(Lane));
    return Own.add({{Own[A].T.Element, Width}, std::move(Op), {A, B}});
  };
  Parts.resize(bit_ceil(Parts.size()), ValueId(Parts.back()));
  while (Parts.size() > 2) {
    Values Joined;
    for (size_t Part = 0; Part < Parts.size(); Part += 2)
      Joined.push_back(Mix(Parts[Part], Parts[Part + 1],
                           2 * Own[Parts[Part]].T.Lanes,
                           [](unsigned Lane) { return Lane; }));
    Parts = Joined;
  }
  return Mix(Parts.front(), Parts.back(), Count, LaneAt);
}

/// Returns whether it has taken care of the access at \p Place.
bool Widener::widenFields(unsigned Place) {
  const Instr &I = Code[Place];
  if (!FieldsOf.count(Place)) {
    if (IsScalar || Active || !accessOf(I) || I.Predicate ||
        !has_single_bit(Lanes) || !P.Types[numberOf(I.T.Element)].IsPlainNumber)
      return false;
    Fields All = recordOf(Place);
    if (!All.empty() && hasResult(I)) {
      Form Made = loadField(All, Place);
      Forms[Place] = std::move(Made);
      return true;
    }
    int64_t Step = stepOf(I);
    if (All.empty() && std::abs(Step) != 1 && strideOf(I) != Expr(0))
      All = fieldsFrom(Place);
    // Closer ones are neighbours along the loop, or are loaded with their gaps.
    if (All.size() < 2 || (Step != static_cast<int64_t>(All.size()) &&
                           Step != 0 && std::abs(Step) <= WidestInterleave))
      return false;
    for (unsigned Member : All)
      FieldsOf[Member] = All;
  }
  Fields All = FieldsOf[Place];
  FieldsOf.erase(Place);
  // Elements without gaps are one long vector.
  unsigned Together = stepOf(I) == static_cast<int64_t>(All.size()) ? Lanes : 1;
  Values Parts;
  if (hasResult(I) && Place == *min_element(All)) {
    for (unsigned Lane = 0; Lane < Lanes; Lane += Together)
      Parts.push_back(add(fieldsInLanes(All, Lane, Together), Lane));
    for (auto [Field, Member] : enumerate(All))
      Forms[Member] = {pick(Parts, Lanes, [&, Own = Field](unsigned Lane) {
        return Lane * All.size() + Own;
      })};
  } else if (!hasResult(I) && Place == *max_element(All)) {
    for (unsigned Member : All)
      Parts.push_back(asVector(wholeOf(Code[Member].Operands[0])));
    for (unsigned Lane = 0; Lane < Lanes; Lane += Together) {
      Instr Write = fieldsInLanes(All, Lane, Together);
      Write.Operands.insert(
          Write.Operands.begin(), pick(Parts, Write.T.Lanes, [&](unsigned Own) {
            return Own % All.size() * Lanes + Lane + Own / All.size();
          }));
      add(std::move(Write), Lane);
    }
  }
  return true;
}

} // namespace polly
