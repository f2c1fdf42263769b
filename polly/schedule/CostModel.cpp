#include "polly/schedule/CostModel.h"

#include "polly/machine/Calibration.h"
#include "polly/model/Rewrite.h"
#include "polly/schedule/MemoryWalk.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>

using namespace llvm;

namespace polly {
namespace {

using Kind = Operation::Kind;

/// What a core sustains, in instructions for each cycle.
struct Rates {
  explicit Rates(const Family &Core)
      : Loads(Core.LoadPorts), Stores(Core.StorePorts),
        Arithmetic(MultiplyPorts +
                   OtherPortUse * (Core.VectorPorts - MultiplyPorts)),
        Instructions(IssueUse * Core.IssueWidth),
        Window(WindowUse * Core.Window) {}

  double Loads, Stores, Arithmetic, Instructions;
  /// How many instructions ahead it finds independent work.
  double Window;
};

double latencyOf(const Operation &Op, const Family &Core) {
  const double Cycles[] = {0,
                           1,
                           IntegerMultiplyLatency,
                           Core.MultiplyAddLatency,
                           Core.DivideLatency,
                           IntegerDivideLatency,
                           CallLatency};
  return Op.K == Kind::Compute  ? Cycles[static_cast<unsigned>(Op.info().Cost)]
         : Op.K == Kind::Select ? 1
                                : 0;
}

/// Whether \p Load seems to get what \p Store left in the iteration before, of
/// a statement's own loop.
bool mayReadEarlierStore(const Statement &Stmt, const Operation &Load,
                         const Operation &Store) {
  return Load.K == Kind::Load &&
         Stmt.Accesses[Load.Source].Array ==
             Stmt.Accesses[Store.Source].Array &&
         (Load.Operands.empty() ||
          Load.Operands.back() != Store.Operands.back());
}

class BodyCost {
public:
  BodyCost(const Scop &S, const Target &Machine,
           const std::map<unsigned, Destination> &Destinations, const Body &B)
      : S(S), Machine(Machine), B(B), Walk(S, Destinations, B) {
    for (const Level &L : B.Levels) {
      if (L.Lanes > 1)
        Vector = L;
      else if (L.Copies > 1 && B.IsWavefront)
        Rows = L.Copies;
      else if (L.Copies > 1)
        Jam = L;
    }
    if (B.IsReorderable && Vector.Lanes == 1) {
      Vector = B.Levels.back();
      Vector.Lanes = std::max(1U, Machine.VectorBytes /
                                      B.Pieces.front()->Whole->BytesInSum);
      Vector.Copies = 4;
      ReductionCycles = HorizontalSumCycles;
    }
  }

  double cycles() {
    double Instances = 1;
    for (double Count : Walk.Trips)
      Instances *= Count;
    double Wide = perInstance(Vector, Jam);
    // What does not fill a vector runs one iteration at a time.
    double Span = Vector.Lanes > 1 ? Walk.Points[Vector.Dimension] : 1;
    bool IsKnown = B.Pieces.front()->Bounded & only(Vector.Dimension);
    // A short loop whose bounds move is half as long on average, at any length.
    if (IsKnown && Span <= 32 && B.Pieces.front()->Coupled[Vector.Dimension]) {
      IsKnown = false;
      Span /= 2;
    }
    bool HasSingleVectors = IsKnown || !B.IsReorderable;
    double Narrowest = HasSingleVectors ? Vector.Lanes : Vector.width();
    // LLVM follows a wide loop with one of shorter vectors.
    if (B.IsOriginal && Vector.Lanes > 1 &&
        !(B.Pieces.front()->Bounded & only(Vector.Dimension)))
      Narrowest = std::min<double>(Vector.Lanes, EpilogueLanes);
    double Rest = IsKnown ? std::fmod(Span, Narrowest) : (Narrowest - 1) / 2;
    if (Span < Narrowest)
      Rest = Span;
    // So do the ends of inner loops whose bounds differ between the lanes.
    for (const Level &L : reverse(B.Levels)) {
      if (L.Lanes > 1 || Vector.Lanes == 1 || ReductionCycles > 0)
        break;
      if (B.Pieces.front()->Coupled[Vector.Dimension] & only(L.Dimension))
        Rest = std::max(Rest, Vector.width() / 2.0 * Span /
                                  std::max(Walk.Points[L.Dimension], Span));
    }
    double Share = Vector.Lanes > 1 ? std::min(Rest / Span, 1.0) : 0;
    double Compute =
        Instances *
        (Share == 0 ? Wide : (1 - Share) * Wide + Share * perInstance({}, Jam));
    double Memory = Walk.cycles(Machine, Vector, Jam);
    return std::max(Compute, Memory) +
           ShorterPartShows * std::min(Compute, Memory);
  }

private:
  /// The cycles for which the loops of a compound statement wait for their
  /// recurrences. Multiplies \p Runs by their trips, and notes which operations
  /// have idle lanes.
  double waitingInLoops(const BodyProfile &Profile, const Level &Vector,
                        const Level &Jam, MutableArrayRef<double> Runs,
                        BitVector &IsMasked) const {
    const std::vector<Operation> &All = Profile.Source->Operations;
    double Cycles = 0;
    // Outer loops end later.
    for (auto [First, Last, Diverges] : reverse(Profile.OwnLoops)) {
      bool HasMask = Vector.Lanes > 1 && (Diverges & only(Vector.Dimension));
      bool HasRests = Jam.Copies > 1 && (Diverges & only(Jam.Dimension));
      // What does not move is hoisted.
      BitVector Moves(All.size());
      for (unsigned Number = First; Number < Last; ++Number) {
        const Operation &Op = All[Number];
        Moves[Number] =
            Op.K >= Kind::Repeat || Op.setsErrno() ||
            any_of(Op.Operands, [&](unsigned Own) { return Moves[Own]; });
        if (Moves[Number])
          Runs[Number] *= OwnLoopTrips * (HasMask ? LongestLane : 1);
      }
      if (HasMask)
        IsMasked |= Moves;
      double Longest = 0;
      auto Follow = [&, End = Last](unsigned From, unsigned To) {
        std::vector<double> Since(All.size(), -HUGE_VAL);
        Since[From] = 0;
        for (unsigned Number = From + 1; Number < End; ++Number)
          for (unsigned Operand : All[Number].Operands)
            Since[Number] =
                std::max(Since[Number],
                         Since[Operand] + latencyOf(All[Number], Machine.Core));
        Longest = std::max(Longest, Since[To]);
      };
      for (unsigned Place = 1; Place < All[Last].Operands.size(); Place += 2)
        Follow(All[Last].Operands[Place], All[Last].Operands[Place + 1]);
      for (unsigned Store = First; Store < Last; ++Store)
        for (unsigned Load = First; All[Store].K == Kind::Store && Load < Store;
             ++Load)
          if (mayReadEarlierStore(*Profile.Source, All[Load], All[Store]))
            Follow(Load, All[Store].Operands[0]);
      Cycles += Runs[First] * Longest *
                (HasRests ? ShortestLane + Jam.Copies * (1 - ShortestLane) : 1);
    }
    return Cycles;
  }

  double perInstance(const Level &Vector, const Level &Jam) const {
    // On x86, what is left beside the counter, its bound and the stack pointer.
    constexpr double PointerRegisters = 12, CaseInstructions = 4;
    double Loads = 0, Stores = 0, Arithmetic = 0, Slow = 0, Waiting = 0,
           Collisions = 0;
    double Width = Vector.width() * Jam.Copies;
    size_t Depth = B.Levels.size();
    // One instruction multiplies or subtracts narrow integers, and sums them.
    bool SumsLanes = !B.IsOriginal && Vector.Lanes > 1 &&
                     B.SerialOperations > 0 &&
                     B.Pieces.front()->Whole->IsNarrowSum;
    // LLVM leaves no loop around a single vector.
    DimensionSet Known = B.Pieces.front()->Bounded;
    if ((B.IsOriginal || SumsLanes) && Depth > 1 && Vector.Lanes > 1 &&
        (Known & only(Vector.Dimension)) && Walk.Sweeps[Depth - 1].Trips <= 1)
      --Depth;
    unsigned Inner = Depth == 0 ? 0 : B.Levels[Depth - 1].Dimension;
    double InnerTrips = Depth == 0 ? 1 : Walk.Sweeps[Depth - 1].Trips;
    if (Vector.Lanes == 1 && Depth > 0 && B.Levels.back().Lanes > 1)
      InnerTrips *= B.Levels.back().width();
    bool IsUnrolled = B.IsOriginal && InnerTrips <= 16 &&
                      (Known & only(Inner)) &&
                      (Vector.Lanes == 1 || Depth < B.Levels.size() ||
                       Walk.Trips[Inner] <= 16);
    double Live = 0, Pointers = 0, Recurrence = B.Recurrence;
    if (Vector.Lanes > 1)
      Arithmetic += B.SerialOperations;
    else if (B.SerialOperations > 0)
      Recurrence /= B.Levels.back().width();
    for (const PieceProfile *P : B.Pieces) {
      const BodyProfile &Profile = B.profileOf(*P, Vector.Lanes > 1);
      std::vector<double> Runs(Profile.Varies.size(), 1);
      BitVector IsMasked(Runs.size());
      Waiting += waitingInLoops(Profile, Vector, Jam, Runs, IsMasked);
      for (const auto &[Number, Op, Varies, IsSkippable] :
           enumerate(Profile.Source->Operations, Profile.Varies,
                     Profile.IsSkippable)) {
        bool IsGuarded =
            Op.Predicate != NoIndex &&
            (IsMasked[Number] ||
             !Profile.Source->Operations[Op.Predicate].isLoopPredicate());
        bool IsWide = Vector.Lanes > 1 && (Varies & only(Vector.Dimension));
        double Count = Runs[Number] / (IsWide ? Vector.Lanes : Vector.width());
        if (!(Varies & only(Jam.Dimension)))
          Count /= Jam.Copies;
        double Scalarized = IsWide ? Vector.Lanes : 1;
        // LLVM moves no branch out of a loop, and nothing that sets errno.
        if (!(Varies & only(Inner)) && Op.Predicate == NoIndex &&
            !Op.setsErrno())
          Count /= InnerTrips;
        // Without a profile, a plan must also win if the original's branch
        // always skips it. Trials would show if that spares it the recurrence.
        double Taken = Op.Frequency.guess();
        if (Taken == 0 && S.Allowed.Trials &&
            Op.info().Cost == CostClass::FloatDivide)
          Taken = TakenShare;
        if (B.IsOriginal && IsSkippable && Vector.Lanes == 1) {
          Recurrence *= S.Allowed.Trials;
          Count *= Taken;
        } else if (!B.IsOriginal && IsSkippable && Profile.HasBranches) {
          Count *= std::min(1.0, Taken * Scalarized);
        }
        if (Op.isAccess()) {
          bool IsAlternative =
              Profile.Source->Accesses[Op.Source].IsAlternative;
          MemoryWalk::Stream Laid = Walk.streamOf(Profile.Accesses[Op.Source]);
          const auto &Strides = Laid.Access.Strides;
          bool StaysPut = Strides.empty() || Strides[Inner] == 0;
          if (Op.K == Kind::Store && (Laid.IsRegister || StaysPut))
            Live += Vector.Copies * Jam.Copies;
          if (Laid.IsRegister)
            continue;
          // Jammed rows share their neighbours. That shows in a flat tile: in a
          // deeper one, the rows of other planes crowd the first cache.
          bool IsShared = B.StepsInCache > 1 && Walk.Trips.size() <= 3 &&
                          (Varies & only(Jam.Dimension)) &&
                          (Laid.Access.Repeated & only(Jam.Dimension));
          Count /= IsShared ? Jam.Copies : 1;
          // A skewed tile starts anywhere, so its vectors straddle lines.
          if (B.StepsInCache > 1 && IsWide && Op.K == Kind::Load)
            Count *= 1 + static_cast<double>(Vector.Lanes * Laid.Access.Bytes) /
                             Machine.CacheLineBytes;
          if (Laid.Access.StartsRow && !StaysPut)
            Pointers +=
                Strides[Jam.Dimension] == 0 || IsShared ? 1 : Jam.Copies;
          // All but the first of the jammed rows follow a store to another.
          if (Op.K == Kind::Load && !StaysPut && Jam.Copies > 1 &&
              std::fabs(Strides[Jam.Dimension]) > Machine.CacheLineBytes &&
              any_of(Profile.Accesses, [&](const AccessProfile &A) {
                return A.IsWrite && A.Array == Laid.Access.Array;
              }))
            Collisions += Count * (Jam.Copies - 1) / Jam.Copies;
          // A subscript with cases takes a test or a division.
          bool HasCases =
              !StaysPut && std::fmod(Strides[Inner], Laid.Access.Bytes) != 0;
          Arithmetic += HasCases ? Count * CaseInstructions : 0;
          if (Op.K == Kind::Store && !Strides.empty() &&
              Strides[Jam.Dimension] == 0 && (Varies & only(Jam.Dimension)))
            Count /= Jam.Copies;
          double Stride = IsWide ? std::fabs(Strides[Vector.Dimension]) : 0;
          bool HasGaps = Stride > Laid.Access.Bytes &&
                         Stride <= 2 * WidestInterleave * Laid.Access.Bytes;
          if (Op.K == Kind::Store && StaysPut && !B.IsOriginal &&
              (Width == 1 || (HasGaps && Op.Predicate == NoIndex)))
            Count /= InnerTrips;
          if (!B.IsOriginal && Jam.Copies == 1 && Op.Predicate == NoIndex &&
              IsWide && isTransposed(Laid.Access, Vector, Inner) &&
              InnerTrips >= 2 * Vector.Lanes) {
            // Rows are transposed in registers, of which several copies have
            // too few.
            Arithmetic += Count * (1 + std::log2(Vector.Lanes));
            Count *= Vector.Copies > 1 ? 2 : 1;
          } else if (B.IsOriginal && !HasCases &&
                     Stride <= WidestInterleave * Laid.Access.Bytes) {
            Arithmetic += Stride > Laid.Access.Bytes ? Count : 0;
          } else if (!B.IsOriginal && !IsGuarded &&
                     Laid.Access.RecordFields > 1 &&
                     Stride == Laid.Access.RecordFields * Laid.Access.Bytes) {
            Arithmetic += Count * (Laid.Access.RecordFields - 1);
          } else if (Stride > Laid.Access.Bytes && Laid.Access.IsReadOnly &&
                     Stride <= WidestInterleave * Laid.Access.Bytes &&
                     std::fmod(Stride, Laid.Access.Bytes) == 0 && !IsGuarded) {
            Count *= Stride / Laid.Access.Bytes;
            Arithmetic += Count;
          } else if (Stride != 0 && Stride != Laid.Access.Bytes) {
            if (!B.IsOriginal && !IsGuarded && Laid.Access.Fields > 1) {
              Arithmetic += Count;
              Count /= Laid.Access.Fields;
            }
            // Each lane is inserted, and an address from a vector is extracted
            // first.
            Arithmetic += Count * Scalarized * (Laid.Access.IsIndirect ? 2 : 1);
            Count *= Scalarized;
            if (B.IsOriginal && Op.K == Kind::Load)
              Count *= Machine.Core.GatherCost;
            // A lane that may be off has a branch of its own.
            Arithmetic += IsGuarded ? Count * GuardedLaneInstructions : 0;
          }
          // Each turn of a wavefront moves to another row.
          Arithmetic += B.IsWavefront ? Count : 0;
          if (IsAlternative && !IsWide)
            Count /= B.IsOriginal ? 2 : 1;
          else if (IsGuarded)
            Count *= Op.K == Kind::Store && IsWide ? 4 : 2;
          (Op.K == Kind::Load ? Loads : Stores) += Count;
        } else if (Op.Code == Opcode::ComplexProduct) {
          // It runs only for a NaN, but LLVM's vectorizer stops at it.
          continue;
        } else if (Op.info().Cost == CostClass::FloatDivide) {
          Slow += Count * Machine.Core.DivideInterval;
        } else if (Op.info().Cost >= CostClass::IntegerDivide) {
          MathCall Math = Op.Math;
          if (B.IsOriginal && Math.Lanes == MathLanes::Own)
            Math.Lanes = MathLanes::Scalar;
          // Two vectors of an innermost loop share a call. Other copies gain
          // nothing, and each has a loop for the lanes that are left.
          constexpr double Shared = 0.9, PerCopy = 0.02;
          bool Shares = Vector.Copies == 2 && Vector.Dimension == Inner;
          if (Math.Lanes == MathLanes::Own)
            Count *= (Shares ? Shared : 1) +
                     PerCopy * (Jam.Copies * (Shares ? 1 : Vector.Copies) - 1);
          Slow += Count * Math.cycles(IsWide ? Vector.Lanes : 1,
                                      S.Types[Op.Type].Bytes,
                                      Machine.widestBytes());
        } else if (is_contained({VectorForm::Saturating, VectorForm::Rounding},
                                Op.info().Vector)) {
          Arithmetic +=
              Count * SaturationInstructions * (B.IsOriginal ? Scalarized : 1);
        } else if (Op.K != Kind::Input && Op.K < Kind::Repeat && !SumsLanes &&
                   (Op.K != Kind::Compute ||
                    Op.info().Cost != CostClass::Free)) {
          Arithmetic += Count * (Op.K == Kind::Test ? 2 : 1);
        }
      }
    }
    // Values that do not fit the registers go through the stack.
    double Spilled =
        std::max(0.0, Live - RegisterUse * Machine.VectorRegisters) / Width;
    Loads += Spilled + std::max(0.0, Pointers - PointerRegisters) / Width;
    Stores += Spilled;
    if (Recurrence > 0 && Live + OperandRegisters > Machine.VectorRegisters)
      Recurrence += ForwardingLatency;
    Rates Rate(Machine.Core);
    double Instructions =
        Loads + Stores + Arithmetic + LoopInstructions / Width;
    double Issue = std::max({Loads / Rate.Loads, Stores / Rate.Stores,
                             Arithmetic / Rate.Arithmetic,
                             Instructions / Rate.Instructions, Slow});
    // A short chain overlaps with the next one.
    double Overlap =
        std::max(1.0, Rate.Window / (InnerTrips * Instructions * Width));
    double Chains = Rows * Vector.width() *
                    (B.JamSharesChain ? std::min(Jam.Copies, 2U) : Jam.Copies);
    double Start = IsUnrolled ? 0 : Machine.Core.LoopStartCycles;
    if (B.IsOriginal && Vector.Lanes > 1 && !(Known & only(Vector.Dimension)))
      Start += VectorStartCycles;
    if (B.IsWavefront)
      InnerTrips = Rows;
    return std::max({Issue, Recurrence / Chains / Overlap, Waiting / Width}) +
           IssueShows * Issue + CollisionCycles * Collisions +
           (Start + ReductionCycles) / (InnerTrips * Width);
  }

  const Scop &S;
  const Target &Machine;
  const Body &B;
  MemoryWalk Walk;
  Level Vector, Jam;
  /// Of a wavefront, which share no loads.
  unsigned Rows = 1;
  double ReductionCycles = 0;
};

} // namespace

std::string nameOf(const Scop &S, const Level &L) {
  std::string Name = S.Loops[L.Loop].Name;
  if (L.TileSize)
    return Name + " in tiles of " + std::to_string(L.TileSize);
  if (L.Lanes > 1)
    Name += " in vectors of " + std::to_string(L.Lanes);
  return L.Copies > 1 ? Name + " jammed by " + std::to_string(L.Copies) : Name;
}

double CostModel::cyclesOf(const Body &B) const {
  return BodyCost(S, Machine, Destinations, B).cycles();
}

double CostModel::cyclesOf(const PieceProfile &P, const Contraction &C,
                           ArrayRef<Level> Outer) const {
  auto Extent = [&](ArrayRef<unsigned> Dimensions, double Multiple) {
    double Total = std::ceil(P.Trips[Dimensions.back()] / Multiple) * Multiple;
    for (unsigned D : Dimensions.drop_back())
      Total *= P.Trips[D];
    return Total;
  };
  double Rows = Extent(C.Rows, C.TileRows),
         Columns = Extent(C.Columns, C.tileColumns());
  double Depth = Extent(C.Reduction, 1), Calls = 1;
  for (const Level &L : Outer)
    Calls *= P.Trips[L.Dimension];
  const AccessProfile &Sum =
      P.Whole->Accesses[P.statement().Operations[C.Stores[0]].Source];
  double Output = Sum.Strides[C.Columns.back()] == Sum.Bytes
                      ? OutputCycles
                      : StridedOutputCycles;
  Rates Rate(Machine.Core);
  double Inner = 0;
  for (const auto &[Op, Varies] :
       zip(P.statement().Operations, P.Whole->Varies))
    if ((Op.K == Kind::Compute || Op.K == Kind::Select) &&
        (Varies & only(C.Rows.back())) && (Varies & only(C.Columns.back())))
      Inner += Op.info().Cost == CostClass::FloatDivide
                   ? Machine.Core.DivideInterval
                   : 1 / Rate.Arithmetic;
  // An operand under a test is packed lane by lane, each with a branch.
  auto Weight = [&](ArrayRef<unsigned> Operands) {
    double Sum = 0;
    for (unsigned Number : Operands)
      Sum += P.statement().Operations[Number].Predicate == NoIndex
                 ? 1
                 : GuardedLaneInstructions;
    return Sum;
  };
  double Packed =
      Rows * Weight(C.RowOperands) + Columns * Weight(C.ColumnOperands);
  return Calls * (Rows * Columns *
                      (Depth * std::max(Inner, 0.5) / C.JoinedSteps / C.Lanes +
                       Output * static_cast<double>(C.Stores.size())) +
                  Packed * Depth * Machine.Core.PackCycles + KernelCallCycles);
}

double CostModel::latencyFrom(const BodyProfile &Body, unsigned Access) const {
  std::vector<double> Arrival;
  double Longest = 0;
  for (const Operation &Op : Body.Source->Operations) {
    bool IsStart =
        Op.K == Kind::Load && Body.Elements->areSame(Op.Source, Access);
    double Ready = IsStart ? 0 : -HUGE_VAL;
    for (unsigned Operand : Op.Operands)
      Ready = std::max(Ready, Arrival[Operand] + latencyOf(Op, Machine.Core));
    Arrival.push_back(Ready);
    if (Op.K == Kind::Store)
      Longest = std::max(Longest, Ready);
  }
  return Longest;
}

} // namespace polly
