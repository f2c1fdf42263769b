#include "polly/passes/Driver.h"

#include "polly/codegen/Version.h"
#include "polly/extract/Markers.h"
#include "polly/extract/PrivateCopy.h"
#include "polly/extract/Region.h"
#include "polly/extract/Screen.h"
#include "polly/passes/Stages.h"
#include "polly/passes/TargetQuery.h"
#include "polly/passes/Verdicts.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace polly {
namespace {

constexpr unsigned MaxLoopsInRun = 8, MaxRegions = 64, MaxFunctionSize = 50000;

/// Sibling loops, by their headers, which outlive the analyses.
using Run = SmallVector<BasicBlock *, 4>;

SmallVector<Loop *> outermostLoops(const LoopInfo &LI) {
  return to_vector(reverse(LI));
}

bool isVersioned(const Loop *L) {
  return getBooleanLoopAttribute(L, VersionedProperty);
}

Reason singleLoop() {
  return {ReasonKind::SingleLoop,
          "it is a single loop, which LLVM's own passes handle well"};
}

class Driver {
public:
  Driver(Function &F, const Options &Opts, FunctionAnalysisManager &FAM)
      : F(F), Opts(Opts), FAM(FAM),
        TLI(FAM.getResult<TargetLibraryAnalysis>(F)) {}

  std::vector<Function *> run() {
    if (deservesCopy()) {
      Machine = targetOf(F, FAM.getResult<TargetIRAnalysis>(F), Opts);
      PrivateCopy Copy(F, FAM);
      enqueue(outermostLoops(Copy.facts().LI), Copy.facts().LI);
      while (!Pending.empty())
        attempt(Pending.pop_back_val(), Copy);
      if (!Added.empty()) {
        Copy.commit();
        dropStaleAttributes(F);
      }
    }
    for (const Verdict &V : Verdicts)
      emitRemark(F, V);
    return Added;
  }

private:
  /// An obstacle that no canonicalization removes.
  std::optional<Reason> obstacleIn(const Loop &L) const {
    for (const BasicBlock *Block : L.blocks())
      for (const Instruction &I : *Block)
        if (std::optional<Reason> Why = screenEffects(I, TLI))
          return Why;
    return std::nullopt;
  }

  /// A loop that may yet be inlined into a nest is worth more as part of that.
  bool wantsSingleLoops() const {
    return (Opts.ProcessUnprofitable || Opts.Parallel) &&
           (F.use_empty() || F.hasFnAttribute(Attribute::NoInline));
  }

  /// Whether \p Siblings, or loops inside them, may be worth modelling.
  bool hasCandidate(ArrayRef<Loop *> Siblings) const {
    bool FollowsCandidate = false;
    for (const Loop *L : Siblings) {
      bool IsClear = !isVersioned(L) && !obstacleIn(*L);
      if (IsClear ? FollowsCandidate || !L->isInnermost() || wantsSingleLoops()
                  : !isVersioned(L) && hasCandidate(L->getSubLoops()))
        return true;
      FollowsCandidate = IsClear;
    }
    return false;
  }

  std::optional<Reason> obstacleInFunction() const {
    if (F.hasOptNone() || F.hasOptSize())
      return Reason{ReasonKind::OptimizationDisabled,
                    "its function is not to be optimized for speed"};
    if (F.hasFnAttribute(Attribute::StrictFP) || F.isPresplitCoroutine() ||
        F.hasGC() || any_of(F, [](const BasicBlock &Block) {
          return Block.hasAddressTaken();
        }))
      return Reason{ReasonKind::UnsupportedInstruction,
                    "its function is a coroutine, or uses strict floating "
                    "point, a garbage collector or computed jumps"};
    if (F.getDataLayout().getPointerSizeInBits() != 64 ||
        F.getDataLayout().getAllocaAddrSpace() != 0)
      return Reason{ReasonKind::UnsupportedType, "the target is no 64-bit CPU"};
    if (F.getInstructionCount() > MaxFunctionSize)
      return Reason{ReasonKind::LimitExceeded,
                    "its function has more than " +
                        std::to_string(MaxFunctionSize) + " instructions"};
    return std::nullopt;
  }

  /// If not, gives each nest its verdict. Keeps its analyses to itself, since
  /// some passes act differently when they find one cached.
  bool deservesCopy() {
    SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
    FindFunctionBackedges(F, BackEdges);
    if (BackEdges.empty())
      return false;
    DominatorTree DT(F);
    LoopInfo LI(DT);
    std::optional<Reason> Obstacle = obstacleInFunction();
    if (!Obstacle && hasCandidate(outermostLoops(LI)))
      return true;
    for (const Loop *L : outermostLoops(LI))
      if (!isVersioned(L))
        refuse(*L,
               Obstacle ? *Obstacle : obstacleIn(*L).value_or(singleLoop()));
    return false;
  }

  void refuse(const Loop &L, Reason Why) {
    Verdicts.push_back({L.getStartLoc(), std::move(Why), ""});
  }

  /// Queues the longest runs of \p Siblings, so that the first is taken first.
  void enqueue(ArrayRef<Loop *> Siblings, const LoopInfo &LI) {
    SmallVector<Run> Runs;
    const Loop *Previous = nullptr;
    for (const Loop *L : Siblings) {
      if (isVersioned(L))
        continue;
      bool IsClear = !obstacleIn(*L);
      if (!IsClear || !Previous || Runs.back().size() == MaxLoopsInRun ||
          !canShareRegion(*Previous, *L, LI, TLI))
        Runs.emplace_back();
      Runs.back().push_back(L->getHeader());
      Previous = IsClear ? L : nullptr;
    }
    append_range(Pending, reverse(Runs));
  }

  Result<Optimized> optimize(ArrayRef<Loop *> Loops,
                             const FunctionFacts &Facts) {
    if (std::optional<Reason> Why = obstacleIn(*Loops.front()))
      return *Why;
    if (Loops.size() == 1 && Loops.front()->isInnermost() &&
        !wantsSingleLoops())
      return singleLoop();
    if (++Regions > MaxRegions)
      return Reason{ReasonKind::LimitExceeded, "its function has more than " +
                                                   std::to_string(MaxRegions) +
                                                   " regions"};
    std::optional<Region> R = isolateRegion(Loops, Facts.DT, Facts.LI);
    if (!R)
      return Reason{
          ReasonKind::IrregularControlFlow,
          "a loop has several entries, or no exit that every iteration passes"};
    return optimizeRegion(*R, Facts, Opts, Machine, FAM);
  }

  void attempt(const Run &Headers, PrivateCopy &Copy) {
    FunctionFacts Facts = Copy.facts();
    SmallVector<Loop *> Loops;
    SmallVector<DebugLoc> Locations;
    for (BasicBlock *Header : Headers) {
      Loops.push_back(Facts.LI.getLoopFor(Header));
      Locations.push_back(Loops.back()->getStartLoc());
    }
    Result<Optimized> Outcome = optimize(Loops, Facts);
    if (Outcome) {
      append_range(Added, Outcome->Functions);
      for (const DebugLoc &Location : Locations)
        Verdicts.push_back({Location, std::nullopt, Outcome->Summary});
      Copy.invalidate();
      return;
    }
    // One unsuitable part costs only the smallest nest around it.
    if (Loops.size() > 1) {
      for (BasicBlock *Header : reverse(Headers))
        Pending.push_back({Header});
      return;
    }
    const Loop &Nest = *Loops.front();
    if (Nest.isOutermost() || Outcome.reason().Kind != ReasonKind::SingleLoop)
      refuse(Nest, Outcome.reason());
    if (Outcome.reason().Kind != ReasonKind::Unprofitable)
      enqueue(Nest.getSubLoops(), Facts.LI);
  }

  Function &F;
  const Options &Opts;
  FunctionAnalysisManager &FAM;
  const TargetLibraryInfo &TLI;
  Target Machine;
  SmallVector<Run> Pending;
  unsigned Regions = 0;
  std::vector<Verdict> Verdicts;
  std::vector<Function *> Added;
};

} // namespace

std::vector<Function *> optimizeFunction(Function &F, const Options &Opts,
                                         FunctionAnalysisManager &FAM) {
  if (F.isDeclaration() || F.hasAvailableExternallyLinkage() ||
      F.hasFnAttribute(GeneratedAttribute))
    return {};
  return Driver(F, Opts, FAM).run();
}

} // namespace polly
