#include "polly/codegen/Loops.h"

#include "polly/codegen/Kernel.h"
#include "polly/codegen/Operations.h"
#include "polly/codegen/Replacement.h"
#include "polly/codegen/Threads.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace polly {
namespace {

bool hasLoop(const Code &C) {
  return C.K == Code::Kind::For || C.K == Code::Kind::Kernel ||
         any_of(C.Children, hasLoop);
}

class LoopEmitter {
public:
  explicit LoopEmitter(Emitter &E) : E(E), B(E.B), Kernels(E) {}

  void run() {
    for (const auto &[Array, Storage] : E.P.Buffers)
      allocate(Array);
    emit(E.P.Root);
  }

private:
  /// A loop whose body runs for several iterations at once.
  struct Group {
    const Code *Loop;
    unsigned Lanes, Copies;
  };

  /// Each copy of a loop's body has its own, which keeps their types apart.
  void allocate(unsigned Array) {
    const Buffer &Storage = E.P.Buffers.at(Array);
    if (Storage.IsOnStack)
      E.Bases[Array] =
          B.local(E.storedType(Storage.Type),
                  Storage.Bytes.value() / E.S.Types[Storage.Type].Bytes);
  }

  void emit(const Code &C) {
    switch (C.K) {
    case Code::Kind::Sequence:
      for (const Code &Child : C.Children)
        emit(Child);
      return;
    case Code::Kind::If:
      return B.ifThen(E.condition(C.Condition), [&] { emit(C.Children[0]); });
    case Code::Kind::For:
      return C.IsParallel
                 ? emitParallel(C)
                 : emitRange(C, E.integer(C.Range.Min), E.integer(C.Range.Max));
    case Code::Kind::Instance:
      return emitCopies(C.Body, 0, {});
    case Code::Kind::Kernel:
      return Kernels.emit(C);
    case Code::Kind::Call:
      return emitReplacement(E, C.Name);
    }
  }

  void emitCopies(const Instance &Body, unsigned Level, VectorShape Shape) {
    if (Level == Groups.size())
      return OperationEmitter(E, Body, Shape).run();
    auto [Loop, Lanes, Copies] = Groups[Level];
    if (Lanes > 1)
      Shape = {{Loop->Variable, Loop->SlotVariable}, Lanes};
    SaveAndRestore First(E.Variables[Loop->Variable]);
    SaveAndRestore FirstSlot(E.Variables[Loop->SlotVariable]);
    for (int64_t Slot = 0; Slot < int64_t(Lanes) * Copies; Slot += Lanes) {
      E.Variables[Loop->Variable] =
          Slot ? B.CreateNSWAdd(First.get(), B.integer(Slot)) : First.get();
      E.Variables[Loop->SlotVariable] = B.integer(Slot);
      emitCopies(Body, Level + 1, Shape);
    }
  }

  void emitParallel(const Code &Loop) {
    Value *Min = E.integer(Loop.Range.Min), *Max = E.integer(Loop.Range.Max);
    Value *Unit = B.integer(Loop.Step * Loop.Lanes * Loop.Copies);
    Value *Count = B.ceilDiv(E.integer(maximum(Loop.Range.count(), 0)), Unit);
    bool IsUneven =
        Loop.Step == 1 && Loop.Children[0].controlUses(Loop.Variable);
    emitSharedLoop(
        E, Loop.Work, Count, IsUneven, [&](Value *First, Value *Last) {
          Value *End = B.CreateAdd(
              Min, B.CreateMul(B.CreateAdd(Last, B.integer(1)), Unit));
          emitRange(Loop, B.CreateAdd(Min, B.CreateMul(First, Unit)),
                    B.min(B.CreateSub(End, B.integer(1)), Max));
        });
  }

  LoopFreedom freedomOf(const Code &Loop, bool IsGrouped) const {
    constexpr int64_t MostUnrolled = 8;
    Expr Trips = Loop.Range.count();
    if (IsRemainder || hasLoop(Loop.Children[0]) || !E.S.Allowed.Vectors ||
        !E.S.Allowed.Unrolling)
      return LoopFreedom::None;
    if (Trips.isConstant() &&
        Trips.value() <= MostUnrolled * Loop.Lanes * Loop.Copies)
      return LoopFreedom::Unroll;
    // LLVM vectorizes along reductions, where the IR allows that.
    return IsGrouped || !Groups.empty() || IsInThinStrip
               ? LoopFreedom::None
               : LoopFreedom::Vectorize;
  }

  void enter(const Code &Loop, Value *Counter) {
    E.Variables[Loop.Variable] = Counter;
    E.Variables[Loop.SlotVariable] = B.integer(0);
    for (unsigned Array : Loop.Locals)
      allocate(Array);
  }

  /// Runs whole groups of iterations from \p First on, up to \p Last.
  void emitSteps(const Code &Loop, const Code &Body, Value *First, Value *Last,
                 unsigned Lanes, unsigned Copies) {
    constexpr int64_t ThinStrip = 16;
    int64_t Width = int64_t(Lanes) * Copies;
    SaveAndRestore Thin(IsInThinStrip,
                        IsInThinStrip ||
                            (Loop.Step > 1 && Loop.Step <= ThinStrip));
    B.loop(
        Loop.Name, First,
        Width > 1 ? B.CreateSub(Last, B.integer(Width - 1)) : Last,
        B.integer(Loop.Step * Width),
        [&](Value *Counter) {
          enter(Loop, Counter);
          if (Width > 1)
            Groups.push_back({&Loop, Lanes, Copies});
          emit(Body);
          if (Width > 1)
            Groups.pop_back();
        },
        freedomOf(Loop, Width > 1));
  }

  /// Runs as many groups as fit, and returns the first iteration left.
  Value *emitGroups(const Code &Loop, Value *First, Value *Last,
                    unsigned Copies) {
    emitSteps(Loop, Loop.Children.back(), First, Last, Loop.Lanes, Copies);
    Value *Count = B.max(B.CreateAdd(B.CreateSub(Last, First), B.integer(1)),
                         B.integer(0));
    Value *Left = B.CreateURem(Count, B.integer(int64_t(Loop.Lanes) * Copies));
    return B.CreateAdd(First, B.CreateSub(Count, Left));
  }

  Value *emitWide(const Code &Loop, Value *First, Value *Last) {
    Value *Next = emitGroups(Loop, First, Last, Loop.Copies);
    SaveAndRestore Remainder(IsRemainder, true);
    return Loop.Lanes > 1 && Loop.Copies > 2 ? emitGroups(Loop, Next, Last, 1)
                                             : Next;
  }

  void emitSkippingGaps(const Code &Loop, const Expr &Resume, Value *First,
                        Value *Last) {
    Value *Next = B.local(B.getInt64Ty()), *Counter = nullptr;
    B.CreateStore(First, Next);
    B.loopWhile(
        Loop.Name,
        [&] {
          E.Variables[Loop.Variable] = B.CreateLoad(B.getInt64Ty(), Next);
          Counter = E.integer(Resume);
          B.CreateStore(B.CreateAdd(Counter, B.integer(1)), Next);
          return B.CreateICmpSLE(Counter, Last);
        },
        [&] {
          enter(Loop, Counter);
          emit(Loop.Children[0]);
        });
  }

  void emitRange(const Code &Loop, Value *First, Value *Last) {
    if (Loop.Resume)
      return emitSkippingGaps(Loop, *Loop.Resume, First, Last);
    auto OneByOne = [&](Value *From, Value *To) {
      SaveAndRestore Remainder(IsRemainder, true);
      emitSteps(Loop, Loop.Children[0], From, To, 1, 1);
    };
    if (Loop.Lanes * Loop.Copies == 1)
      return emitSteps(Loop, Loop.Children[0], First, Last, 1, 1);
    if (Loop.Children.size() == 1)
      return OneByOne(emitWide(Loop, First, Last), Last);

    // One copy of the scalar loop serves the borders on both sides.
    Value *Begin = B.min(B.max(First, E.integer(Loop.Interior.Min)),
                         B.CreateAdd(Last, B.integer(1)));
    Value *End = B.min(Last, E.integer(Loop.Interior.Max));
    Value *Next = B.local(B.getInt64Ty());
    B.CreateStore(First, Next);
    B.repeat("side", B.integer(2), [&](Value *Side) {
      Value *IsFirst = B.CreateIsNull(Side);
      OneByOne(B.CreateLoad(B.getInt64Ty(), Next),
               B.CreateSelect(IsFirst, B.CreateSub(Begin, B.integer(1)), Last));
      B.ifThen(IsFirst,
               [&] { B.CreateStore(emitWide(Loop, Begin, End), Next); });
    });
  }

  Emitter &E;
  Builder &B;
  KernelEmitter Kernels;
  SmallVector<Group, 2> Groups;
  /// Whether the current code runs only for a few iterations.
  bool IsRemainder = false, IsInThinStrip = false;
};

} // namespace

void emitLoops(Emitter &E) { LoopEmitter(E).run(); }

} // namespace polly
