#include "polly/cost/BlockSummary.h"

#include "polly/loopir/Repeats.h"
#include "polly/loopir/Traversal.h"
#include "polly/machine/Calibration.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace polly::loopir;

namespace polly {

int64_t valueAt(const Expr &E, const Point &Values) {
  using Kind = Expr::Kind;
  if (E.isConstant())
    return E.value();
  if (E.kind() == Kind::Variable)
    return Values[E.value()];
  const std::vector<Expr> &Operands = E.operands();
  int64_t A = valueAt(Operands[0], Values);
  if (E.kind() == Kind::Select)
    return valueAt(Operands[A ? 1 : 2], Values);
  int64_t B = valueAt(Operands[1], Values);
  switch (E.kind()) {
  case Kind::Add:
    return static_cast<int64_t>(static_cast<uint64_t>(A) + B);
  case Kind::Mul:
    return static_cast<int64_t>(static_cast<uint64_t>(A) * B);
  case Kind::FloorDiv:
    return divideFloorSigned(A, std::max<int64_t>(B, 1));
  case Kind::Min:
  case Kind::And:
    return std::min(A, B);
  case Kind::Max:
  case Kind::Or:
    return std::max(A, B);
  case Kind::AtLeast:
    return A >= B;
  default:
    return A == B;
  }
}

namespace {

/// The same on every machine and in every process, which LLVM's hash is not.
uint64_t mixed(uint64_t Hash, uint64_t More) {
  Hash = (Hash ^ (Hash >> 29)) * 0xbf58476d1ce4e5b9 + More;
  return (Hash ^ (Hash >> 32)) * 0x94d049bb133111eb >> 1;
}

/// A point at which no two unrelated expressions are equal. Parameters are the
/// same for each \p Seed.
Point genericPoint(const Program &P, uint64_t Seed) {
  Point Values(P.Variables.size());
  for (auto [Number, Value] : enumerate(Values))
    Value = static_cast<int64_t>(
        mixed(is_contained(P.Parameters, VarId(Number)) ? 1 : Seed, Number) >>
        43);
  return Values;
}

/// An instruction of the block.
struct Slot {
  const Instance *Owner;
  const Instr *I;
  /// The place of its instance's first instruction among the slots.
  unsigned First;
  /// Of an access, with views resolved.
  BufferId Buffer{};
  Expr Offset = 0;
  /// The share of the runs in which it runs, and whether data may skip it.
  double Share = 1;
  bool IsData = false, MayIdle = false, IsRepeated = false;
};

/// A slot in one iteration.
struct Outcome {
  uint64_t Number = 0, Address = 0;
  double Ready = 0;
};

class Summarizer {
public:
  Summarizer(const Program &P, const Block &Body, const BlockContext &Around,
             const Target &Machine)
      : P(P), Body(Body), Around(Around), Machine(Machine) {}

  BlockSummary run() {
    if (Around.Loop)
      Varying.insert(numberOf(Around.Loop->Counter));
    for (const Let *Own : Around.Lets)
      if (instructionsFor(Own->Value))
        Varying.insert(numberOf(Own->Variable));
    for (const Stmt &S : Body) {
      if (const auto *Own = S.as<Instance>())
        addSlots(*Own);
      else
        forEachExpr(S, [&](const Expr &E) {
          Summary.Each.Other += instructionsFor(E).value_or(0);
        });
    }
    Point Values = genericPoint(P, 2);
    std::vector<Outcome> Before, Now;
    for (unsigned Turn = 0; Turn < 3; ++Turn) {
      for (const Let *Own : Around.Lets)
        Values[numberOf(Own->Variable)] = valueAt(Own->Value, Values);
      Before = std::exchange(Now, iterate(Values));
      if (Around.Loop)
        Values[numberOf(Around.Loop->Counter)] +=
            valueAt(Around.Loop->Step, Values);
    }
    count(Before, Now);
    Summary.Each.SlowCycles = std::max(Summary.Each.SlowCycles, Waiting);
    findLanes(Before, Now);
    findUpdate(Values);
    group();
    // Each stream needs its first address.
    Summary.Once.Other +=
        AddressInstructions * static_cast<double>(Summary.Groups.size());
    return std::move(Summary);
  }

private:
  /// Nothing if \p E is invariant. Strength reduction takes the linear parts.
  std::optional<double> instructionsFor(const Expr &E) const {
    using Kind = Expr::Kind;
    if (E.kind() == Kind::Variable && Varying.contains(E.value()))
      return 0;
    std::optional<double> Total;
    for (const Expr &Operand : E.operands())
      if (std::optional<double> Own = instructionsFor(Operand))
        Total = Total.value_or(0) + *Own;
    if (!Total || E.kind() == Kind::Add || E.kind() == Kind::Mul)
      return Total;
    bool Divides = E.kind() == Kind::FloorDiv && !E.operand(1).isConstant();
    return *Total + (Divides ? IntegerDivideLatency : 2);
  }

  Expr offsetOf(const Address &Place) const {
    bool IsRow = P[Place.Buffer].K == Buffer::Kind::Rows;
    return P.offsetOf(Place) + (IsRow ? Place.Subscripts[0] * FarStride : 0);
  }

  void locate(Slot &Own, const MemoryAccess &Access) const {
    Own.Buffer = Access.Place.Buffer;
    if (Access.IsIndirect) {
      // What is not known is taken to suit the source's order.
      ArrayRef<Expr> Terms = Access.AddressTerms;
      for (const Expr &Term :
           Terms.empty() ? ArrayRef(Own.Owner->Counters) : Terms.drop_front())
        Own.Offset = Own.Offset * (FarStride >> 8) + Term;
      Own.Offset = Terms.empty() ? Own.Offset * P.bytesOf(Own.I->T.Element)
                                 : Own.Offset * FarStride + Terms.front();
      return;
    }
    Own.Offset = offsetOf(Access.Place);
    if (auto Found = Around.Views.find(Own.Buffer);
        Found != Around.Views.end() &&
        P[Found->second->Then.Buffer].K != Buffer::Kind::Local) {
      const View &Alias = *Found->second;
      Own.Buffer = Alias.Then.Buffer;
      Own.Offset = Own.Offset + select(Alias.Condition, offsetOf(Alias.Then),
                                       offsetOf(Alias.Else));
    }
  }

  /// The cycles from one iteration of \p Loop to the next.
  double recurrenceOf(ArrayRef<Instr> Code, const RepeatParts &Loop) const {
    std::vector<double> Ready(Code.size());
    // A load that has not the address of a store is taken to follow that.
    std::map<BufferId, SmallVector<unsigned>> Stores;
    for (unsigned Place : seq(Loop.Head, Loop.Latch))
      if (Code[Place].is<Store>())
        Stores[accessOf(Code[Place])->Place.Buffer].push_back(Place);
    auto StoreBefore = [&](const Instr &I) -> std::optional<unsigned> {
      auto Found =
          I.is<Load>() ? Stores.find(accessOf(I)->Place.Buffer) : Stores.end();
      if (Found == Stores.end() || any_of(Found->second, [&](unsigned Place) {
            return is_contained(I.Operands, Code[Place].Operands.back());
          }))
        return std::nullopt;
      return Found->second.back();
    };
    double Longest = 0;
    for (unsigned Turn = 0; Turn < 3; ++Turn) {
      Longest = 0;
      for (unsigned Place : seq(Loop.Head, Loop.Latch)) {
        const auto *Op = std::get_if<Compute>(&Code[Place].Op);
        double Start = 0;
        for (ValueId Operand : Code[Place].Operands)
          Start = std::max(Start, Ready[numberOf(Operand)]);
        if (std::optional<ValueId> Mask = Code[Place].Predicate;
            Mask && Code[Place].T.Lanes > 1)
          Start = std::max(Start, Ready[numberOf(*Mask)] + MaskLatency);
        if (std::optional<unsigned> Earlier = StoreBefore(Code[Place]))
          Start = std::max(Start, Ready[*Earlier]);
        double Now = Start + (Op ? latencyOf(Op->Code, Machine.Core) : 1);
        if (Code[Place].is<Store>())
          Longest = std::max(Longest, Now - Ready[Place]);
        Ready[Place] = Now;
      }
      std::vector<double> Before = Ready;
      for (auto [Number, Next] : enumerate(Code[Loop.Latch].Operands)) {
        Ready[Loop.Start + 1 + Number] = Before[numberOf(Next)];
        Longest = std::max(Longest, Before[numberOf(Next)] -
                                        Before[Loop.Start + 1 + Number]);
      }
    }
    return Longest;
  }

  void addSlots(const Instance &Own) {
    unsigned First = Slots.size(), Skipped = 0;
    double SkippedShare = 1;
    // Of each Repeat around the instruction, for each run of the instance.
    SmallVector<double> Trips{1};
    auto IsData = [&](ValueId Value) {
      return Slots[First + numberOf(Value)].IsData;
    };
    for (auto [Place, I] : enumerate(Own.Code)) {
      Slot Next{&Own, &I, First};
      Next.IsData = accessOf(I) || any_of(I.Operands, IsData);
      Next.MayIdle = Skipped > 0 || (I.Predicate && IsData(*I.Predicate) &&
                                     Own[*I.Predicate].T.Lanes == 1);
      Next.Share = isRare(I) ? 0 : Skipped > 0 ? SkippedShare : 1;
      Skipped -= Skipped > 0;
      if (const auto *Loop = std::get_if<Repeat>(&I.Op)) {
        constexpr double Shares[] = {1, LongestLane, ShortestLane,
                                     1 - ShortestLane,
                                     LongestLane - ShortestLane};
        Trips.push_back(Trips.back() * OwnLoopTrips *
                        Shares[static_cast<unsigned>(Loop->Trips)]);
        Waiting +=
            Trips.back() * recurrenceOf(Own.Code, partsOf(Own.Code, Place));
      }
      // LLVM moves out of a loop what does not depend on it.
      Next.IsRepeated = Trips.size() > 1 &&
                        (isPartOfRepeat(I) || !isSpeculatable(I) ||
                         any_of(I.Operands, [&](ValueId Value) {
                           return Slots[First + numberOf(Value)].IsRepeated;
                         }));
      Next.Share *= Next.IsRepeated ? Trips.back() : 1;
      if (I.is<Again>())
        Trips.pop_back();
      if (const auto *Gate = std::get_if<Skip>(&I.Op)) {
        Skipped = Gate->Count;
        constexpr double Shares[] = {1, RareShare, 0};
        SkippedShare = Shares[static_cast<unsigned>(Gate->Runs)];
      }
      if (const MemoryAccess *Access = accessOf(I))
        locate(Next, *Access);
      Slots.push_back(std::move(Next));
    }
  }

  std::vector<Outcome> iterate(const Point &Values) {
    std::vector<Outcome> All;
    for (const Slot &Own : Slots) {
      const Instr &I = *Own.I;
      auto Operand = [&](ValueId Value) {
        return All[Own.First + numberOf(Value)];
      };
      Outcome Next{mixed(I.Op.index() + 1, I.T.Lanes)};
      auto Take = [&](uint64_t More) {
        Next.Number = mixed(Next.Number, More);
      };
      for (ValueId Value : I.Operands) {
        Take(Operand(Value).Number);
        Next.Ready = std::max(Next.Ready, Operand(Value).Ready);
      }
      if (I.Predicate)
        Take(Operand(*I.Predicate).Number);
      if (isPartOfRepeat(I))
        Take(++LoopValues);
      double Latency = 1;
      std::visit(
          Overloaded{[&](const Input &Op) { Take(numberOf(Op.Number)); },
                     [&](const Index &Op) { Take(valueAt(Op.Value, Values)); },
                     [&](const Ramp &Op) { Take(valueAt(Op.Base, Values)); },
                     [&](const Extract &Op) { Take(Op.Lane); },
                     [&](const Shuffle &Op) { for_each(Op.Lanes, Take); },
                     [&](const Prefetch &Op) {
                       Take(valueAt(P.offsetOf(Op.Place), Values));
                     },
                     [&](const Compute &Op) {
                       Take(numberOf(Op.Source));
                       Latency =
                           isIdle(Own) ? 0 : latencyOf(Op.Code, Machine.Core);
                     },
                     [](const auto &) {}},
          I.Op);
      Next.Ready += Latency * Own.Share;
      if (accessOf(I)) {
        Next.Address = mixed(
            mixed(numberOf(Own.Buffer) + 1, valueAt(Own.Offset, Values)),
            accessOf(I)->IsIndirect ? Operand(I.Operands.back()).Number : 0);
        if (!hasResult(I)) {
          Memory[Next.Address] = Operand(I.Operands[0]);
          Next.Number = mixed(Next.Address, 1);
        } else if (auto Found = Memory.find(Next.Address);
                   Found != Memory.end()) {
          Next = {Found->second.Number, Next.Address, Found->second.Ready};
        } else {
          Take(Next.Address);
        }
      }
      All.push_back(Next);
    }
    return All;
  }

  /// Without a profile, a plan must also win if data always skips a call.
  static bool isIdle(const Slot &Own) {
    const auto *Op = std::get_if<Compute>(&Own.I->Op);
    return Own.MayIdle && Op && !Op->Math.IsExpected &&
           infoOf(Op->Code).Cost > CostClass::FloatDivide;
  }

  ValueShape shapeOf(const Instr &I) const {
    const ValueType &Element = P.Types[numberOf(I.T.Element)];
    return {I.T.Lanes, Element.Bytes,
            Element.IsPlainNumber && Element.Name.front() != 'i'};
  }

  InstructionMix mixOfAccess(const Slot &Own) const {
    const Instr &I = *Own.I;
    const Expr &Stride = accessOf(I)->LaneStride;
    ValueShape Shape = shapeOf(I);
    InstructionMix Mix;
    if (Around.Registers.count(Own.Buffer))
      return Mix;
    double Count =
        accessesFor(Shape, P[Own.Buffer].K == Buffer::Kind::Local, Machine);
    int64_t Step =
        Stride.isConstant() ? Stride.value() / Shape.ElementBytes : 0;
    if (accessOf(I)->IsIndirect &&
        (*Own.Owner)[I.Operands.back()].T.Lanes > 1) {
      Mix.Arithmetic = Count;
      Count = Shape.Lanes * Machine.Core.GatherCost;
    } else if (Shape.Lanes > 1 && Step != 1) {
      bool IsShuffled = Step == -1 || (hasResult(I) && Step != 0 &&
                                       std::abs(Step) <= WidestInterleave);
      Count = IsShuffled ? Count * static_cast<double>(std::abs(Step))
                         : Shape.Lanes;
      // A narrow lane is loaded first, and then inserted. One that is stored
      // is extracted, and then leaves the vector unit.
      bool TakesTwo = !IsShuffled && (Shape.ElementBytes < 4 || !hasResult(I));
      Mix.Arithmetic = Count * (TakesTwo ? 2 : 1);
    }
    if (I.Predicate && Shape.Lanes > 1 && !hasResult(I))
      Count *= MaskedStoreCost;
    (hasResult(I) ? Mix.Loads : Mix.Stores) = Count;
    Mix.Other = instructionsFor(Own.Offset).value_or(0);
    if (accessOf(I)->Overlap == Aliasing::Checked)
      Mix.Other +=
          Count * HazardInstructions * static_cast<double>(P.Hazards.size());
    return Mix;
  }

  InstructionMix mixOf(const Slot &Own) const {
    const Instr &I = *Own.I;
    if (accessOf(I))
      return mixOfAccess(Own);
    ValueShape Shape = shapeOf(I);
    InstructionMix Mix = polly::mixOf(Opcode::Add, Shape, Machine);
    auto Shuffles = [&](double Count) {
      Mix = {};
      Mix.Arithmetic = Count;
    };
    std::visit(
        Overloaded{
            [&](const Input &) { Mix = {}; }, [&](const Zero &) { Mix = {}; },
            [&](const Repeat &) { Mix = {}; },
            [&](const Carried &) { Mix = {}; },
            [&](const Again &) { Mix = {}; }, [&](const After &) { Mix = {}; },
            [&](const Index &Op) {
              Mix.Other = instructionsFor(Op.Value).value_or(0) + 1;
            },
            [&](const Broadcast &) {
              Shuffles(accessOf((*Own.Owner)[I.Operands[0]]) ? 0 : 1);
            },
            [&](const Extract &Op) { Shuffles(Op.Lane > 0); },
            [&](const Assemble &) { Shuffles(Shape.Lanes - 1); },
            [&](const AnyLane &) { Shuffles(1); },
            [&](const LaneSum &) { Shuffles(2 * LaneSumInstructions); },
            [&](const Dot &) {
              Mix = polly::mixOf(Opcode::Mul, Shape, Machine);
            },
            [&](const Prefetch &) { Mix = {1}; },
            [&](const CheckRange &) {
              Mix.Other = HazardInstructions *
                          (2 + static_cast<double>(P.Hazards.size()));
            },
            [&](const Compute &Op) {
              Mix = polly::mixOf(Op.Code, Shape, Machine, Op.Math);
              Mix.SlowCycles *= !isIdle(Own);
            },
            [](const auto &) {}},
        I.Op);
    return Mix;
  }

  void count(ArrayRef<Outcome> Before, ArrayRef<Outcome> Now) {
    DenseSet<uint64_t> Seen;
    bool HasLoops = contains<For>(Body);
    double Sums = 0;
    for (auto [Own, Old, New] : zip(Slots, Before, Now)) {
      const Instr &I = *Own.I;
      const auto *Op = std::get_if<Compute>(&I.Op);
      if (accessOf(I) && !hasResult(I))
        Summary.Recurrence =
            std::max(Summary.Recurrence, New.Ready - Old.Ready);
      if (!Seen.insert(New.Number).second)
        continue;
      bool IsHoisted = Around.Loop && !I.Predicate &&
                       !(Op && setsErrno(Op->Code)) &&
                       (accessOf(I) ? Old.Address == New.Address && !HasLoops
                                    : Old.Number == New.Number);
      InstructionMix Mix = mixOf(Own);
      Mix.Other += I.Predicate ? 2 : 0;
      Summary.Size += Mix.count();
      (IsHoisted ? Summary.Once : Summary.Each).add(Mix, Own.Share);
      if (ValueShape Shape = shapeOf(I); IsHoisted && accessOf(I) &&
                                         !hasResult(I) &&
                                         (Shape.Lanes > 1 || Shape.IsFloat))
        Sums += Shape.parts(Machine);
    }
    // Sums that do not fit the registers go through the stack.
    if (double Spilled = Sums + OperandRegisters - Machine.VectorRegisters;
        Spilled > 0) {
      Summary.Each.add({1, 1}, Spilled);
      Summary.Recurrence += ForwardingLatency;
    }
    if (!Around.Loop)
      Summary.Recurrence = 0;
  }

  /// Runs one iteration twice.
  void findUpdate(const Point &Values) {
    Memory.clear();
    std::vector<Outcome> First = iterate(Values), Second = iterate(Values);
    for (auto [Own, Old, New] : zip(Slots, First, Second)) {
      if (!accessOf(*Own.I) || hasResult(*Own.I) ||
          New.Ready - Old.Ready <= Summary.UpdateLatency)
        continue;
      Summary.UpdateLatency = New.Ready - Old.Ready;
      Summary.Updated = Own.Offset;
    }
  }

  void findLanes(ArrayRef<Outcome> Before, ArrayRef<Outcome> Now) {
    unsigned Widest = 1;
    for (auto [Own, Old, New] : zip(Slots, Before, Now)) {
      const Instr &I = *Own.I;
      const auto *Op = std::get_if<Compute>(&I.Op);
      if (!Around.Loop || I.T.Lanes > 1 || I.is<Repeat>())
        return;
      if (Op && (infoOf(Op->Code).Vector != VectorForm::Lanewise ||
                 (New.Ready > Old.Ready && !Op->IsReorderable)))
        return;
      if (!accessOf(I))
        continue;
      Widest = std::max(Widest, shapeOf(I).ElementBytes);
      std::optional<Expr> Stride =
          Own.Offset.slope(numberOf(Around.Loop->Counter));
      if (accessOf(I)->IsIndirect || !Stride || !Stride->isConstant() ||
          std::abs(Stride->value()) > shapeOf(I).ElementBytes)
        return;
    }
    Summary.LanesByLLVM = std::max(1U, Machine.VectorBytes / Widest);
  }

  void group() {
    Point Here = genericPoint(P, 2), There = genericPoint(P, 3);
    std::map<std::tuple<BufferId, uint64_t, int64_t>, unsigned> Known;
    std::set<std::pair<unsigned, int64_t>> Members;
    for (const Slot &Own : Slots) {
      const MemoryAccess *Access = accessOf(*Own.I);
      if (!Access || Own.Share == 0 || Around.Registers.count(Own.Buffer))
        continue;
      int64_t Offset = valueAt(Own.Offset, Here);
      Expr LaneStride = Own.I->T.Lanes > 1 ? Access->LaneStride : 0;
      auto [Entry, IsNew] = Known.try_emplace(
          {Own.Buffer,
           static_cast<uint64_t>(valueAt(Own.Offset, There)) - Offset,
           valueAt(LaneStride, Here)},
          Summary.Groups.size());
      if (IsNew)
        Summary.Groups.push_back({Own.Buffer,
                                  {},
                                  P.bytesOf(Own.I->T.Element),
                                  Own.I->T.Lanes,
                                  LaneStride});
      AccessGroup &Group = Summary.Groups[Entry->second];
      Group.IsWritten |= !hasResult(*Own.I);
      if (Members.emplace(Entry->second, Offset).second)
        Group.Offsets.push_back(Own.Offset);
    }
    for (const Slot &Own : Slots)
      if (const auto *Ahead = std::get_if<Prefetch>(&Own.I->Op))
        for (AccessGroup &Group : Summary.Groups)
          Group.IsPrefetched |= Group.Buffer == Ahead->Place.Buffer;
  }

  /// Between rows whose places are not known.
  static constexpr int64_t FarStride = (1 << 20) + 64 * 257;

  const Program &P;
  const Block &Body;
  const BlockContext &Around;
  const Target &Machine;
  DenseSet<int64_t> Varying;
  std::vector<Slot> Slots;
  /// What was last stored, by address.
  std::map<uint64_t, Outcome> Memory;
  /// For the recurrences of the Repeats.
  double Waiting = 0;
  /// Makes each value of those a new one.
  uint64_t LoopValues = 0;
  BlockSummary Summary;
};

} // namespace

BlockSummary summarize(const Program &P, const Block &Body,
                       const BlockContext &Around, const Target &Machine) {
  return Summarizer(P, Body, Around, Machine).run();
}

} // namespace polly
