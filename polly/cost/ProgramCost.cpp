#include "polly/cost/ProgramCost.h"

#include "polly/cost/Traffic.h"
#include "polly/loopir/Traversal.h"
#include "polly/machine/Calibration.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>

using namespace llvm;
using namespace polly::loopir;

namespace polly {

/// As LLVM will.
static void unrollShortLoops(Block &Body, const CompiledLoops &Compiled) {
  rewrite(Body, [&](Stmt &S, Block &Out) {
    const auto *Loop = S.as<For>();
    if (!Loop || Loop->Hint != LoopHint::Unroll || !Loop->Step.isConstant() ||
        !Loop->Range.count().isConstant() || Compiled.count(Loop->Counter))
      return false;
    for (int64_t Done = 0; Done < Loop->Range.count().value();
         Done += Loop->Step.value()) {
      Block Copy = Loop->Body;
      substitute(Copy, Loop->Counter, Loop->Range.Min + Done);
      std::move(Copy.begin(), Copy.end(), std::back_inserter(Out));
    }
    return true;
  });
}

static bool steers(const For &Loop) {
  SmallVector<unsigned> Moving{numberOf(Loop.Counter)};
  auto Moves = [&](const Expr &E) {
    return any_of(Moving, [&](unsigned Variable) { return E.uses(Variable); });
  };
  bool Found = false;
  forEachStmt(Loop.Body, [&](const Stmt &S) {
    if (const auto *Own = S.as<Let>(); Own && Moves(Own->Value))
      Moving.push_back(numberOf(Own->Variable));
    else if (const auto *Inner = S.as<For>())
      Found |= Moves(Inner->Range.count());
    else if (const auto *Branch = S.as<If>())
      Found |= Moves(Branch->Condition);
  });
  return Found;
}

/// What LLVM's vectorizer makes of a loop around \p Body.
static std::vector<CompiledLoop> vectorized(const BlockSummary &Body) {
  constexpr int64_t Interleave = 4;
  std::vector<CompiledLoop> Forms;
  for (int64_t Vectors : {Interleave, int64_t(1), int64_t(0)}) {
    CompiledLoop &Form = Forms.emplace_back();
    Form.Iterations = std::max<int64_t>(Vectors * Body.LanesByLLVM, 1);
    Form.Body.Other = LoopInstructions;
    Form.Body.add(Body.Each, std::max(static_cast<double>(Vectors), 1.0));
    Form.Recurrence = Body.Recurrence;
    Form.StartCycles = Vectors && Body.Recurrence > 0 ? LaneSumCycles : 0;
  }
  return Forms;
}

ProgramCost::ProgramCost(Program Lowered, const Target &Machine,
                         const CompiledLoops &Compiled)
    : P(std::move(Lowered)), Machine(Machine), Loops(1) {
  unrollShortLoops(P.Body, Compiled);
  Loops[0].Forms.emplace_back();
  addBlock(P.Body, {}, {}, Compiled);
}

unsigned ProgramCost::addBlock(const Block &Body, BlockContext Around,
                               BlockNode Node, const CompiledLoops &Compiled) {
  unsigned Number = Blocks.size();
  Blocks.emplace_back();
  for (const Stmt &S : Body) {
    if (const auto *Own = S.as<Let>())
      Around.Lets.push_back(Own);
    else if (const auto *Alias = S.as<View>())
      Around.Views[Alias->Buffer] = Alias;
    else if (const auto *Room = S.as<Allocate>();
             Room && Room->In == Allocate::Space::Registers)
      Around.Registers.insert(Room->Buffer);
    if (S.as<Instance>() || S.as<View>() || S.as<Allocate>())
      continue;
    BlockNode Inner{{}, {}, Node.Loop, Node.Definitions};
    Inner.Definitions.push_back(&S);
    if (S.as<Let>())
      Node.Definitions.push_back(&S);
    BlockNode::Step Next{&S, {}};
    if (const auto *Loop = S.as<For>())
      Next.Bodies.push_back(addLoop(*Loop, Around, Inner, Compiled));
    else
      forEachBody(S, [&](const Block &Own) {
        Next.Bodies.push_back(addBlock(Own, Around, Inner, Compiled));
      });
    Node.Steps.push_back(std::move(Next));
  }
  Node.Summary = summarize(P, Body, Around, Machine);
  Blocks[Number] = std::move(Node);
  return Number;
}

unsigned ProgramCost::addLoop(const For &Loop, BlockContext Around,
                              BlockNode Node, const CompiledLoops &Compiled) {
  LoopNode Own;
  Own.Parent = Node.Loop;
  Own.Source = &Loop;
  Own.Steers = steers(Loop);
  Own.IsInnermost = !contains<For>(Loop.Body);
  if (auto Found = Compiled.find(Loop.Counter); Found != Compiled.end()) {
    Own.Forms = Found->second;
    Own.HasBodies = true;
  } else if (Loops[Node.Loop].HasBodies && Loop.Range.count().isConstant()) {
    Own.HasBodies = true;
  } else {
    Own.Forms.emplace_back().Body.Other = LoopInstructions;
  }
  unsigned Number = Node.Loop = Loops.size();
  Loops.push_back(std::move(Own));
  Around.Loop = &Loop;
  Around.Lets.clear();
  unsigned First = addBlock(Loop.Body, Around, std::move(Node), Compiled);

  LoopNode &Made = Loops[Number];
  const BlockSummary &Body = Blocks[First].Summary;
  if (!Made.HasBodies && Loop.Hint == LoopHint::Vectorize &&
      Body.LanesByLLVM > 1 && Blocks.size() == First + 1) {
    Made.Forms = vectorized(Body);
    Made.HasBodies = true;
  }
  if (Made.IsInnermost && !Made.Forms.empty())
    for (const BlockNode &Inner : drop_begin(Blocks, First))
      readInnermost(Made, Inner.Summary, Compiled.count(Loop.Counter));
  return First;
}

void ProgramCost::readInnermost(LoopNode &Loop, const BlockSummary &Body,
                                bool IsByLLVM) {
  // One that LLVM's own IR does not show goes through memory.
  if (CompiledLoop &Scalar = Loop.Forms.back();
      Scalar.Iterations == 1 && Body.Recurrence > 2 * Scalar.Recurrence)
    Scalar.Recurrence = Body.Recurrence + (IsByLLVM ? ForwardingLatency : 0);
  for (const AccessGroup &Group : Body.Groups)
    if (std::optional<Expr> Stride =
            Group.Offsets[0].slope(numberOf(Loop.Source->Counter));
        Stride && !Stride->isConstant())
      Loop.Strides.emplace_back(*Stride, Group.ElementBytes);

  const For *Around = Loops[Loop.Parent].Source;
  if (!Around)
    return;
  unsigned Outer = numberOf(Around->Counter);
  if (Body.UpdateLatency > 0 && !Body.Updated.uses(Outer) &&
      Body.Updated.uses(numberOf(Loop.Source->Counter)) &&
      (Around->Step.is(1) || !Loop.Source->Range.Min.uses(Outer)))
    Loop.EntryLatency = Body.UpdateLatency + ForwardingLatency;
  if (!IsByLLVM || Loop.Source->Range.count().uses(Outer))
    return;
  for (const AccessGroup &Written : Body.Groups)
    for (const AccessGroup &Other : Body.Groups)
      if (Written.IsWritten && &Other != &Written &&
          Other.Buffer == Written.Buffer)
        Loop.Checked.emplace_back(Written.Offsets[0], Other.Offsets[0]);
}

/// The walk for one set of sizes.
class Evaluation {
public:
  Evaluation(const ProgramCost &Model, const Point &Start)
      : Model(Model), Core(Model.Machine.Core), Start(Start), Values(Start),
        Blocks(Model.Blocks.size()), Loops(Model.Loops.size()) {}

  double run() {
    constexpr unsigned MostSamples = 81;
    walk(0, 1, MostSamples);
    std::vector<double> Memory = memoryByLoop();
    double Total = Overhead;
    for (auto [Node, Seen, Waiting] : zip(Model.Loops, Loops, Memory)) {
      double Busy = Seen.Code.cycles(Core);
      for (auto [Form, Use] : zip(Node.Forms, Seen.Forms)) {
        InstructionMix Mix = Node.HasBodies ? InstructionMix() : Seen.Code;
        Mix.add(Form.Body, Use.Trips);
        Busy = (Node.HasBodies ? Busy : 0) + cyclesOf(Form, Use, Mix);
      }
      Busy = std::max(Busy, Node.EntryLatency * Seen.Entries);
      Total += std::max(Busy, Waiting) + WaitingShows * std::min(Busy, Waiting);
    }
    return Total;
  }

private:
  struct Iteration {
    int64_t Number, Trips;
  };
  struct BlockTally {
    double Runs = 0;
    /// The sample that stood for the most runs.
    double Heaviest = 0;
    SmallVector<Iteration, 8> Path;
  };
  struct FormTally {
    double Entries = 0, Trips = 0;
  };
  struct LoopTally {
    double Entries = 0;
    InstructionMix Code;
    SmallVector<FormTally, 3> Forms;
  };

  double cyclesOf(const CompiledLoop &Form, FormTally Use,
                  const InstructionMix &Mix) const {
    if (Use.Entries == 0)
      return 0;
    // A short chain overlaps with that of the next entry.
    double Overlap = std::max(1.0, ChainWindows * Core.Window * Use.Entries /
                                       (Mix.count() + Use.Entries));
    double Issue = Mix.cycles(Core),
           Chain = Form.Recurrence * Use.Trips / Overlap;
    return std::max(Issue, Chain) + Use.Trips * Form.Mispredictions +
           Use.Entries * (Core.LoopEntryCycles + Form.StartCycles);
  }

  void walk(unsigned Number, double Weight, unsigned Samples) {
    const ProgramCost::BlockNode &Node = Model.Blocks[Number];
    BlockTally &Seen = Blocks[Number];
    Seen.Runs += Weight;
    if (Weight > Seen.Heaviest) {
      Seen.Heaviest = Weight;
      Seen.Path = Path;
    }
    if (!Model.Loops[Node.Loop].HasBodies) {
      InstructionMix &Code = Loops[Node.Loop].Code;
      Code.add(Node.Summary.Each, Weight);
      Code.add(Node.Summary.Once,
               Weight /
                   static_cast<double>(Path.empty() ? 1 : Path.back().Trips));
    }
    for (const auto &[S, Bodies] : Node.Steps) {
      define(*S, Values);
      if (const auto *Loop = S->as<For>()) {
        walkLoop(*Loop, Bodies[0], Weight, Samples);
      } else if (const auto *Branch = S->as<If>()) {
        walk(Bodies[valueAt(Branch->Condition, Values) ? 0 : 1], Weight,
             Samples);
      } else if (const auto *Team = S->as<Launch>();
                 Team && valueAt(Team->IsLarge, Values)) {
        Overhead += Weight * TeamStartCycles;
        walk(Bodies[0], Weight / LeastTeamGain, Samples);
      } else if (!Bodies.empty()) {
        Overhead += S->as<Attempt>() ? 0 : Weight * OutlineCycles;
        walk(Bodies[0], Weight, Samples);
      }
    }
  }

  /// One worker has all the work.
  static void define(const Stmt &S, Point &At) {
    if (const auto *Own = S.as<Let>()) {
      At[numberOf(Own->Variable)] = valueAt(Own->Value, At);
    } else if (const auto *Team = S.as<Launch>()) {
      At[numberOf(Team->Worker)] = 0;
      At[numberOf(Team->Workers)] = 1;
    } else if (const auto *Chunk = S.as<Claim>()) {
      At[numberOf(Chunk->First)] = 0;
      At[numberOf(Chunk->Last)] = valueAt(Chunk->Count, At) - 1;
    }
  }

  /// Whether the tests pass that LLVM puts before its vectors.
  bool entersVectors(const ProgramCost::LoopNode &Node) const {
    auto RangeOf = [&](const Expr &Offset) {
      Point At = Values;
      std::pair Range(INT64_MAX, INT64_MIN);
      for (Expr ExprRange::*End : {&ExprRange::Min, &ExprRange::Max}) {
        for (const For *Loop : {Model.Loops[Node.Parent].Source, Node.Source})
          At[numberOf(Loop->Counter)] = valueAt(Loop->Range.*End, At);
        int64_t Here = valueAt(Offset, At);
        Range = {std::min(Range.first, Here), std::max(Range.second, Here)};
      }
      return Range;
    };
    return none_of(Node.Checked, [&](const auto &Pair) {
      auto A = RangeOf(Pair.first), B = RangeOf(Pair.second);
      return A.first <= B.second && B.first <= A.second;
    });
  }

  void countTrips(unsigned Number, int64_t Left, double Weight) {
    const ProgramCost::LoopNode &Node = Model.Loops[Number];
    Loops[Number].Forms.resize(Node.Forms.size());
    Loops[Number].Entries += Weight;
    bool AreApart = Node.Forms.size() < 2 || entersVectors(Node);
    bool IsDense = all_of(Node.Strides, [&](const auto &Stride) {
      return valueAt(Stride.first, Values) == Stride.second;
    });
    for (auto [Form, Use] : zip(Node.Forms, Loops[Number].Forms)) {
      int64_t Trips = Left / Form.Iterations;
      if (Form.FixedTrips > 0)
        Trips = std::min(Trips, Form.FixedTrips);
      bool IsPassedOver = !AreApart || (!IsDense && Form.NeedsUnitStrides);
      if (Trips == 0 || (IsPassedOver && &Form != &Node.Forms.back()))
        continue;
      Left -= Trips * Form.Iterations;
      Use.Entries += Weight;
      Use.Trips += Weight * static_cast<double>(Trips);
    }
  }

  void walkLoop(const For &Loop, unsigned Body, double Weight,
                unsigned Samples) {
    int64_t First = valueAt(Loop.Range.Min, Values),
            Last = valueAt(Loop.Range.Max, Values),
            Step = std::max<int64_t>(valueAt(Loop.Step, Values), 1);
    if (Last < First)
      return;
    int64_t Trips = (Last - First) / Step + 1;
    unsigned Number = Model.Blocks[Body].Loop;
    countTrips(Number, Trips, Weight);
    auto Sample = [&](double Place, double Share, unsigned Inside) {
      Path.push_back({static_cast<int64_t>(Place), Trips});
      Values[numberOf(Loop.Counter)] = First + Path.back().Number * Step;
      walk(Body, Weight * Share, Inside);
      Path.pop_back();
    };
    auto Count = static_cast<double>(Trips);
    if (!Model.Loops[Number].Steers || Trips == 1 || Samples < 2)
      return Sample((Count - 1) / 2, Count, Samples);
    // Gauss's two points are exact for a triangle or a pyramid. The last
    // iteration may have a partial tile.
    constexpr double GaussPoint = 0.2113;
    if (Trips == 2) {
      Sample(0, 1, Samples / 2);
    } else {
      for (double Place : {GaussPoint, 1 - GaussPoint})
        Sample(Place * (Count - 1), (Count - 1) / 2, Samples / 3);
    }
    Sample(Count - 1, 1, Samples / 3);
  }

  /// The strides come from a step in each loop, from the heaviest sample.
  BlockAccesses accessesOf(const ProgramCost::BlockNode &Node,
                           const BlockTally &Seen) const {
    BlockAccesses Found;
    Found.Runs = Seen.Runs;
    std::vector<Point> Points{Start};
    Points.reserve(Seen.Path.size() + 1);
    for (const Stmt *S : Node.Definitions) {
      const auto *Loop = S->as<For>();
      if (Loop)
        Points.push_back(Points[0]);
      for (Point &At : Points) {
        define(*S, At);
        if (!Loop)
          continue;
        auto [Number, Trips] = Seen.Path[Points.size() - 2];
        if (&At == &Points.back())
          Number += Number + 1 < Trips ? 1 : -1;
        At[numberOf(Loop->Counter)] =
            valueAt(Loop->Range.Min, At) + Number * valueAt(Loop->Step, At);
      }
    }
    for (const Iteration &Own : Seen.Path)
      Found.Trips.push_back(static_cast<double>(Own.Trips));
    for (unsigned Loop = Node.Loop; Loop != 0; Loop = Model.Loops[Loop].Parent)
      Found.Loops.insert(Found.Loops.begin(), Loop);
    auto At = [&](const Expr &E, const Point &Where) {
      return static_cast<double>(valueAt(E, Where));
    };
    for (const AccessGroup &Group : Node.Summary.Groups) {
      BlockAccesses::Stream &Own = Found.Streams.emplace_back();
      Own.Group = &Group;
      Own.LaneStride = std::fabs(At(Group.LaneStride, Points[0]));
      for (const Expr &Offset : Group.Offsets)
        Own.Offsets.push_back(At(Offset, Points[0]));
      for (const Point &Moved : drop_begin(Points))
        Own.Strides.push_back(
            std::fabs(At(Group.Offsets[0], Moved) - Own.Offsets[0]));
      sort(Own.Offsets);
    }
    return Found;
  }

  std::vector<double> memoryByLoop() const {
    constexpr double Negligible = 1e-3;
    double Most = 0;
    for (const BlockTally &Seen : Blocks)
      Most = std::max(Most, Seen.Runs);
    std::vector<BlockAccesses> All;
    for (auto [Node, Seen] : zip(Model.Blocks, Blocks))
      if (Seen.Runs > Negligible * Most && Node.Loop != 0 &&
          !Node.Summary.Groups.empty())
        All.push_back(accessesOf(Node, Seen));
    std::vector<double> ByLoop(Loops.size());
    for (auto [Own, Cycles] : zip(All, memoryCycles(All, Model.Machine))) {
      unsigned Loop = Own.Loops.back();
      while (Model.Loops[Loop].Forms.empty())
        Loop = Model.Loops[Loop].Parent;
      ByLoop[Loop] += Cycles;
    }
    return ByLoop;
  }

  const ProgramCost &Model;
  const Family &Core;
  const Point &Start;
  Point Values;
  SmallVector<Iteration, 8> Path;
  std::vector<BlockTally> Blocks;
  std::vector<LoopTally> Loops;
  double Overhead = 0;
};

double ProgramCost::instructions() const {
  double Count = 0;
  for (const BlockNode &Node : Blocks)
    Count += Node.Summary.Size;
  return Count;
}

double ProgramCost::cyclesAt(const Point &Parameters) const {
  // What data decides is taken to be true.
  Point Values = Parameters;
  Values.resize(P.Variables.size(), 1);
  if (P.MaxWorkers)
    Values[numberOf(*P.MaxWorkers)] = 1;
  if (!valueAt(P.Precondition, Values))
    return HUGE_VAL;
  return Evaluation(*this, Values).run() + (P.Scratch ? ScratchCycles : 0);
}

} // namespace polly
