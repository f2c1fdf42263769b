#include "polly/driver/Stages.h"

#include "polly/builder/Inheritance.h"
#include "polly/driver/Account.h"
#include "polly/driver/Bottleneck.h"
#include "polly/driver/Exchange.h"
#include "polly/driver/MathLanes.h"
#include "polly/driver/ModelPasses.h"
#include "polly/driver/OffloadStage.h"
#include "polly/driver/Restrictions.h"
#include "polly/driver/Timing.h"
#include "polly/emit/Version.h"
#include "polly/exchange/Phrases.h"
#include "polly/loopir/Printer.h"
#include "polly/lower/CheckGates.h"
#include "polly/support/Verify.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/PassTimingInfo.h"
#include "llvm/Pass.h"
#include "llvm/Support/Timer.h"

using namespace llvm;

namespace polly {

Reason stoppedAfter(const char *What) {
  return {ReasonKind::Stopped,
          std::string("the options stop after its ") + What};
}

std::string titleOf(const Job &J) {
  return J.Account.Region + " in " + J.Account.Function;
}

void printAfter(const Job &J, StringRef Pass, const loopir::Program &P) {
  if (is_contained(J.Log.Opts.PrintAfter, Pass))
    J.Log.print("// " + titleOf(J) + ", after " + Pass.str() + "\n" + print(P));
}

/// None for a user's own schedule, which has no need of them.
static Result<std::vector<Dependence>> dependencesOf(const Job &J, Scop &S,
                                                     const Directions &Given) {
  if (!Given.isEmpty())
    return std::vector<Dependence>();
  if (J.Log.Opts.LastStep < Step::Schedule)
    return stoppedAfter("model");
  if (J.KnownUnprofitable)
    return *J.KnownUnprofitable;
  return timed("dependences", [&] { return runModelPasses(S, J.Log.Opts); });
}

/// Whether the outermost loop carries values from one run of a nest to the
/// next, as a loop over time does.
static bool repeatsNests(const Scop &S, ArrayRef<Dependence> Dependences) {
  return any_of(Dependences, [&](const Dependence &D) {
    return D.IsFlow && D.Level == 0 && !D.Signs.empty() &&
           S.Statements[D.Target].Loops.size() > 2;
  });
}

Result<NewFunctions> transformRegion(const Job &J, BoundScop &Modelled,
                                     const Directions &Given) {
  const Options &Opts = J.Log.Opts;
  Scop &S = Modelled.Model;
  Result<std::vector<std::string>> Withheld = applyRestrictions(J, Modelled);
  if (!Withheld)
    return Withheld.reason();
  chooseMathLanes(J, Modelled);
  const Scop AsWritten = S;
  Result<std::vector<Dependence>> Dependences = dependencesOf(J, S, Given);
  if (!Dependences)
    return Dependences.reason();

  if (J.IsLarge && repeatsNests(S, *Dependences))
    return Reason{ReasonKind::LimitExceeded,
                  "it is large, and its iterations depend on each other"};

  Result<CPUVersions> OnCPU =
      prepareVersions(J, Modelled, AsWritten, *Dependences, Given);
  Result<Offload> OnDevice = stoppedAfter("version for the CPU");
  if (Opts.offloads() && S.Allowed.Device && Opts.LastStep == Step::Code) {
    OnDevice =
        Given.isEmpty()
            ? prepareOffload(J, Modelled, *Dependences,
                             OnCPU ? std::max(OnCPU->Gain, 1.0) : 1)
            : Reason{ReasonKind::Excluded, "it has a schedule of its own"};
    if (!OnDevice)
      Withheld->push_back("no GPU (" + OnDevice.reason().Message + ")");
  }
  if (!OnCPU && Given.isEmpty())
    checkForBug(OnCPU.reason(), Opts);
  if (!OnDevice)
    checkForBug(OnDevice.reason(), Opts);
  if (!OnCPU && !OnDevice) {
    Reason Why = OnCPU.reason();
    if (Why.Kind == ReasonKind::Unprofitable && J.WantsDetails && Opts.Advise) {
      isl::Budget Limit(S.Ctx, Opts.DependenceBudget);
      J.Account.Limit = describeBottleneck(Modelled, *Dependences);
    }
    if (Why.Kind == ReasonKind::Unprofitable && !Withheld->empty())
      Why.Message += "; it may use " + join(*Withheld, " and ");
    return Why;
  }

  if (J.IsTrial)
    return NewFunctions();
  Versions Fast{OnDevice ? &*OnDevice : nullptr, {}, {}};
  if (!S.Gates.empty()) {
    isl::Budget Limit(S.Ctx, Opts.CodeGenerationBudget);
    Fast.Gates = checkGates(S);
    if (isl::failed(S.Ctx))
      return isl::whyFailed(S.Ctx, "code generation",
                            "-polly-codegen-computeout");
  }
  if (OnCPU) {
    for (const CPUVersion &Own : OnCPU->All)
      Fast.OnCPU.push_back(&Own.Lowered);
    Fast.Choice = OnCPU->Choice;
  }
  Result<NewFunctions> Added = timed("emit", [&] {
    return addFastVersion(J.R, J.Facts.LI, placeOf(J.Account), Modelled, Fast,
                          Opts, J.FAM);
  });
  if (!Added) {
    checkForBug(Added.reason(), Opts);
    return Added;
  }
  if (J.Machine.hasSlowGathers())
    for (Function *F : *Added)
      keepFromGathers(*F);
  accountForCode(J, Modelled, OnCPU ? &*OnCPU : nullptr, Fast.OnDevice);
  append_range(J.Account.Transformations, *Withheld);
  return Added;
}

Result<std::string> findBottleneck(const Job &J) {
  isl::Context Isl;
  Result<BoundScop> Modelled =
      extractScop(J.R, J.Facts, Isl.get(), J.Log.Opts, Reader::Optimizer);
  if (!Modelled)
    return Modelled.reason();
  if (std::optional<Reason> Why = Modelled->Obstacle)
    return *Why;
  const Scop &S = Modelled->Model;
  isl::Budget Limit(S.Ctx, J.Log.Opts.DependenceBudget);
  std::vector<Dependence> Found = computeDependences(S, wholeStatements(S));
  std::string Text =
      isl::failed(S.Ctx) ? "" : describeBottleneck(*Modelled, Found);
  return isl::failed(S.Ctx) ? "" : Text;
}

/// What goes wrong with a user's own file is an error, and the last word.
static Reason rejectFile(const Job &J, const Reason &Why) {
  if (Why.Kind == ReasonKind::Stopped)
    return Why;
  std::string Message = importPath(J) + ": " + Why.Message;
  J.Log.error(Message);
  return {ReasonKind::BadInput, Message};
}

Result<NewFunctions> optimizeRegion(const Job &J) {
  const Options &Opts = J.Log.Opts;
  isl::Context Isl;
  bool IsForUser = Opts.Export || Opts.Import || Opts.LastStep < Step::Schedule;
  Result<BoundScop> Modelled = timed("extract", [&] {
    return extractScop(J.R, J.Facts, Isl.get(), Opts,
                       IsForUser ? Reader::User : Reader::Optimizer);
  });
  if (!Modelled)
    return Modelled.reason();
  if (!Opts.Context.empty()) {
    isl::Budget Limit(Isl.get(), Opts.AnalysisBudget);
    if (std::optional<Reason> Why = applyContext(J, *Modelled))
      return *Why;
    if (isl::failed(Isl.get()))
      return isl::whyFailed(Isl.get(), "-polly-context",
                            "-polly-analysis-computeout");
  }
  J.Log.Happened.note(Event::Model);
  J.Account.IsModelled = true;

  Result<Directions> Given = exchangeModel(J, *Modelled);
  if (!Given)
    return rejectFile(J, Given.reason());
  Result<NewFunctions> Added = transformRegion(J, *Modelled, *Given);
  if (!Added)
    accountForRefusal(J, Modelled->Model);
  // The obstacle says more, and leaves the nests inside to be tried.
  if (std::optional<Reason> Why = Modelled->Obstacle;
      Why && !Added && Added.reason().Kind == ReasonKind::Unprofitable)
    return *Why;
  return Added || Given->isEmpty() ? Added : rejectFile(J, Added.reason());
}

} // namespace polly
