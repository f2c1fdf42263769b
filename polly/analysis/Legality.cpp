#include "polly/analysis/Legality.h"

#include "polly/analysis/Planes.h"
#include "polly/analysis/Reductions.h"
#include "polly/model/OrderedTail.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {
namespace {

/// Pairs of instances that the loops entered so far have not yet ordered.
struct Ordering {
  unsigned Source, Target, Array;
  bool IsReduction;
  Map Pairs;
};
using Orderings = std::vector<Ordering>;

/// The pairs in which \p First runs before \p Second in the source.
Map precedes(const Scop &S, unsigned First, unsigned Second) {
  const Statement &A = S.Statements[First], &B = S.Statements[Second];
  unsigned Depth = commonDepth(A, B);
  Space Shared(isl_space_set_alloc(S.Ctx, 0, Depth));
  Map Order = take(First < Second ? isl_map_lex_le : isl_map_lex_lt, Shared);
  Order = take(isl_map_add_dims, Order, isl_dim_in, A.Loops.size() - Depth);
  return take(isl_map_add_dims, Order, isl_dim_out, B.Loops.size() - Depth);
}

Map unite(const Map &A, const Map &B) {
  return A ? take(isl_map_union, A, B) : B;
}

Orderings sourceOrderings(const Scop &S) {
  Orderings All;
  std::vector<AccessTable> Tables(S.Statements.begin(), S.Statements.end());
  for (unsigned Array = 0; Array < S.Arrays.size(); ++Array) {
    std::map<unsigned, Map> Writes, Touches;
    if (isReadOnly(S, Array))
      continue;
    for (const auto &[Number, Stmt] : enumerate(S.Statements)) {
      for (const AccessBox &Box : Tables[Number].summarize(Array)) {
        Map Elements = Tables[Number].relation(S, Box, Stmt.Domain);
        Touches[Number] = unite(Touches[Number], Elements);
        if (any_of(Box.Members, [&All = Stmt.Accesses](unsigned Member) {
              return All[Member].IsWrite;
            }))
          Writes[Number] = unite(Writes[Number], Elements);
      }
    }
    std::map<std::pair<unsigned, unsigned>, Map> Conflicts;
    for (const auto &[Writer, Written] : Writes) {
      Map Writers = take(isl_map_reverse,
                         take(isl_map_intersect_params, Written, S.Context));
      for (const auto &[Other, Touched] : Touches) {
        if (areInOtherPlanes(Written, Touched))
          continue;
        Map Pairs = take(isl_map_apply_range, Touched, Writers);
        Map &Before = Conflicts[{Other, Writer}];
        Before = unite(Before, Pairs);
        Map &After = Conflicts[{Writer, Other}];
        After = unite(After, take(isl_map_reverse, Pairs));
      }
    }
    for (const auto &[Ends, Pairs] : Conflicts) {
      auto [Source, Target] = Ends;
      Map Ordered = Pairs & precedes(S, Source, Target);
      if (!provenEmpty(Ordered))
        All.push_back({Source, Target, Array,
                       Source == Target &&
                           reorderableArray(S.Statements[Source]) == Array,
                       Ordered});
    }
  }
  return All;
}

Map between(const Map &Pairs, const Set &Sources, const Set &Targets) {
  return take(isl_map_intersect_range,
              take(isl_map_intersect_domain, Pairs, Sources), Targets);
}

Violation exampleOf(const Scop &S, const Ordering &O, const Map &Wrong) {
  Set Pairs = take(isl_set_drop_unused_params,
                   take(isl_set_flatten, take(isl_map_wrap, Wrong)));
  Point Example = take(isl_set_sample_point, Pairs);
  Violation Found{O.Source, O.Target, O.Array, {}, {}, {}};
  size_t Depth = S.Statements[O.Source].Loops.size();
  for (auto [D, Value] : enumerate(coordinatesOf(Example, isl_dim_set)))
    (D < Depth ? Found.SourceInstance : Found.TargetInstance).push_back(Value);
  for (auto [D, Value] : enumerate(coordinatesOf(Example, isl_dim_param))) {
    unsigned Variable =
        variableOf(isl_set_get_dim_name(Pairs.get(), isl_dim_param, D));
    if (Variable < S.Parameters.size())
      Found.Parameters[Variable] = Value;
  }
  return Found;
}

std::string describe(const Scop &S, const Violation &V) {
  auto Instance = [&](unsigned Statement, ArrayRef<int64_t> Counters) {
    return nameOf(S.Statements[Statement]) + "[" +
           join(map_range(Counters, itostr), ", ") + "]";
  };
  std::string Text = Instance(V.Source, V.SourceInstance) +
                     " must run before " + Instance(V.Target, V.TargetInstance);
  const char *Separator = " when ";
  for (auto [Variable, Value] : V.Parameters)
    Text += std::exchange(Separator, ", ") + S.Parameters[Variable].Name +
            " = " + itostr(Value);
  return Text;
}

class Checker {
public:
  Checker(const Scop &S, bool FindIndependent)
      : S(S), FindIndependent(FindIndependent) {}

  Result<IndependentLoops> run(const ScheduleNode &Root) {
    InstanceSets Expected;
    for (const auto &[Number, Stmt] : enumerate(S.Statements))
      Expected[Number] = Stmt.Domain;
    bool IsLegal = check(Root, Expected, sourceOrderings(S));
    if (failed(S.Ctx))
      return whyFailed(S.Ctx, "the legality check",
                       "-polly-dependences-computeout");
    if (!IsLegal)
      return Reason{ReasonKind::IllegalSchedule, Problem};
    return Independent;
  }

  Violation Broken;

private:
  /// \p Wrong are pairs of \p O that are out of order.
  bool reject(const Ordering &O, const Map &Wrong) {
    Broken = exampleOf(S, O, Wrong);
    Problem = "the schedule breaks a dependence on '" + S.Arrays[O.Array].Name +
              "': " + describe(S, Broken);
    return false;
  }

  bool miscounts(unsigned Statement) {
    Problem = "the schedule does not run each instance of " +
              nameOf(S.Statements[Statement]) + " once";
    return false;
  }

  bool same(const Set &A, const Set &B) const {
    return A.get() == B.get() ||
           (provenSubset(restrictParameters(A, S.Context), B) &&
            provenSubset(restrictParameters(B, S.Context), A));
  }

  bool check(const ScheduleNode &Node, const InstanceSets &Expected,
             const Orderings &Open) {
    if (Node.K == ScheduleNode::Kind::Sequence)
      return checkSequence(Node, Expected, Open);
    if (Node.K == ScheduleNode::Kind::Loop)
      return checkLoop(Node, Expected, Open);
    Set Runs = Node.Instances;
    for (const ScheduleNode *Loop : Loops)
      if (Loop->Step > 1)
        Runs = Runs & currentIteration(*Loop, Node.Statement);
    bool IsWhole =
        Node.Instances.get() == S.Statements[Node.Statement].Domain.get() &&
        !Split.count(Node.Statement);
    if (Expected.size() != 1 || !Expected.count(Node.Statement) ||
        (!IsWhole && !same(Runs, Expected.at(Node.Statement))))
      return miscounts(Node.Statement);
    return Node.Blocks ? checkKernel(Node, *Node.Blocks, Open)
                       : checkInstance(Open);
  }

  /// Only the copies of a jammed loop, which run in order, can be left.
  bool checkInstance(const Orderings &Open) {
    for (const Ordering &O : Open) {
      Map Tied = O.Pairs;
      for (const ScheduleNode *Loop : Loops)
        if (Loop->Copies > 1)
          Tied = Tied & take(isl_pw_aff_eq_map, Loop->Position.at(O.Source),
                             Loop->Position.at(O.Target));
      if (!provenEmpty(Tied))
        return reject(O, Tied);
    }
    return true;
  }

  bool checkKernel(const ScheduleNode &Node, const Contraction &C,
                   const Orderings &Open) {
    const Statement &Stmt = S.Statements[Node.Statement];
    for (const Ordering &O : Open) {
      Map OneSum = O.Pairs;
      for (unsigned D : concat<const unsigned>(C.Rows, C.Columns))
        OneSum = take(isl_map_equate, OneSum, isl_dim_in, D, isl_dim_out, D);
      if (!is_sorted(C.Reduction) ||
          keep(isl_map_is_subset, O.Pairs, OneSum) != isl_bool_true)
        return reject(O, O.Pairs);
    }
    // Operands are read ahead, so none may be another instance's sum.
    Set Runs = restrictParameters(Node.Instances, S.Context);
    for (const ScheduleNode *Loop : Loops)
      Runs = Runs & currentIteration(*Loop, Node.Statement);
    for (auto [Own, Store] : zip_equal(C.Accumulators, C.Stores)) {
      const Access &Sum = Stmt.Accesses[Stmt.Operations[Store].Source];
      Map Writers = take(isl_map_reverse, accessRelation(S, Sum, Runs));
      for (const auto &[Number, Op] : enumerate(Stmt.Operations)) {
        if (Op.K != Operation::Kind::Load || Number == Own ||
            Stmt.Accesses[Op.Source].Array != Sum.Array)
          continue;
        Map Pairs =
            take(isl_map_apply_range,
                 accessRelation(S, Stmt.Accesses[Op.Source], Runs), Writers);
        if (!provenEmpty(Pairs) &&
            (C.Stores.size() > 1 ||
             keep(isl_map_is_identity, Pairs) != isl_bool_true)) {
          Problem = "a kernel reads the sums of '" + S.Arrays[Sum.Array].Name +
                    "' ahead";
          return false;
        }
      }
    }
    return true;
  }

  /// Whether the vector loop \p Node keeps \p Carried, the pairs of \p O that
  /// it carries. Outside its tail, it runs each operation for all lanes before
  /// the next.
  bool staysOrderedInLanes(const ScheduleNode &Node, const Ordering &O,
                           const Map &Carried) const {
    ArrayRef<ScheduleNode> Body = Node.body().K == ScheduleNode::Kind::Sequence
                                      ? Node.body().Children
                                      : Node.Children;
    auto LeafOf = [&](unsigned Statement) {
      return find_if(Body, [&](const ScheduleNode &Child) {
        return Child.isLeaf() && !Child.Blocks &&
               Child.Statement == Statement &&
               count_if(Body, [&](const ScheduleNode &Other) {
                 return instancesUnder(Other).count(Statement);
               }) == 1;
      });
    };
    if (LeafOf(O.Target) == Body.end() || LeafOf(O.Source) > LeafOf(O.Target) ||
        any_of(Loops, [](const ScheduleNode *L) { return L->Copies > 1; }))
      return false;
    if (O.Source != O.Target)
      return true;
    const Statement &Stmt = S.Statements[O.Source];
    DimensionSet Along = dimensionsOf(Node.Position.at(O.Source));
    if (has_single_bit(Along) &&
        is_contained(
            orderedTail(Stmt, AccessTable(Stmt), countr_zero(Along)).Arrays,
            O.Array))
      return true;
    if (Stmt.writesInOwnLoop(O.Array))
      return false;
    std::vector<const Access *> Earlier;
    for (const Operation &Op : Stmt.Operations) {
      if (!Op.isAccess() || Stmt.Accesses[Op.Source].Array != O.Array)
        continue;
      const Access &Late = *Earlier.emplace_back(&Stmt.Accesses[Op.Source]);
      for (const Access *Early : Earlier)
        if ((Early->IsWrite || Late.IsWrite) &&
            !provenEmpty(Carried &
                         take(isl_map_apply_range,
                              accessRelation(S, Late, Stmt.Domain),
                              take(isl_map_reverse,
                                   accessRelation(S, *Early, Stmt.Domain)))))
          return false;
    }
    return true;
  }

  bool checkLoop(const ScheduleNode &Node, InstanceSets Expected,
                 const Orderings &Open) {
    for (auto &[Statement, Instances] : Expected) {
      if (!Node.Position.count(Statement))
        return miscounts(Statement);
      if (Node.Step > 1)
        Instances = Instances & currentIteration(Node, Statement);
    }
    bool MustBeIndependent =
        Node.Lanes > 1 || Node.IsParallel || Node.JoinsRows;
    bool IsIndependent = MustBeIndependent || FindIndependent;
    Orderings Inner;
    for (Ordering O : Open) {
      auto Where = [&](auto Compare) {
        return O.Pairs & take(Compare, Node.Position.at(O.Source),
                              Node.Position.at(O.Target));
      };
      bool GoesBack = !provenEmpty(Where(isl_pw_aff_gt_map));
      bool IsCarried = GoesBack || ((IsIndependent || MustBeIndependent) &&
                                    !provenEmpty(Where(isl_pw_aff_lt_map)));
      IsIndependent &= !IsCarried;
      if ((GoesBack && !O.IsReduction) ||
          (MustBeIndependent && IsCarried &&
           (GoesBack || Node.IsParallel ||
            !staysOrderedInLanes(Node, O, Where(isl_pw_aff_lt_map)))))
        return reject(O,
                      Where(GoesBack ? isl_pw_aff_gt_map : isl_pw_aff_lt_map));
      // The iterations of a jammed loop are interleaved, so it orders nothing.
      if (Node.Step > 1)
        O.Pairs = between(O.Pairs, currentIteration(Node, O.Source),
                          currentIteration(Node, O.Target));
      else if (Node.Copies == 1)
        O.Pairs = Where(isl_pw_aff_eq_map);
      if (!provenEmpty(O.Pairs))
        Inner.push_back(std::move(O));
    }
    if (IsIndependent)
      Independent.insert(Node.Variable);
    Loops.push_back(&Node);
    bool IsLegal = check(Node.body(), Expected, Inner);
    Loops.pop_back();
    return IsLegal;
  }

  /// Gives each child its share of the instances of \p Statement.
  bool divide(unsigned Statement, const Set &Whole,
              std::vector<InstanceSets> &Shares) {
    auto Has = [&](const InstanceSets &Share) {
      return Share.count(Statement);
    };
    if (count_if(Shares, Has) == 1) {
      (*find_if(Shares, Has))[Statement] = Whole;
      return true;
    }
    Split.insert(Statement);
    Set Covered = emptyOf(Whole);
    for (InstanceSets &Share : make_filter_range(Shares, Has)) {
      Set &Own = Share[Statement];
      Own = Own & Whole;
      if (!provenEmpty(restrictParameters(Own & Covered, S.Context)))
        return miscounts(Statement);
      Covered = Covered | Own;
    }
    return provenSubset(restrictParameters(Whole, S.Context), Covered) ||
           miscounts(Statement);
  }

  bool checkSequence(const ScheduleNode &Node, const InstanceSets &Expected,
                     const Orderings &Open) {
    std::vector<InstanceSets> Shares;
    Shares.reserve(Node.Children.size());
    for (const ScheduleNode &Child : Node.Children)
      Shares.push_back(instancesUnder(Child));
    for (const auto &[Statement, Whole] : Expected)
      if (!divide(Statement, Whole, Shares))
        return false;
    for (const auto &[First, Child] : enumerate(Node.Children)) {
      Orderings Inner;
      for (const Ordering &O : Open) {
        for (unsigned Last = First; Last < Shares.size(); ++Last) {
          if (!Shares[Last].count(O.Source) || !Shares[First].count(O.Target))
            continue;
          Ordering Part = O;
          if (Split.count(O.Source) || Split.count(O.Target))
            Part.Pairs = between(O.Pairs, Shares[Last][O.Source],
                                 Shares[First][O.Target]);
          if (Last == First)
            Inner.push_back(std::move(Part));
          else if (!O.IsReduction && !provenEmpty(Part.Pairs))
            return reject(O, Part.Pairs);
        }
      }
      if (!check(Child, Shares[First], Inner))
        return false;
    }
    return true;
  }

  const Scop &S;
  bool FindIndependent;
  std::vector<const ScheduleNode *> Loops;
  /// The statements that have more than one leaf.
  std::set<unsigned> Split;
  IndependentLoops Independent;
  std::string Problem;
};

} // namespace

Result<IndependentLoops> checkLegality(const Scop &S, const ScheduleNode &Root,
                                       bool FindIndependent,
                                       Violation *Broken) {
  Checker Own(S, FindIndependent);
  Result<IndependentLoops> Outcome = Own.run(Root);
  if (Broken)
    *Broken = std::move(Own.Broken);
  return Outcome;
}

} // namespace polly
