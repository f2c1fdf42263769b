#include "polly/normalize/AlignCounters.h"

#include "polly/model/Rewrite.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"
#include <map>
#include <set>

using namespace llvm;
using namespace polly::isl;

namespace polly {

/// The constant that \p Subscript adds to the counter \p D, if that is all.
static std::optional<int64_t> offsetOf(const PwAff &Subscript, unsigned D) {
  std::vector<std::pair<Set, Aff>> Pieces =
      piecesOf(Subscript - dimensionOn(take(isl_pw_aff_domain, Subscript), D));
  if (Pieces.size() != 1 ||
      keep(isl_aff_is_cst, Pieces[0].second) != isl_bool_true)
    return std::nullopt;
  return toInteger(keep(isl_aff_get_constant_val, Pieces[0].second));
}

/// For each loop, what all subscripts that have only its counter add to that.
/// Loops whose subscripts differ in this are left out, and so are large
/// constants, which select a part of the array.
static std::map<unsigned, int64_t> commonOffsets(const Scop &S) {
  std::map<unsigned, std::set<std::optional<int64_t>>> Seen;
  for (const Statement &Stmt : S.Statements) {
    for (const Access &A : Stmt.Accesses) {
      for (const PwAff &Subscript :
           drop_begin(A.Subscripts, S.Arrays[A.Array].Loops.size())) {
        DimensionSet Used = dimensionsOf(Subscript);
        if (!has_single_bit(Used))
          continue;
        unsigned D = countr_zero(Used);
        if (auto &Own = Seen[Stmt.Loops[D]]; Own.size() < 2)
          Own.insert(offsetOf(Subscript, D));
      }
    }
  }
  std::map<unsigned, int64_t> Offsets;
  for (const auto &[Loop, Own] : Seen)
    if (std::optional<int64_t> First = *Own.begin();
        Own.size() == 1 && First && isInt<8>(*First))
      Offsets[Loop] = *First;
  return Offsets;
}

/// Adds \p Steps to the counter of \p Loop.
static void shift(Scop &S, unsigned Loop, int64_t Steps) {
  for (Statement &Stmt : S.Statements) {
    unsigned D = dimensionOf(Stmt, Loop);
    if (D == NoIndex)
      continue;
    Set Space = universeOf(Stmt.Domain);
    changeCounters(Stmt,
                   take(isl_pw_multi_aff_set_pw_aff,
                        take(isl_pw_multi_aff_identity_on_domain_space,
                             keep(isl_set_get_space, Space)),
                        D, dimensionOn(Space, D) - constantOn(Space, Steps)));
    for (Access &A : Stmt.Accesses)
      for (auto [Own, Subscript] :
           zip_first(S.Arrays[A.Array].Loops, A.Subscripts))
        if (Own == Loop)
          Subscript = Subscript + constantOn(Space, Steps);
  }
}

bool alignCounters(Scop &S) {
  assert(S.Gates.empty() && "their tests would keep the old counters");
  std::map<unsigned, int64_t> Offsets = commonOffsets(S);
  auto Values = make_second_range(Offsets);
  if (all_equal(Values))
    return false;
  int64_t Usual = *max_element(Values, [&](int64_t A, int64_t B) {
    return std::pair(count(Values, A), A == 0) <
           std::pair(count(Values, B), B == 0);
  });
  for (auto [Loop, Offset] : Offsets)
    if (Offset != Usual)
      shift(S, Loop, Offset - Usual);
  return true;
}

} // namespace polly
