#include "polly/normalize/Reindex.h"

#include "polly/model/Rewrite.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/bit.h"
#include <map>
#include <numeric>

using namespace llvm;
using namespace polly::isl;

namespace polly {

namespace {
/// A subscript that is a multiple of `Period*Outer + Step*Inner`, plus what
/// does not change.
struct Window {
  unsigned Outer, Inner;
  int64_t Period, Step;
};
} // namespace

/// Among the dimensions from \p First on. \p Selecting gets all that \p Sum
/// has.
static SmallVector<Window, 2> windowsOf(const Scop &S, const Statement &Stmt,
                                        const Access &Sum, unsigned First,
                                        DimensionSet &Selecting) {
  // A shorter window is unrolled, and a longer period leaves it few terms.
  constexpr int64_t ShortestWindow = 16, LongestPeriod = 16;
  SmallVector<Window, 2> Found;
  for (const PwAff &Subscript : Sum.Subscripts) {
    DimensionSet Used = dimensionsOf(Subscript) >> First << First;
    if (Used == 0)
      continue;
    unsigned Outer = countr_zero(Used), Inner = Log2_32(Used);
    int64_t A = slopeOf(Subscript, Outer).value_or(0),
            B = slopeOf(Subscript, Inner).value_or(0);
    if (A == 0 || B == 0 || popcount(Used) > 2 || (Used & Selecting))
      return {};
    Selecting |= Used;
    if (Outer == Inner)
      continue;
    int64_t Divisor = A > 0 ? std::gcd(A, B) : -std::gcd(A, B);
    auto TripsOf = [&](unsigned D) {
      return S.Loops[Stmt.Loops[D]].MaxTripCount;
    };
    if (A / Divisor > LongestPeriod ||
        std::min(TripsOf(Outer), TripsOf(Inner)) <=
            ShortestWindow * (A / Divisor))
      return {};
    Found.push_back({Outer, Inner, A / Divisor, B / Divisor});
  }
  return Found;
}

/// The counters of the element come first. Those of its terms follow in their
/// order, where a window's takes the place of its outer loop.
static void reindex(Scop &S, Statement &Stmt, ArrayRef<Window> Windows,
                    DimensionSet Selecting) {
  unsigned Depth = Stmt.Loops.size(), First = Depth;
  DimensionSet Inner = 0;
  for (const Window &W : Windows) {
    First = std::min(First, W.Outer);
    Inner |= only(W.Inner);
  }
  std::vector<unsigned> Loops;
  // By old dimension.
  std::map<unsigned, unsigned> Place, Phase;
  auto Add = [&](unsigned Loop) {
    Loops.push_back(Loop);
    return Loops.size() - 1;
  };
  for (unsigned D : seq(Depth))
    if (D < First || (Selecting & ~Inner & only(D)))
      Place[D] = Add(Stmt.Loops[D]);
  for (const Window &W : Windows) {
    if (W.Period > 1) {
      Phase[W.Inner] = Add(S.Loops.size());
      S.Loops.push_back({"phase", W.Period});
    }
  }
  for (unsigned D : seq(First, Depth)) {
    if (!(Selecting & only(D)))
      Place[D] = Add(Stmt.Loops[D]);
    for (const Window &W : Windows)
      if (W.Outer == D)
        Place[W.Inner] = Add(Stmt.Loops[W.Inner]);
  }

  Set Space = take(isl_set_add_dims, universeOf(Stmt.Domain), isl_dim_set,
                   Phase.size());
  std::vector<PwAff> Counters;
  for (unsigned D : seq(Depth))
    Counters.push_back(dimensionOn(Space, Place[D]));
  Set Phases = Space;
  for (const Window &W : Windows) {
    PwAff Term = Counters[W.Inner];
    Counters[W.Outer] = Counters[W.Outer] + Term * std::abs(W.Step);
    Counters[W.Inner] = Term * (W.Step > 0 ? -W.Period : W.Period);
    if (W.Period == 1)
      continue;
    PwAff Rest = dimensionOn(Space, Phase[W.Inner]);
    Counters[W.Inner] = Counters[W.Inner] + Rest;
    Phases = Phases & atLeast(Rest, constantOn(Space, 0)) &
             atLeast(constantOn(Space, W.Period - 1), Rest);
  }
  PwMultiAff Old = take(isl_pw_multi_aff_from_pw_aff, Counters.front());
  for (const PwAff &Counter : drop_begin(Counters))
    Old = take(isl_pw_multi_aff_flat_range_product, Old,
               take(isl_pw_multi_aff_from_pw_aff, Counter));
  changeCounters(Stmt, Old);
  Stmt.Domain = Stmt.Domain & Phases;
  Stmt.Loops = std::move(Loops);
}

bool reindexSums(Scop &S) {
  bool HasChanged = false;
  for (Statement &Stmt : S.Statements) {
    unsigned Load = accumulatorOf(Stmt);
    if (Load == NoIndex || Stmt.isCompound())
      continue;
    const Access &Sum = Stmt.Accesses[Stmt.Operations[Load].Source];
    if (any_of(Stmt.Accesses,
               [&](const Access &A) {
                 return A.IsIndirect ||
                        (A.Array == Sum.Array && !sameElement(A, Sum));
               }) ||
        Sum.Width > 1 || !S.Arrays[Sum.Array].Loops.empty())
      continue;
    unsigned Shared = 0;
    for (const Statement &Other : S.Statements)
      if (&Other != &Stmt)
        Shared = std::max(Shared, commonDepth(Stmt, Other));
    DimensionSet Selecting = 0;
    SmallVector<Window, 2> Windows = windowsOf(S, Stmt, Sum, Shared, Selecting);
    if (!Windows.empty())
      reindex(S, Stmt, Windows, Selecting);
    HasChanged |= !Windows.empty();
  }
  return HasChanged;
}

} // namespace polly
