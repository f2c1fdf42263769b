#include "polly/codegen/Threads.h"

#include "polly/extract/Library.h"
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

bool canStartThreads(const Module &M, const Options &Opts) {
  auto IsFree = [&](StringRef Name) {
    const Function *Known = M.getFunction(Name);
    return canCallByName(M, Name) && (!Known || Known->isDeclaration());
  };
  if (Opts.Backend == OpenMPBackend::GNU)
    return IsFree("GOMP_parallel");
  return IsFree("__kmpc_fork_call") && IsFree("__kmpc_bound_num_threads") &&
         IsFree("__kmpc_global_thread_num") &&
         IsFree("__kmpc_push_num_threads");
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

/// The largest team that this module has had.
static GlobalVariable *largestTeam(Builder &B) {
  constexpr const char *Name = "polly.largest.team";
  if (GlobalVariable *Known = B.module().getNamedGlobal(Name))
    return Known;
  return new GlobalVariable(B.module(), B.getInt64Ty(), /*isConstant=*/false,
                            GlobalValue::InternalLinkage, B.getInt64(0), Name);
}

namespace {
/// The fields of the record that a team shares. Each is 64 bits wide.
enum Field : uint8_t { Workers, Task, Context, Mode, Tally, FieldCount };
} // namespace

static Value *fieldOf(Builder &B, Value *Record, Field Which) {
  return B.CreateConstGEP1_32(B.getInt64Ty(), Record, Which);
}

/// What each thread of a team runs. It asks none of OpenMP's `omp_*` queries,
/// which a program may define itself, or get from another runtime.
static void emitTeamMember(Builder &B, bool IsGNU,
                           ArrayRef<Value *> Arguments) {
  Type *Int64 = B.getInt64Ty();
  Value *Record = Arguments.back();
  Value *Count = B.CreateLoad(Int64, fieldOf(B, Record, Workers));
  auto Run = [&](Value *Worker, Value *Of) {
    Value *Callee = B.CreateLoad(B.getPtrTy(), fieldOf(B, Record, Task));
    B.CreateCall(
        FunctionType::get(B.getVoidTy(), {Int64, Int64, B.getPtrTy()}, false),
        Callee,
        {Worker, Of, B.CreateLoad(B.getPtrTy(), fieldOf(B, Record, Context))});
  };
  // Only libomp on x86 hands the caller's mode to the team by itself.
  Value *OwnMode = floatMode(B);
  if (OwnMode)
    setFloatMode(B, B.CreateLoad(OwnMode->getType(), fieldOf(B, Record, Mode)));
  if (IsGNU) {
    // libgomp does not number its threads, so they draw tickets. The tally
    // starts at minus the count, and each thread draws one too many.
    Value *Ticket = nullptr;
    B.loopWhile(
        "ticket",
        [&] {
          Ticket =
              B.CreateAtomicRMW(AtomicRMWInst::Add, fieldOf(B, Record, Tally),
                                B.integer(1), {}, AtomicOrdering::Monotonic);
          return B.CreateIsNeg(Ticket);
        },
        [&] { Run(B.CreateAdd(Ticket, Count), Count); });
  } else {
    Value *Thread =
        B.CreateSExt(B.CreateLoad(B.getInt32Ty(), Arguments[1]), Int64);
    Value *Team =
        B.CreateSExt(B.callExternal("__kmpc_bound_num_threads", B.getInt32Ty(),
                                    unknownLocation(B)),
                     Int64);
    B.ifThen(B.CreateIsNull(Thread),
             [&] { B.CreateStore(Team, fieldOf(B, Record, Tally)); });
    B.ifThen(B.CreateICmpSLT(Thread, Count),
             [&] { Run(Thread, B.min(Team, Count)); });
  }
  if (OwnMode)
    setFloatMode(B, OwnMode);
  B.CreateRetVoid();
}

static void startTeam(Builder &B, const Options &Opts, Function *Member,
                      Value *Record) {
  Value *Threads = B.getInt32(Opts.Threads);
  if (Opts.Backend == OpenMPBackend::GNU) {
    B.callExternal("GOMP_parallel", B.getVoidTy(),
                   {Member, Record, Threads, B.getInt32(0)});
    return;
  }
  Constant *Location = unknownLocation(B);
  if (Opts.Threads) {
    Value *Caller =
        B.callExternal("__kmpc_global_thread_num", B.getInt32Ty(), {Location});
    B.callExternal("__kmpc_push_num_threads", B.getVoidTy(),
                   {Location, Caller, Threads});
  }
  FunctionType *Fork = FunctionType::get(
      B.getVoidTy(), {B.getPtrTy(), B.getInt32Ty(), B.getPtrTy()},
      /*isVarArg=*/true);
  B.CreateCall(B.external("__kmpc_fork_call", Fork),
               {Location, B.getInt32(1), Member, Record});
}

/// A function (Workers, Task, Context) that calls `Task(w, n, Context)` for
/// each w below some n, which is at most Workers, and waits for all.
static Function *forkFunction(Emitter &E) {
  if (E.Fork)
    return E.Fork;
  Builder &B = E.B;
  Type *Int64 = B.getInt64Ty(), *Pointer = B.getPtrTy();
  // libomp passes two thread numbers before the record.
  bool IsGNU = E.Opts.Backend == OpenMPBackend::GNU;
  Closure Member = B.outline("thread", B.getVoidTy(),
                             SmallVector<Type *>(IsGNU ? 1 : 3, Pointer),
                             [&](ArrayRef<Value *> Arguments) {
                               emitTeamMember(B, IsGNU, Arguments);
                             });
  return E.Fork =
             B.outline("fork", B.getVoidTy(), {Int64, Pointer, Pointer},
                       [&](ArrayRef<Value *> Arguments) {
                         Value *Record = B.local(Int64, FieldCount);
                         for (Field Which : {Workers, Task, Context})
                           B.CreateStore(Arguments[Which],
                                         fieldOf(B, Record, Which));
                         if (Value *Own = floatMode(B))
                           B.CreateStore(Own, fieldOf(B, Record, Mode));
                         B.CreateStore(B.CreateNeg(Arguments[Workers]),
                                       fieldOf(B, Record, Tally));
                         // A runtime that starts up looks for files that do not
                         // exist.
                         B.keepingErrno([&] {
                           startTeam(B, E.Opts, Member.Callee, Record);
                         });
                         if (!E.Opts.Threads)
                           B.CreateAtomicRMW(
                               AtomicRMWInst::Max, largestTeam(B),
                               B.CreateLoad(Int64, fieldOf(B, Record, Tally)),
                               {}, AtomicOrdering::Monotonic);
                         B.CreateRetVoid();
                       })
                 .Callee;
}

Value *emitThreadLimit(Emitter &E) {
  Builder &B = E.B;
  if (E.Opts.Threads)
    return B.integer(E.Opts.Threads);
  auto Largest = [&] {
    LoadInst *Size = B.CreateLoad(B.getInt64Ty(), largestTeam(B));
    Size->setAtomic(AtomicOrdering::Monotonic);
    return Size;
  };
  // A team without work shows how large teams are. One of a single thread may
  // have been inside another.
  Value *Null = ConstantPointerNull::get(B.getPtrTy());
  B.ifThen(B.CreateICmpSLE(Largest(), B.integer(1)),
           [&] { B.CreateCall(forkFunction(E), {B.integer(0), Null, Null}); });
  return Largest();
}

static void emitFork(Emitter &E, const Closure &Share) {
  Builder &B = E.B;
  SmallVector<Type *> Fields;
  for (Value *V : Share.Captured)
    Fields.push_back(V->getType());
  StructType *Shared = StructType::get(B.getContext(), Fields);
  Value *Record = B.local(Shared);
  for (auto [Number, V] : enumerate(Share.Captured))
    B.CreateStore(V, B.CreateStructGEP(Shared, Record, Number));
  Closure Unpack = B.outline(
      "task", B.getVoidTy(), {B.getInt64Ty(), B.getInt64Ty(), B.getPtrTy()},
      [&](ArrayRef<Value *> Arguments) {
        Closure Own{Share.Callee, {}};
        for (auto [Number, T] : enumerate(Fields))
          Own.Captured.push_back(B.CreateLoad(
              T, B.CreateStructGEP(Shared, Arguments.back(), Number)));
        B.call(Own, Arguments.drop_back());
        B.CreateRetVoid();
      });
  B.CreateCall(forkFunction(E), {E.Threads, Unpack.Callee, Record});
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
      [&] { emitFork(E, Member); },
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
    // A program's own stub may leave them as they are. Any values are safe.
    B.CreateStore(B.getInt32(StaticSchedule), Kind);
    B.CreateStore(B.getInt32(1), Size);
    if (canCallByName(B.module(), "omp_get_schedule"))
      B.keepingErrno([&] {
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
