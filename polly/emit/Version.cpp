#include "polly/emit/Version.h"

#include "polly/emit/Guard.h"
#include "polly/emit/Instances.h"
#include "polly/emit/MathCalls.h"
#include "polly/emit/Probes.h"
#include "polly/emit/Replacement.h"
#include "polly/emit/Splice.h"
#include "polly/emit/Statements.h"
#include "polly/extract/Library.h"
#include "polly/extract/MathCalls.h"
#include "polly/loopir/Traversal.h"
#include "polly/runtime/FloatMode.h"
#include "polly/runtime/Scratch.h"
#include "polly/runtime/Threads.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Transforms/Scalar/DeadStoreElimination.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/LICM.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Scalar/SROA.h"

using namespace llvm;

namespace polly {

/// The last of the guard's checks, and the program.
static void emitProgram(Emitter &E, GuardEmitter &Guard,
                        const loopir::Program &P) {
  Builder &B = E.B;
  Guard.require(
      P.Precondition,
      "its buffers are within -polly-scratch-limit, or fit the stack");
  ThreadPool Threads(B, E.Opts, E.S.Allowed.Clock);
  // Asking starts the runtime, so each team does that if the buffers need not.
  if (P.MaxWorkers)
    E.Variables[numberOf(*P.MaxWorkers)] =
        P.Scratch && P.Scratch->Bytes.uses(numberOf(*P.MaxWorkers))
            ? Threads.maxWorkers()
            : nullptr;
  if (!P.Scratch) {
    probeFastRun(E);
    return emitStatements(E, Threads, P, nullptr);
  }
  // Far more than any machine has, and far less than overflows.
  constexpr int64_t Absurd = int64_t(1) << 44;
  Value *Bytes = Guard.checkedSize(P.Scratch->Bytes);
  Guard.require(B.CreateICmpULT(Bytes, B.integer(Absurd)),
                "its buffers have a sane size");
  ScratchSpace Memory = acquireScratch(B, E.Opts, E.S.Allowed.Scratch, Bytes);
  Guard.require(B.CreateIsNotNull(Memory.Start),
                "there is memory for its buffers");
  probeFastRun(E);
  // A frame of varying size would cost the loops a register.
  B.call(B.outline("loops", B.getVoidTy(), {}, [&](ArrayRef<Value *>) {
    emitStatements(E, Threads, P, Memory.Start);
    B.CreateRetVoid();
  }));
  releaseScratch(B, E.Opts, Memory);
}

/// The first of \p Programs is the version \p First.
static void emitVersions(Emitter &E, GuardEmitter &Guard,
                         ArrayRef<const loopir::Program *> Programs,
                         Value *Version, int64_t First) {
  if (Programs.empty())
    return;
  Builder &B = E.B;
  B.ifThen(
      Programs.size() == 1 ? B.getTrue()
                           : B.CreateICmpEQ(Version, B.integer(First)),
      [&] { emitProgram(E, Guard, *Programs.front()); },
      [&] {
        emitVersions(E, Guard, Programs.drop_front(), Version, First + 1);
      });
}

static void emitGates(Emitter &E, GuardEmitter &Guard,
                      const loopir::Program &P) {
  if (P.Body.empty())
    return;
  Buffers Memory(E, P);
  emitBlock(E, Memory, P, P.Body, [&](const loopir::Stmt &S) {
    const auto *Test = S.as<loopir::Instance>();
    if (Test)
      Guard.require(E.B.CreateFreeze(emitInstance(E, Memory, *Test)),
                    GatesAreOpen);
    return Test != nullptr;
  });
}

static Expr worthOfAny(const Versions &Fast) {
  return (Fast.OnDevice ? Fast.OnDevice->Worthwhile : 0) ||
         (Fast.OnCPU.empty() ? 0 : Fast.Choice.Worthwhile);
}

/// Returns from the function if the GPU does the work.
static void tryDevice(Emitter &E, GuardEmitter &Guard, const Versions &Fast) {
  Builder &B = E.B;
  Value *HasRun = B.valueIf(
      B.CreateAnd(E.condition(Fast.OnDevice->Worthwhile),
                  E.Math->suitsKernels()),
      [&] { return emitOffload(E, *Fast.OnDevice); }, B.getFalse());
  BasicBlock *Done = B.addBlock("offloaded"), *Next = B.addBlock("cpu");
  B.CreateCondBr(HasRun, Done, Next);
  B.SetInsertPoint(Done);
  probeFastRun(E);
  B.CreateRet(B.getTrue());
  B.SetInsertPoint(Next);
  if (Fast.OnCPU.empty())
    Guard.require(B.getFalse(), "a GPU takes the work");
  else
    Guard.require(Fast.Choice.Worthwhile,
                  describeWorthwhile(E.S, Fast.Choice.Worthwhile));
}

/// The number of the version that this call runs. The guard fails if that is
/// the original.
static Value *chooseVersion(Emitter &E, GuardEmitter &Guard,
                            const Dispatch &Choice, Trials *Timing) {
  auto Integer = [&](const Expr &Number) {
    Guard.define(Number);
    return E.integer(Number);
  };
  Value *Version = Integer(Choice.Preferred);
  if (!Choice.Measured || !Timing)
    return Version;
  const Dispatch::Measure &Measured = *Choice.Measured;
  Guard.define(Measured.Work);
  Guard.define(Measured.OriginalCycles);
  Version = Timing->choose(
      to_vector(map_range(Measured.Extents, Integer)), Version,
      [&] { return E.integer(Measured.Work); },
      [&] { return E.integer(Measured.OriginalCycles); });
  Guard.require(E.B.CreateIsNotNull(Version), MeasuredFaster);
  return Version;
}

/// How many checks must pass before a version can be chosen.
static unsigned stageOf(const Scop &S, const Dispatch &Choice) {
  std::vector<Expr> Uses{Choice.Preferred};
  if (Choice.Measured) {
    append_range(Uses, Choice.Measured->Extents);
    Uses.push_back(Choice.Measured->Work);
    Uses.push_back(Choice.Measured->OriginalCycles);
  }
  unsigned Stage = 0;
  for (const Expr &Own : Uses)
    Stage = std::max(Stage, GuardEmitter::stageOf(S, Own));
  return Stage;
}

/// The function returns whether it did the work. Its arguments say where the
/// results go.
static Closure outlineFastVersion(Emitter &E, const Region &R,
                                  const Versions &Fast, const Expr &Worthwhile,
                                  Trials *Timing) {
  Builder &B = E.B;
  SmallVector<Type *> Parameters(E.IR.Results.size(), B.getPtrTy());
  return B.outline(
      "fast", B.getInt1Ty(), Parameters, [&](ArrayRef<Value *> Results) {
        BasicBlock *Refuse = B.addBlock("refuse");
        ReturnInst::Create(B.getContext(), B.getFalse(), Refuse);
        GuardEmitter Guard(E, R, Refuse);
        Value *Version = nullptr;
        // As early as it can be, so that the guard is timed too.
        Guard.emitChecks(
            std::max(GuardEmitter::stageOf(E.S, Worthwhile),
                     stageOf(E.S, Fast.Choice)),
            [&] {
              Guard.require(Worthwhile, describeWorthwhile(E.S, Worthwhile));
              Version = chooseVersion(E, Guard, Fast.Choice, Timing);
              if (any_of(E.IR.Types, std::mem_fn(&Type::isFloatingPointTy)))
                Guard.require(areFloatTrapsOff(B), FloatTrapsOff);
            });
        VectorMath Math(E, Fast.OnCPU,
                        Fast.OnDevice ? &Fast.OnDevice->Program : nullptr);
        SaveAndRestore InLanes(E.Math, &Math);
        emitGates(E, Guard, Fast.Gates);
        for (auto [Result, Pointer] : zip(E.IR.Results, Results))
          E.Bases[Result.second] = Pointer;
        if (Fast.OnDevice)
          tryDevice(E, Guard, Fast);
        Math.probe();
        if (Fast.Choice.NeedsOwnMath)
          Guard.require(Math.isAnyKnown(), MathIsKnown);
        emitVersions(E, Guard, Fast.OnCPU, Version, 1);
        B.CreateRet(B.getTrue());
      });
}

/// The caller's alias analysis then knows what it knew without the call.
static void markNotCaptured(Function &Fast, const Binding &IR) {
  if (any_of(IR.Types, std::mem_fn(&Type::isPointerTy)))
    return;
  for (Argument &Formal : Fast.args())
    if (Formal.getType()->isPointerTy())
      Formal.addAttr(Attribute::getWithCaptureInfo(
          Fast.getContext(), CaptureInfo(CaptureComponents::Address)));
}

static bool storesTwice(Function &F) {
  SmallPtrSet<const Value *, 32> Targets;
  return any_of(instructions(F), [&](const Instruction &I) {
    const auto *Store = dyn_cast<StoreInst>(&I);
    return Store && !Targets.insert(Store->getPointerOperand()).second;
  });
}

/// New functions come too late for LLVM's simplification passes, and need only
/// these.
static void simplify(Function &F, FunctionAnalysisManager &FAM) {
  auto Run = [&](auto Pass) { FAM.invalidate(F, Pass.run(F, FAM)); };
  joinSinCos(F);
  Run(SROAPass(SROAOptions::PreserveCFG));
  Run(EarlyCSEPass(/*UseMemorySSA=*/true));
  // It is slow on the many stores of a scatter, or of a large body.
  constexpr unsigned LargeFunction = 5000;
  if (F.getInstructionCount() < LargeFunction && storesTwice(F))
    Run(DSEPass());
  Run(createFunctionToLoopPassAdaptor(LICMPass(LICMOptions()),
                                      /*UseMemorySSA=*/true));
  keepFromVectorizers(F);
  // The blocks will be numbered anew on the way into the call graph.
  FAM.clear(F, F.getName());
}

/// What keeps the calls in \p P from being made, or nothing.
static std::optional<Reason> checkCallees(const Module &M,
                                          const loopir::Program &P) {
  std::optional<Reason> Why;
  forEachStmt(P.Body, [&](const loopir::Stmt &S) {
    if (const auto *Call = S.as<loopir::Opaque>(); Call && !Why)
      if (std::string Problem = problemWithCallee(M, Call->Callee);
          !Problem.empty())
        Why = {ReasonKind::BadInput,
               "the callee '" + Call->Callee + "' " + Problem};
  });
  return Why;
}

std::optional<Reason> checkScratch(const Scop &S, const loopir::Program &P) {
  if (S.Allowed.Scratch == ScratchKind::None &&
      (P.Scratch || !P.Precondition.is(1)))
    return Reason{
        ReasonKind::Excluded,
        "its plan needs scratch memory, which -polly-scratch=none rules out"};
  if (P.Precondition.is(0))
    return Reason{ReasonKind::LimitExceeded,
                  "its plan needs more scratch memory than "
                  "-polly-scratch-limit or the stack allows"};
  return std::nullopt;
}

Result<std::vector<Function *>>
addFastVersion(const Region &R, const LoopInfo &LI, const std::string &Title,
               const BoundScop &Modelled, const Versions &Fast,
               const Options &Opts, FunctionAnalysisManager &FAM) {
  Function &Host = *R.Before->getParent();
  std::optional<Reason> Obstacle = checkProbes(*Host.getParent(), Opts);
  for (const loopir::Program *P : Fast.OnCPU)
    if (!Obstacle)
      Obstacle = checkCallees(*Host.getParent(), *P);
  if (Obstacle)
    return *Obstacle;

  Expr Worthwhile = worthOfAny(Fast);
  Builder B(Host, startOf(R, LI));
  bool IsQuickToTest =
      GuardEmitter::isQuickToTest(Modelled.Model, Worthwhile, Opts);
  Emitter Inside(B, Modelled.Model, Modelled.IR, Opts, Title);
  std::optional<Trials> Measurements;
  Trials *Timing = nullptr;
  if (Fast.Choice.Measured) {
    Timing = &Measurements.emplace(B, Host, Fast.OnCPU.size() + 1);
    Timing->addRecorder();
  }
  Closure Entry = outlineFastVersion(Inside, R, Fast,
                                     IsQuickToTest ? 1 : Worthwhile, Timing);
  if (!Opts.Parallel && !Fast.OnDevice && !Opts.Import)
    markNotCaptured(*Entry.Callee, Modelled.IR);

  if (std::optional<Reason> Why = verifyNewCode(B.Functions, Entry.Captured)) {
    for (Function *F : reverse(B.Functions))
      F->eraseFromParent();
    if (Timing)
      Timing->discard();
    return *Why;
  }
  for (Function *F : B.Functions)
    simplify(*F, FAM);

  Emitter Outside(B, Modelled.Model, Modelled.IR, Opts, Title);
  splice(Outside, R, LI, Entry, IsQuickToTest ? Worthwhile : 1, Timing);
  return B.Functions;
}

void dropStaleAttributes(Function &F, ArrayRef<Function *> Added) {
  for (Attribute::AttrKind Kind : {Attribute::Memory, Attribute::NoFree,
                                   Attribute::NoSync, Attribute::Speculatable})
    F.removeFnAttr(Kind);
  bool HasThreads =
      any_of(Added, [](const Function *New) { return New->hasAddressTaken(); });
  for (Argument &Formal : F.args()) {
    // A sum may now be kept in the array that it ends up in.
    Formal.removeAttr(Attribute::WriteOnly);
    if (HasThreads)
      Formal.removeAttr(Attribute::Captures);
  }
}

} // namespace polly
