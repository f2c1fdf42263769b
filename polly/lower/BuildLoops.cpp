#include "polly/lower/BuildLoops.h"

#include "polly/loopir/Traversal.h"
#include "polly/lower/Bounds.h"
#include "polly/lower/Instances.h"
#include "polly/lower/WavefrontLanes.h"
#include "polly/model/IslExpr.h"
#include "polly/model/Rewrite.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"
#include <set>

using namespace llvm;
using namespace polly::isl;
using namespace polly::loopir;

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
  /// By statement, in a vector loop.
  std::map<unsigned, OrderedTail> Tails = {};
  /// That of the innermost loop.
  VarId Counter{};
  /// Statements that run in other iterations of the loops around.
  std::set<unsigned> Absent = {};
};

Block guarded(const Expr &Condition, Block Body) {
  if (Condition.is(1) || Body.empty())
    return Body;
  Block Branch;
  Branch.emplace_back(If{Condition, std::move(Body)});
  return Branch;
}

Block single(Stmt Own) {
  Block Body;
  Body.push_back(std::move(Own));
  return Body;
}

class LoopBuilder {
public:
  LoopBuilder(const Scop &S, const Plan &P, const Layouts &Temporaries)
      : S(S), P(P), Temporaries(Temporaries),
        Lowered(declarationsOf(S, P.VariableCount)) {
    for (auto [Number, Size] : enumerate(S.Parameters))
      Magnitudes[Number] = std::max(-static_cast<double>(Size.Min),
                                    static_cast<double>(Size.Max));
  }

  Result<Program> run() {
    Scope Outermost{S.Context, {}, {}, {}};
    for (const auto &[Number, Stmt] : enumerate(S.Statements))
      Outermost.Pinned[Number] = Outermost.Confined[Number] =
          universeOf(Stmt.Domain);
    Lowered.Body = lower(P.Root, Outermost);
    if (failed(S.Ctx))
      return whyFailed(S.Ctx, "code generation", "-polly-codegen-computeout");
    if (Failure)
      return *Failure;
    return std::move(Lowered);
  }

private:
  Block fail(ReasonKind Kind, const char *Message) {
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

  Block lower(const ScheduleNode &Node, const Scope &In) {
    if (Failure || failed(S.Ctx) ||
        (Node.isLeaf() && In.Absent.count(Node.Statement)))
      return {};
    if (!Node.Callee.empty())
      return single(Opaque{Node.Callee});
    if (Node.K == ScheduleNode::Kind::Loop)
      return lowerLoop(Node, In);
    if (Node.isLeaf())
      return Node.Blocks ? lowerContraction(Node, *Node.Blocks, In)
                         : lowerLeaf(Node, In);
    Block Sequence;
    for (const ScheduleNode &Child : Node.Children)
      for (Stmt &Part : lower(Child, In))
        Sequence.push_back(std::move(Part));
    return Sequence;
  }

  Block lowerLeaf(const ScheduleNode &Node, const Scope &In) {
    Set Runs = parametersOf(current(In, Node.Statement, Node.Instances));
    const Statement *Stmt = &S.Statements[Node.Statement];
    Statement Interior;
    if (auto Found = In.Inside.find(Node.Statement); Found != In.Inside.end()) {
      Interior = specialize(*Stmt, Found->second, S.Context);
      Stmt = &Interior;
    }
    auto Tail = In.Tails.find(Node.Statement);
    std::optional<LoweredInstance> Own = lowerInstance(
        *Stmt, In.Pinned.at(Node.Statement), In.Known, Temporaries, Lowered,
        Tail == In.Tails.end() ? OrderedTail() : Tail->second);
    if (!Own)
      return fail(ReasonKind::IllegalSchedule,
                  "the schedule does not order all instances");
    if (Own->Body.Code.empty())
      return {};
    for (const Instr &I : Own->Body.Code)
      if (const auto *Test = std::get_if<Index>(&I.Op);
          Test && I.T.Element == Boolean)
        checkMagnitude(Test->Value);
    return guarded(conditionFor(Runs, In.Known), single(std::move(Own->Body)));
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

  /// Statements that take turns, as in the even and the odd steps of a time
  /// loop, get a copy of the loop each. Nothing if they do not.
  std::optional<Block> unswitch(const ScheduleNode &Node,
                                const InstanceSets &Instances,
                                const Scope &Outer) {
    Scope First = Outer, Others = Outer;
    Set Turn;
    for (const auto &[Number, Own] : Instances) {
      if (Instances.size() < 2 || Node.Wave ||
          keep(isl_set_involves_locals, Own) != isl_bool_true)
        return std::nullopt;
      Set Runs = parametersOf(current(Outer, Number, Own)) & Outer.Known;
      if (!Turn)
        Turn = Runs;
      if (provenSubset(Runs, Turn))
        Others.Absent.insert(Number);
      else if (provenEmpty(Runs & Turn))
        First.Absent.insert(Number);
      else
        return std::nullopt;
    }
    if (First.Absent.size() == Outer.Absent.size())
      return std::nullopt;
    Block Both = lowerLoop(Node, First);
    for (Stmt &Part : lowerLoop(Node, Others))
      Both.push_back(std::move(Part));
    return Both;
  }

  Block lowerLoop(const ScheduleNode &Node, const Scope &Outer) {
    InstanceSets Instances = instancesUnder(Node);
    for (unsigned Number : Outer.Absent)
      Instances.erase(Number);
    if (Instances.empty())
      return {};
    if (std::optional<Block> Turns = unswitch(Node, Instances, Outer))
      return std::move(*Turns);
    Scope In = Outer;
    In.Counter = VarId(Node.Variable);
    Set Values;
    for (const auto &[Number, Own] : Instances) {
      Set Here =
          equal(Node.Position.at(Number), variableOn(Own, Node.Variable));
      Set Needed = parametersOf(current(Outer, Number, Own) & Here);
      // Which tiles exist exactly is costly to say, and inner loops test it.
      if (keep(isl_set_involves_locals, Here) == isl_bool_true)
        Needed = take(isl_set_remove_divs, Needed);
      Values = Values ? Values | Needed : Needed;
      if (DimensionSet Along =
              Node.Lanes > 1 ? dimensionsOf(Node.Position.at(Number)) : 0;
          has_single_bit(Along))
        In.Tails[Number] =
            orderedTail(S.Statements[Number], AccessTable(S.Statements[Number]),
                        countr_zero(Along));
      if (Node.Step == 1)
        In.Pinned[Number] = In.Pinned[Number] & Here;
      else
        In.Confined[Number] =
            In.Confined[Number] & currentIteration(Node, Number);
    }
    VariableBounds Bounds = boundsOf(Values, Node.Variable, Outer.Known);
    For Loop{VarId(Node.Variable), rangeFor(Bounds, Node.Variable), Node.Step};
    Lowered.Variables[Node.Variable] =
        Node.Name + (Node.Step > 1 ? TileSuffix : "");
    Loop.IsParallel = Node.IsParallel;
    Loop.JoinsRows = Node.JoinsRows;
    if (Node.MayHaveGaps)
      Loop.Resume = nextInParts(Values, Node.Variable, Outer.Known);
    checkMagnitude(Loop.Resume.value_or(0));
    In.Known = Outer.Known & Bounds.Guard &
               reachedBySteps(Bounds.Enforced, Node.Variable,
                              Loop.Resume ? 1 : Node.Step);
    if (provenEmpty(In.Known))
      return {};
    Loop.Body = lower(Node.body(), In);
    if (Loop.Body.empty())
      return {};

    Expr Runs = conditionFor(Bounds.Guard & Bounds.AnyPart, Outer.Known);
    if (Node.Wave)
      return guarded(Runs, lowerWavefront(*Node.Wave, Loop, Instances, Outer));
    std::optional<Interior> Inside;
    Set Middle = Node.Lanes > 1 ? leaveBorders(Node, Instances, In) : Set();
    if (Middle && !provenEmpty(In.Known)) {
      // The counter still takes the values of the whole loop.
      SaveAndRestore Whole(Magnitudes[Node.Variable]);
      Inside = {rangeFor(boundsOf(Middle & Bounds.Enforced, Node.Variable,
                                  Outer.Known),
                         Node.Variable),
                lower(Node.body(), In)};
    }
    // Copies can only run together if they take the same path.
    const Block &Widened = Inside ? Inside->Body : Loop.Body;
    auto IsUniform = [&](const Stmt &Part) {
      return !controlUses(Part, Loop.Counter);
    };
    if (Node.width() > 1 &&
        (any_of(Widened, IsUniform) ||
         (Node.Lanes > 1 && contains<For>(Widened))) &&
        !contains<Contract>(Widened))
      Loop.Group = {Node.Lanes, Node.Copies, Lowered.addVariable("slot"),
                    std::move(Inside)};
    // The bounds of a loop that the original skips may be far apart.
    return guarded(Runs, single(std::move(Loop)));
  }

  Block lowerWavefront(const Wavefront &Wave, const For &Steps,
                       const InstanceSets &Instances, const Scope &Outer) {
    auto Inner = find_if(Instances, [&](const auto &Entry) {
      return S.Statements[Entry.first].Loops == Wave.Cases.front().Loops;
    });
    Block Wide = widenWavefront(Wave, Steps, Outer.Counter,
                                Outer.Pinned.at(Inner->first), Outer.Known,
                                Temporaries, Lowered);
    return Wide.empty() ? single(Steps) : Wide;
  }

  /// How many tiles of \p Width the loops \p Dimensions have, up to \p Most.
  Expr tilesIn(const Statement &Stmt, ArrayRef<unsigned> Dimensions,
               int64_t Width, int64_t Most) const {
    Expr Total = 1;
    for (unsigned D : Dimensions) {
      Expr Extent =
          rangeOf(dimensionOn(Stmt.Domain, D), Stmt.Domain, S.Context).count();
      if (D == Dimensions.back())
        Extent = ceilDiv(Extent, Width);
      Total = minimum(Total * minimum(maximum(Extent, 1), Most), Most);
    }
    return Total;
  }

  /// All of a Contract but its loops.
  void describeBlocks(const Statement &Stmt, const Contraction &C,
                      ArrayRef<ValueId> Values, Contract &Product) const {
    Product.BlockDepth = C.BlockDepth;
    Product.Lanes = C.Lanes;
    Product.JoinedSteps = Product.Faces.empty() ? C.JoinedSteps : 1;
    for (unsigned Load : C.Accumulators)
      Product.Accumulators.push_back(Values[Load]);
    Expr Depth = tilesIn(Stmt, C.Reduction, 1, C.BlockDepth);
    auto Describe = [&](Contract::Side &Side, ArrayRef<unsigned> Dimensions,
                        ArrayRef<unsigned> Operands, unsigned Width,
                        int64_t Tiles) {
      int64_t Bytes = 0;
      for (unsigned Number : Operands) {
        Side.Operands.push_back(Values[Number]);
        Bytes += S.Types[Stmt.Operations[Number].Type].Bytes;
      }
      // The flag of a gate, see Panels.h.
      bool HasFlag = &Side == &Product.Rows &&
                     Stmt.Operations[Operands.back()].Type == BooleanType;
      Side.Width = Width;
      Side.BlockTiles = Tiles;
      Side.PackedBytes = Depth * tilesIn(Stmt, Dimensions, Width, Tiles) *
                         (Bytes * Width + HasFlag);
    };
    Describe(Product.Rows, C.Rows, C.RowOperands, C.TileRows, C.BlockRowTiles);
    Describe(Product.Columns, C.Columns, C.ColumnOperands, C.tileColumns(),
             C.BlockColumnTiles);
  }

  Block lowerContraction(const ScheduleNode &Node, const Contraction &C,
                         Scope In) {
    using Axis = Contract::Axis;
    const Statement &Stmt = S.Statements[Node.Statement];
    Contract K;
    K.IsParallel = Node.IsParallel;
    Set &Pinned = In.Pinned[Node.Statement];
    for (auto [Axes, Dimensions] : {std::pair(&K.Rows.Axes, &C.Rows),
                                    std::pair(&K.Columns.Axes, &C.Columns),
                                    std::pair(&K.Reduction, &C.Reduction)}) {
      for (unsigned D : *Dimensions) {
        Axes->push_back({Lowered.addVariable(S.Loops[Stmt.Loops[D]].Name), {}});
        Pinned =
            Pinned & equal(dimensionOn(Pinned, D),
                           variableOn(Pinned, numberOf(Axes->back().Counter)));
      }
    }
    Set Points = parametersOf(current(In, Node.Statement, Node.Instances));
    auto Without = [](Set Values, ArrayRef<Axis> Axes,
                      const Axis *Except = nullptr) {
      for (const Axis &Own : Axes)
        if (&Own != Except)
          Values = eliminateVariable(Values, numberOf(Own.Counter));
      return Values;
    };
    auto Project = [&](const Axis *Onto) {
      return Without(
          Without(Without(Points, K.Rows.Axes, Onto), K.Columns.Axes, Onto),
          K.Reduction, Onto);
    };
    Set Exists = Project(nullptr), Outer = In.Known & Exists, Box = Outer;
    if (provenEmpty(Outer))
      return {};
    for (Axis &Own : concat<Axis>(K.Rows.Axes, K.Columns.Axes, K.Reduction)) {
      VariableBounds Bounds =
          boundsOf(Project(&Own), numberOf(Own.Counter), Outer);
      Own.Range = rangeFor(Bounds, numberOf(Own.Counter));
      Box = Box & Bounds.Enforced;
    }

    K.Faces = facesOf(Points, Box);
    if (!K.Faces.empty()) {
      K.Rows.Faces = facesOf(Without(Points, K.Columns.Axes), Box);
      K.Columns.Faces = facesOf(Without(Points, K.Rows.Axes), Box);
      K.OutputFaces = facesOf(Without(Points, K.Reduction), Box);
    }
    for (const Expr &Face :
         concat<Expr>(K.Faces, K.Rows.Faces, K.Columns.Faces, K.OutputFaces)) {
      checkMagnitude(Face);
      Expr Slope = Face.slope(numberOf(K.Reduction[0].Counter)).value_or(2);
      if (C.Rows.size() + C.Columns.size() + C.Reduction.size() != 3 ||
          std::abs(Slope.value()) > 1)
        return fail(ReasonKind::IllegalSchedule,
                    "a kernel's domain has a slanted face");
    }
    std::optional<LoweredInstance> Own =
        lowerInstance(Stmt, Pinned, Box, Temporaries, Lowered);
    if (!Own || !isPolyhedron(Points))
      return fail(ReasonKind::IllegalSchedule,
                  "a kernel does not cover its instances");
    K.Update = std::move(Own->Body);
    describeBlocks(Stmt, C, Own->Values, K);
    return guarded(conditionFor(Exists, In.Known), single(std::move(K)));
  }

  const Scop &S;
  const Plan &P;
  const Layouts &Temporaries;
  std::map<unsigned, double> Magnitudes;
  Program Lowered;
  std::optional<Reason> Failure;
};

} // namespace

Program declarationsOf(const Scop &S, unsigned Variables) {
  Program P;
  P.Types = S.Types;
  P.Variables.resize(Variables);
  for (auto [Number, Size] : enumerate(S.Parameters)) {
    P.Variables[Number] = Size.Name;
    if (Size.isSize())
      P.Parameters.push_back(VarId(Number));
    for (int64_t Value : Size.Likely.guess())
      P.Likely.push_back({VarId(Number), Value});
  }
  for (const Array &A : S.Arrays)
    P.Buffers.push_back({A.K == Array::Kind::Temporary ? Buffer::Kind::Local
                         : A.K == Array::Kind::Rows    ? Buffer::Kind::Rows
                                                       : Buffer::Kind::Array,
                         A.Name, A.Strides, A.TableOffset});
  for (const auto &[Array, Bytes] : S.Hazards)
    P.Hazards.push_back({BufferId(Array), Bytes});
  return P;
}

Result<Program> buildLoops(const Scop &S, const Plan &P,
                           const Layouts &Temporaries) {
  return LoopBuilder(S, P, Temporaries).run();
}

} // namespace polly
