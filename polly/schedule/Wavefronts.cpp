#include "polly/schedule/Wavefronts.h"

#include "polly/machine/Calibration.h"
#include "polly/model/AccessTable.h"
#include "polly/model/JoinStores.h"
#include "polly/model/Rewrite.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {
namespace {

using Kind = Operation::Kind;

void append(Statement &Whole, const Statement &More) {
  unsigned Operations = Whole.Operations.size(),
           Accesses = Whole.Accesses.size();
  append_range(Whole.Accesses, More.Accesses);
  for (Operation Op : More.Operations) {
    for (unsigned &Operand : Op.Operands)
      Operand += Operations;
    Op.Predicate += Op.Predicate == NoIndex ? 0 : Operations;
    Op.Source += Op.isAccess() ? Accesses : 0;
    Whole.Operations.push_back(std::move(Op));
  }
}

bool uses(const Statement &Stmt, unsigned Array) {
  return any_of(Stmt.Accesses,
                [&](const Access &A) { return A.Array == Array; });
}

class WavefrontPlanner {
public:
  WavefrontPlanner(Planning &P, const Problem &Task, unsigned Vectors)
      : P(P), S(P.S), Task(Task), Vectors(Vectors), Row(Task.Depth),
        Column(Row + 1) {}

  /// Whether a step mostly waits for the one before.
  bool IsWaiting = false;

  std::optional<Proposal> run() {
    if (!findInterior() || !findCases() || !findBox() || !findTurns() ||
        !keepsDependences() || !linkAccesses())
      return std::nullopt;
    std::vector<ScheduleNode> Body;
    std::map<unsigned, PwAff> Rows;
    for (const Piece &Part : Task.Pieces) {
      Body.push_back(ScheduleNode::instance(Part.Statement, Part.Instances));
      Rows[Part.Statement] = dimensionOn(Part.Instances, Row);
    }
    const std::string &Name = S.Loops[first().Loops[Row]].Name;
    unsigned Variable = P.NextVariable;
    P.NextVariable += 3;
    ScheduleNode Front = ScheduleNode::loop(
        "wavefront", Variable + 1, Steps, 1,
        ScheduleNode::loop(Name, Variable + 2, Rows, 1,
                           ScheduleNode::sequence(std::move(Body))));
    Front.Wave = std::make_shared<Wavefront>(Wave);
    return Proposal{
        ScheduleNode::loop(Name, Variable, Rows, Wave.Lanes, std::move(Front)),
        cycles()};
  }

private:
  const Statement &first() const { return Wave.Cases.front(); }
  static const Access &accessAt(const Statement &Stmt, unsigned Place) {
    return Stmt.Accesses[Stmt.Operations[Place].Source];
  }
  bool isWritten(unsigned Array) const {
    return any_of(Wave.Cases, [&](const Statement &Case) {
      return any_of(Case.Accesses, [&](const Access &A) {
        return A.IsWrite && A.Array == Array;
      });
    });
  }

  /// Whether \p Other differs from the first case only in the written arrays.
  bool isAlike(const Statement &Other) const {
    auto IsSame = [&](const Operation &A, const Operation &B) {
      auto ShapeOf = [](const Operation &Op) {
        return std::tie(Op.K, Op.Type, Op.Source, Op.Operands, Op.Predicate);
      };
      if (ShapeOf(A) != ShapeOf(B) || A.K == Kind::Test)
        return false;
      if (!A.isAccess())
        return llvm::equal(A.Terms, B.Terms, [](const auto &X, const auto &Y) {
          return X.Scale == Y.Scale && plainlyEqual(X.Value, Y.Value);
        });
      const Access &X = first().Accesses[A.Source],
                   &Y = Other.Accesses[B.Source];
      return isWritten(X.Array) ? isWritten(Y.Array) : sameElement(X, Y);
    };
    return llvm::equal(first().Operations, Other.Operations, IsSame);
  }

  /// What runs only at a border, or runs in another way there, is left to the
  /// ends of each strip, which have no vectors.
  bool findInterior() {
    std::vector<Set> Cases;
    const Statement *Inner = nullptr;
    bool HasEnded = false;
    for (auto [Part, Profile] : zip(Task.Pieces, Task.Profiles)) {
      const Statement &Stmt = Profile.statement();
      if (commonDepth(Stmt, Task.Profiles[0].statement()) <= Row ||
          Stmt.Loops.size() > Column + 1 || Stmt.isCompound() ||
          Stmt.isThreadBound() || Part.Instances.get() != Stmt.Domain.get())
        return false;
      if (Stmt.Loops.size() == Column) {
        HasEnded = Inner;
        continue;
      }
      if (HasEnded || (Inner && Stmt.Loops != Inner->Loops))
        return false;
      Inner = &Stmt;
      Table = Table ? Table | Stmt.Domain : Stmt.Domain;
      Cases.push_back(Stmt.Domain);
      append_range(Cases, casesOf(Stmt));
    }
    if (!Inner)
      return false;
    Table = restrictParameters(coalesce(Table), S.Context);
    for (const Set &Condition : interiorConditions(Cases, Table))
      Interior = Interior ? Interior & Condition : Condition;
    return true;
  }

  /// Whether each iteration of the inner loop has its own part of \p Array.
  bool isPerIteration(unsigned Array) const {
    return S.Arrays[Array].K == Array::Kind::Temporary &&
           S.Arrays[Array].Loops.size() > Column;
  }

  bool isUsedElsewhere(unsigned Array) const {
    return count_if(S.Statements, [&](const Statement &Stmt) {
             return uses(Stmt, Array);
           }) > count_if(Task.Profiles, [&](const PieceProfile &Profile) {
             return uses(Profile.statement(), Array);
           });
  }

  /// Leaves one store for each element, and none for the values that pass
  /// between statements. False if one of those has to go through memory, where
  /// the lanes would share it.
  bool simplify(Statement &Case) const {
    Case = specialize(joinStores(specialize(Case, Case.Domain, S.Context)),
                      Case.Domain, S.Context);
    BitVector Needed(Case.Operations.size(), true);
    for (auto [Place, Op] : enumerate(Case.Operations)) {
      unsigned Array = Op.isAccess() ? accessAt(Case, Place).Array : NoIndex;
      if (Array == NoIndex || !isPerIteration(Array) || isUsedElsewhere(Array))
        continue;
      if (Op.K == Kind::Load)
        return false;
      Needed.reset(Place);
    }
    Case = withEffects(Case, Needed);
    return true;
  }

  /// Of what a step stores or loads anew.
  unsigned widestBytes() const {
    unsigned Widest = 1;
    AccessTable Accesses(first());
    for (const Operation &Op : first().Operations)
      if (Op.K == Kind::Store ||
          (Op.K == Kind::Load &&
           (Accesses.dimensionsOf(Op.Source) & only(Column))))
        Widest = std::max(Widest, S.Types[Op.Type].Bytes);
    return Widest;
  }

  bool findCases() {
    for (const PieceProfile &Profile : Task.Profiles) {
      if (Profile.statement().Loops.size() == Column)
        continue;
      Statement Stmt = Profile.statement();
      if (Interior)
        Stmt.Domain = coalesce(Stmt.Domain & Interior);
      if (provenEmpty(Stmt.Domain & Table))
        continue;
      if (!allowsLanes(S, Stmt, Row))
        return false;
      Main = &Profile;
      if (Wave.Cases.empty() || keep(isl_set_is_equal, Wave.Cases.back().Domain,
                                     Stmt.Domain) != isl_bool_true)
        Wave.Cases.push_back(Stmt);
      else
        append(Wave.Cases.back(), Stmt);
    }
    if (!Main ||
        !all_of(Wave.Cases, [&](Statement &Case) { return simplify(Case); }))
      return false;
    constexpr unsigned FewestLanes = 4, MostLanes = 16;
    Wave.Lanes =
        std::min(Vectors * P.Machine.VectorBytes / widestBytes(), MostLanes);
    return Wave.Lanes >= FewestLanes && Main->Trips[Row] >= 2 * Wave.Lanes &&
           Main->Trips[Column] >= 8 * Wave.Lanes &&
           all_of(drop_begin(Wave.Cases),
                  [&](const Statement &Case) { return isAlike(Case); });
  }

  /// The \p Extreme of a dimension of \p Whole, for each run of the two loops.
  template <typename Function>
  PwAff endOf(const Set &Whole, Function Extreme, unsigned Dimension) const {
    Map Points = take(isl_map_move_dims, take(isl_map_from_range, Whole),
                      isl_dim_in, 0, isl_dim_out, 0, Row);
    PwAff Own = extended(take(Extreme, Points, Dimension - Row),
                         take(isl_map_domain, Points));
    return take(isl_pw_aff_add_dims, Own, isl_dim_in, 2);
  }

  /// Whether the cases fill a rectangle, and each row is of one case.
  bool findBox() {
    Set Whole = emptyOf(first().Domain);
    for (const Statement &Case : Wave.Cases) {
      if (!provenEmpty(
              take(isl_set_eliminate, Case.Domain, isl_dim_set, Column, 1) &
              Whole))
        return false;
      Whole = Whole | Case.Domain;
    }
    Whole = restrictParameters(Whole, S.Context);
    Wave.Whenever = take(isl_set_eliminate, Whole, isl_dim_set, Row, 2);
    Wave.FirstRow = endOf(Whole, isl_map_dim_min, Row);
    Wave.LastRow = endOf(Whole, isl_map_dim_max, Row);
    Wave.FirstColumn = endOf(Whole, isl_map_dim_min, Column);
    Wave.LastColumn = endOf(Whole, isl_map_dim_max, Column);
    PwAff I = dimensionOn(Whole, Row), J = dimensionOn(Whole, Column);
    Box = atLeast(I, Wave.FirstRow) & atLeast(Wave.LastRow, I) &
          atLeast(J, Wave.FirstColumn) & atLeast(Wave.LastColumn, J);
    auto IsPlain = [](const PwAff &F) {
      return keep(isl_pw_aff_isa_aff, F) == isl_bool_true;
    };
    return IsPlain(Wave.FirstColumn) && IsPlain(Wave.LastColumn) &&
           provenSubset(Box & Wave.Whenever, Whole);
  }

  /// The pairs of instances in the box that are so far apart.
  Map shiftBy(int64_t Down, int64_t Across) const {
    Set Whole = restrictParameters(Box, S.Context) & Wave.Whenever;
    Map Shift =
        withinIteration(take(isl_map_from_domain_and_range, Whole, Whole), Row);
    for (auto [D, Gap] : {std::pair(Row, Down), std::pair(Column, Across)})
      Shift = Shift & take(isl_pw_aff_eq_map, dimensionOn(Box, D) + Gap,
                           dimensionOn(Box, D));
    return Shift;
  }

  bool findTurns() {
    return all_of(Wave.Cases, [&](const Statement &Case) {
      Set Below = take(isl_set_apply, Case.Domain, shiftBy(1, 0));
      Wave.NextCases.push_back(find_if(Wave.Cases,
                                       [&](const Statement &Next) {
                                         return provenSubset(Below,
                                                             Next.Domain);
                                       }) -
                               Wave.Cases.begin());
      return Wave.NextCases.back() < Wave.Cases.size();
    });
  }

  /// Gives each statement its step, and tests that rows need only earlier steps
  /// of each other.
  bool keepsDependences() {
    bool IsAfter = false;
    for (const Piece &Part : Task.Pieces) {
      bool IsInner = dimensionCount(Part.Instances) > Column;
      IsAfter |= IsInner;
      PwAff Place =
          IsInner ? dimensionOn(Part.Instances, Column)
                  : take(isl_pw_aff_drop_dims,
                         IsAfter ? endOf(Table, isl_map_dim_max, Column) + 1
                                 : endOf(Table, isl_map_dim_min, Column) + -1,
                         isl_dim_in, Column, 1);
      Steps[Part.Statement] =
          Place + dimensionOn(Part.Instances, Row) * Wavefront::Skew;
    }
    return all_of(Task.Dependences, [&](const Dependence &D) {
      const Piece &From = Task.Pieces[D.Source], &To = Task.Pieces[D.Target];
      Map Near =
          take(isl_pw_aff_gt_map, dimensionOn(From.Instances, Row) + Wave.Lanes,
               dimensionOn(To.Instances, Row));
      return provenEmpty(
          D.pairs() & Near &
          take(D.Level == Row ? isl_pw_aff_ge_map : isl_pw_aff_gt_map,
               Steps[From.Statement], Steps[To.Statement]));
    });
  }

  /// Of the operation at \p Place, in all cases. By array.
  const std::map<unsigned, Map> &elementsAt(unsigned Place) {
    std::map<unsigned, Map> &Found = Elements[Place];
    if (!Found.empty())
      return Found;
    for (const Statement &Case : Wave.Cases) {
      Access A = accessAt(Case, Place);
      A.Where = {};
      Map Own =
          accessRelation(S, A, restrictParameters(Case.Domain, S.Context));
      Map &All = Found[A.Array];
      All = All ? take(isl_map_union, All, Own) : Own;
    }
    return Found;
  }

  /// The instances of two operations that touch one element in the same run.
  Map conflicts(unsigned First, unsigned Second) {
    Map Pairs = take(isl_map_from_domain_and_range, emptyOf(Box), emptyOf(Box));
    const std::map<unsigned, Map> &Others = elementsAt(Second);
    for (const auto &[Array, Own] : elementsAt(First))
      if (Others.count(Array))
        Pairs = take(isl_map_union, Pairs,
                     take(isl_map_apply_range, Own,
                          take(isl_map_reverse, Others.at(Array))));
    return withinIteration(Pairs, Row);
  }

  /// Notes in \p Links the nearest store to the element of \p Place: before it
  /// for a load, and else after it. False if that is not always the same.
  bool link(unsigned Place, std::map<unsigned, Wavefront::Link> &Links) {
    bool IsLoad = first().Operations[Place].K == Kind::Load;
    std::optional<std::tuple<int64_t, int64_t, unsigned>> Nearest;
    Map Found;
    for (auto [Store, Op] : enumerate(first().Operations)) {
      if (Op.K != Kind::Store)
        continue;
      Map Pairs = IsLoad ? conflicts(Store, Place) : conflicts(Place, Store);
      if (keep(isl_map_plain_is_empty, Pairs) == isl_bool_true)
        continue;
      // The stores of a step come last, and in any order.
      if (Store < Place && !provenEmpty(withinIteration(Pairs, Column + 1)))
        return false;
      Pairs = Pairs & take(isl_map_lex_lt, keep(isl_set_get_space, Box));
      Set Gaps = take(
          isl_set_upper_bound_si,
          take(isl_set_project_out_all_params, take(isl_map_deltas, Pairs)),
          isl_dim_set, Row, Wave.Lanes - 1);
      if (provenEmpty(Gaps))
        continue;
      std::optional<int64_t> Down =
          constantMinimum(Gaps, dimensionOn(Gaps, Row));
      Gaps = take(isl_set_fix_si, Gaps, isl_dim_set, Row, Down.value_or(0));
      std::optional<int64_t> Across =
          constantMinimum(Gaps, dimensionOn(Gaps, Column));
      if (!Down || !Across)
        return false;
      if (std::tuple<int64_t, int64_t, unsigned> Own(*Down, *Across, Store);
          !Nearest || Own < *Nearest) {
        Nearest = Own;
        Found = Pairs;
      }
    }
    if (!Nearest)
      return true;
    auto [Down, Across, Store] = *Nearest;
    constexpr int64_t LongestHistory = 8;
    Links[Place] = {Store, Down, Across + Down * Wavefront::Skew};
    return Links[Place].Steps <= LongestHistory &&
           keep(isl_map_is_subset, shiftBy(Down, Across), Found) ==
               isl_bool_true;
  }

  bool linkAccesses() {
    int64_t Skipped = 0, Spared = 0;
    for (auto [Place, Op] : enumerate(first().Operations)) {
      if (!Op.isAccess() || !isWritten(accessAt(first(), Place).Array))
        continue;
      const Access &A = accessAt(first(), Place);
      bool IsLoad = Op.K == Kind::Load;
      if (A.IsIndirect || A.Width != 1 ||
          (!IsLoad && Op.Predicate != NoIndex) ||
          !S.Types[Op.Type].IsPlainNumber ||
          !link(Place, IsLoad ? Wave.Sources : Wave.Overwrites))
        return false;
      auto Source = Wave.Sources.find(Place);
      if (Source == Wave.Sources.end()) {
        if (Op.Predicate != NoIndex)
          return false;
      } else if (first().Operations[Source->second.Store].Type != Op.Type) {
        return false;
      } else if (Op.Predicate != NoIndex) {
        // The first lanes load it in any case, so it must have been stored.
        const Wavefront::Link &From = Source->second;
        Skipped = std::max(Skipped, From.Rows);
        Spared = std::max(Spared, From.Rows * Wavefront::Skew - From.Steps);
      }
    }
    Wave.FirstRow = Wave.FirstRow + Skipped;
    Wave.LastColumn = Wave.LastColumn + -Spared;
    return !Wave.Sources.empty();
  }

  double cycles() {
    double Instructions = 0, Latency = 0;
    BodyProfile Body = profileBody(S, first(), P.Destinations);
    for (auto [Place, Op] : enumerate(first().Operations)) {
      if (Op.K == Kind::Input || !(Body.Varies[Place] & only(Column)))
        continue;
      // Lanes that go to memory by themselves take a shuffle each.
      double Alone = Op.vectorForm() == VectorForm::PerLane ? Wave.Lanes : 0;
      if (Op.isAccess()) {
        const auto &Links = Op.K == Kind::Load ? Wave.Sources : Wave.Overwrites;
        auto Found = Links.find(Place);
        if (Found != Links.end() && Found->second.Rows == 0 &&
            Op.K == Kind::Load)
          Latency = std::max(Latency, P.Costs.latencyFrom(Body, Op.Source));
        Alone = Found != Links.end() ? static_cast<double>(Found->second.Rows)
                : Body.Varies[Place] & only(Row) ? Wave.Lanes
                                                 : 1;
      }
      Instructions += Vectors + 2 * Alone;
    }
    double Instances = 1;
    for (double Trips : Main->Trips)
      Instances *= Trips;
    double Issue = Instructions / (IssueUse * P.Machine.Core.IssueWidth);
    IsWaiting = Latency > Issue;
    return Instances / Wave.Lanes * std::max(Latency, Issue);
  }

  Planning &P;
  const Scop &S;
  const Problem &Task;
  unsigned Vectors, Row, Column;
  Wavefront Wave;
  const PieceProfile *Main = nullptr;
  /// The instances of the inner loop, the condition for those off its borders
  /// (null if it has none), and the rectangle of those.
  Set Table, Interior, Box;
  /// By statement.
  std::map<unsigned, PwAff> Steps;
  /// By operation. See elementsAt.
  std::map<unsigned, std::map<unsigned, Map>> Elements;
};

} // namespace

std::optional<Proposal> planWavefront(Planning &P, const Problem &Task) {
  WavefrontPlanner Narrow(P, Task, 1);
  std::optional<Proposal> Best = Narrow.run();
  if (Best && Narrow.IsWaiting)
    if (std::optional<Proposal> Wide = WavefrontPlanner(P, Task, 2).run();
        Wide && Wide->Cycles < Best->Cycles)
      return Wide;
  return Best;
}

} // namespace polly
