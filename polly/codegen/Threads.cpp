#include "polly/codegen/Threads.h"

#include "llvm/IR/IntrinsicsAArch64.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace polly {

/// Starting a team takes microseconds, which this many instances repay.
constexpr int64_t LeastSharedWork = 1 << 16;

/// The values of omp_sched_t.
constexpr int64_t StaticSchedule = 1, DynamicSchedule = 2, GuidedSchedule = 3;

static Value *askRuntime(Builder &B, StringRef Function) {
  return B.CreateSExt(B.callExternal(Function, B.getInt32Ty(), {}),
                      B.getInt64Ty());
}

/// Any call of the runtime may be the one that starts it, and it then looks for
/// files that do not exist.
static void enterRuntime(Builder &B, function_ref<void()> Calls) {
  B.keepingErrno(/*HasLibC=*/true, Calls);
}

Value *emitThreadLimit(Emitter &E) {
  Value *Limit = E.B.integer(E.Opts.Threads);
  if (!E.Opts.Threads)
    enterRuntime(E.B, [&] { Limit = askRuntime(E.B, "omp_get_max_threads"); });
  return Limit;
}

/// The source location that libomp wants with each call.
static Constant *unknownLocation(Builder &B) {
  constexpr const char *Name = "polly.omp.location";
  constexpr unsigned FromCompiler = 2;
  if (GlobalVariable *Known = B.module().getNamedGlobal(Name))
    return Known;
  Constant *Fields = ConstantStruct::getAnon(
      {B.getInt32(0), B.getInt32(FromCompiler), B.getInt32(0), B.getInt32(0),
       B.CreateGlobalString(";unknown;unknown;0;0;;", "polly.omp.source")});
  return new GlobalVariable(B.module(), Fields->getType(), /*isConstant=*/true,
                            GlobalValue::PrivateLinkage, Fields, Name);
}

/// How this thread rounds and flushes, or null on other targets. LLVM's own
/// intrinsic for it would need libm.
static Value *floatMode(Builder &B) {
  const Triple &Machine = B.module().getTargetTriple();
  if (Machine.isAArch64())
    return B.CreateIntrinsic(Intrinsic::aarch64_get_fpcr, {});
  if (!Machine.isX86())
    return nullptr;
  Value *Mode = B.local(B.getInt32Ty());
  B.CreateIntrinsic(Intrinsic::x86_sse_stmxcsr, {Mode});
  return B.CreateLoad(B.getInt32Ty(), Mode);
}

static void setFloatMode(Builder &B, Value *Mode) {
  if (B.module().getTargetTriple().isAArch64()) {
    B.CreateIntrinsic(Intrinsic::aarch64_set_fpcr, {Mode});
    return;
  }
  Value *Place = B.local(Mode->getType());
  B.CreateStore(Mode, Place);
  B.CreateIntrinsic(Intrinsic::x86_sse_ldmxcsr, {Place});
}

static void emitFork(Emitter &E, const Closure &Member) {
  Builder &B = E.B;
  // Only libomp on x86 hands the caller's mode to the team by itself.
  Value *Mode = floatMode(B);
  SmallVector<Value *> Passed = Member.Captured;
  if (Mode)
    Passed.push_back(Mode);
  SmallVector<Type *> Fields;
  for (Value *V : Passed)
    Fields.push_back(V->getType());
  StructType *Shared = StructType::get(B.getContext(), Fields);
  Value *Record = B.local(Shared);
  for (auto [Number, V] : enumerate(Passed))
    B.CreateStore(V, B.CreateStructGEP(Shared, Record, Number));

  // libomp passes two thread numbers before the record.
  bool IsGNU = E.Opts.Backend == OpenMPBackend::GNU;
  SmallVector<Type *> Parameters(IsGNU ? 1 : 3, B.getPtrTy());
  Closure Entry = B.outline(
      "thread", B.getVoidTy(), Parameters, [&](ArrayRef<Value *> Arguments) {
        Closure Own{Member.Callee, {}};
        for (auto [Number, T] : enumerate(Fields))
          Own.Captured.push_back(B.CreateLoad(
              T, B.CreateStructGEP(Shared, Arguments.back(), Number)));
        Value *OwnMode = floatMode(B);
        if (OwnMode)
          setFloatMode(B, Own.Captured.pop_back_val());
        Value *Thread = askRuntime(B, "omp_get_thread_num");
        // Inlined arithmetic could move past a change of the mode.
        B.call(Own, {Thread, askRuntime(B, "omp_get_num_threads")})
            ->setIsNoInline();
        if (OwnMode)
          setFloatMode(B, OwnMode);
        B.CreateRetVoid();
      });

  Value *Threads = B.CreateTrunc(E.Threads, B.getInt32Ty());
  if (IsGNU) {
    B.callExternal("GOMP_parallel", B.getVoidTy(),
                   {Entry.Callee, Record, Threads, B.getInt32(0)});
    return;
  }
  Constant *Location = unknownLocation(B);
  Value *Caller =
      B.callExternal("__kmpc_global_thread_num", B.getInt32Ty(), {Location});
  B.callExternal("__kmpc_push_num_threads", B.getVoidTy(),
                 {Location, Caller, Threads});
  FunctionType *Fork = FunctionType::get(
      B.getVoidTy(), {B.getPtrTy(), B.getInt32Ty(), B.getPtrTy()},
      /*isVarArg=*/true);
  B.CreateCall(B.module().getOrInsertFunction("__kmpc_fork_call", Fork),
               {Location, B.getInt32(1), Entry.Callee, Record});
}

void emitTeam(Emitter &E, const Expr &Work, int64_t LeastWork,
              function_ref<void(Value *, Value *)> Body) {
  Builder &B = E.B;
  Closure Member = B.outline(
      "share", B.getVoidTy(), {B.getInt64Ty(), B.getInt64Ty()},
      [&](ArrayRef<Value *> Arguments) {
        SaveAndRestore SharedBases(E.Bases);
        SaveAndRestore SharedPacked(E.Packed);
        if (E.Packed)
          E.Packed = B.CreatePtrAdd(E.Packed,
                                    B.CreateMul(Arguments[0], E.PackedBytes));
        for (auto [Array, Bytes] : E.ThreadBytes)
          E.Bases[Array] =
              B.CreatePtrAdd(E.Bases[Array], B.CreateMul(Arguments[0], Bytes));
        Body(Arguments[0], Arguments[1]);
        B.CreateRetVoid();
      });
  constexpr int64_t AnyWork = 128;
  Value *IsLarge = E.condition(
      E.Opts.ForceParallel
          ? 1
          : atLeast(Work, E.Opts.ProcessUnprofitable ? AnyWork : LeastWork));
  B.ifThen(
      B.CreateAnd(B.CreateICmpSGT(E.Threads, B.integer(1)), IsLarge),
      [&] { enterRuntime(B, [&] { emitFork(E, Member); }); },
      [&] { B.call(Member, {B.integer(0), B.integer(1)}); });
}

void emitSharedLoop(Emitter &E, const Expr &Work, Value *Count, bool IsUneven,
                    function_ref<void(Value *, Value *)> Body) {
  Builder &B = E.B;
  Type *Int64 = B.getInt64Ty();
  Value *Schedule =
      B.integer(StaticSchedule + static_cast<int>(E.Opts.Sharing));
  Value *Chunk = B.integer(E.Opts.ChunkSize);
  if (E.Opts.Sharing == Scheduling::Runtime) {
    Value *Kind = B.local(B.getInt32Ty()), *Size = B.local(B.getInt32Ty());
    enterRuntime(B, [&] {
      B.callExternal("omp_get_schedule", B.getVoidTy(), {Kind, Size});
    });
    // The high bits are modifiers.
    Schedule = B.CreateAnd(
        B.CreateZExt(B.CreateLoad(B.getInt32Ty(), Kind), Int64), 0xff);
    Chunk = B.max(B.CreateSExt(B.CreateLoad(B.getInt32Ty(), Size), Int64),
                  B.integer(1));
  }
  Value *IsGuided = B.CreateICmpEQ(Schedule, B.integer(GuidedSchedule));
  Value *IsClaimed = B.CreateOr(
      IsGuided, B.CreateICmpEQ(Schedule, B.integer(DynamicSchedule)));
  Value *Claimed = B.local(Int64);
  B.CreateStore(B.integer(0), Claimed);

  emitTeam(E, Work, LeastSharedWork, [&](Value *Thread, Value *Team) {
    // Uneven work is dealt out in several rounds.
    constexpr int64_t Rounds = 8;
    Value *Share =
        B.ceilDiv(B.max(Count, B.integer(1)),
                  B.CreateMul(Team, B.integer(IsUneven ? Rounds : 1)));
    Share = B.CreateSelect(
        B.CreateOr(IsClaimed, B.CreateICmpSGT(Chunk, B.integer(1))), Chunk,
        Share);
    Value *Turn = B.local(Int64);
    B.CreateStore(Thread, Turn);
    Value *First = nullptr, *Size = nullptr;
    B.loopWhile(
        "chunk",
        [&] {
          Size = B.valueIf(
              IsGuided,
              [&] {
                LoadInst *Taken = B.CreateLoad(Int64, Claimed);
                Taken->setAtomic(AtomicOrdering::Monotonic);
                return B.max(B.CreateSDiv(B.CreateSub(Count, Taken),
                                          B.CreateShl(Team, 1)),
                             Chunk);
              },
              Share);
          Value *Own = B.CreateLoad(Int64, Turn);
          B.CreateStore(B.CreateAdd(Own, Team), Turn);
          First = B.valueIf(
              IsClaimed,
              [&] {
                return B.CreateAtomicRMW(AtomicRMWInst::Add, Claimed, Size, {},
                                         AtomicOrdering::Monotonic);
              },
              B.CreateMul(Own, Share));
          return B.CreateICmpSLT(First, Count);
        },
        [&] {
          Body(First, B.CreateSub(B.min(B.CreateAdd(First, Size), Count),
                                  B.integer(1)));
        });
  });
}

} // namespace polly
