#include "polly/model/AccessTable.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

/// So many are compared one by one.
constexpr size_t FewElements = 8, FewBoxes = 32;

AccessTable::AccessTable(const Statement &Stmt) : Stmt(Stmt) {
  DenseMap<const isl_pw_aff *, Subscript> Known;
  std::map<SmallVector<unsigned, 8>, unsigned> Leaders;
  std::vector<Set> Conditions{Set()};
  for (auto [Number, A] : enumerate(Stmt.Accesses)) {
    Row &Next = Rows.emplace_back();
    SmallVector<unsigned, 8> Key{A.Array, A.Width};
    for (const PwAff &Whole : A.Subscripts) {
      auto [Entry, IsNew] = Known.try_emplace(Whole.get());
      if (IsNew)
        Entry->second = split(Whole);
      Key.push_back(Next.Subscripts.emplace_back(Entry->second).Linear);
    }
    Next.Leader =
        A.IsIndirect ? Number : Leaders.try_emplace(Key, Number).first->second;
    if (!A.Where)
      continue;
    Next.Where = find_if(drop_begin(Conditions),
                         [&Where = A.Where](const Set &Other) {
                           return keep(isl_set_plain_is_equal, Other, Where) ==
                                  isl_bool_true;
                         }) -
                 Conditions.begin();
    if (Next.Where == Conditions.size())
      Conditions.push_back(A.Where);
  }
}

AccessTable::Subscript AccessTable::split(const PwAff &Whole) {
  int64_t Constant = 0;
  if (keep(isl_pw_aff_isa_aff, Whole) == isl_bool_true)
    Constant = toInteger(keep(isl_aff_get_constant_val,
                              take(isl_pw_aff_as_aff, Whole)))
                   .value_or(0);
  // No difference of two may overflow.
  if (std::abs(Constant) > ParameterLimit)
    Constant = 0;
  PwAff Linear = Constant ? Whole + -Constant : Whole;
  unsigned Number = find_if(Parts,
                            [&](const LinearPart &Part) {
                              return plainlyEqual(Part.Value, Linear);
                            }) -
                    Parts.begin();
  if (Number == Parts.size()) {
    LinearPart &Part =
        Parts.emplace_back(LinearPart{Linear, polly::dimensionsOf(Linear), {}});
    for (unsigned D : seq<unsigned>(Stmt.Loops.size()))
      Part.Slopes.push_back(
          Part.Dimensions & only(D) ? polly::slopeOf(Linear, D) : 0);
  }
  return {Number, Constant};
}

std::optional<int64_t> AccessTable::gap(unsigned A, unsigned B,
                                        unsigned Subscript) const {
  auto First = Rows[A].Subscripts[Subscript],
       Second = Rows[B].Subscripts[Subscript];
  return First.Linear == Second.Linear
             ? std::optional(First.Constant - Second.Constant)
             : std::nullopt;
}

bool AccessTable::areSame(unsigned A, unsigned B) const {
  return leaderOf(A) == leaderOf(B) && !Stmt.Accesses[A].IsIndirect &&
         all_of(seq<unsigned>(Rows[A].Subscripts.size()),
                [&](unsigned D) { return gap(A, B, D) == 0; });
}

bool AccessTable::areApart(unsigned A, unsigned B) const {
  const Access &First = Stmt.Accesses[A], &Second = Stmt.Accesses[B];
  if (First.Array != Second.Array)
    return true;
  if (First.IsIndirect || Second.IsIndirect)
    return false;
  unsigned Count = First.Subscripts.size();
  return any_of(seq(Count), [&](unsigned D) {
    return std::abs(gap(A, B, D).value_or(0)) >=
           (D + 1 < Count ? 1 : std::max(First.Width, Second.Width));
  });
}

DimensionSet AccessTable::dimensionsOf(unsigned A, unsigned Subscript) const {
  return Parts[Rows[A].Subscripts[Subscript].Linear].Dimensions;
}

DimensionSet AccessTable::dimensionsOf(unsigned A) const {
  DimensionSet Found = 0;
  for (Subscript Own : Rows[A].Subscripts)
    Found |= Parts[Own.Linear].Dimensions;
  return Found;
}

std::optional<int64_t> AccessTable::slopeOf(unsigned A, unsigned Subscript,
                                            unsigned Dimension) const {
  return Parts[Rows[A].Subscripts[Subscript].Linear].Slopes[Dimension];
}

std::vector<AccessBox>
AccessTable::hulls(ArrayRef<unsigned> Accesses,
                   function_ref<bool(const LinearPart &)> IsFree) const {
  std::vector<AccessBox> Boxes;
  std::map<SmallVector<int64_t, 8>, size_t> Places;
  for (unsigned A : Accesses) {
    SmallVector<int64_t, 8> Key{leaderOf(A), Rows[A].Where};
    for (Subscript Own : Rows[A].Subscripts)
      Key.push_back(IsFree(Parts[Own.Linear]) ? 0 : Own.Constant);
    auto [Entry, IsNew] = Places.try_emplace(Key, Boxes.size());
    AccessBox &Box = IsNew ? Boxes.emplace_back() : Boxes[Entry->second];
    Box.Members.push_back(A);
    Box.Offsets.resize(Rows[A].Subscripts.size());
    for (auto [D, Range] : enumerate(Box.Offsets)) {
      int64_t Offset = gap(A, Box.Members.front(), D).value_or(0);
      Range = {std::min(Range.first, Offset), std::max(Range.second, Offset)};
    }
  }
  return Boxes;
}

std::vector<AccessBox> AccessTable::summarize(unsigned Array) const {
  SmallVector<unsigned> Accesses;
  size_t Stores = 0;
  for (auto [Number, A] : enumerate(Stmt.Accesses)) {
    if (A.Array == Array)
      Accesses.push_back(Number);
    Stores += A.Array == Array && A.IsWrite;
  }
  std::vector<AccessBox> Boxes =
      hulls(Accesses, [](const LinearPart &) { return false; });
  if (Stores > FewElements || Boxes.size() > FewBoxes)
    Boxes = hulls(Accesses,
                  [](const LinearPart &Part) { return Part.Dimensions == 0; });
  if (Boxes.size() > FewBoxes)
    Boxes = hulls(Accesses, [](const LinearPart &) { return true; });
  return Boxes;
}

std::vector<AccessBox> AccessTable::cover(ArrayRef<unsigned> Accesses) const {
  std::vector<AccessBox> Boxes =
      hulls(Accesses, [](const LinearPart &) { return false; });
  if (Boxes.size() <= FewElements)
    return Boxes;
  auto RangeOf = [&](const AccessBox &Box, unsigned D) {
    int64_t Origin = Rows[Box.Members.front()].Subscripts[D].Constant;
    return std::pair(Origin + Box.Offsets[D].first,
                     Origin + Box.Offsets[D].second);
  };
  for (unsigned Along = Boxes.front().Offsets.size(); Along-- > 0;) {
    // By all else, and then by their starts.
    std::map<SmallVector<int64_t, 12>, std::map<int64_t, AccessBox>> Lines;
    for (AccessBox &Box : Boxes) {
      unsigned First = Box.Members.front();
      SmallVector<int64_t, 12> Key{leaderOf(First), Rows[First].Where};
      for (unsigned D : seq<unsigned>(Box.Offsets.size()))
        if (auto [Low, High] = RangeOf(Box, D); D != Along)
          Key.append({Low, High});
      int64_t Start = RangeOf(Box, Along).first;
      Lines[Key][Start] = std::move(Box);
    }
    Boxes.clear();
    for (auto &Line : make_second_range(Lines)) {
      for (auto &[Start, Box] : Line) {
        if (Start == Line.begin()->first ||
            RangeOf(Boxes.back(), Along).second + 1 != Start) {
          Boxes.push_back(std::move(Box));
          continue;
        }
        Boxes.back().Offsets[Along].second +=
            RangeOf(Box, Along).second - Start + 1;
        Boxes.back().Members.append(Box.Members);
      }
    }
  }
  return Boxes;
}

Map AccessTable::relation(const Scop &S, const AccessBox &Box,
                          const Set &Domain) const {
  Map First = accessRelation(S, Stmt.Accesses[Box.Members.front()], Domain);
  if (all_of(Box.Offsets,
             [](auto Range) { return Range.first == Range.second; }))
    return First;
  Map Moves = take(isl_map_universe, keep(isl_map_get_space, First));
  for (auto [D, Range] : enumerate(Box.Offsets)) {
    Moves = take(isl_map_lower_bound_val, Moves, isl_dim_out, D,
                 Val(isl_val_int_from_si(S.Ctx, Range.first)));
    Moves = take(isl_map_upper_bound_val, Moves, isl_dim_out, D,
                 Val(isl_val_int_from_si(S.Ctx, Range.second)));
  }
  return take(isl_map_sum, First, Moves);
}

} // namespace polly
