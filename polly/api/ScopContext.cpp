#include "polly/ScopInfo.h"

#include "polly/api/State.h"
#include "polly/api/Twin.h"
#include "polly/driver/Nests.h"
#include "polly/exchange/Describe.h"
#include "polly/extract/prepare/Region.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"

using namespace llvm;

namespace polly {

namespace {

/// Models runs of loops of one function.
class Modeller {
public:
  Modeller(std::shared_ptr<ScopContext::State> Context, Function &F,
           FunctionAnalysisManager &FAM)
      : Context(std::move(Context)), F(F), LI(FAM.getResult<LoopAnalysis>(F)),
        TLI(FAM.getResult<TargetLibraryAnalysis>(F)), Labels(F, LI),
        Copy(F, TLI) {}

  Result<ScopRegion> model(ArrayRef<Loop *> Run) {
    Result<ScopRegion> Outcome = modelCopy(Run);
    if (Outcome)
      return Outcome;
    Reason Why = Outcome.reason();
    if (Why.Cause && Why.Cause->getFunction() != &F)
      Why.Cause = dyn_cast_or_null<Instruction>(
          Copy.originalOf(const_cast<Instruction *>(Why.Cause)));
    return Why;
  }

  ScopInfo modelAll() {
    ScopInfo Found;
    NestQueue Queue(LI, TLI, Context->Opts.MergeNests);
    for (LoopRun Run; !(Run = Queue.next(LI)).empty();) {
      Result<ScopRegion> Outcome = model(Run);
      if (Outcome)
        Found.Regions.push_back(*Outcome);
      else if (Queue.giveUp(Run, Outcome.reason(), LI))
        for (Loop *Nest : Run)
          Found.Refusals.push_back({Nest, Outcome.reason()});
    }
    return Found;
  }

private:
  Result<Region> isolate(ArrayRef<Loop *> Run, const FunctionFacts &Facts) {
    LoopRun Copies;
    for (const Loop *L : Run) {
      if (std::optional<Reason> Why = obstacleIn(*L, TLI))
        return *Why;
      Copies.push_back(Facts.LI.getLoopFor(Copy.copyOf(L->getHeader())));
    }
    for (auto [First, Second] : zip(Copies, drop_begin(Copies)))
      if (First->getParentLoop() != Second->getParentLoop() ||
          !canShareRegion(*First, *Second, Facts.LI, TLI))
        return Reason{
            ReasonKind::IrregularControlFlow,
            "the loops are no siblings that run one right after another"};
    return isolateRegion(Copies, Facts.DT, Facts.LI);
  }

  /// Subscripts can be compared only if they count in the same strides.
  std::optional<Reason> checkShapes(const ScopModel &M) {
    for (const ScopArray &A : M.Arrays) {
      const std::vector<std::string> &First =
          Context->Strides.try_emplace(A.Name, A.Strides).first->second;
      if (First != A.Strides && Context->For == Reader::OtherRegions)
        return Reason{ReasonKind::UnboundedAccess,
                      "'" + A.SourceName + "' has the strides [" +
                          join(A.Strides, ", ") + "] here, and [" +
                          join(First, ", ") +
                          "] in an earlier region of the context"};
    }
    return std::nullopt;
  }

  Result<ScopRegion> modelCopy(ArrayRef<Loop *> Run) {
    if (std::optional<Reason> Why = obstacleIn(F))
      return *Why;
    FunctionFacts Facts = Copy.facts();
    Result<Region> R = isolate(Run, Facts);
    if (!R)
      return R.reason();
    Result<BoundScop> Modelled =
        extractScop(*R, Facts, Context->Isl.get(), Context->Opts, Context->For);
    if (!Modelled)
      return Modelled.reason();
    for (Statement &Stmt : Modelled->Model.Statements)
      Stmt.Number += Context->NextStatement;

    isl::Budget Limit(Context->Isl.get(), Context->Opts.AnalysisBudget);
    auto Original = [&](Value *V) { return Copy.originalOf(V); };
    ScopNames Names = Context->Names.namesFor(*Modelled, Original);
    ScopModel Described = describeModel(*Modelled, *R, Names, LI, Original);
    Described.Function = F.getName();
    Described.Name = Labels.of(Run);
    if (isl::failed(Context->Isl.get()))
      return outOfBudget("modelling", "-polly-analysis-computeout");
    if (std::optional<Reason> Why = checkShapes(Described))
      return *Why;
    Context->NextStatement += Described.Statements.size();
    return ScopRegion(std::make_shared<ScopRegion::State>(
        ScopRegion::State{Context, &F, Run.vec(), std::move(Modelled->Model),
                          std::move(Names), std::move(Described)}));
  }

  std::shared_ptr<ScopContext::State> Context;
  Function &F;
  const LoopInfo &LI;
  const TargetLibraryInfo &TLI;
  RegionNames Labels;
  Twin Copy;
};

} // namespace

ScopContext::ScopContext(Options Opts) : Own(std::make_shared<State>()) {
  Own->Opts = std::move(Opts);
}

isl_ctx *ScopContext::isl() const { return Own->Isl.get(); }

void ScopContext::name(const Value &V, const std::string &Name) {
  Own->Names.assign(V, Name);
}

Result<ScopRegion> ScopContext::model(ArrayRef<Loop *> Siblings,
                                      FunctionAnalysisManager &FAM) {
  if (Siblings.empty())
    return Reason{ReasonKind::BadInput, "no loop was given"};
  Function &F = *Siblings.front()->getHeader()->getParent();
  if (any_of(Siblings,
             [&](const Loop *L) { return L->getHeader()->getParent() != &F; }))
    return Reason{ReasonKind::BadInput, "the loops are in different functions"};
  return Modeller(Own, F, FAM).model(Siblings);
}

ScopInfo ScopContext::model(Function &F, FunctionAnalysisManager &FAM) {
  if (F.isDeclaration() || FAM.getResult<LoopAnalysis>(F).empty())
    return {};
  return Modeller(Own, F, FAM).modelAll();
}

AnalysisKey ScopInfoAnalysis::Key;

ScopInfoAnalysis::Result
ScopInfoAnalysis::run(Function &F, FunctionAnalysisManager &FAM) const {
  ScopContext Context(Opts);
  Context.Own->For = Reader::User;
  return {Context.model(F, FAM)};
}

bool ScopInfoAnalysis::Result::invalidate(
    Function &F, const PreservedAnalyses &Kept,
    FunctionAnalysisManager::Invalidator &Others) {
  auto Checker = Kept.getChecker<ScopInfoAnalysis>();
  return !(Checker.preserved() ||
           Checker.preservedSet<AllAnalysesOn<Function>>()) ||
         (!F.isDeclaration() && Others.invalidate<LoopAnalysis>(F, Kept));
}

} // namespace polly
