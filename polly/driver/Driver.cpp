#include "polly/driver/Driver.h"

#include "polly/driver/InlinedVersions.h"
#include "polly/driver/Selection.h"
#include "polly/driver/SingleLoops.h"
#include "polly/driver/Stages.h"
#include "polly/driver/TargetQuery.h"
#include "polly/driver/Verdicts.h"
#include "polly/emit/Version.h"
#include "polly/extract/Markers.h"
#include "polly/extract/MathCalls.h"
#include "polly/extract/prepare/Bypasses.h"
#include "polly/extract/prepare/Callees.h"
#include "polly/extract/prepare/LocalBuffers.h"
#include "polly/extract/prepare/PrivateCopy.h"
#include "polly/extract/prepare/Region.h"
#include "polly/runtime/BlockCache.h"
#include "polly/support/Verify.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace polly {

namespace {

constexpr unsigned MaxRegions = 64;

class Driver {
public:
  Driver(Function &F, Journal &Log, FunctionAnalysisManager &FAM)
      : F(F), Log(Log), Opts(Log.Opts), FAM(FAM),
        TLI(FAM.getResult<TargetLibraryAnalysis>(F)) {}

  NewFunctions run() {
    if (!isForUser() && any_of(instructions(F), [](const Instruction &I) {
          return callsFastVersion(&I);
        }))
      optimizeAroundFastVersions();
    if (deservesCopy())
      optimizeNests();
    inspectResult();
    return Added;
  }

private:
  void optimizeNests() {
    findMachine();
    size_t Earlier = Added.size();
    std::optional<Verdicts> Said;
    {
      PrivateCopy Copy(F, FAM);
      if (!isForUser())
        prepareForOptimizer(Copy);
      Said.emplace(F, Copy.function(), Copy.facts().LI, Log, FAM);
      refuseCycles(Copy.function(), Copy.facts().DT, *Said);
      NestQueue Queue(Copy.facts().LI, TLI, Opts.MergeNests);
      for (LoopRun Run; !(Run = Queue.next(Copy.facts().LI)).empty();)
        attempt(Run, Copy, Queue, *Said);
      Said->findLimits();
      if (Added.size() > Earlier)
        commit(Copy);
    }
    Said->publish();
  }

  /// Each try has a copy of its own, so that one that fails leaves the callee's
  /// fast version in place.
  void optimizeAroundFastVersions() {
    constexpr unsigned MostTries = 4;
    if (exclusionOf(F, Opts) || obstacleIn(F))
      return;
    for (unsigned Tries = 0, Failures = 0; Tries < MostTries; ++Tries) {
      DominatorTree DT(F);
      LoopInfo LI(DT);
      auto Loops = loopsAroundFastVersions(LI, TLI);
      if (Failures >= Loops.size())
        return;
      Failures += !optimizeReverted(*Loops[Failures]);
    }
  }

  bool optimizeReverted(const Loop &Original) {
    findMachine();
    std::optional<Verdicts> Said;
    {
      PrivateCopy Copy(F, FAM, [&](ValueToValueMapTy &Copies) {
        revertFastVersions(Original, Copies);
      });
      FunctionFacts Facts = Copy.facts();
      Loop *L = revertedLoop(Facts.LI);
      if (!L)
        return false;
      Said.emplace(F, Copy.function(), Facts.LI, Log, FAM);
      NestReport Account = Said->open(L);
      Result<NewFunctions> Outcome = optimize(L, Facts, *Said, Account);
      if (!Outcome)
        return false;
      append_range(Added, *Outcome);
      Said->record(L, Account);
      commit(Copy);
    }
    Said->publish();
    return true;
  }

  void findMachine() {
    Machine =
        targetOf(F, FAM.getResult<TargetIRAnalysis>(F), Opts, Log.Happened);
  }

  void commit(PrivateCopy &Copy) {
    Copy.commit();
    dropStaleAttributes(F, Added);
  }

  /// Whether the user reads or writes the models.
  bool isForUser() const {
    return Opts.Export || Opts.Import || Opts.LastStep < Step::Code;
  }

  /// Whether \p Siblings, or loops inside them, may be worth modelling.
  bool hasCandidate(ArrayRef<Loop *> Siblings) const {
    const Loop *Previous = nullptr;
    for (const Loop *L : Siblings) {
      bool IsClear = !isVersioned(L) && !obstacleIn(*L, TLI);
      if (!isVersioned(L) && !isForUser() && callsSinCos(*L, TLI))
        return true;
      if (!IsClear && !isForUser() && !callsToInline(*L, TLI).empty())
        return true;
      bool IsPartner =
          IsClear && (Opts.ProcessUnprofitable || mayGainFromFusion(*L));
      if (IsClear
              ? !L->isInnermost() || isForUser() ||
                    optimizesAlone(*L, F, Opts, TLI) ||
                    (IsPartner && Previous && areNeighbours(*Previous, *L, TLI))
              : !isVersioned(L) && hasCandidate(L->getSubLoops()))
        return true;
      Previous = IsPartner ? L : nullptr;
    }
    return false;
  }

  static SmallVector<std::pair<const BasicBlock *, const BasicBlock *>>
  backEdgesOf(const Function &Body) {
    SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> Edges;
    FindFunctionBackedges(Body, Edges);
    return Edges;
  }

  void refuseCycles(const Function &Body, const DominatorTree &DT,
                    Verdicts &Said) const {
    if (!wantsDetails(F, Log))
      return;
    SmallPtrSet<const BasicBlock *, 4> Seen;
    for (auto [From, To] : backEdgesOf(Body))
      if (!DT.dominates(To, From) && Seen.insert(To).second)
        Said.refuseCycle(*From->getTerminator());
  }

  /// If not, gives each nest its verdict. Keeps its analyses to itself, since
  /// some passes act differently when they find one cached.
  bool deservesCopy() {
    if (backEdgesOf(F).empty() && !Opts.DrawAllFunctions)
      return false;
    DominatorTree DT(F);
    LoopInfo LI(DT);
    Log.Happened.note(Event::Nest, !LI.empty());
    std::optional<Reason> Why = exclusionOf(F, Opts);
    if (!Why)
      Why = obstacleIn(F);
    if (!Why && hasCandidate(outermostLoops(LI)))
      return true;
    if (!wantsDetails(F, Log))
      return false;
    Verdicts Said(F, F, LI, Log, FAM);
    refuseCycles(F, DT, Said);
    for (Loop *L : outermostLoops(LI))
      if (!isVersioned(L))
        Said.refuse(L, Said.open(L),
                    Why ? *Why : obstacleIn(*L, TLI).value_or(singleLoop()),
                    TLI);
    Said.findLimits();
    Said.publish();
    return false;
  }

  Result<NewFunctions> optimize(ArrayRef<Loop *> Run,
                                const FunctionFacts &Facts,
                                const Verdicts &Said, NestReport &Account) {
    if (!StringRef(Said.Names.headerOf(*Run.front())).contains(Opts.OnlyRegion))
      return Reason{ReasonKind::Excluded,
                    "-polly-only-region does not name its header, " +
                        Said.Names.headerOf(*Run.front())};
    Log.Happened.note(Event::SelectedRegion);
    if (std::optional<Reason> Why = obstacleIn(*Run.front(), TLI))
      return *Why;
    std::optional<Reason> KnownUnprofitable;
    if (Run.size() == 1 && Run.front()->isInnermost() &&
        !optimizesAlone(*Run.front(), F, Opts, TLI))
      KnownUnprofitable = singleLoop();
    if (KnownUnprofitable && !isForUser())
      return *KnownUnprofitable;
    if (Run.size() > 1 && isLarge(Run))
      return Reason{ReasonKind::LimitExceeded,
                    "its nests are too large to share a region"};
    if (++Regions > MaxRegions)
      return Reason{ReasonKind::LimitExceeded, "its function has more than " +
                                                   std::to_string(MaxRegions) +
                                                   " regions"};
    auto Optimize = [&](const Region &R) {
      return optimizeRegion({F, R, Facts, Machine, FAM, Log, Account,
                             wantsDetails(F, Log), KnownUnprofitable,
                             /*IsTrial=*/false, isLarge(Run),
                             gainOfCallees(Run)});
    };
    // A buffer can go only if the region has its whole life.
    if (SmallVector<Instruction *> Calls = !isForUser()
                                               ? lifetimesIn(Run, Facts.LI, TLI)
                                               : SmallVector<Instruction *>();
        !Calls.empty())
      if (Result<Region> R = isolateRegion(Run, Facts.DT, Facts.LI, Calls);
          R && hasNoOtherNest(*R, Run, Facts.LI))
        if (Result<NewFunctions> Made = Optimize(*R);
            Made || Account.IsModelled)
          return Made;
    Result<Region> R = isolateRegion(Run, Facts.DT, Facts.LI);
    return R ? Optimize(*R) : R.reason();
  }

  static bool hasNoOtherNest(const Region &R, ArrayRef<Loop *> Run,
                             const LoopInfo &LI) {
    return all_of(R.Blocks, [&](const BasicBlock *Block) {
      const Loop *L = LI.getLoopFor(Block);
      return L == R.Parent || L->getParentLoop() != R.Parent ||
             is_contained(Run, L) || isBypass(*L);
    });
  }

  /// Budgets grow with the code. Each attempt that runs out leaves a quarter to
  /// the later ones on inner nests, down to what is enough for a small one.
  Result<NewFunctions>
  withinSharedBudget(const Loop &L,
                     function_ref<Result<NewFunctions>()> Attempt) {
    constexpr unsigned MostShift = 5;
    unsigned Shift = L.isOutermost() ? 0 : std::min(2 * Exhausted, MostShift);
    unsigned Growth = 1 + std::min(sizeOf(L), MaxRegionSize) / LargeNest;
    auto Share = [&](unsigned &Budget) {
      // Rounded up, since 0 is no limit.
      return SaveAndRestore(
          Budget, SaturatingMultiply(divideCeil(Budget, 1U << Shift), Growth));
    };
    auto Analysis = Share(Log.Opts.AnalysisBudget),
         Dependences = Share(Log.Opts.DependenceBudget),
         Schedule = Share(Log.Opts.ScheduleBudget),
         Code = Share(Log.Opts.CodeGenerationBudget);
    Result<NewFunctions> Outcome = Attempt();
    Exhausted +=
        !Outcome && Outcome.reason().Kind == ReasonKind::BudgetExhausted;
    return Outcome;
  }

  void attempt(const LoopRun &Run, PrivateCopy &Copy, NestQueue &Queue,
               Verdicts &Said) {
    FunctionFacts Facts = Copy.facts();
    NestReport Account = Said.open(Run);
    Result<NewFunctions> Outcome = withinSharedBudget(
        *Run.front(), [&] { return optimize(Run, Facts, Said, Account); });
    if (Outcome) {
      append_range(Added, *Outcome);
      if (Run.size() == 1 && Run.front()->isInnermost())
        noteGain(*Run.front(), Account.EstimatedGain);
      Said.record(Run, Account);
      Copy.invalidate();
      return;
    }
    const Reason &Why = Outcome.reason();
    // The verdict of the loop around it has said as much.
    bool IsEvident = !Run.front()->isOutermost() && !Account.IsModelled &&
                     (Why.Kind == ReasonKind::SingleLoop ||
                      Why.Kind == ReasonKind::Excluded);
    if (Queue.giveUp(Run, Why, Facts.LI) && !IsEvident)
      Said.refuse(Run, std::move(Account), Why, TLI);
  }

  void inspectResult() {
    if (Added.empty())
      return;
    std::string Problem;
    raw_string_ostream OS(Problem);
    if (verifies(Opts) && verifyFunction(F, &OS))
      checkForBug({ReasonKind::InvalidCode,
                   "'" + F.getName().str() + "' is invalid: " + Problem},
                  Opts);
    if (!Opts.ShowResult)
      return;
    drawResult(F, Log);
    for (Function *New : Added)
      drawResult(*New, Log);
  }

  Function &F;
  Journal &Log;
  const Options &Opts;
  FunctionAnalysisManager &FAM;
  const TargetLibraryInfo &TLI;
  Target Machine;
  unsigned Regions = 0, Exhausted = 0;
  NewFunctions Added;
};

} // namespace

std::vector<Function *> optimizeFunction(Function &F, Journal &Log,
                                         FunctionAnalysisManager &FAM) {
  if (F.isDeclaration() || F.hasAvailableExternallyLinkage() ||
      F.hasFnAttribute(GeneratedAttribute) || (!Log.Opts.Enabled && !optsIn(F)))
    return {};
  Log.Context = &F.getContext();
  return Driver(F, Log, FAM).run();
}

bool finishModule(Module &M) {
  bool HasCounters = addCounterPrinter(M);
  return addBlockCacheDestructor(M) || HasCounters;
}

} // namespace polly
