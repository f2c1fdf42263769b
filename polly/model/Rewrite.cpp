#include "polly/model/Rewrite.h"

#include "polly/model/AccessTable.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

using Kind = Operation::Kind;

namespace {

/// Adds to \p Live everything that its operations need.
void addOperands(const Statement &S, BitVector &Live) {
  for (unsigned I = S.Operations.size(); I-- > 0;) {
    if (!Live[I])
      continue;
    for (unsigned Need : S.Operations[I].needs())
      Live.set(Need);
  }
  // A call in a loop needs the loop's end too.
  for (const auto &[I, Op] : enumerate(S.Operations)) {
    if (Op.K == Kind::Again && !Live[I] &&
        Live[S.Operations[Op.Operands[0]].Operands[0]]) {
      Live.set(I);
      return addOperands(S, Live);
    }
  }
}

bool hasEffect(const Operation &Op) {
  return Op.K == Kind::Store || Op.setsErrno();
}

Statement keepOnly(const Statement &S, const BitVector &Live) {
  Statement Kept{S.Loops, S.Domain, {}, {}, S.Number};
  std::vector<unsigned> Renamed(S.Operations.size(), NoIndex);
  for (unsigned I : Live.set_bits()) {
    Operation Op = S.Operations[I];
    for (unsigned &Operand : Op.Operands)
      Operand = Renamed[Operand];
    if (Op.Predicate != NoIndex)
      Op.Predicate = Renamed[Op.Predicate];
    if (Op.isAccess()) {
      Kept.Accesses.push_back(S.Accesses[Op.Source]);
      Op.Source = Kept.Accesses.size() - 1;
    }
    Renamed[I] = Kept.Operations.size();
    Kept.Operations.push_back(std::move(Op));
  }
  Kept.Gate = S.Gate == NoIndex ? NoIndex : Renamed[S.Gate];
  return Kept;
}

/// Simplifies operations in place, in order. One that turns out equal to an
/// earlier one is replaced by it in its users.
class Specializer {
public:
  Specializer(const Statement &Original, const Set &Domain, const Set &Context)
      : S(Original), Known(restrictParameters(Domain, Context)),
        Dead(Original.Operations.size()) {
    S.Domain = Domain;
  }

  Statement run() {
    for (Access &A : S.Accesses)
      simplify(A);
    AccessTable Table(S);
    Elements = &Table;
    std::vector<unsigned> Replacement;
    for (unsigned I = 0; I < S.Operations.size(); ++I) {
      Operation &Op = S.Operations[I];
      for (unsigned &Operand : Op.Operands)
        Operand = Replacement[Operand];
      if (Op.Predicate != NoIndex)
        Op.Predicate = Replacement[Op.Predicate];
      Replacement.push_back(simplify(I));
    }
    if (S.Gate != NoIndex)
      S.Gate = truthOf(Replacement[S.Gate]) ? NoIndex : Replacement[S.Gate];
    BitVector Live(S.Operations.size());
    for (unsigned I = 0; I < S.Operations.size(); ++I)
      Live[I] = hasEffect(S.Operations[I]) && !Dead[I];
    addOperands(S, Live);
    return keepOnly(S, Live);
  }

private:
  void simplify(PwAff &F, const Set &Where) {
    if (keep(isl_pw_aff_isa_aff, F) == isl_bool_true &&
        keep(isl_aff_involves_locals, take(isl_pw_aff_as_aff, F)) ==
            isl_bool_false)
      return;
    // A function is undefined on an empty set, and must stay total.
    if (!provenEmpty(Where))
      F = take(isl_pw_aff_gist, take(isl_pw_aff_coalesce, F), Where);
  }

  void simplify(Access &A) {
    if (A.Where && provenSubset(Known, A.Where))
      A.Where = {};
    for (PwAff &Subscript : A.Subscripts)
      simplify(Subscript, A.Where ? Known & A.Where : Known);
  }

  std::optional<bool> truthOf(unsigned I) const {
    const Operation &Op = S.Operations[I];
    if (Op.K != Kind::Test)
      return std::nullopt;
    if (plainlyUniverse(Op.Condition))
      return true;
    if (keep(isl_set_plain_is_empty, Op.Condition) == isl_bool_true)
      return false;
    return std::nullopt;
  }

  unsigned becomeTest(unsigned I, const Set &Condition) {
    Operation Test;
    Test.K = Kind::Test;
    Test.Type = BooleanType;
    if (provenSubset(Known, Condition))
      Test.Condition = universeOf(Known);
    else if (provenEmpty(Known & Condition))
      Test.Condition = emptyOf(Known);
    else
      Test.Condition = take(isl_set_gist, coalesce(Condition), Known);
    S.Operations[I] = std::move(Test);
    return I;
  }

  unsigned simplifyLogic(unsigned I) {
    const Operation &Op = S.Operations[I];
    const Operation &First = S.Operations[Op.Operands.front()];
    const Operation &Last = S.Operations[Op.Operands.back()];
    if (First.K == Kind::Test && Last.K == Kind::Test)
      return becomeTest(I, Op.K == Kind::Not ? Known - First.Condition
                           : Op.K == Kind::And
                               ? First.Condition & Last.Condition
                               : First.Condition | Last.Condition);
    if (Op.K != Kind::Not)
      for (unsigned Side : {0, 1})
        if (std::optional<bool> Truth = truthOf(Op.Operands[Side]))
          return Op.Operands[*Truth == (Op.K == Kind::Or) ? Side : 1 - Side];
    return I;
  }

  /// The closest access before operation \p I to the same element, unless that
  /// may be written in between.
  unsigned previousAccess(unsigned I) const {
    unsigned Own = S.Operations[I].Source;
    for (unsigned J = I; J-- > 0;) {
      const Operation &Earlier = S.Operations[J];
      if (Earlier.K == Kind::Repeat && S.writesInOwnLoop(S.Accesses[Own].Array))
        break;
      if (!Earlier.isAccess() || Dead[J] ||
          Elements->areApart(Earlier.Source, Own))
        continue;
      if (Earlier.Predicate == NoIndex &&
          Earlier.Type == S.Operations[I].Type &&
          Elements->areSame(Earlier.Source, Own))
        return J;
      if (Earlier.K == Kind::Store)
        break;
    }
    return NoIndex;
  }

  /// The value that the element holds after access \p I.
  unsigned valueAfter(unsigned I) const {
    const Operation &Op = S.Operations[I];
    return Op.K == Kind::Load ? I : Op.Operands.front();
  }

  bool isReadBetween(unsigned From, unsigned To) const {
    for (unsigned J = From + 1; J < To; ++J)
      if (S.Operations[J].K == Kind::Load && !Dead[J] &&
          (!Elements->areApart(S.Operations[J].Source,
                               S.Operations[To].Source) ||
           S.Accesses[S.Operations[J].Source].MayAlias))
        return true;
    return false;
  }

  unsigned simplifyAccess(unsigned I) {
    const Operation &Op = S.Operations[I];
    unsigned Previous = previousAccess(I);
    if (Previous == NoIndex)
      return I;
    if (Op.K == Kind::Load) {
      Dead.set(I);
      return valueAfter(Previous);
    }
    if (valueAfter(Previous) == Op.Operands.front())
      Dead.set(I);
    else if (S.Operations[Previous].K == Kind::Store &&
             Op.Predicate == NoIndex && !isReadBetween(Previous, I))
      Dead.set(Previous);
    return I;
  }

  unsigned simplify(unsigned I) {
    Operation &Op = S.Operations[I];
    if (Op.Predicate != NoIndex) {
      std::optional<bool> Runs = truthOf(Op.Predicate);
      if (Runs == true)
        Op.Predicate = NoIndex;
      if (Runs == false)
        Dead.set(I);
    }
    switch (Op.K) {
    case Kind::Index:
      for (Operation::Term &Term : Op.Terms)
        simplify(Term.Value, Known);
      return I;
    case Kind::Test:
      return becomeTest(I, Op.Condition);
    case Kind::Select:
      if (std::optional<bool> Truth = truthOf(Op.Operands[0]))
        return Op.Operands[*Truth ? 1 : 2];
      return Op.Operands[1] == Op.Operands[2] ? Op.Operands[1] : I;
    case Kind::And:
    case Kind::Or:
    case Kind::Not:
      return simplifyLogic(I);
    case Kind::Load:
    case Kind::Store:
      return Dead[I] ? I : simplifyAccess(I);
    default:
      return I;
    }
  }

  Statement S;
  Set Known;
  BitVector Dead;
  const AccessTable *Elements = nullptr;
};

/// The instances in which operation \p I has an effect, if tests alone tell.
Set effectiveInstances(const Statement &S, unsigned I) {
  const Operation &Op = S.Operations[I];
  if (Op.Predicate != NoIndex && S.Operations[Op.Predicate].K == Kind::Test)
    return S.Operations[Op.Predicate].Condition;
  if (Op.K != Kind::Store || S.Operations[Op.Operands[0]].K != Kind::Select)
    return {};
  const Operation &Choice = S.Operations[Op.Operands[0]];
  const Operation &Test = S.Operations[Choice.Operands[0]];
  if (Test.K != Kind::Test)
    return {};
  for (unsigned Side : {1, 2}) {
    const Operation &Old = S.Operations[Choice.Operands[Side]];
    if (Old.K == Kind::Load && Old.Predicate == NoIndex &&
        sameElement(S.Accesses[Old.Source], S.Accesses[Op.Source]))
      return Side == 2 ? Test.Condition : S.Domain - Test.Condition;
  }
  return {};
}

Statement narrowDomain(Statement S, const Set &Context) {
  if (count_if(S.Operations, hasEffect) != 1)
    return S;
  unsigned Effect = find_if(S.Operations, hasEffect) - S.Operations.begin();
  Set Effective = effectiveInstances(S, Effect);
  if (!Effective)
    return S;
  // A packed kernel needs the whole box of a padded window, and the test as a
  // mask.
  auto Loads = [&](bool IsPredicated) {
    return count_if(S.Operations, [&](const Operation &Op) {
      return Op.K == Kind::Load && (Op.Predicate != NoIndex) == IsPredicated;
    });
  };
  if (S.Loops.size() >= 4 && accumulatorOf(S) != NoIndex && Loads(true) > 0 &&
      Loads(false) > 1)
    return S;
  Set Domain = coalesce(S.Domain & Effective);
  return isPolyhedron(Domain) ? specialize(S, Domain, Context) : S;
}

/// Whether running all of \p First before all of \p Second changes anything, or
/// repeats work.
bool mustShareStatement(const Statement &S, const BitVector &First,
                        const BitVector &Second, const BitVector &Costly) {
  BitVector Shared = First;
  Shared &= Second;
  if (Shared.anyCommon(Costly))
    return true;
  for (unsigned I : First.set_bits()) {
    if (!S.Operations[I].isAccess())
      continue;
    const Access &A = S.Accesses[S.Operations[I].Source];
    for (unsigned J : Second.set_bits()) {
      if (J >= I || !S.Operations[J].isAccess())
        continue;
      const Access &B = S.Accesses[S.Operations[J].Source];
      if (A.Array == B.Array && (A.IsWrite || B.IsWrite))
        return true;
    }
  }
  return false;
}

/// The computations that depend on memory or have an effect.
BitVector costlyOperations(const Statement &S) {
  BitVector OnData(S.Operations.size()), Costly(S.Operations.size());
  for (const auto &[I, Op] : enumerate(S.Operations)) {
    OnData[I] = Op.K == Kind::Load || hasEffect(Op) ||
                any_of(Op.Operands, [&](unsigned J) { return OnData[J]; });
    Costly[I] = Op.K == Kind::Repeat ||
                (OnData[I] && Op.info().Cost != CostClass::Free);
  }
  return Costly;
}

} // namespace

Statement specialize(const Statement &S, const Set &Domain,
                     const Set &Context) {
  return Specializer(S, Domain, Context).run();
}

void changeCounters(Statement &Stmt, const PwMultiAff &Old) {
  auto ChangeSet = [&](Set &Instances) {
    if (Instances)
      Instances = take(isl_set_preimage_pw_multi_aff, Instances, Old);
  };
  auto Change = [&](PwAff &F) {
    F = take(isl_pw_aff_pullback_pw_multi_aff, F, Old);
  };
  ChangeSet(Stmt.Domain);
  for (Access &A : Stmt.Accesses) {
    ChangeSet(A.Where);
    for_each(A.Subscripts, Change);
  }
  for (Operation &Op : Stmt.Operations) {
    ChangeSet(Op.Condition);
    for (Operation::Term &Term : Op.Terms)
      Change(Term.Value);
  }
}

Statement sliceOf(const Statement &S, unsigned Operation) {
  BitVector Live(S.Operations.size());
  Live.set(Operation);
  addOperands(S, Live);
  return keepOnly(S, Live);
}

Statement withEffects(const Statement &S, BitVector Wanted) {
  for (auto [Number, Op] : enumerate(S.Operations))
    Wanted[Number] = Wanted[Number] && hasEffect(Op);
  addOperands(S, Wanted);
  return keepOnly(S, Wanted);
}

std::vector<Statement> splitStatement(const Statement &S, const Set &Context) {
  if (S.mayAlias())
    return {S};
  std::vector<BitVector> Parts;
  BitVector Costly = costlyOperations(S);
  for (const auto &[I, Op] : enumerate(S.Operations)) {
    if (!hasEffect(Op))
      continue;
    BitVector Part(S.Operations.size());
    Part.set(I);
    addOperands(S, Part);
    // Joining an earlier part joins all that lie between, which keeps order.
    for (unsigned Earlier = Parts.size(); Earlier-- > 0;) {
      if (!mustShareStatement(S, Parts[Earlier], Part, Costly))
        continue;
      for (; Parts.size() > Earlier; Parts.pop_back())
        Part |= Parts.back();
    }
    Parts.push_back(std::move(Part));
  }
  std::vector<Statement> Statements;
  Statements.reserve(Parts.size());
  for (const BitVector &Part : Parts)
    Statements.push_back(narrowDomain(keepOnly(S, Part), Context));
  return Statements;
}

std::vector<Set> casesOf(const Statement &S) {
  std::vector<Set> Cases;
  for (const Operation &Op : S.Operations)
    if (Op.K == Kind::Test)
      Cases.push_back(Op.Condition);
  for (const Access &A : S.Accesses)
    for (const PwAff &Subscript : A.Subscripts)
      if (keep(isl_pw_aff_n_piece, Subscript) > 1)
        for (const auto &[Where, Value] : piecesOf(Subscript))
          Cases.push_back(Where);
  return Cases;
}

std::vector<Set> interiorConditions(const Statement &S, const Set &Context) {
  return interiorConditions(casesOf(S), restrictParameters(S.Domain, Context));
}

std::vector<Set> interiorConditions(ArrayRef<Set> Cases, const Set &Known) {
  constexpr int64_t ThickestBorder = 16;
  std::vector<Set> Found;
  auto Consider = [&](const PwAff &Slack) {
    Set Inside = take(isl_pw_aff_nonneg_set, Slack);
    if (any_of(Found, [&](const Set &Other) {
          return keep(isl_set_plain_is_equal, Other, Inside) == isl_bool_true;
        }))
      return;
    std::optional<int64_t> Least = constantMinimum(Known, Slack);
    if (!Least || *Least >= 0 || *Least < -ThickestBorder)
      return;
    std::optional<int64_t> Most = constantMaximum(Known, Slack);
    if (!Most || *Most > -4 * *Least)
      Found.push_back(Inside);
  };
  for (const Set &Case : Cases) {
    for (const BasicSet &Part : disjunctsOf(take(isl_set_remove_divs, Case))) {
      for (const Constraint &C : constraintsOf(Part)) {
        PwAff Value =
            take(isl_pw_aff_from_aff, keep(isl_constraint_get_aff, C));
        bool IsEquality = keep(isl_constraint_is_equality, C) == isl_bool_true;
        Consider(IsEquality ? Value + -1 : Value);
        Consider(Value * -1 + -1);
      }
    }
  }
  return Found;
}

std::vector<unsigned> accumulatorsOf(const Statement &S) {
  std::vector<unsigned> Loads;
  for (const Operation &Store : make_filter_range(S.Operations, hasEffect)) {
    auto Load = find_if(S.Operations, [&](const Operation &Op) {
      return Store.K == Kind::Store && Op.K == Kind::Load &&
             Op.Predicate == NoIndex && Op.Type == Store.Type &&
             sameElement(S.Accesses[Op.Source], S.Accesses[Store.Source]);
    });
    if (Load == S.Operations.end())
      return {};
    Loads.push_back(Load - S.Operations.begin());
  }
  return Loads;
}

unsigned accumulatorOf(const Statement &S) {
  std::vector<unsigned> Loads = count_if(S.Operations, hasEffect) == 1
                                    ? accumulatorsOf(S)
                                    : std::vector<unsigned>();
  return Loads.empty() ? NoIndex : Loads.front();
}

} // namespace polly
