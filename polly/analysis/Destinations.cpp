#include "polly/analysis/Destinations.h"

#include "llvm/ADT/STLExtras.h"
#include <set>

using namespace llvm;
using namespace polly::isl;

namespace polly {

static std::vector<unsigned> usersOf(const Scop &S, unsigned Array) {
  std::vector<unsigned> Users;
  for (const auto &[Number, Stmt] : enumerate(S.Statements))
    if (any_of(Stmt.Accesses,
               [&](const Access &A) { return A.Array == Array; }))
      Users.push_back(Number);
  return Users;
}

/// The one write of \p Last, if it stores a whole element of \p Type to memory
/// and the statement does not read that element.
static const Access *finalStore(const Scop &S, const Statement &Last,
                                unsigned Type) {
  const Operation &Op = Last.Operations.back();
  if (Op.K != Operation::Kind::Store || Op.Predicate != NoIndex ||
      Op.Type != Type)
    return nullptr;
  const Access &Store = Last.Accesses[Op.Source];
  Array::Kind Kind = S.Arrays[Store.Array].K;
  if ((Kind != Array::Kind::Memory && Kind != Array::Kind::Rows) ||
      Store.IsUncertain)
    return nullptr;
  for (const Access &A : Last.Accesses)
    if (&A != &Store &&
        (A.IsWrite || (A.Array == Store.Array &&
                       !provenEmpty(accessRelation(S, A, Last.Domain) &
                                    accessRelation(S, Store, Last.Domain)))))
      return nullptr;
  return &Store;
}

/// Whether every schedule finishes with the old value of the element that
/// statement \p Last stores by the time that \p First starts the temporary.
static bool isFreeFrom(const Scop &S, ArrayRef<Dependence> Dependences,
                       unsigned First, unsigned Last, const Access &Store) {
  const Statement &Start = S.Statements[First];
  bool StartReadsIt = Start.Loops == S.Statements[Last].Loops &&
                      any_of(Start.Accesses, [&](const Access &A) {
                        return !A.Where && sameElement(A, Store);
                      });
  return all_of(Dependences, [&](const Dependence &D) {
    if (D.Target != Last ||
        &S.Statements[Last].Accesses[D.TargetAccess] != &Store)
      return true;
    bool IsSameIteration = D.Level == D.Signs.size();
    if (!StartReadsIt || D.Source == Last)
      return false;
    if (D.SourceReadsOnly)
      return D.Source == First && IsSameIteration;
    return D.Source < First || (D.Source != First && !IsSameIteration);
  });
}

/// Whether \p Stmt accesses one element of \p Array, and which.
static const Access *onlyElement(const Statement &Stmt, unsigned Array) {
  const Access *Found = nullptr;
  for (const Access &A : Stmt.Accesses) {
    if (A.Array != Array)
      continue;
    if (A.IsIndirect || (Found && !sameElement(A, *Found)))
      return nullptr;
    Found = &A;
  }
  return Found;
}

/// Whether the counters of \p Stmt are the subscripts of its element.
static bool walksElements(const Statement &Stmt, unsigned Array) {
  const Access *Own = onlyElement(Stmt, Array);
  return Own && Own->Subscripts.size() == Stmt.Loops.size() &&
         all_of(enumerate(Own->Subscripts), [&](const auto &Entry) {
           PwAff Gap = Entry.value() - dimensionOn(Stmt.Domain, Entry.index());
           return provenEmpty(Stmt.Domain & take(isl_pw_aff_non_zero_set, Gap));
         });
}

/// Whether a counter moves two subscripts. Vectors along it would be scattered
/// in each step, where scratch has them side by side.
static bool isDiagonal(const Access &Store) {
  DimensionSet Seen = 0;
  return any_of(Store.Subscripts, [&](const PwAff &Subscript) {
    DimensionSet Own = dimensionsOf(Subscript);
    return Own & std::exchange(Seen, Seen | Own);
  });
}

/// The elements of the temporary \p Array that \p Stmt accesses.
static Set elementsOf(const Statement &Stmt, unsigned Array) {
  Map Elements = take(isl_map_from_domain, Stmt.Domain);
  for (const PwAff &Subscript : onlyElement(Stmt, Array)->Subscripts)
    Elements = take(isl_map_flat_range_product, Elements,
                    take(isl_map_from_pw_aff, Subscript));
  return take(isl_map_range, Elements);
}

std::map<unsigned, Destination>
findDestinations(const Scop &S, ArrayRef<Dependence> Dependences) {
  std::map<unsigned, Destination> Destinations;
  // A load without a dependence may still read the element's old value.
  if (!S.Hazards.empty())
    return Destinations;
  std::set<unsigned> Taken;
  for (const auto &[Number, Temporary] : enumerate(S.Arrays)) {
    std::vector<unsigned> Users = usersOf(S, Number);
    if (Temporary.K != Array::Kind::Temporary || Temporary.Loops.empty() ||
        Temporary.IsPromoted || Users.size() < 2 || Taken.count(Users.back()))
      continue;
    const Statement &First = S.Statements[Users.front()];
    const Statement &Last = S.Statements[Users.back()];
    const Access *Store = finalStore(S, Last, Temporary.Type);
    unsigned Depth = Temporary.Loops.size(), Own = Number;
    // Each element is started once, by the first user, and ends at the last.
    auto Starts = [&](const Access &A) {
      return A.Array == Own && A.IsWrite && !A.IsUncertain && !A.Where;
    };
    // Nothing would keep a mere reader ahead of the final store.
    auto Writes = [&](const Access &A) {
      return A.Array == Own && A.IsWrite && !A.Where;
    };
    auto ComesBefore = [&](unsigned User) {
      const Statement &Stmt = S.Statements[User];
      return commonDepth(Stmt, Last) == Depth && onlyElement(Stmt, Own) &&
             any_of(Stmt.Accesses, Writes);
    };
    if (!Store || isDiagonal(*Store) || none_of(First.Accesses, Starts) ||
        !all_of(drop_end(Users), ComesBefore) ||
        !isFreeFrom(S, Dependences, Users.front(), Users.back(), *Store) ||
        !walksElements(First, Own) || !walksElements(Last, Own))
      continue;
    Set Alive = First.Domain & Last.Domain;
    if (!all_of(Users, [&](unsigned User) {
          return provenSubset(
              restrictParameters(elementsOf(S.Statements[User], Own),
                                 S.Context),
              Alive);
        }))
      continue;
    Taken.insert(Users.back());
    Destinations[Number] = {Store->Array, Store->Subscripts, Store->Alignment};
  }
  return Destinations;
}

} // namespace polly
