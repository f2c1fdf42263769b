#include "polly/loopir/Interpreter.h"

#include "polly/loopir/Barriers.h"
#include "polly/loopir/Repeats.h"
#include "polly/loopir/Transactions.h"
#include "polly/loopir/Traversal.h"
#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/STLExtras.h"
#include <numeric>

using namespace llvm;

namespace polly::loopir {

namespace {

/// One for each lane.
using Lanes = SmallVector<uint64_t, 4>;

constexpr int64_t NoWorker = -1, SeveralWorkers = -2;

struct Cell {
  std::optional<uint64_t> Value;
  /// The Launch, or the stretch between barriers, in which these touched it.
  int64_t Launch = 0, Writer = NoWorker, Reader = NoWorker;
};

struct Memory {
  std::string Name;
  bool IsLocal = false;
  /// Of a local with a size.
  std::optional<int64_t> Bytes;
  std::map<std::pair<int64_t, int64_t>, Cell> Cells;
  bool IsShared = false;
};

struct Pointer {
  std::shared_ptr<Memory> Into;
  int64_t Row = 0, Offset = 0;
};

class Interpreter {
public:
  Interpreter(const Program &P, ArrayRef<int64_t> Sizes, int64_t Workers)
      : P(P), Variables(P.Variables.size()), Workers(Workers) {
    for (auto [Variable, Size] : zip(P.Parameters, Sizes))
      set(Variable, Size);
    if (P.MaxWorkers)
      set(*P.MaxWorkers, Workers);
    for (const Buffer &Own : P.Buffers)
      Starts.push_back({std::make_shared<Memory>(
          Memory{Own.Name, Own.K == Buffer::Kind::Local, {}, {}})});
    if (P.Scratch)
      run(*P.Scratch);
    if (P.Device) {
      run(P.Device->Mirror);
      run(P.Device->OnDevice);
      Global = Starts[numberOf(P.Device->OnDevice.Buffer)].Into.get();
    }
  }

  void run(const Block &Body) {
    for (const Stmt &S : Body)
      run(S);
  }

  Execution Result;
  std::string Problem;

private:
  void run(const Stmt &S) {
    if (Problem.empty() && !IsAbandoned)
      std::visit([this](const auto &Node) { this->run(Node); }, S.Node);
  }

  void fail(const Twine &Message) {
    if (Problem.empty())
      Problem = Message.str();
  }

  int64_t valueOf(const Expr &E) const {
    return static_cast<int64_t>(E.evaluate([&](unsigned Variable) {
      return static_cast<double>(Variables[Variable]);
    }));
  }
  void set(VarId Variable, int64_t Value) {
    Variables[numberOf(Variable)] = Value;
  }

  Pointer locate(const Address &Place) const {
    const Buffer &Own = P[Place.Buffer];
    Pointer At = Starts[numberOf(Place.Buffer)];
    // Without strides, each list of subscripts is an element of its own.
    if (Own.Strides.empty())
      for (const Expr &Subscript : Place.Subscripts)
        At.Row = At.Row * 4096 + valueOf(Subscript);
    else
      At.Offset += valueOf(P.offsetOf(Place));
    if (Own.K == Buffer::Kind::Rows)
      At.Row = valueOf(Place.Subscripts.front());
    return At;
  }

  Cell &touch(const Pointer &At, int64_t Bytes, bool IsWrite) {
    Memory &Into = *At.Into;
    if (Into.Bytes && (At.Offset < 0 || At.Offset + Bytes > *Into.Bytes))
      fail("offset " + Twine(At.Offset) + " is outside '" + Into.Name + "'");
    if (!Into.IsLocal)
      Result.Touched.insert({Into.Name, At.Row, At.Offset});
    Cell &Own = Into.Cells[{At.Row, At.Offset}];
    if (Worker == NoWorker)
      return Own;
    if (int64_t Epoch = Into.IsShared ? Barriers : Launches;
        Own.Launch != Epoch)
      Own = {Own.Value, Epoch};
    auto IsOther = [&](int64_t Who) {
      return Who != NoWorker && Who != Worker;
    };
    if (IsOther(Own.Writer) || (IsWrite && IsOther(Own.Reader)))
      fail("two workers touch offset " + Twine(At.Offset) + " of '" +
           Into.Name + "'");
    if (IsWrite)
      Own.Writer = Worker;
    else
      Own.Reader = IsOther(Own.Reader) ? SeveralWorkers : Worker;
    return Own;
  }

  uint64_t load(const Pointer &At, int64_t Bytes) {
    std::optional<uint64_t> Value = touch(At, Bytes, /*IsWrite=*/false).Value;
    if (!Value && At.Into->IsLocal)
      fail("offset " + Twine(At.Offset) + " of '" + At.Into->Name +
           "' was never written");
    return Value.value_or(hash_combine(At.Into->Name, At.Row, At.Offset));
  }

  void store(const Pointer &At, int64_t Bytes, uint64_t Value) {
    touch(At, Bytes, /*IsWrite=*/true).Value = Value;
    if (!At.Into->IsLocal)
      Result.Written[Result.Stores.emplace_back(At.Into->Name, At.Row,
                                                At.Offset)] = Value;
  }

  /// The rank stands for the value.
  void setErrno(ArrayRef<Expr> Rank) {
    std::vector<int64_t> Digits;
    for (const Expr &Digit : Rank)
      Digits.push_back(valueOf(Digit));
    HighestRank = std::max(HighestRank, Digits);
    Result.Written[{"errno", 0, 0}] = hash_combine_range(HighestRank);
  }

  void noteDeviceAccess(const Instr &I, const Pointer &At) {
    if (At.Offset % accessOf(I)->Alignment != 0)
      fail("offset " + Twine(At.Offset) + " of '" + At.Into->Name +
           "' is misaligned");
    if (At.Into.get() == Global)
      Traffic.note(I, Worker % Running->Threads, At.Offset,
                   P.bytesOf(I.T.Element) * I.T.Lanes);
  }

  uint64_t evaluate(const Instr &I, ArrayRef<Lanes> Values, unsigned Lane) {
    auto Of = [&](ValueId Value) {
      const Lanes &Own = Values[numberOf(Value)];
      return Own[Own.size() == 1 ? 0 : Lane];
    };
    auto Operand = [&](unsigned Place) { return Of(I.Operands[Place]); };
    auto Whole = [&]() -> const Lanes & {
      return Values[numberOf(I.Operands[0])];
    };
    if (I.Predicate && !Of(*I.Predicate))
      return 0;
    if (const MemoryAccess *Access = accessOf(I)) {
      int64_t Bytes = P.bytesOf(I.T.Element);
      Pointer At = locate(Access->Place);
      // A few elements, so that indirect accesses collide.
      At.Offset = (Access->IsIndirect
                       ? static_cast<int64_t>(Of(I.Operands.back()) % 5) * Bytes
                       : At.Offset) +
                  Lane * valueOf(Access->LaneStride);
      if (Running && Lane == 0)
        noteDeviceAccess(I, At);
      // Some addresses stand for those in a hazard, and name its first bytes.
      if (is_contained({Aliasing::Possible, Aliasing::Checked},
                       Access->Overlap) &&
          Of(I.Operands.back()) % 13 == 0) {
        IsAbandoned |= Access->Overlap == Aliasing::Checked;
        At = Starts[numberOf(P.Hazards.front().Buffer)];
        At.Offset = valueOf(P.Hazards.front().Bytes.Min);
      }
      if (hasResult(I))
        return load(At, Bytes);
      store(At, Bytes, Operand(0));
      return 0;
    }
    uint64_t Bits = std::visit(
        Overloaded{
            [&](const Input &Op) -> uint64_t { return hash_value(Op.Number); },
            [&](const Index &Op) -> uint64_t { return valueOf(Op.Value); },
            [&](const Ramp &Op) -> uint64_t {
              return valueOf(Op.Base) + Lane * valueOf(Op.Stride);
            },
            [&](const Broadcast &) { return Operand(0); },
            [&](const Extract &Op) { return Whole()[Op.Lane]; },
            [&](const Assemble &) { return Operand(Lane); },
            [&](const Shuffle &Op) {
              size_t Picked = Op.Lanes[Lane], Width = Whole().size();
              return Values[numberOf(I.Operands[Picked / Width])]
                           [Picked % Width];
            },
            [&](const LaneSum &) {
              return std::accumulate(Whole().begin(), Whole().end(),
                                     uint64_t(0));
            },
            [&](const AnyLane &) -> uint64_t {
              return is_contained(Whole(), 1);
            },
            [&](const Select &) { return Operand(Operand(0) ? 1 : 2); },
            [&](const NonNegative &) -> uint64_t {
              return static_cast<int64_t>(Operand(0)) >= 0;
            },
            [&](const Differs &) -> uint64_t {
              return Operand(0) != Operand(1);
            },
            [&](const Join &) -> uint64_t {
              return hash_combine_range(map_range(I.Operands, Of));
            },
            [&](const Dot &) { return Operand(0) + Operand(1) * Operand(2); },
            [&](const Xor &) { return Operand(0) ^ Operand(1); },
            [&](const Minus &) { return Operand(0) - Operand(1); },
            [&](const PointerAdd &) { return Operand(0) + Operand(1); },
            [&](const Plus &) -> uint64_t {
              return I.Operands.empty() ? 0 : Operand(0) + Operand(1);
            },
            [&](const Compute &Op) -> uint64_t {
              if (Op.Code == Opcode::Add && Op.IsReorderable)
                return Operand(0) + Operand(1);
              hash_code Hash = hash_combine(Op.Code, Op.Source);
              for (ValueId Value : I.Operands)
                Hash = hash_combine(Hash, Of(Value));
              if (size_t Digits = Op.Rank.size() / I.T.Lanes;
                  Digits > 0 && Hash % 7 == 0)
                setErrno(ArrayRef(Op.Rank).slice(Lane * Digits, Digits));
              return Hash;
            },
            [](const auto &) -> uint64_t { return 0; }},
        I.Op);
    return I.T.Element == Boolean ? Bits & 1 : Bits;
  }

  void run(const Instance &Own) {
    if (Worker != NoWorker)
      ++Result.Shares[Own.Name][Worker];
    std::vector<Lanes> Values(Own.Code.size());
    run(Own.Code, 0, Own.Code.size(), Values);
    if (Own.Defines)
      set(*Own.Defines, static_cast<int64_t>(Values.back()[0]));
  }
  void run(ArrayRef<Instr> Code, unsigned Place, unsigned End,
           std::vector<Lanes> &Values) {
    for (unsigned SkippedEnd = 0; Place < End && !IsAbandoned; ++Place) {
      const Instr &I = Code[Place];
      if (I.is<Repeat>()) {
        RepeatParts Loop = partsOf(Code, Place);
        run(Code, Loop, Values);
        Place = Loop.End - 1;
        continue;
      }
      Lanes Next;
      for (unsigned Lane = 0; Lane < I.T.Lanes; ++Lane)
        Next.push_back(Place < SkippedEnd ? 0 : evaluate(I, Values, Lane));
      if (const auto *Gate = std::get_if<Skip>(&I.Op);
          Gate && !Values[numberOf(I.Operands[0])][0])
        SkippedEnd = Place + 1 + Gate->Count;
      Values[Place] = std::move(Next);
    }
  }
  void run(ArrayRef<Instr> Code, const RepeatParts &Loop,
           std::vector<Lanes> &Values) {
    // A test is a hash, so it fails every other time unless it is invariant.
    constexpr unsigned MostTrips = 200;
    auto OperandOf = [&](unsigned Place, unsigned Number = 0) {
      return Values[numberOf(Code[Place].Operands[Number])];
    };
    std::optional<ValueId> Entry = Code[Loop.Start].Predicate;
    bool Runs = !Entry || Values[numberOf(*Entry)][0];
    std::vector<Lanes> Next;
    for (unsigned Place = Loop.Start + 1; Place < Loop.Head; ++Place)
      Next.push_back(OperandOf(Place));
    for (unsigned Trip = 0; Runs; ++Trip) {
      if (Trip == MostTrips)
        return fail("a loop does not end");
      copy(Next, Values.begin() + Loop.Start + 1);
      run(Code, Loop.Head, Loop.Test, Values);
      if (IsAbandoned || !OperandOf(Loop.Test)[0])
        break;
      run(Code, Loop.Test + 1, Loop.Latch, Values);
      for (auto [Number, Value] : enumerate(Next))
        Value = OperandOf(Loop.Latch, Number);
    }
    for (unsigned Place = Loop.Latch + 1; Place < Loop.End; ++Place)
      Values[Place] = Runs ? OperandOf(Place) : Lanes(Code[Place].T.Lanes);
  }
  void run(const Attempt &Own) {
    run(Own.Body);
    if (std::exchange(IsAbandoned, false))
      run(Own.Otherwise);
  }
  void run(const Let &Own) { set(Own.Variable, valueOf(Own.Value)); }
  void run(const Allocate &Own) {
    Starts[numberOf(Own.Buffer)] = {
        std::make_shared<Memory>(Memory{P[Own.Buffer].Name,
                                        true,
                                        valueOf(Own.Bytes),
                                        {},
                                        Own.In == Allocate::Space::Shared})};
  }
  void run(const View &Own) {
    Starts[numberOf(Own.Buffer)] =
        locate(valueOf(Own.Condition) ? Own.Then : Own.Else);
  }
  void run(const If &Own) { run(valueOf(Own.Condition) ? Own.Then : Own.Else); }
  void run(const For &Loop) {
    int64_t Last = valueOf(Loop.Range.Max);
    for (int64_t Counter = valueOf(Loop.Range.Min); Problem.empty();
         Counter += valueOf(Loop.Step)) {
      set(Loop.Counter, Counter);
      if (Loop.Resume)
        set(Loop.Counter, Counter = valueOf(*Loop.Resume));
      if (Counter > Last)
        return;
      ++Result.Iterations;
      const Interior *Inside =
          Loop.Group && Loop.Group->Inside ? &*Loop.Group->Inside : nullptr;
      if (Loop.Group)
        set(Loop.Group->Slot, 0);
      run(Inside && Counter >= valueOf(Inside->Range.Min) &&
                  Counter <= valueOf(Inside->Range.Max)
              ? Inside->Body
              : Loop.Body);
    }
  }
  void repeat(VarId Counter, unsigned Count, const Block &Body) {
    for (unsigned Number = 0; Number < Count; ++Number) {
      set(Counter, Number);
      run(Body);
    }
  }
  void run(const Jam &Own) { repeat(Own.Counter, Own.Copies, Own.Body); }
  void run(const Vector &Own) { repeat(Own.Counter, Own.Lanes, Own.Body); }
  void run(const Launch &Own) {
    ++Launches;
    Team = valueOf(Own.IsLarge) ? Workers : 1;
    set(Own.Workers, Team);
    for (Worker = 0; Worker < Team; ++Worker) {
      set(Own.Worker, Worker);
      run(Own.Body);
    }
    Worker = NoWorker;
  }
  void run(const Claim &Own) {
    for (int64_t Item = Worker; Item < valueOf(Own.Count); Item += Team) {
      set(Own.First, Item);
      set(Own.Last, Item);
      run(Own.Body);
    }
  }
  void run(const Outline &Own) { run(Own.Body); }
  void run(const Opaque &Own) { fail("it calls '" + Own.Callee + "'"); }
  void run(const Contract &Own) {
    // Any one worker may do it all.
    if (valueOf(Own.Worker) != 0)
      return;
    run(loopsOf(Own));
  }

  void run(const Copy &Own) {
    Pointer To = locate(Own.To), From = locate(Own.From.value_or(Own.To));
    int64_t Bytes = valueOf(Own.Count) * Own.Unit;
    bool IsTransfer = To.Into.get() == Global || From.Into.get() == Global;
    if (IsTransfer)
      (To.Into.get() == Global ? Result.Uploaded : Result.Downloaded) += Bytes;
    for (; Bytes > 0;
         Bytes -= Own.Unit, To.Offset += Own.Unit, From.Offset += Own.Unit) {
      // A transfer also moves the padding, which was never written.
      if (IsTransfer)
        touch(To, Own.Unit, /*IsWrite=*/true).Value =
            touch(From, Own.Unit, /*IsWrite=*/false).Value;
      else
        store(To, Own.Unit, Own.From ? load(From, Own.Unit) : 0);
    }
  }

  void run(const Commit &Own) { run(Own.Body); }
  static void run(const Barrier &) {}

  void run(const Kernel &Own) {
    ++Launches;
    Running = &Own;
    for (int64_t Number = 0, Blocks = valueOf(Own.Blocks); Number < Blocks;
         ++Number) {
      set(Own.BlockNumber, Number);
      Threads.clear();
      for (unsigned Thread = 0; Thread < Own.Threads; ++Thread) {
        set(Own.Thread, Thread);
        Threads.push_back({Number * Own.Threads + Thread, Variables, Starts});
      }
      runTogether(Own.Body);
      Traffic.flush(Result);
    }
    Running = nullptr;
  }

  void forEachThread(function_ref<void()> Body) {
    for (ThreadState &Own : Threads) {
      auto Exchange = [&] {
        std::swap(Variables, Own.Variables);
        std::swap(Starts, Own.Starts);
      };
      Worker = Own.Number;
      Exchange();
      Body();
      Exchange();
    }
    Worker = NoWorker;
  }

  /// The value of \p E, which decides whether a barrier is reached.
  int64_t uniformValueOf(const Expr &E) {
    std::set<int64_t> Values;
    forEachThread([&] { Values.insert(valueOf(E)); });
    if (Values.size() > 1)
      fail("only some threads reach a barrier");
    return *Values.begin();
  }

  /// Runs each statement for all threads of the block before the next.
  void runTogether(const Block &Body) {
    for (const Stmt &S : Body) {
      const auto *Room = S.as<Allocate>();
      if (!Problem.empty())
        return;
      if (S.as<Barrier>()) {
        ++Barriers;
      } else if (Room && Room->In == Allocate::Space::Shared) {
        run(*Room);
        for (ThreadState &Own : Threads)
          Own.Starts[numberOf(Room->Buffer)] = Starts[numberOf(Room->Buffer)];
      } else if (!hasBarrier(S)) {
        forEachThread([&] { run(S); });
      } else if (const auto *Branch = S.as<If>()) {
        runTogether(uniformValueOf(Branch->Condition) ? Branch->Then
                                                      : Branch->Else);
      } else if (const auto *Loop = S.as<For>()) {
        for (int64_t Counter = uniformValueOf(Loop->Range.Min),
                     Last = uniformValueOf(Loop->Range.Max);
             Counter <= Last; Counter += uniformValueOf(Loop->Step)) {
          forEachThread([&] { set(Loop->Counter, Counter); });
          runTogether(Loop->Body);
        }
      }
    }
  }

  struct ThreadState {
    int64_t Number;
    std::vector<int64_t> Variables;
    std::vector<Pointer> Starts;
  };

  const Program &P;
  std::vector<int64_t> Variables;
  /// By buffer.
  std::vector<Pointer> Starts;
  int64_t Workers, Team = 1, Worker = NoWorker, Launches = 0;
  bool IsAbandoned = false;
  std::vector<int64_t> HighestRank;

  /// The GPU's memory, the current kernel, and the threads of its block.
  const Memory *Global = nullptr;
  const Kernel *Running = nullptr;
  std::vector<ThreadState> Threads;
  int64_t Barriers = 1;
  TransactionCounter Traffic;
};

} // namespace

Expected<Execution> interpret(const Program &P, ArrayRef<int64_t> Sizes,
                              int64_t Workers) {
  Interpreter Own(P, Sizes, Workers);
  Own.run(P.Body);
  if (!Own.Problem.empty())
    return createStringError(Own.Problem);
  return std::move(Own.Result);
}

} // namespace polly::loopir
