#include "polly/normalize/Unmask.h"

#include "polly/model/AccessTable.h"
#include "polly/model/Rewrite.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

using Kind = Operation::Kind;

/// Whether the logic of \p Number alone makes it true.
static bool isTautology(ArrayRef<Operation> All, unsigned Number) {
  // Each word is a truth table, with a column for each of the first few atoms.
  constexpr uint64_t Atoms[] = {0xAAAAAAAAAAAAAAAA, 0xCCCCCCCCCCCCCCCC,
                                0xF0F0F0F0F0F0F0F0, 0xFF00FF00FF00FF00,
                                0xFFFF0000FFFF0000, 0xFFFFFFFF00000000};
  std::map<unsigned, uint64_t> Tables;
  size_t Count = 0;
  auto TableOf = [&](auto &Self, unsigned Own) -> uint64_t {
    if (auto Found = Tables.find(Own); Found != Tables.end())
      return Found->second;
    const Operation &Op = All[Own];
    if (!is_contained({Kind::And, Kind::Or, Kind::Not}, Op.K))
      return Tables[Own] = Atoms[Count++ % std::size(Atoms)];
    uint64_t First = Self(Self, Op.Operands.front()),
             Last = Self(Self, Op.Operands.back());
    return Tables[Own] = Op.K == Kind::Not   ? ~First
                         : Op.K == Kind::And ? First & Last
                                             : First | Last;
  };
  return TableOf(TableOf, Number) == UINT64_MAX && Count <= std::size(Atoms);
}

/// The store before \p Place that may wait for it, or NoIndex.
static unsigned earlierStore(const Statement &Stmt, const AccessTable &Elements,
                             unsigned Place) {
  auto IsOnData = [&](const Operation &Op) {
    return Op.K == Kind::Store && Op.Predicate != NoIndex &&
           Stmt.Accesses[Op.Source].IsUncertain &&
           !Stmt.Accesses[Op.Source].Where;
  };
  const Operation &Store = Stmt.Operations[Place];
  for (unsigned Other : reverse(seq(IsOnData(Store) ? Place : 0))) {
    const Operation &Op = Stmt.Operations[Other];
    if (Op.K >= Kind::Repeat)
      break;
    if (Op.isAccess() && !Elements.areApart(Op.Source, Store.Source))
      return IsOnData(Op) && Op.Type == Store.Type &&
                     Elements.areSame(Op.Source, Store.Source)
                 ? Other
                 : NoIndex;
  }
  return NoIndex;
}

/// The instances in which \p Load lies closely between two accesses that run on
/// any data, one of them in the next or the previous iteration. Or null.
static Set harmlessInstances(const Scop &S, const Statement &Stmt,
                             const AccessTable &Elements,
                             const Operation &Load) {
  constexpr int64_t MostBytes = 256;
  const Access &A = Stmt.Accesses[Load.Source];
  if (Load.Predicate == NoIndex || !A.IsUncertain || A.IsIndirect || A.Where ||
      Stmt.Loops.empty() || S.Arrays[A.Array].K != Array::Kind::Memory ||
      !isReadOnly(S, A.Array))
    return {};
  unsigned Inner = Stmt.Loops.size() - 1, Last = A.Subscripts.size() - 1;
  int64_t Step = Elements.slopeOf(Load.Source, Last, Inner).value_or(0);
  if (std::abs(Step) < 2 ||
      std::abs(Step) > MostBytes / S.Arrays[A.Array].Strides.back().value())
    return {};
  for (auto [Number, Other] : enumerate(Stmt.Accesses)) {
    if (Other.Array != A.Array || Other.IsUncertain || Other.Where ||
        any_of(seq(Last), [&, Own = Number](unsigned D) {
          return Elements.gap(Load.Source, Own, D) != 0 ||
                 (Elements.dimensionsOf(Own, D) & only(Inner));
        }))
      continue;
    int64_t Gap = Elements.gap(Load.Source, Number, Last).value_or(0);
    if (Gap == 0 || Gap < -std::abs(Step) || Gap + A.Width > std::abs(Step))
      continue;
    PwMultiAff Next = take(isl_pw_multi_aff_identity_on_domain_space,
                           keep(isl_set_get_space, Stmt.Domain));
    Next = take(isl_pw_multi_aff_set_pw_aff, Next, Inner,
                dimensionOn(Stmt.Domain, Inner) +
                    ((Gap > 0) == (Step > 0) ? 1 : -1));
    return take(isl_set_preimage_pw_multi_aff, Stmt.Domain, Next);
  }
  return {};
}

static bool unmask(const Scop &S, Statement &Stmt) {
  AccessTable Elements(Stmt);
  Statement Next = Stmt;
  std::vector<Operation> &All = Next.Operations;
  All.clear();
  std::vector<unsigned> Moved, Dropped;
  auto Add = [&](Kind K, unsigned Type, std::vector<unsigned> Operands,
                 Set Condition = {}) -> unsigned {
    All.push_back({K,
                   Type,
                   NoIndex,
                   std::move(Operands),
                   NoIndex,
                   {},
                   std::move(Condition)});
    return All.size() - 1;
  };
  for (unsigned Place : seq(Stmt.Operations.size())) {
    Operation Op = Stmt.Operations[Place];
    for (unsigned &Operand : Op.Operands)
      Operand = Moved[Operand];
    if (Op.Predicate != NoIndex)
      Op.Predicate = Moved[Op.Predicate];
    if (Set Harmless = Op.K == Kind::Load && !Stmt.isCompound()
                           ? harmlessInstances(S, Stmt, Elements, Op)
                           : Set())
      Op.Predicate = Add(Kind::Or, BooleanType,
                         {Add(Kind::Test, BooleanType, {},
                              take(isl_set_gist, Harmless, Stmt.Domain)),
                          Op.Predicate});
    if (unsigned Other = earlierStore(Stmt, Elements, Place);
        Other != NoIndex) {
      Operation Earlier = All[Dropped.emplace_back(Moved[Other])];
      Access &A = Next.Accesses[Op.Source];
      A.Alignment =
          std::min(A.Alignment, Next.Accesses[Earlier.Source].Alignment);
      Op.Operands[0] = Add(Kind::Select, Op.Type,
                           {Op.Predicate, Op.Operands[0], Earlier.Operands[0]});
      Op.Predicate =
          Earlier.Predicate == NoIndex
              ? NoIndex
              : Add(Kind::Or, BooleanType, {Earlier.Predicate, Op.Predicate});
      A.IsUncertain =
          Op.Predicate != NoIndex && !isTautology(All, Op.Predicate);
      Op.Predicate = A.IsUncertain ? Op.Predicate : NoIndex;
    }
    Moved.push_back(All.size());
    All.push_back(std::move(Op));
  }
  if (All.size() == Moved.size())
    return false;
  Next.Gate = Stmt.Gate == NoIndex ? NoIndex : Moved[Stmt.Gate];
  BitVector Wanted(All.size(), true);
  for (unsigned Place : Dropped)
    Wanted.reset(Place);
  Stmt = withEffects(Next, Wanted);
  return true;
}

bool unmaskAccesses(Scop &S) {
  return count_if(S.Statements, [&](Statement &Stmt) {
           return any_of(Stmt.Accesses, std::mem_fn(&Access::IsUncertain)) &&
                  unmask(S, Stmt);
         }) > 0;
}

} // namespace polly
