#include "polly/lower/Lower.h"

#include "polly/lower/Bounds.h"
#include "polly/lower/Instances.h"
#include "polly/model/IslExpr.h"
#include "polly/model/Rewrite.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {
namespace {

/// What the loops around a node have settled.
struct Scope {
  /// Of the parameters and loop variables.
  Set Known;
  /// By statement: the equalities of the loops, and the ranges of the strips.
  InstanceSets Pinned, Confined;
  /// By statement: the border conditions that hold.
  InstanceSets Inside;
};

Code guarded(Expr Condition, Code Body) {
  if (Condition.is(1) ||
      (Body.K == Code::Kind::Sequence && Body.Children.empty()))
    return Body;
  Code If;
  If.K = Code::Kind::If;
  If.Condition = std::move(Condition);
  If.Children.push_back(std::move(Body));
  return If;
}

/// A product that saturates well below overflow.
Expr cappedProduct(const Expr &A, const Expr &B) {
  constexpr int64_t Cap = 1 << 30;
  return minimum(A, Cap) * minimum(maximum(B, 0), Cap);
}

/// About how many instances \p C runs.
Expr workOf(const Code &C) {
  Expr Work = C.K == Code::Kind::Sequence ? 0 : 1;
  if (C.K == Code::Kind::Kernel)
    for (const auto *Axes :
         {&C.Product.Rows, &C.Product.Columns, &C.Product.Reduction})
      for (const Kernel::Axis &Axis : *Axes)
        Work = cappedProduct(Work, Axis.Range.count());
  if (C.K == Code::Kind::Sequence)
    for (const Code &Child : C.Children)
      Work = Work + workOf(Child);
  if (C.K == Code::Kind::If)
    return workOf(C.Children[0]);
  if (C.K != Code::Kind::For)
    return Work;
  Expr Middle = floorDiv(C.Range.Min + C.Range.Max - (C.Step - 1), 2);
  return cappedProduct(workOf(C.Children[0]).substitute(C.Variable, Middle),
                       floorDiv(C.Range.count() + (C.Step - 1), C.Step));
}

class Lowering {
public:
  Lowering(const Scop &S, const Plan &P)
      : S(S), P(P), Layouts(layOutTemporaries(S, P)) {
    Lowered.VariableCount = 2 * P.VariableCount;
    Lowered.Worthwhile = P.Worthwhile;
    for (const auto &[Array, L] : Layouts)
      if (!L.LivesIn)
        Lowered.Buffers[Array] = L.Storage;
    for (auto [Number, Size] : enumerate(S.Parameters))
      Magnitudes[Number] = std::max(-static_cast<double>(Size.Min),
                                    static_cast<double>(Size.Max));
  }

  Result<Program> run() {
    Scope Outermost{S.Context, {}, {}, {}};
    for (const auto &[Number, Stmt] : enumerate(S.Statements))
      Outermost.Pinned[Number] = Outermost.Confined[Number] =
          universeOf(Stmt.Domain);
    Lowered.Root = lower(P.Root, Outermost);
    if (failed(S.Ctx))
      return whyFailed(S.Ctx, "code generation", "-polly-codegen-computeout");
    if (Failure)
      return *Failure;
    return std::move(Lowered);
  }

private:
  Code fail(ReasonKind Kind, const char *Message) {
    if (!Failure)
      Failure = Reason{Kind, Message};
    return {};
  }

  /// Notes a failure unless \p E is safe in 64 bits; returns its magnitude.
  double checkMagnitude(const Expr &E) {
    double Magnitude =
        E.magnitude([&](unsigned Variable) { return Magnitudes[Variable]; });
    // The margin is for the steps and tiles that code generation adds.
    if (Magnitude >= SafeMagnitude / 4)
      fail(ReasonKind::LimitExceeded,
           "a new loop bound could overflow 64 bits");
    return Magnitude;
  }

  Expr conditionFor(const Set &Parameters, const Set &Known) {
    Expr Condition = toExpr(coalesce(take(isl_set_gist, Parameters, Known)));
    checkMagnitude(Condition);
    return Condition;
  }

  ExprRange rangeFor(const VariableBounds &Bounds, unsigned Variable) {
    if (!Bounds.Min || !Bounds.Max) {
      fail(ReasonKind::IllegalSchedule, "a loop of the schedule has no bound");
      return {};
    }
    checkMagnitude(*Bounds.Min);
    checkMagnitude(*Bounds.Max);
    double &Largest = Magnitudes[Variable] = 1;
    for (const Expr &Extreme : Bounds.Extremes)
      Largest = std::max(Largest, checkMagnitude(Extreme));
    return {*Bounds.Min, *Bounds.Max};
  }

  static Set current(const Scope &In, unsigned Statement,
                     const Set &Instances) {
    return Instances & In.Pinned.at(Statement) & In.Confined.at(Statement);
  }

  Code lower(const ScheduleNode &Node, const Scope &In) {
    if (Failure || failed(S.Ctx))
      return {};
    if (!Node.Callee.empty()) {
      Code Call;
      Call.K = Code::Kind::Call;
      Call.Name = Node.Callee;
      return Call;
    }
    if (Node.K == ScheduleNode::Kind::Loop)
      return lowerLoop(Node, In);
    if (Node.K == ScheduleNode::Kind::Kernel)
      return lowerKernel(Node, In);
    if (Node.K == ScheduleNode::Kind::Instance)
      return lowerLeaf(Node, In);
    Code Sequence;
    for (const ScheduleNode &Child : Node.Children)
      if (Code Part = lower(Child, In);
          Part.K != Code::Kind::Sequence || !Part.Children.empty())
        Sequence.Children.push_back(std::move(Part));
    return Sequence;
  }

  Code lowerLeaf(const ScheduleNode &Node, const Scope &In) {
    Set Runs = parametersOf(current(In, Node.Statement, Node.Instances));
    const Statement *Stmt = &S.Statements[Node.Statement];
    Statement Interior;
    if (auto Found = In.Inside.find(Node.Statement); Found != In.Inside.end()) {
      Interior = specialize(*Stmt, Found->second, S.Context);
      Stmt = &Interior;
    }
    std::optional<Instance> Body = lowerInstance(
        S, *Stmt, In.Pinned.at(Node.Statement), In.Known, Layouts);
    if (!Body)
      return fail(ReasonKind::IllegalSchedule,
                  "the schedule does not order all instances");
    Code Leaf;
    if (!Body->Operations.empty())
      Leaf.K = Code::Kind::Instance;
    for (auto [Op, Value] : zip(Body->Operations, Body->Values))
      if (Op.K == Operation::Kind::Test)
        checkMagnitude(Value);
    Leaf.Body = std::move(*Body);
    return guarded(conditionFor(Runs, In.Known), std::move(Leaf));
  }

  /// Narrows \p In to the iterations of a vector loop that are off the borders
  /// of all statements in it. Returns those, or null if there are no borders.
  Set leaveBorders(const ScheduleNode &Loop, const InstanceSets &Instances,
                   Scope &In) {
    Set Interior;
    for (const auto &[Number, Own] : Instances) {
      const Statement &Stmt = S.Statements[Number];
      for (const Set &Condition : interiorConditions(Stmt, S.Context)) {
        Set Runs = restrictParameters(Own & In.Pinned.at(Number), S.Context);
        Set Beyond = sideBeyond(parametersOf(Runs - Condition),
                                parametersOf(Runs), Loop.Variable);
        if (!Beyond)
          continue;
        Interior = Interior ? Interior & Beyond : Beyond;
        Set &Inside = In.Inside.try_emplace(Number, Stmt.Domain).first->second;
        Inside = Inside & Condition;
      }
    }
    if (Interior)
      In.Known = In.Known & Interior;
    return Interior;
  }

  Code lowerLoop(const ScheduleNode &Node, const Scope &Outer) {
    InstanceSets Instances = instancesUnder(Node);
    Scope In = Outer;
    Set Values;
    for (const auto &[Number, Own] : Instances) {
      Set Here =
          equal(Node.Position.at(Number), variableOn(Own, Node.Variable));
      Set Needed = parametersOf(current(Outer, Number, Own) & Here);
      // Which tiles exist exactly is costly to say, and inner loops test it.
      if (keep(isl_set_involves_locals, Here) == isl_bool_true)
        Needed = take(isl_set_remove_divs, Needed);
      Values = Values ? Values | Needed : Needed;
      if (Node.Step == 1)
        In.Pinned[Number] = In.Pinned[Number] & Here;
      else
        In.Confined[Number] =
            In.Confined[Number] & currentIteration(Node, Number);
    }
    VariableBounds Bounds = boundsOf(Values, Node.Variable, Outer.Known);
    Code For;
    For.K = Code::Kind::For;
    For.Name = Node.Name;
    For.Variable = Node.Variable;
    For.SlotVariable = slotOf(P, Node);
    For.Range = For.Interior = rangeFor(Bounds, Node.Variable);
    if (Node.MayHaveGaps)
      For.Resume = nextInParts(Values, Node.Variable, Outer.Known);
    checkMagnitude(For.Resume.value_or(0));
    For.Step = Node.Step;
    In.Known = Outer.Known & Bounds.Guard & Bounds.Enforced;
    if (provenEmpty(In.Known))
      return {};
    For.Children.push_back(lower(Node.body(), In));
    if (For.Children[0].K == Code::Kind::Sequence &&
        For.Children[0].Children.empty())
      return {};

    Set Interior = Node.Lanes > 1 ? leaveBorders(Node, Instances, In) : Set();
    if (Interior && !provenEmpty(In.Known)) {
      For.Interior = rangeFor(
          boundsOf(Interior & Bounds.Enforced, Node.Variable, Outer.Known),
          Node.Variable);
      For.Children.push_back(lower(Node.body(), In));
    }
    // Iterations can only run together if they take the same path.
    if (!For.Children.back().controlUses(Node.Variable)) {
      For.Lanes = Node.Lanes;
      For.Copies = Node.Copies;
    }
    for (const auto &[Array, L] : Layouts)
      if (L.Owner == &Node && !L.LivesIn)
        For.Locals.push_back(Array);
    share(Node, For);
    // The bounds of a loop that the original skips may be far apart.
    return guarded(conditionFor(Bounds.Guard & Bounds.AnyPart, Outer.Known),
                   std::move(For));
  }

  void share(const ScheduleNode &Node, Code &C) {
    C.IsParallel = Node.IsParallel;
    Lowered.HasThreads |= C.IsParallel;
    if (C.IsParallel)
      C.Work = workOf(C);
  }

  void reservePackingSpace(const Statement &Stmt, const Contraction &C) {
    auto Count = [&](ArrayRef<unsigned> Dimensions, int64_t Tile,
                     int64_t Most) {
      Expr Total = 1;
      for (unsigned D : Dimensions) {
        Expr Extent =
            rangeOf(dimensionOn(Stmt.Domain, D), Stmt.Domain, S.Context)
                .count();
        if (D == Dimensions.back())
          Extent = floorDiv(Extent + (Tile - 1), Tile);
        Total = minimum(Total * minimum(maximum(Extent, 1), Most), Most);
      }
      return Total;
    };
    Expr Depth = Count(C.Reduction, 1, C.BlockDepth);
    Expr Bytes =
        alignedSize(
            Depth * Count(C.Rows, C.TileRows, C.BlockRowTiles) *
            panelStepBytes(S, Stmt.Operations, C.RowOperands, C.TileRows)) +
        alignedSize(Depth *
                    Count(C.Columns, C.tileColumns(), C.BlockColumnTiles) *
                    panelStepBytes(S, Stmt.Operations, C.ColumnOperands,
                                   C.tileColumns()));
    Lowered.PackedBytes =
        Lowered.PackedBytes.is(0) ? Bytes : maximum(Lowered.PackedBytes, Bytes);
  }

  Code lowerKernel(const ScheduleNode &Node, Scope In) {
    Code Call;
    Call.K = Code::Kind::Kernel;
    Kernel &K = Call.Product;
    K.Blocks = Node.Blocks;
    Set &Pinned = In.Pinned[Node.Statement];
    for (auto [Axes, Dimensions] :
         {std::pair(&K.Rows, &K.Blocks.Rows),
          std::pair(&K.Columns, &K.Blocks.Columns),
          std::pair(&K.Reduction, &K.Blocks.Reduction)}) {
      for (unsigned D : *Dimensions) {
        Axes->push_back({Lowered.VariableCount++,
                         {},
                         S.Loops[S.Statements[Node.Statement].Loops[D]].Name});
        Pinned = Pinned & equal(dimensionOn(Pinned, D),
                                variableOn(Pinned, Axes->back().Variable));
      }
    }
    Set Points = parametersOf(current(In, Node.Statement, Node.Instances));
    auto Without = [](Set Values, ArrayRef<Kernel::Axis> Axes,
                      unsigned Except = NoIndex) {
      for (const Kernel::Axis &Axis : Axes)
        if (Axis.Variable != Except)
          Values = eliminateVariable(Values, Axis.Variable);
      return Values;
    };
    auto Project = [&](unsigned Onto) {
      return Without(Without(Without(Points, K.Rows, Onto), K.Columns, Onto),
                     K.Reduction, Onto);
    };
    Set Exists = Project(NoIndex), Outer = In.Known & Exists, Box = Outer;
    if (provenEmpty(Outer))
      return {};
    for (Kernel::Axis &Axis :
         concat<Kernel::Axis>(K.Rows, K.Columns, K.Reduction)) {
      VariableBounds Bounds =
          boundsOf(Project(Axis.Variable), Axis.Variable, Outer);
      Axis.Range = rangeFor(Bounds, Axis.Variable);
      Box = Box & Bounds.Enforced;
    }
    K.Faces = facesOf(Points, Box);
    if (!K.Faces.empty()) {
      K.RowFaces = facesOf(Without(Points, K.Columns), Box);
      K.ColumnFaces = facesOf(Without(Points, K.Rows), Box);
      K.OutputFaces = facesOf(Without(Points, K.Reduction), Box);
    }
    for (const Expr &Face :
         concat<Expr>(K.Faces, K.RowFaces, K.ColumnFaces, K.OutputFaces)) {
      checkMagnitude(Face);
      Expr Slope = Face.slope(K.Reduction[0].Variable).value_or(2);
      if (K.Rows.size() + K.Columns.size() + K.Reduction.size() != 3 ||
          std::abs(Slope.value()) > 1)
        return fail(ReasonKind::IllegalSchedule,
                    "a kernel's domain has a slanted face");
    }

    const Statement &Stmt = S.Statements[Node.Statement];
    std::optional<Instance> Body = lowerInstance(S, Stmt, Pinned, Box, Layouts);
    if (!Body || !isPolyhedron(Points))
      return fail(ReasonKind::IllegalSchedule,
                  "a kernel does not cover its instances");
    Call.Body = std::move(*Body);
    reservePackingSpace(Stmt, K.Blocks);
    share(Node, Call);
    return guarded(conditionFor(Exists, In.Known), std::move(Call));
  }

  const Scop &S;
  const Plan &P;
  std::map<unsigned, Layout> Layouts;
  std::map<unsigned, double> Magnitudes;
  Program Lowered;
  std::optional<Reason> Failure;
};

} // namespace

Result<Program> lowerPlan(const Scop &S, const Plan &P) {
  return Lowering(S, P).run();
}

} // namespace polly
