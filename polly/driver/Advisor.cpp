#include "polly/driver/Advisor.h"

#include "polly/driver/Nests.h"
#include "polly/driver/Places.h"
#include "polly/driver/Remedies.h"
#include "polly/driver/SingleLoops.h"
#include "polly/driver/Stages.h"
#include "polly/driver/TargetQuery.h"
#include "polly/extract/Markers.h"
#include "polly/extract/prepare/PrivateCopy.h"
#include "polly/extract/prepare/Region.h"
#include "polly/extract/prepare/Screen.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace polly {

constexpr unsigned MostChanges = 3, MostTrials = 64,
                   MostCopiedInstructions = 200000;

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

/// A copy of the function that has the loops at some headers.
struct Advisor::Trial {
  Trial(Advisor &Owner, ArrayRef<BasicBlock *> Headers, const Options &Opts,
        const Remedy *Change)
      : Owner(Owner), Log(quietly(Opts)),
        Copy(*Headers.front()->getParent(), Owner.FAM,
             [&](ValueToValueMapTy &Copies) {
               mark(Headers, Copies);
               if (Change)
                 Change->Apply(Copies, Log.Opts);
             }) {
    prepareForOptimizer(Copy);
  }

  void mark(ArrayRef<BasicBlock *> Headers, ValueToValueMapTy &Copies) const {
    DominatorTree DT(*cast<BasicBlock>(Copies[Headers.front()])->getParent());
    LoopInfo LI(DT);
    for (auto [Number, Header] : enumerate(Headers))
      addStringMetadataToLoop(LI.getLoopFor(cast<BasicBlock>(Copies[Header])),
                              Property.c_str(), Number);
  }

  /// Null if it is gone.
  Loop *nest(size_t Number) const {
    for (Loop *L : Copy.facts().LI.getLoopsInPreorder())
      if (getOptionalIntLoopAttribute(L, Property) == static_cast<int>(Number))
        return L;
    return nullptr;
  }

  template <typename T>
  Result<T> run(Loop *Nest, Result<T> (*Stages)(const Job &)) {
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
  std::optional<Reason> obstacle(Loop *Nest) {
    const TargetLibraryInfo &TLI = Copy.facts().TLI;
    if (std::optional<Reason> Why = obstacleIn(*Nest, TLI))
      return Why;
    if (Nest->isInnermost() &&
        !optimizesAlone(*Nest, Owner.Host, Log.Opts, TLI))
      return singleLoop();
    Result<NewFunctions> Outcome = run(Nest, optimizeRegion);
    return Outcome ? std::nullopt : std::optional(Outcome.reason());
  }

  Advisor &Owner;
  /// A trial of a trial has the marks of both.
  std::string Property = "polly.loop.trial" + std::to_string(Owner.Trials);
  Journal Log;
  PrivateCopy Copy;
};

bool Advisor::mayCopy(const Function &Body) {
  CopiedInstructions += Body.getInstructionCount();
  return ++Trials <= MostTrials && CopiedInstructions <= MostCopiedInstructions;
}

/// Whether a glance shows that \p Changes changes cannot be enough.
static bool isHopeless(const Loop &Nest, unsigned Changes, const Function &Host,
                       const Options &Opts, const TargetLibraryInfo &TLI) {
  // One change removes a line, or all calls of one function.
  SmallDenseSet<unsigned> Lines;
  SmallPtrSet<const Value *, 4> Callees;
  bool MayGetLoops = false;
  DebugLoc Start = startOf(Nest);
  for (const BasicBlock *Block : Nest.blocks()) {
    for (const Instruction &I : *Block) {
      const auto *Call = dyn_cast<CallBase>(&I);
      if (!Call || !screenEffects(I, TLI))
        continue;
      const Function *Callee = Call->getCalledFunction();
      if (!Callee || Callee->hasFnAttribute(GeneratedAttribute))
        return true;
      Lines.insert(lineBeside(Start, I.getDebugLoc()));
      Callees.insert(Callee);
      MayGetLoops |= !Callee->isDeclarationForLinker() && Callee->size() > 1;
    }
  }
  return std::min<size_t>(Lines.size(), Callees.size()) > Changes ||
         (Nest.isInnermost() && !MayGetLoops &&
          !optimizesAlone(Nest, Host, Opts, TLI));
}

std::string Advisor::search(const Loop &Nest, const Reason &Why,
                            const Options &Current, unsigned Changes) {
  const auto &TLI = FAM.getResult<TargetLibraryAnalysis>(Host);
  if (isHopeless(Nest, Changes, Host, Current, TLI))
    return "";
  std::string Chain;
  for (const Remedy &Change : remediesFor(Why, Nest, Current, TLI)) {
    if (!mayCopy(*Nest.getHeader()->getParent()))
      break;
    Trial Changed(*this, Nest.getHeader(), Current, &Change);
    Loop *New = Changed.nest(0);
    if (!New)
      continue;
    std::optional<Reason> Next = Changed.obstacle(New);
    if (!Next)
      return Change.Words;
    // Advice must not hold a change that is of no use.
    bool IsProgress =
        Next->Kind != Why.Kind ||
        (Why.Kind != ReasonKind::Unprofitable &&
         (Next->Message != Why.Message || Next->Line != Why.Line));
    if (Changes == 1 || !IsProgress || !Chain.empty())
      continue;
    std::string Rest = search(*New, *Next, Changed.Log.Opts, Changes - 1);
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

std::vector<std::string> Advisor::limitsOf(ArrayRef<BasicBlock *> Headers) {
  std::vector<std::string> Limits(Headers.size());
  if (Headers.empty())
    return Limits;
  Trial Same(*this, Headers, Opts, nullptr);
  for (size_t Number = 0; Number < std::min<size_t>(Headers.size(), MostTrials);
       ++Number)
    if (Loop *L = Same.nest(Number))
      if (Result<std::string> Limit = Same.run(L, findBottleneck))
        Limits[Number] = *Limit;
  return Limits;
}

} // namespace polly
