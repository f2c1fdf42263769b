#include "polly/driver/Advisor.h"

#include "polly/driver/Nests.h"
#include "polly/driver/Remedies.h"
#include "polly/driver/SingleLoops.h"
#include "polly/driver/Stages.h"
#include "polly/driver/TargetQuery.h"
#include "polly/extract/PrivateCopy.h"
#include "polly/extract/Region.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace polly {

constexpr unsigned MostChanges = 3, MostTrials = 64,
                   MostCopiedInstructions = 200000;
constexpr const char *TrialProperty = "polly.loop.trial";

/// \p Opts without all that prints, writes or reads.
static Options quietly(Options Opts) {
  Opts.PrintScops = Opts.PrintSchedules = Opts.PrintDependences = false;
  Opts.PrintLoops = Opts.PrintNotices = false;
  Opts.PrintAfter.clear();
  Opts.DebugOnly.clear();
  Opts.Offload = Offloading::CPU;
  Opts.OnError = [](const std::string &) {};
  return Opts;
}

/// A changed copy of a nest.
struct Advisor::Trial {
  Trial(Advisor &Owner, const Loop &Original, const Options &Opts,
        const Remedy *Change)
      : Owner(Owner), Log(quietly(Opts)),
        Copy(*Original.getHeader()->getParent(), Owner.FAM,
             [&](ValueToValueMapTy &Copies) {
               edit(Original, Change, Copies);
             }) {
    Copy.unrollSmallLoops();
    for (Loop *L : Copy.facts().LI.getLoopsInPreorder())
      if (!Nest && getOptionalIntLoopAttribute(L, TrialProperty) == Number)
        Nest = L;
  }

  void edit(const Loop &Original, const Remedy *Change,
            ValueToValueMapTy &Copies) {
    auto *Header = cast<BasicBlock>(Copies[Original.getHeader()]);
    DominatorTree DT(*Header->getParent());
    addStringMetadataToLoop(LoopInfo(DT).getLoopFor(Header), TrialProperty,
                            Number);
    if (Change)
      Change->Apply(Copies, Log.Opts);
  }

  template <typename T> Result<T> run(Result<T> (*Stages)(const Job &)) {
    FunctionFacts Facts = Copy.facts();
    Result<Region> R = isolateRegion(Nest, Facts.DT, Facts.LI);
    if (!R)
      return R.reason();
    Target Machine =
        targetOf(Owner.Host, Owner.FAM.getResult<TargetIRAnalysis>(Owner.Host),
                 Log.Opts, Log.Happened);
    NestReport Ignored;
    return Stages({Owner.Host,
                   *R,
                   Facts,
                   Machine,
                   Owner.FAM,
                   Log,
                   Ignored,
                   /*WantsDetails=*/false,
                   {},
                   /*IsTrial=*/true});
  }

  /// Nothing if it would be optimized.
  std::optional<Reason> obstacle() {
    const TargetLibraryInfo &TLI = Copy.facts().TLI;
    if (std::optional<Reason> Why = obstacleIn(*Nest, TLI))
      return Why;
    if (Nest->isInnermost() &&
        !optimizesAlone(*Nest, Owner.Host, Log.Opts, TLI))
      return singleLoop();
    Result<NewFunctions> Outcome = run(optimizeRegion);
    return Outcome ? std::nullopt : std::optional(Outcome.reason());
  }

  Advisor &Owner;
  int Number = static_cast<int>(Owner.Trials);
  Journal Log;
  PrivateCopy Copy;
  Loop *Nest = nullptr;
};

bool Advisor::mayCopy(const Loop &Nest) {
  CopiedInstructions += Nest.getHeader()->getParent()->getInstructionCount();
  return ++Trials <= MostTrials && CopiedInstructions <= MostCopiedInstructions;
}

std::string Advisor::search(const Loop &Nest, const Reason &Why,
                            const Options &Current, unsigned Changes) {
  std::string Chain;
  for (const Remedy &Change : remediesFor(
           Why, Nest, Current, FAM.getResult<TargetLibraryAnalysis>(Host))) {
    if (!mayCopy(Nest))
      break;
    Trial Changed(*this, Nest, Current, &Change);
    if (!Changed.Nest)
      continue;
    std::optional<Reason> Next = Changed.obstacle();
    if (!Next)
      return Change.Words;
    // Advice must not hold a change that is of no use.
    bool IsProgress =
        Next->Kind != Why.Kind ||
        (Why.Kind != ReasonKind::Unprofitable &&
         (Next->Message != Why.Message || Next->Line != Why.Line));
    if (Changes == 1 || !IsProgress || !Chain.empty())
      continue;
    std::string Rest =
        search(*Changed.Nest, *Next, Changed.Log.Opts, Changes - 1);
    if (!Rest.empty())
      Chain = StringRef(Rest).contains(Change.Words)
                  ? Rest
                  : Change.Words + "; and " + Rest;
  }
  return Chain;
}

std::string Advisor::adviceOn(const Loop &Nest, const Reason &Why) {
  return search(Nest, Why, Opts, MostChanges);
}

std::string Advisor::limitOf(const Loop &Nest) {
  if (!mayCopy(Nest))
    return "";
  Trial Same(*this, Nest, Opts, nullptr);
  if (!Same.Nest)
    return "";
  Result<std::string> Limit = Same.run(findBottleneck);
  return Limit ? *Limit : "";
}

} // namespace polly
