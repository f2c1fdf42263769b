#include "polly/emit/Splice.h"

#include "polly/emit/Guard.h"
#include "polly/emit/MathCalls.h"
#include "polly/emit/Probes.h"
#include "polly/extract/Markers.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;

namespace polly {

std::optional<Reason> verifyNewCode(ArrayRef<Function *> Functions,
                                    ArrayRef<Value *> Captured) {
  std::string Problem;
  raw_string_ostream OS(Problem);
  // A value that leaves its own function is captured all the way out.
  if (any_of(Captured, [&](Value *Own) {
        auto *I = dyn_cast<Instruction>(Own);
        auto *Formal = dyn_cast<Argument>(Own);
        return is_contained(Functions, I        ? I->getFunction()
                                       : Formal ? Formal->getParent()
                                                : nullptr);
      }))
    OS << "a value is used outside its function";
  else if (none_of(Functions,
                   [&](Function *F) { return verifyFunction(*F, &OS); }))
    return std::nullopt;
  return Reason{ReasonKind::InvalidCode,
                "the generated code is invalid, which is a bug in Polly: " +
                    Problem};
}

void keepFromVectorizers(Function &F) {
  bool HasVectors = false;
  for (const Instruction &I : instructions(F)) {
    if (MDNode *Properties = I.getMetadata(LLVMContext::MD_loop);
        Properties &&
        !findOptionMDForLoopID(Properties, "llvm.loop.isvectorized"))
      return;
    HasVectors |= I.getType()->isVectorTy();
  }
  if (HasVectors)
    F.addFnAttr(Attribute::NoImplicitFloat);
}

static void dropLifetimeMarkers(Value &Local) {
  for (User *U : make_early_inc_range(Local.users()))
    if (auto *Marker = dyn_cast<LifetimeIntrinsic>(U))
      Marker->eraseFromParent();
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
    dropLifetimeMarkers(*Local);
}

const DILocation *startOf(const Region &R, const LoopInfo &LI) {
  DISubprogram *Around = R.Before->getParent()->getSubprogram();
  if (!Around)
    return nullptr;
  for (BasicBlock *Block : R.Blocks)
    if (LI.isLoopHeader(Block))
      if (DebugLoc Start = LI.getLoopFor(Block)->getStartLoc())
        return Start;
  return DILocation::get(Around->getContext(), Around->getLine(), 0, Around);
}

/// The new code moves the original, and a short loop that comes to straddle two
/// cache lines takes up to twice as long.
static void markOriginal(Loop &L) {
  constexpr unsigned LineBytes = 64;
  addStringMetadataToLoop(&L, VersionedProperty, 1);
  if (!L.isInnermost() || findStringMetadataForLoop(&L, "llvm.loop.align"))
    return;
  LLVMContext &Context = L.getHeader()->getContext();
  auto Property = [&](StringRef Name, SmallVector<Metadata *> Values = {}) {
    Values.insert(Values.begin(), MDString::get(Context, Name));
    return MDNode::get(Context, Values);
  };
  MDNode *Alignment =
      Property("llvm.loop.align", {ConstantAsMetadata::get(ConstantInt::get(
                                      Type::getInt32Ty(Context), LineBytes))});
  // What is left over after unrolling inherits nothing by itself.
  MDNode *Remainder =
      Property("llvm.loop.unroll.followup_remainder",
               {Alignment, Property("llvm.loop.unroll.disable")});
  L.setLoopID(makePostTransformationMetadata(Context, L.getLoopID(), {},
                                             {Alignment, Remainder}));
}

static Value *testSizes(Emitter &E, const Region &R, const Expr &Worthwhile) {
  Builder &B = E.B;
  auto Test = [&] {
    GuardEmitter(E, R, nullptr).define(Worthwhile);
    return E.condition(Worthwhile);
  };
  if (GuardEmitter::stageOf(E.S, Worthwhile) == 0)
    return Test();
  BasicBlock *Join = B.addBlock("sized");
  GuardEmitter(E, R, Join).emitChecksBefore(Worthwhile);
  Value *Holds = Test();
  BasicBlock *Tested = B.GetInsertBlock();
  B.CreateBr(Join);
  B.SetInsertPoint(Join);
  PHINode *IsLarge = B.CreatePHI(B.getInt1Ty(), pred_size(Join));
  for (BasicBlock *From : predecessors(Join))
    IsLarge->addIncoming(From == Tested ? Holds : B.getFalse(), From);
  // Hides the checks from jump threading. It would give the original several
  // entries, and a caller that inlines it would no longer find a plain nest.
  // A plain llvm.expect is a mark for the model.
  Value *Hidden = B.CreateIntrinsic(
      Intrinsic::expect_with_probability, B.getInt1Ty(),
      {IsLarge, B.getFalse(), ConstantFP::get(B.getDoubleTy(), 0.9)});
  // Constant sizes must still fold the test away.
  return B.CreateSelect(
      B.CreateIntrinsic(Intrinsic::is_constant, B.getInt1Ty(), {IsLarge}),
      IsLarge, Hidden);
}

void splice(Emitter &E, const Region &R, const LoopInfo &LI,
            const Closure &Fast, const Expr &Worthwhile, Trials *Timing) {
  Builder &B = E.B;
  const DILocation *Location = startOf(R, LI);
  for (BasicBlock *Block : R.Blocks)
    if (LI.isLoopHeader(Block))
      markOriginal(*LI.getLoopFor(Block));
  BasicBlock *Original = R.Blocks.front();
  R.Before->getTerminator()->eraseFromParent();
  B.SetInsertPoint(R.Before);
  B.SetCurrentDebugLocation(Location);
  BasicBlock *Try = B.addBlock("try"), *Done = B.addBlock("done");
  if (Timing) {
    Timing->prepare();
    probeTrials(E, *Timing);
  }
  Value *Start = probeClock(E);
  BasicBlock *Small = Original;
  if (watchesGuard(E.Opts))
    std::tie(Small, Original) = probeOriginal(E, R, Start, Worthwhile);
  Value *IsLarge = B.CreateAnd(testSizes(E, R, Worthwhile),
                               B.CreateNot(isPowerSimplified(E, R)));
  // Only a small call feels a jump or a spill, so the layout should suit those.
  B.CreateCondBr(IsLarge, Try, Small,
                 MDBuilder(B.getContext()).createBranchWeights(1, 8));

  B.SetInsertPoint(Try);
  SmallVector<Value *> Cells;
  for (auto [Result, Array] : E.IR.Results)
    Cells.push_back(B.local(E.storedType(E.S.Arrays[Array].Type)));
  auto Call = [&] { return B.call(Fast, Cells); };
  B.CreateCondBr(Timing ? Timing->around(Call) : Call(), Done, Original);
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
  extendLifetimes(R);
  if (!Timing)
    return;
  // Both versions come through here.
  BasicBlock *Rest = R.After->splitBasicBlock(R.After->getFirstInsertionPt());
  R.After->getTerminator()->eraseFromParent();
  B.SetInsertPoint(R.After);
  B.SetCurrentDebugLocation(Location);
  Timing->finish();
  B.CreateBr(Rest);
}

} // namespace polly
