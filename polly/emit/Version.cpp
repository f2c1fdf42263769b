#include "polly/emit/Version.h"

#include "polly/emit/Guard.h"
#include "polly/emit/Probes.h"
#include "polly/emit/Replacement.h"
#include "polly/emit/Splice.h"
#include "polly/emit/Statements.h"
#include "polly/extract/Library.h"
#include "polly/loopir/Traversal.h"
#include "polly/runtime/FloatMode.h"
#include "polly/runtime/Scratch.h"
#include "polly/runtime/Threads.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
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
  ThreadPool Threads(B, E.Opts);
  if (P.MaxWorkers)
    E.Variables[numberOf(*P.MaxWorkers)] = Threads.maxWorkers();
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

static Expr worthOfAny(const Versions &Fast) {
  return (Fast.OnDevice ? Fast.OnDevice->Worthwhile : 0) ||
         (Fast.OnCPU ? Fast.Worthwhile : 0);
}

/// Returns from the function if the GPU does the work.
static void tryDevice(Emitter &E, GuardEmitter &Guard, const Versions &Fast) {
  Builder &B = E.B;
  Value *HasRun = B.valueIf(
      E.condition(Fast.OnDevice->Worthwhile),
      [&] { return emitOffload(E, *Fast.OnDevice); }, B.getFalse());
  BasicBlock *Done = B.addBlock("offloaded"), *Next = B.addBlock("cpu");
  B.CreateCondBr(HasRun, Done, Next);
  B.SetInsertPoint(Done);
  probeFastRun(E);
  B.CreateRet(B.getTrue());
  B.SetInsertPoint(Next);
  if (Fast.OnCPU)
    Guard.require(Fast.Worthwhile, describeWorthwhile(E.S, Fast.Worthwhile));
  else
    Guard.require(B.getFalse(), "a GPU takes the work");
}

/// The function returns whether it did the work. Its arguments say where the
/// results go.
static Closure outlineFastVersion(Emitter &E, const Region &R,
                                  const Versions &Fast,
                                  const Expr &Worthwhile) {
  Builder &B = E.B;
  SmallVector<Type *> Parameters(E.IR.Results.size(), B.getPtrTy());
  return B.outline(
      "fast", B.getInt1Ty(), Parameters, [&](ArrayRef<Value *> Results) {
        BasicBlock *Refuse = B.addBlock("refuse");
        ReturnInst::Create(B.getContext(), B.getFalse(), Refuse);
        GuardEmitter Guard(E, R, Refuse);
        if (any_of(E.IR.Types, std::mem_fn(&Type::isFloatingPointTy)))
          Guard.require(areFloatTrapsOff(B), FloatTrapsOff);
        Guard.emitChecks(Worthwhile);
        for (auto [Result, Pointer] : zip(E.IR.Results, Results))
          E.Bases[Result.second] = Pointer;
        if (Fast.OnDevice)
          tryDevice(E, Guard, Fast);
        if (Fast.OnCPU)
          emitProgram(E, Guard, *Fast.OnCPU);
        B.CreateRet(B.getTrue());
      });
}

/// New functions come too late for LLVM's simplification passes, and need only
/// these.
static void simplify(Function &F, FunctionAnalysisManager &FAM) {
  auto Run = [&](auto Pass) { FAM.invalidate(F, Pass.run(F, FAM)); };
  Run(SROAPass(SROAOptions::PreserveCFG));
  Run(EarlyCSEPass(/*UseMemorySSA=*/true));
  Run(DSEPass());
  Run(createFunctionToLoopPassAdaptor(LICMPass(LICMOptions()),
                                      /*UseMemorySSA=*/true));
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

static std::optional<Reason> checkScratch(const Scop &S,
                                          const loopir::Program &P) {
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
  if (!Obstacle && Fast.OnCPU)
    Obstacle = checkCallees(*Host.getParent(), *Fast.OnCPU);
  if (!Obstacle && Fast.OnCPU)
    Obstacle = checkScratch(Modelled.Model, *Fast.OnCPU);
  if (Obstacle)
    return *Obstacle;

  Expr Worthwhile = worthOfAny(Fast);
  Builder B(Host, startOf(R, LI));
  bool IsQuickToTest = GuardEmitter::stageOf(Modelled.Model, Worthwhile) == 0;
  Emitter Inside(B, Modelled.Model, Modelled.IR, Opts, Title);
  Closure Entry =
      outlineFastVersion(Inside, R, Fast, IsQuickToTest ? 1 : Worthwhile);

  if (std::optional<Reason> Why = verifyNewCode(B.Functions)) {
    for (Function *F : reverse(B.Functions))
      F->eraseFromParent();
    return *Why;
  }
  for (Function *F : B.Functions)
    simplify(*F, FAM);

  Emitter Outside(B, Modelled.Model, Modelled.IR, Opts, Title);
  splice(Outside, R, LI, Entry, IsQuickToTest ? Worthwhile : 1);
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
