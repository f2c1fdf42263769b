#include "polly/lockstep/Lockstep.h"

#include "polly/emit/Probes.h"
#include "polly/emit/Splice.h"
#include "polly/lockstep/Gain.h"
#include "polly/lockstep/Prepare.h"
#include "polly/lockstep/PrivateArrays.h"
#include "polly/lockstep/Widen.h"
#include "polly/runtime/FloatMode.h"
#include "polly/runtime/Scratch.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace polly::lockstep;

namespace polly {

namespace {

/// The guard costs about one iteration, and the last vector is not full.
constexpr double ClearGain = 1.5;
constexpr unsigned LeastVectors = 2, LeastIterations = 12;

class FastVersion {
public:
  FastVersion(const LockstepJob &J, Emitter &E, const Nest &N,
              AreDistinct Distinct, Trials *Timing, LockstepVersion &Made)
      : J(J), E(E), B(E.B), N(N), Distinct(Distinct), Timing(Timing),
        Made(Made) {}

  /// Replaces the scalar loop.
  void emit() {
    BasicBlock *Entry = N.L->getLoopPreheader();
    Entry->getTerminator()->eraseFromParent();
    B.SetInsertPoint(Entry);
    if (DISubprogram *Own = Entry->getParent()->getSubprogram())
      B.SetCurrentDebugLocation(DILocation::get(B.getContext(), 0, 0, Own));
    BasicBlock *Refuse = B.addBlock("refuse");
    ReturnInst::Create(B.getContext(), B.getFalse(), Refuse);
    require("data", FloatTrapsOff, areFloatTrapsOff(B));
    Seen = survey(B, N, Refuse);
    PrivateArrays Private(B, N, Seen, Made.Lanes);
    if (!J.Opts.ProcessUnprofitable)
      require("work",
              "the loop is long enough, and its lanes do not share sets of the "
              "cache",
              isWorthwhile());
    if (!J.Opts.ProcessUnprofitable && Made.PrivateArrays > 0)
      require("work", "it uses most of its scratch arrays", usesItsScratch());
    if (Timing)
      require("work", MeasuredFaster, B.CreateIsNotNull(chooseVersion()));
    if (!N.NarrowIndices.empty())
      require("overflow", "no index wraps around", Seen.NothingWraps);
    require("overlap", "what it writes overlaps no other array",
            areStreamsApart());
    if (Made.PrivateArrays > 0) {
      require(
          "work", "the lanes' copies of its scratch arrays fit the cache",
          B.CreateICmpULE(Private.bytes(), B.integer(Made.MostScratchBytes)));
      ScratchSpace Own =
          acquireScratch(B, J.Opts, J.Allowed.Scratch, Private.bytes());
      require("work", "there is memory for them", B.CreateIsNotNull(Own.Start));
      Private.place(Own.Start);
      Memory = Own;
    }
    Value *AreApart = inspectWrites(B, N, Seen, Made.Lanes);
    require(
        "shape",
        "no iteration touches what its neighbours write, or needs what they "
        "left in scratch",
        B.CreateAnd(AreApart, B.CreateNot(Private.carryValues())));
    probeFastRun(E);
    Private.copyIn();
    emitInLanes(B, N, Seen, Made.Lanes);
    Private.copyOut();
    leave(true);
    EliminateUnreachableBlocks(*Entry->getParent());
  }

private:
  void leave(bool HasRun) {
    if (Memory)
      releaseScratch(B, J.Opts, *Memory);
    B.CreateRet(B.getInt1(HasRun));
  }

  void require(const char *Kind, const char *Meaning, Value *Holds) {
    Made.Guard.push_back({Kind, Meaning});
    BasicBlock *Passed = B.addBlock("passed"), *Failed = B.addBlock("failed");
    B.CreateCondBr(Holds, Passed, Failed);
    B.SetInsertPoint(Failed);
    probeRefusal(E, Meaning);
    leave(false);
    B.SetInsertPoint(Passed);
  }

  Value *isWorthwhile() {
    int64_t WayBytes = J.Machine.Level1Bytes / J.Machine.Level1Ways;
    Value *Crowded = B.integer(0);
    for (auto [S, Whole] : zip(N.Streams, Seen.Extents))
      if (!S.Stride.isZero())
        Crowded = B.CreateAdd(
            Crowded, B.CreateSelect(B.CreateIsNull(B.CreateSRem(
                                        Whole.Stride, B.integer(WayBytes))),
                                    B.integer(Made.Lanes), B.integer(0)));
    Value *IsLong = B.CreateICmpSGE(
        Seen.Count,
        B.integer(std::max(LeastVectors * Made.Lanes, LeastIterations)));
    return B.CreateAnd(
        IsLong,
        B.CreateICmpULE(Crowded, B.integer(int64_t(2) * J.Machine.Level1Ways)));
  }

  /// The guard walks all that lies between the ends of a scratch array.
  Value *usesItsScratch() {
    constexpr int64_t MostElementsPerAccess = 4;
    Value *Elements = B.integer(0);
    for (auto [S, Whole] : zip(N.Streams, Seen.Extents))
      if (S.isScratch())
        Elements = B.CreateAdd(Elements,
                               B.CreateUDiv(B.CreateSub(Whole.End, Whole.First),
                                            B.integer(S.ElementBytes)));
    return B.CreateICmpULE(
        Elements, B.CreateMul(Seen.Accesses, B.integer(MostElementsPerAccess)));
  }

  Value *chooseVersion() {
    return Timing->choose(
        {Seen.Count, Seen.Accesses}, B.integer(1),
        [&] { return B.CreateMul(Seen.Count, Seen.Accesses); },
        [&] { return B.integer(0); });
  }

  Value *areStreamsApart() {
    std::vector<std::pair<Value *, Value *>> Spans;
    for (const Extent &Own : Seen.Extents) {
      Value *Travel =
          B.CreateMul(Own.Stride, B.CreateSub(Seen.Count, B.integer(1)));
      Travel = B.CreateSelect(B.CreateIsNull(Own.End), B.integer(0), Travel);
      Value *First = B.CreateAdd(Own.First, B.min(Travel, B.integer(0)));
      Spans.emplace_back(First,
                         B.CreateAdd(Own.End, B.max(Travel, B.integer(0))));
    }
    Value *Apart = B.getTrue();
    for (size_t One = 0; One < Spans.size(); ++One) {
      for (size_t Other = 0; Other < One; ++Other) {
        const Stream &A = N.Streams[One], &C = N.Streams[Other];
        if (J.Opts.IgnoreAliasing || (!A.IsWritten && !C.IsWritten) ||
            Distinct(A.Base, C.Base))
          continue;
        Value *IsBefore =
            B.CreateICmpULE(Spans[One].second, Spans[Other].first);
        Value *IsAfter = B.CreateICmpULE(Spans[Other].second, Spans[One].first);
        Apart = B.CreateAnd(Apart, B.CreateOr(IsBefore, IsAfter));
      }
    }
    return Apart;
  }

  const LockstepJob &J;
  Emitter &E;
  Builder &B;
  const Nest &N;
  AreDistinct Distinct;
  Trials *Timing;
  LockstepVersion &Made;
  Survey Seen;
  std::optional<ScratchSpace> Memory;
};

} // namespace

/// LLVM's later passes take time that grows faster than the code, above all for
/// many pointers that live across many loops.
static bool fitsBudget(const Nest &N, unsigned Lanes) {
  constexpr size_t MostLivePointers = 400, SmallCode = 2000, MostGrowth = 3;
  // A lane has an address, an access and a shuffle, and a pair a test.
  constexpr size_t PerLane = 3, PerPair = 4;
  size_t Size = 0,
         Added = PerPair * N.Streams.size() * (N.Streams.size() - 1) / 2;
  for (const BasicBlock *Block : N.Blocks)
    Size += Block->size();
  for (const Place &Where : make_second_range(N.Places))
    Added += N.Streams[Where.Stream].Stride.isZero() ? 0 : PerLane * Lanes;
  return Added <= std::max(SmallCode, MostGrowth * Size) &&
         N.Streams.size() * N.L->getLoopsInPreorder().size() <=
             MostLivePointers;
}

static Result<LockstepVersion> vectorize(const LockstepJob &J, Emitter &E,
                                         const Closure &Fast, Trials *Timing) {
  Function &F = *Fast.Callee;
  auto Distinct = [&](const Value *A, const Value *B) {
    auto IsOwn = [](const Value *V) { return isa<AllocaInst>(V); };
    if (IsOwn(A) || IsOwn(B))
      return A != B && (IsOwn(A) || !isa<Instruction>(A)) &&
             (IsOwn(B) || !isa<Instruction>(B));
    auto InHost = [&](const Value *V) {
      return isa<Argument>(V) ? Fast.Captured[cast<Argument>(V)->getArgNo()]
                              : V;
    };
    return !isa<Instruction>(A) && !isa<Instruction>(B) &&
           J.Facts.AA.isNoAlias(InHost(A), InHost(B));
  };
  LockstepVersion Made;
  Made.InlinedCalls = straighten(F, J.FAM);
  Result<Nest> N = analyse(F, J.FAM, Distinct);
  if (!N)
    return N.reason();
  Made.Lanes = lanesFor(*N, J.Machine);
  if (!fitsBudget(*N, Made.Lanes))
    return Reason{ReasonKind::LimitExceeded,
                  "it would take too much code, or too many pointers"};
  Made.PrivateArrays =
      count_if(N->Streams, [](const Stream &S) { return S.isScratch(); });
  if (Made.PrivateArrays > 0 && J.Allowed.Scratch == ScratchKind::None)
    return Reason{ReasonKind::Excluded, "it needs scratch memory"};
  Made.MostScratchBytes = int64_t(J.Opts.ScratchLimit) << 20;
  if (!J.Opts.ProcessUnprofitable)
    Made.MostScratchBytes =
        std::min(Made.MostScratchBytes, 2 * J.Machine.Level2Bytes);
  double Gain = Made.Lanes < 2 ? 1 : gainOf(*N, J.Machine, Made.Lanes);
  if (Made.Lanes < 2 || (Gain < ClearGain && !J.Opts.ProcessUnprofitable))
    return Reason{ReasonKind::Unprofitable,
                  formatv("it is estimated at {0:F2}x", Gain)};
  FastVersion(J, E, *N, Distinct, Timing, Made).emit();
  for (auto [From, To] : zip(Fast.Captured, F.args()))
    From->replaceUsesWithIf(&To, [&](const Use &U) {
      return cast<Instruction>(U.getUser())->getFunction() == &F;
    });
  J.FAM.invalidate(F, PreservedAnalyses::none());
  if (std::optional<Reason> Why = verifyNewCode(&F))
    return *Why;
  J.FAM.invalidate(F, SROAPass(SROAOptions::PreserveCFG).run(F, J.FAM));
  J.FAM.invalidate(F, EarlyCSEPass().run(F, J.FAM));
  keepFromVectorizers(F);
  Made.Added = {&F};
  return Made;
}

/// The fast version writes back to locals whose life the loop begins and ends.
static void dropLifetimes(const Loop &L) {
  SetVector<Value *> Locals;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (isa<LifetimeIntrinsic>(I) && isa<AllocaInst>(I.getOperand(0)))
        Locals.insert(I.getOperand(0));
  for (Value *Local : Locals)
    dropLifetimeMarkers(*Local);
}

/// A test before the loop that spares most short ones the call; or null.
static Value *mayBeLong(const LockstepJob &J, Function &Host) {
  ScalarEvolution SE(Host, J.FAM.getResult<TargetLibraryAnalysis>(Host),
                     J.Facts.AC, J.Facts.DT, J.Facts.LI);
  const SCEV *Repeats = SE.getBackedgeTakenCount(&J.L);
  SCEVExpander Expander(SE, "polly.repeats");
  Instruction *Before = J.R.Before->getTerminator();
  if (J.Opts.ProcessUnprofitable || isa<SCEVCouldNotCompute>(Repeats) ||
      !Expander.isSafeToExpandAt(Repeats, Before))
    return nullptr;
  IRBuilder<> B(Before);
  Value *Count = B.CreateZExtOrTrunc(
      Expander.expandCodeFor(Repeats, nullptr, Before), B.getInt64Ty());
  return B.CreateFreeze(
      B.CreateICmpUGE(Count, B.getInt64(LeastIterations - 1)));
}

Result<LockstepVersion> addLockstepVersion(const LockstepJob &J) {
  Function &Host = *J.R.Before->getParent();
  for (const BasicBlock *Block : J.R.Blocks)
    for (const Instruction &I : *Block)
      if (J.L.contains(Block)
              ? any_of(I.users(),
                       [&](const User *U) {
                         return !J.L.contains(cast<Instruction>(U));
                       })
              : !I.isTerminator() || I.getNumSuccessors() != 1)
        return Reason{ReasonKind::Unprofitable,
                      "one of its values is used after it"};
  if (std::optional<Reason> Why = checkProbes(*Host.getParent(), J.Opts))
    return *Why;
  Builder B(Host, startOf(J.R, J.Facts.LI));
  const Scop NoModel;
  const Binding NoBinding;
  Emitter E(B, NoModel, NoBinding, J.Opts, J.Title);
  std::optional<Trials> Measurements;
  Trials *Timing = nullptr;
  if (J.Allowed.Trials && !J.Opts.ProcessUnprofitable)
    Timing = &Measurements.emplace(B, Host, 2);
  Closure Fast = outlineLoop(B, J.L, Timing ? Timing->ticket() : nullptr);
  Result<LockstepVersion> Made = vectorize(J, E, Fast, Timing);
  J.FAM.clear(*Fast.Callee, Fast.Callee->getName());
  if (!Made) {
    Fast.Callee->eraseFromParent();
    if (Timing)
      Timing->discard();
    return Made;
  }
  dropLifetimes(J.L);
  B.ClearInsertionPoint();
  if (Timing)
    Made->Added.push_back(Timing->addRecorder());
  splice(E, J.R, J.Facts.LI, Fast, 1, Timing, mayBeLong(J, Host));
  return Made;
}

} // namespace polly
