#include "polly/emit/Version.h"

#include "polly/emit/Guard.h"
#include "polly/emit/Probes.h"
#include "polly/emit/Replacement.h"
#include "polly/emit/Statements.h"
#include "polly/extract/Library.h"
#include "polly/extract/Markers.h"
#include "polly/loopir/Traversal.h"
#include "polly/runtime/Scratch.h"
#include "polly/runtime/Threads.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Transforms/Scalar/DeadStoreElimination.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/LICM.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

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
  ScratchSpace Memory = acquireScratch(B, E.S.Allowed.Scratch, Bytes);
  Guard.require(B.CreateIsNotNull(Memory.Start),
                "there is memory for its buffers");
  probeFastRun(E);
  // The scratch memory may take all of this frame.
  B.call(B.outline("loops", B.getVoidTy(), {}, [&](ArrayRef<Value *>) {
    emitStatements(E, Threads, P, Memory.Start);
    B.CreateRetVoid();
  }));
  releaseScratch(B, Memory);
}

/// The function returns whether it did the work. Its arguments say where the
/// results go.
static Closure outlineFastVersion(Emitter &E, const Region &R,
                                  const loopir::Program &P,
                                  const Expr &Worthwhile) {
  Builder &B = E.B;
  SmallVector<Type *> Parameters(E.IR.Results.size(), B.getPtrTy());
  return B.outline("fast", B.getInt1Ty(), Parameters,
                   [&](ArrayRef<Value *> Results) {
                     BasicBlock *Refuse = B.addBlock("refuse");
                     ReturnInst::Create(B.getContext(), B.getFalse(), Refuse);
                     GuardEmitter Guard(E, R, Refuse);
                     Guard.emitChecks(Worthwhile);
                     for (auto [Result, Pointer] : zip(E.IR.Results, Results))
                       E.Bases[Result.second] = Pointer;
                     emitProgram(E, Guard, P);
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

/// Returns the ways into the original: for small sizes, and after the guard.
static std::pair<BasicBlock *, BasicBlock *>
probeOriginal(Emitter &E, const Region &R, Value *Start,
              const Expr &Worthwhile) {
  Builder &B = E.B;
  IRBuilderBase::InsertPointGuard Resume(B);
  BasicBlock *Small = B.addBlock("small"), *Slow = B.addBlock("original");
  B.SetInsertPoint(Small);
  probeRefusal(E, describeWorthwhile(E.S, Worthwhile));
  B.CreateBr(Slow);
  B.SetInsertPoint(Slow);
  probeOriginalRun(E);
  B.CreateBr(R.Blocks.front());
  B.SetInsertPoint(R.Blocks.back()->getTerminator());
  probeTimeSince(E, Start, /*IsFast=*/false);
  return {Small, Slow};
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

/// Whether all accesses through \p Pointer are loads and stores of \p R.
static bool isConfinedTo(const Region &R, const Value &Pointer) {
  return all_of(Pointer.uses(), [&](const Use &U) {
    const User *Taker = U.getUser();
    if (isa<GetElementPtrInst>(Taker))
      return isConfinedTo(R, *Taker);
    return isa<LifetimeIntrinsic>(Taker) ||
           (R.defines(Taker) &&
            (isa<LoadInst, MemIntrinsic>(Taker) ||
             (isa<StoreInst>(Taker) && U.getOperandNo() == 1)));
  });
}

/// The fast version skips the region's lifetime markers. So a local that starts
/// its life there and is used elsewhere must live as long as the function.
static void extendLifetimes(const Region &R) {
  SetVector<Value *> Locals;
  for (BasicBlock *Block : R.Blocks)
    for (Instruction &I : *Block)
      if (auto *Marker = dyn_cast<LifetimeIntrinsic>(&I);
          Marker && Marker->getIntrinsicID() == Intrinsic::lifetime_start &&
          isa<AllocaInst>(Marker->getArgOperand(0)) &&
          !isConfinedTo(R, *Marker->getArgOperand(0)))
        Locals.insert(Marker->getArgOperand(0));
  for (Value *Local : Locals)
    for (User *U : make_early_inc_range(Local->users()))
      if (auto *Marker = dyn_cast<LifetimeIntrinsic>(U))
        Marker->eraseFromParent();
}

/// The line of the region's first loop, or else of its function.
static const DILocation *startOf(const Region &R, const LoopInfo &LI) {
  DISubprogram *Around = R.Before->getParent()->getSubprogram();
  if (!Around)
    return nullptr;
  for (BasicBlock *Block : R.Blocks)
    if (LI.isLoopHeader(Block))
      if (DebugLoc Start = LI.getLoopFor(Block)->getStartLoc())
        return Start;
  return DILocation::get(Around->getContext(), Around->getLine(), 0, Around);
}

/// Tries the fast version before the region. If \p Worthwhile is false, which
/// folds away for small constant sizes, there is not even a call.
static void splice(Emitter &E, const Region &R, const Closure &Fast,
                   const Expr &Worthwhile, const DILocation *Location) {
  Builder &B = E.B;
  BasicBlock *Original = R.Blocks.front();
  R.Before->getTerminator()->eraseFromParent();
  B.SetInsertPoint(R.Before);
  B.SetCurrentDebugLocation(Location);
  BasicBlock *Try = B.addBlock("try"), *Done = B.addBlock("done");
  GuardEmitter(E, R, nullptr).define(Worthwhile);
  Value *Start = probeClock(E);
  Value *IsLarge = E.condition(Worthwhile);
  BasicBlock *Small = Original;
  if (watchesGuard(E.Opts))
    std::tie(Small, Original) = probeOriginal(E, R, Start, Worthwhile);
  B.CreateCondBr(IsLarge, Try, Small);

  B.SetInsertPoint(Try);
  SmallVector<Value *> Cells;
  for (auto [Result, Array] : E.IR.Results)
    Cells.push_back(B.local(E.storedType(E.S.Arrays[Array].Type)));
  B.CreateCondBr(B.call(Fast, Cells), Done, Original);
  B.SetInsertPoint(Done);
  probeTimeSince(E, Start, /*IsFast=*/true);
  B.SetInsertPoint(B.CreateBr(R.After));
  for (auto [Result, Cell] : zip(E.IR.Results, Cells)) {
    Instruction *Slow = Result.first;
    Value *Loaded =
        B.CreateLoad(cast<AllocaInst>(Cell)->getAllocatedType(), Cell);
    SSAUpdater Merger;
    Merger.Initialize(Slow->getType(), Slow->getName());
    Merger.AddAvailableValue(Slow->getParent(), Slow);
    Merger.AddAvailableValue(Done,
                             B.CreateTruncOrBitCast(Loaded, Slow->getType()));
    for (Use *U : to_vector(make_pointer_range(Slow->uses())))
      if (!R.defines(U->getUser()))
        Merger.RewriteUse(*U);
  }
}

Result<std::vector<Function *>>
addFastVersion(const Region &R, const LoopInfo &LI, const std::string &Title,
               const BoundScop &Modelled, const loopir::Program &P,
               const Expr &Worthwhile, const Options &Opts,
               FunctionAnalysisManager &FAM) {
  Function &Host = *R.Before->getParent();
  if (std::optional<Reason> Why = checkCallees(*Host.getParent(), P))
    return *Why;
  if (std::optional<Reason> Why = checkProbes(*Host.getParent(), Opts))
    return *Why;
  if (Modelled.Model.Allowed.Scratch == ScratchSource::None &&
      (P.Scratch || !P.Precondition.is(1)))
    return Reason{
        ReasonKind::Excluded,
        "its plan needs scratch memory, which -polly-scratch=none rules out"};
  if (P.Precondition.is(0))
    return Reason{ReasonKind::LimitExceeded,
                  "its plan needs more scratch memory than "
                  "-polly-scratch-limit or the stack allows"};
  const DILocation *Start = startOf(R, LI);
  Builder B(Host, Start);
  bool IsQuickToTest = GuardEmitter::stageOf(Modelled.Model, Worthwhile) == 0;
  Emitter Inside(B, Modelled.Model, Modelled.IR, Opts, Title);
  Closure Fast =
      outlineFastVersion(Inside, R, P, IsQuickToTest ? 1 : Worthwhile);

  std::string Problem;
  raw_string_ostream OS(Problem);
  if (any_of(B.Functions,
             [&](Function *F) { return verifyFunction(*F, &OS); })) {
    for (Function *F : reverse(B.Functions))
      F->eraseFromParent();
    return Reason{ReasonKind::InvalidCode,
                  "the generated code is invalid, which is a bug in Polly: " +
                      Problem};
  }
  for (Function *F : B.Functions)
    simplify(*F, FAM);

  for (BasicBlock *Block : R.Blocks)
    if (LI.isLoopHeader(Block))
      addStringMetadataToLoop(LI.getLoopFor(Block), VersionedProperty, 1);
  Emitter Outside(B, Modelled.Model, Modelled.IR, Opts, Title);
  splice(Outside, R, Fast, IsQuickToTest ? Worthwhile : 1, Start);
  extendLifetimes(R);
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
