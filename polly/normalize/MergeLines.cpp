#include "polly/normalize/MergeLines.h"

#include "polly/model/Rewrite.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {
namespace {

template <typename Range> void moveToFront(Range &Items, unsigned Place) {
  std::rotate(Items.begin(), Items.begin() + Place, Items.begin() + Place + 1);
}

class Lines {
public:
  explicit Lines(Scop &S)
      : S(S), Dimensions(S.Statements.size(), NoIndex),
        Places(S.Arrays.size(), NoIndex) {}

  /// Follows the subscript \p Place of the written array \p Number to all
  /// statements and written arrays that it reaches.
  bool follow(unsigned Number, unsigned Place) {
    if (Places[Number] != NoIndex)
      return Places[Number] == Place;
    Places[Number] = Place;
    return all_of(seq<unsigned>(S.Statements.size()), [&](unsigned User) {
      return all_of(S.Statements[User].Accesses, [&](const Access &A) {
        return A.Array != Number ||
               (!A.IsIndirect && A.Width == 1 &&
                choose(User, counterIn(A.Subscripts[Place])));
      });
    });
  }

  /// Source nests that have this loop outermost are fused by the search.
  bool gains() const {
    return !is_contained(Dimensions, NoIndex) &&
           any_of(Dimensions, [](unsigned D) { return D > 0; }) &&
           all_of(seq<unsigned>(S.Statements.size()), [&](unsigned Number) {
             return keepsRows(Number) && keepsOrder(Number) &&
                    keep(isl_set_is_equal, rangeOf(Number), rangeOf(0)) ==
                        isl_bool_true;
           });
  }

  void apply() {
    unsigned Outer = S.Loops.size();
    S.Loops.push_back(S.Loops[S.Statements[0].Loops[Dimensions[0]]]);
    for (auto [Stmt, D] : zip(S.Statements, Dimensions)) {
      Set Space = universeOf(Stmt.Domain);
      Map Old = take(isl_map_from_domain_and_range, Space, Space);
      for (unsigned Own : seq<unsigned>(Stmt.Loops.size()))
        Old = take(isl_map_equate, Old, isl_dim_in,
                   Own == D ? 0 : Own + (Own < D), isl_dim_out, Own);
      changeCounters(Stmt, take(isl_pw_multi_aff_from_map, Old));
      Stmt.Loops.erase(Stmt.Loops.begin() + D);
      Stmt.Loops.insert(Stmt.Loops.begin(), Outer);
      for (Access &A : Stmt.Accesses)
        if (S.Arrays[A.Array].K == Array::Kind::Temporary &&
            Places[A.Array] != NoIndex)
          moveToFront(A.Subscripts, Places[A.Array]);
    }
    for (auto [A, Place] : zip(S.Arrays, Places)) {
      if (A.K != Array::Kind::Temporary || Place == NoIndex)
        continue;
      if (Place < A.Loops.size())
        A.Loops.erase(A.Loops.begin() + Place);
      A.Loops.insert(A.Loops.begin(), Outer);
    }
  }

private:
  bool choose(unsigned Number, unsigned D) {
    if (D == NoIndex || Dimensions[Number] != NoIndex)
      return D != NoIndex && Dimensions[Number] == D;
    Dimensions[Number] = D;
    return all_of(S.Statements[Number].Accesses, [&](const Access &A) {
      const auto Found = find_if(A.Subscripts, [&](const PwAff &Subscript) {
        return counterIn(Subscript) == D;
      });
      return isReadOnly(S, A.Array) ||
             (S.Arrays[A.Array].K != Array::Kind::Result &&
              Found != A.Subscripts.end() &&
              follow(A.Array, Found - A.Subscripts.begin()));
    });
  }

  Set rangeOf(unsigned Number) const {
    unsigned D = Dimensions[Number];
    return take(isl_set_project_out,
                outerIterations(S, S.Statements[Number], D + 1), isl_dim_set, 0,
                D);
  }

  /// Statements that share a loop take turns in it, so it is the line of all of
  /// them or of none.
  bool keepsOrder(unsigned Number) const {
    return all_of(seq(Number), [&](unsigned Other) {
      return Dimensions[Number] == Dimensions[Other] ||
             std::min(Dimensions[Number], Dimensions[Other]) >=
                 commonDepth(S.Statements[Number], S.Statements[Other]);
    });
  }

  /// A few lines at a time would take only a piece of each row of a matrix.
  bool keepsRows(unsigned Number) const {
    const Statement &Stmt = S.Statements[Number];
    unsigned D = Dimensions[Number];
    return !Stmt.setsErrno() && !Stmt.isCompound() && Stmt.Gate == NoIndex &&
           none_of(Stmt.Accesses, [&](const Access &A) {
             return S.Arrays[A.Array].K != Array::Kind::Temporary &&
                    !A.Subscripts.empty() &&
                    slopeOf(A.Subscripts.back(), D) == 1 &&
                    any_of(A.Subscripts, [&](const PwAff &Subscript) {
                      return dimensionsOf(Subscript) & ~only(D);
                    });
           });
  }

  Scop &S;
  /// For each statement, and for each array among its subscripts.
  std::vector<unsigned> Dimensions, Places;
};

} // namespace

bool mergeLines(Scop &S) {
  for (const Statement &Stmt : S.Statements) {
    for (const Access &A : Stmt.Accesses) {
      if (!S.Arrays[A.Array].IsPrivate || A.Subscripts.size() < 2)
        continue;
      // All statements are to be reached, so any such array serves as a start.
      return any_of(seq<unsigned>(A.Subscripts.size()), [&](unsigned Place) {
        Lines Found(S);
        if (!Found.follow(A.Array, Place) || !Found.gains())
          return false;
        Found.apply();
        return true;
      });
    }
  }
  return false;
}

} // namespace polly
