#include "polly/runtime/Threads.h"

#include "polly/extract/Library.h"
#include "polly/runtime/FloatMode.h"
#include "polly/runtime/Trials.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace polly {

static bool canCallOpenMP(const Module &M, const Options &Opts) {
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

const char *whyNoThreads(const Module &M, const Options &Opts) {
  if (Opts.HostParallelFor.empty())
    return canCallOpenMP(M, Opts)
               ? nullptr
               : "the module has other uses for OpenMP's names";
  if (!Opts.Threads && Opts.HostWorkerCount.empty())
    return "a host's pool needs -polly-host-worker-count or -polly-num-threads";
  return canCallByName(M, Opts.HostParallelFor) &&
                 canCallByName(M, Opts.HostWorkerCount)
             ? nullptr
             : "the module has other uses for the names of the host's "
               "functions";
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

/// The largest team that this module has had.
static GlobalVariable *largestTeam(Builder &B) {
  return B.zeroedGlobal("polly.largest.team", B.getInt64Ty(), Align(8));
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
static void emitTeamMember(Builder &B, const Options &Opts,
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
  if (!Opts.HostParallelFor.empty()) {
    Run(Arguments[0], Count);
  } else if (Opts.Backend == OpenMPBackend::GNU) {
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
  if (!Opts.HostParallelFor.empty()) {
    B.callExternal(Opts.HostParallelFor, B.getVoidTy(),
                   {B.CreateLoad(B.getInt64Ty(), fieldOf(B, Record, Workers)),
                    Member, Record});
    return;
  }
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
Function *ThreadPool::forkFunction() {
  if (Fork)
    return Fork;
  Type *Int64 = B.getInt64Ty(), *Pointer = B.getPtrTy();
  // libomp passes two thread numbers before the record.
  SmallVector<Type *> Parameters(Opts.Backend == OpenMPBackend::GNU ? 1 : 3,
                                 Pointer);
  bool IsHosts = !Opts.HostParallelFor.empty();
  if (IsHosts)
    Parameters = {Int64, Pointer};
  Closure Member = B.outline(
      "thread", B.getVoidTy(), Parameters,
      [&](ArrayRef<Value *> Arguments) { emitTeamMember(B, Opts, Arguments); });
  auto Body = [&](ArrayRef<Value *> Arguments) {
    Value *Record = B.local(Int64, FieldCount);
    for (Field Which : {Workers, Task, Context})
      B.CreateStore(Arguments[Which], fieldOf(B, Record, Which));
    if (Value *Own = floatMode(B))
      B.CreateStore(Own, fieldOf(B, Record, Mode));
    B.CreateStore(B.CreateNeg(Arguments[Workers]), fieldOf(B, Record, Tally));
    // A runtime that starts up looks for files that do not exist.
    B.keepingErrno([&] { startTeam(B, Opts, Member.Callee, Record); });
    if (!Opts.Threads && !IsHosts)
      B.CreateAtomicRMW(AtomicRMWInst::Max, largestTeam(B),
                        B.CreateLoad(Int64, fieldOf(B, Record, Tally)), {},
                        AtomicOrdering::Monotonic);
    B.CreateRetVoid();
  };
  return Fork =
             B.outline("fork", B.getVoidTy(), {Int64, Pointer, Pointer}, Body)
                 .Callee;
}

Value *ThreadPool::maxWorkers() {
  if (Opts.Threads)
    return B.integer(Opts.Threads);
  if (!Opts.HostParallelFor.empty()) {
    constexpr int64_t MostWorkers = 4096;
    Value *Count = nullptr;
    B.keepingErrno([&] {
      Count = B.callExternal(Opts.HostWorkerCount, B.getInt64Ty(), {});
    });
    return B.min(B.max(Count, B.integer(1)), B.integer(MostWorkers));
  }
  auto Largest = [&] {
    LoadInst *Size = B.CreateLoad(B.getInt64Ty(), largestTeam(B));
    Size->setAtomic(AtomicOrdering::Monotonic);
    return Size;
  };
  // A team without work shows how large teams are. One of a single thread may
  // have been inside another.
  Value *Null = ConstantPointerNull::get(B.getPtrTy());
  B.ifThen(B.CreateICmpSLE(Largest(), B.integer(1)),
           [&] { B.CreateCall(forkFunction(), {B.integer(0), Null, Null}); });
  return Largest();
}

Value *ThreadPool::runTeam(Value *Workers, const Closure &Task, bool IsTimed) {
  SmallVector<Type *> Fields;
  for (Value *V : Task.Captured)
    Fields.push_back(V->getType());
  Fields.push_back(B.getInt64Ty());
  StructType *Shared = StructType::get(B.getContext(), Fields);
  auto TotalIn = [&](Value *Own) {
    return B.CreateStructGEP(Shared, Own, Task.Captured.size());
  };
  Value *Record = B.local(Shared);
  B.CreateStore(B.integer(0), TotalIn(Record));
  for (auto [Number, V] : enumerate(Task.Captured))
    B.CreateStore(V, B.CreateStructGEP(Shared, Record, Number));
  Closure Unpack = B.outline(
      "task", B.getVoidTy(), {B.getInt64Ty(), B.getInt64Ty(), B.getPtrTy()},
      [&](ArrayRef<Value *> Arguments) {
        Closure Own{Task.Callee, {}};
        for (auto [Number, T] : enumerate(drop_end(Fields)))
          Own.Captured.push_back(B.CreateLoad(
              T, B.CreateStructGEP(Shared, Arguments.back(), Number)));
        Value *Start = IsTimed ? readCycles(B) : nullptr;
        B.call(Own, Arguments.drop_back());
        if (IsTimed)
          B.CreateAtomicRMW(AtomicRMWInst::Add, TotalIn(Arguments.back()),
                            B.CreateSub(readCycles(B), Start), {},
                            AtomicOrdering::Monotonic);
        B.CreateRetVoid();
      });
  B.CreateCall(forkFunction(), {Workers, Unpack.Callee, Record});
  return B.CreateLoad(B.getInt64Ty(), TotalIn(Record));
}

/// A team that takes longer than 7/8 of its tasks together, as on a busy
/// machine, runs up a debt. Past a limit, one thread does the work, and repays
/// it slowly.
void ThreadPool::parallelFor(Value *Workers, Value *IsLarge,
                             const Closure &Task) {
  // The limit covers the start of the runtime. A clock that jumps costs no more
  // than the longest debt.
  constexpr int64_t Limit = 1 << 23, Longest = 1 << 26, RepaymentBits = 6;
  Value *MayShare =
      B.CreateAnd(B.CreateICmpSGT(Workers, B.integer(1)), IsLarge);
  auto Alone = [&] { B.call(Task, {B.integer(0), B.integer(1)}); };
  if (!HasClock || Opts.ForceParallel || Opts.ProcessUnprofitable)
    return B.ifThen(
        MayShare, [&] { runTeam(Workers, Task, /*IsTimed=*/false); }, Alone);

  auto *Account = new GlobalVariable(
      B.module(), B.getInt64Ty(), /*isConstant=*/false,
      GlobalValue::InternalLinkage, B.getInt64(0), "polly.team.debt");
  LoadInst *Debt = B.CreateLoad(B.getInt64Ty(), Account);
  Debt->setAtomic(AtomicOrdering::Monotonic);
  Value *HasTeam =
      B.CreateAnd(MayShare, B.CreateICmpSLT(Debt, B.integer(Limit)));
  Value *Start =
      B.valueIf(MayShare, [&] { return readCycles(B); }, B.integer(0));
  Value *Tasks = B.valueIf(
      HasTeam, [&] { return runTeam(Workers, Task, /*IsTimed=*/true); },
      B.integer(0));
  B.ifThen(B.CreateNot(HasTeam), Alone);
  B.ifThen(MayShare, [&] {
    Value *Time = B.CreateSub(readCycles(B), Start);
    Value *Loss = B.CreateSelect(
        HasTeam, B.CreateAdd(B.CreateSub(Time, Tasks), B.CreateLShr(Tasks, 3)),
        B.CreateNeg(B.CreateLShr(Time, RepaymentBits)));
    Value *New =
        B.min(B.max(B.CreateAdd(Debt, Loss), B.integer(0)), B.integer(Longest));
    B.CreateStore(New, Account)->setAtomic(AtomicOrdering::Monotonic);
  });
}

} // namespace polly
