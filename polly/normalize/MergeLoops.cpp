#include "polly/normalize/MergeLoops.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

/// The statements that access \p Number, if all have as many loops, and each
/// iteration has the same element in all of them, which no other has.
static std::vector<unsigned> elementwiseUsers(const Scop &S, unsigned Number) {
  const Array &A = S.Arrays[Number];
  std::vector<unsigned> Users;
  const Access *First = nullptr;
  if (A.AllocatedAt == NoIndex || !A.Loops.empty())
    return {};
  for (auto [Place, Stmt] : enumerate(S.Statements)) {
    for (const Access &Own : Stmt.Accesses) {
      if (Own.Array != Number)
        continue;
      First = First ? First : &Own;
      DimensionSet Selecting = only(A.AllocatedAt) - 1;
      for (auto [Subscript, Other] : zip(Own.Subscripts, First->Subscripts)) {
        unsigned D = counterIn(Subscript);
        if (D == NoIndex || dimensionsOf(Other) != only(D))
          return {};
        Selecting |= only(D);
      }
      if (Selecting != only(Stmt.Loops.size()) - 1)
        return {};
      Users.push_back(Place);
    }
  }
  return Users;
}

namespace {

class Merger {
public:
  Merger(Scop &S, ArrayRef<Dependence> Dependences)
      : S(S), Dependences(Dependences),
        Order(to_vector(seq<unsigned>(S.Statements.size()))) {
    for (const Statement &Stmt : S.Statements)
      Loops.push_back(Stmt.Loops);
  }

  bool run() {
    SmallVector<std::pair<unsigned, unsigned>> Scalars;
    for (unsigned Number : seq<unsigned>(S.Arrays.size())) {
      std::vector<unsigned> Users = elementwiseUsers(S, Number);
      if (Users.empty())
        continue;
      auto Before = std::pair(Order, Loops);
      if (all_of(seq<unsigned>(Loops[Users[0]].size()),
                 [&](unsigned D) { return merge(Users, D); }))
        Scalars.emplace_back(Number, Users[0]);
      else
        std::tie(Order, Loops) = std::move(Before);
    }
    if (!Scalars.empty())
      apply(Scalars);
    return !Scalars.empty();
  }

private:
  bool sharesLoop(unsigned A, unsigned B, unsigned D) const {
    return Loops[A].size() > D && Loops[B].size() > D &&
           Loops[A][D] == Loops[B][D];
  }

  /// Whether \p Dep has instances in one iteration of the \p D outer loops.
  bool isInside(const Dependence &Dep, unsigned D) const {
    return Dep.Level >= D || Dep.Level >= commonDepth(S.Statements[Dep.Source],
                                                      S.Statements[Dep.Target]);
  }

  Set rangeOf(unsigned Number, unsigned D) const {
    return outerIterations(S, S.Statements[Number], D + 1);
  }

  bool staysInIteration(const Dependence &Dep, unsigned D) const {
    Map Pairs = Dep.pairs();
    auto At = static_cast<int>(D);
    return keep(isl_map_is_subset, Pairs,
                take(isl_map_equate, Pairs, isl_dim_in, At, isl_dim_out, At)) ==
           isl_bool_true;
  }

  /// Makes one of all loops at depth \p D from the first of \p Users to the
  /// last.
  bool merge(ArrayRef<unsigned> Users, unsigned D) {
    auto IsWanted = [&](unsigned Number) {
      return any_of(Users,
                    [&](unsigned User) { return sharesLoop(Number, User, D); });
    };
    unsigned *First = find_if(Order, IsWanted),
             *End = find_if(reverse(Order), IsWanted).base();
    MutableArrayRef<unsigned> Members(First, End);
    unsigned Leader = *First;
    if (all_of(Members,
               [&](unsigned Number) { return sharesLoop(Number, Leader, D); }))
      return true;
    // What stands between the loops goes in front of them, or behind them.
    DenseMap<unsigned, int> Side;
    auto Inside = make_filter_range(Dependences, [&](const Dependence &Dep) {
      return is_contained(Members, Dep.Source) &&
             is_contained(Members, Dep.Target) && isInside(Dep, D);
    });
    for (unsigned Number : Members) {
      const Statement &Stmt = S.Statements[Number];
      if (Stmt.setsErrno() || Stmt.isCompound() || Stmt.Gate != NoIndex)
        return false;
      if (Loops[Number].size() <= D)
        Side[Number] = any_of(Inside,
                              [&](const Dependence &Dep) {
                                return Dep.Target == Number &&
                                       Dep.Source != Number &&
                                       Side.lookup(Dep.Source) >= 0;
                              })
                           ? 1
                           : -1;
      else if (keep(isl_set_is_equal, rangeOf(Number, D), rangeOf(Leader, D)) !=
               isl_bool_true)
        return false;
    }
    for (const Dependence &Dep : Inside)
      if (int From = Side.lookup(Dep.Source), To = Side.lookup(Dep.Target);
          From > To ||
          (From == 0 && To == 0 && !sharesLoop(Dep.Source, Dep.Target, D) &&
           !staysInIteration(Dep, D)))
        return false;
    for (unsigned Number : Members)
      if (Loops[Number].size() > D)
        Loops[Number][D] = Loops[Leader][D];
    SmallVector<unsigned> Sorted;
    for (int Wanted : {-1, 0, 1})
      copy_if(Members, std::back_inserter(Sorted),
              [&](unsigned Number) { return Side.lookup(Number) == Wanted; });
    copy(Sorted, First);
    return true;
  }

  /// \p Scalars has each array with one of its users.
  void apply(ArrayRef<std::pair<unsigned, unsigned>> Scalars) {
    for (auto [Stmt, New] : zip(S.Statements, Loops))
      for (auto [Old, Own] : zip(Stmt.Loops, New))
        for (Array &A : S.Arrays)
          replace(A.Loops, Old, Own);
    for (auto [Number, User] : Scalars) {
      S.Arrays[Number].Loops = Loops[User];
      S.Arrays[Number].IsPrivate = false;
      for (Statement &Stmt : S.Statements)
        for (Access &A : Stmt.Accesses)
          if (A.Array == Number) {
            A.Subscripts.clear();
            for (unsigned D : seq<unsigned>(Stmt.Loops.size()))
              A.Subscripts.push_back(dimensionOn(universeOf(Stmt.Domain), D));
          }
    }
    std::vector<Statement> Merged;
    for (unsigned Number : Order)
      Merged.emplace_back(std::move(S.Statements[Number])).Loops =
          Loops[Number];
    S.Statements = std::move(Merged);
  }

  Scop &S;
  ArrayRef<Dependence> Dependences;
  /// The new order of the statements, and the new loops of each.
  SmallVector<unsigned> Order;
  std::vector<std::vector<unsigned>> Loops;
};

} // namespace

bool hasLoopsToMerge(const Scop &S) {
  return any_of(seq<unsigned>(S.Arrays.size()), [&](unsigned Number) {
    return !elementwiseUsers(S, Number).empty();
  });
}

bool mergeLoops(Scop &S, ArrayRef<Dependence> Dependences) {
  return Merger(S, Dependences).run();
}

} // namespace polly
