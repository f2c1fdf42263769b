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

std::map<unsigned, Destination>
findDestinations(const Scop &S, ArrayRef<Dependence> Dependences) {
  std::map<unsigned, Destination> Destinations;
  std::set<unsigned> Taken;
  for (const auto &[Number, Temporary] : enumerate(S.Arrays)) {
    std::vector<unsigned> Users = usersOf(S, Number);
    if (Temporary.K != Array::Kind::Temporary || Temporary.Loops.empty() ||
        Users.size() < 2 || Taken.count(Users.back()))
      continue;
    const Statement &First = S.Statements[Users.front()];
    const Statement &Last = S.Statements[Users.back()];
    const Access *Store = finalStore(S, Last, Temporary.Type);
    unsigned Depth = Temporary.Loops.size(), Own = Number;
    // Each element is started once, by the first user, and ends at the last.
    auto IsScalar = [&](const Access &A) {
      return A.Array != Own || A.Subscripts.size() == Depth;
    };
    auto Starts = [&](const Access &A) {
      return A.Array == Own && A.IsWrite && !A.IsUncertain && !A.Where;
    };
    if (!Store || Last.Loops != Temporary.Loops || First.Loops != Last.Loops ||
        !all_of(Last.Accesses, IsScalar) || none_of(First.Accesses, Starts) ||
        !isFreeFrom(S, Dependences, Users.front(), Users.back(), *Store))
      continue;
    Set Alive = First.Domain & Last.Domain;
    // Nothing would keep a mere reader ahead of the final store.
    auto Writes = [&](const Access &A) {
      return A.Array == Own && A.IsWrite && !A.Where;
    };
    if (!all_of(Users, [&](unsigned User) {
          if (User != Users.back() &&
              none_of(S.Statements[User].Accesses, Writes))
            return false;
          const Set &Domain = S.Statements[User].Domain;
          Set Elements = take(isl_set_project_out, Domain, isl_dim_set, Depth,
                              dimensionCount(Domain) - Depth);
          return provenSubset(restrictParameters(Elements, S.Context), Alive);
        }))
      continue;
    Taken.insert(Users.back());
    Destinations[Number] = {Store->Array, Store->Subscripts, Store->Alignment};
  }
  return Destinations;
}

} // namespace polly
