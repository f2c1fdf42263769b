#include "polly/passes/Phases.h"

#include "llvm/ADT/STLExtras.h"
#include <set>

using namespace llvm;

namespace polly {

namespace {

struct Phase {
  StringRef Name;
  Step Reaches = Step::Model;
  bool Options::*Sets = nullptr;
  /// Why it has no effect, if so.
  const char *Idle = nullptr;
};

constexpr const char *AlwaysDone = "modelling always does that";
constexpr const char *NoScalarPhases =
    "scalars always get storage that suits the schedule";

constexpr Phase AllPhases[] = {
    {"prepare"},
    {"detect"},
    {"print-detect", Step::Model, &Options::PrintRegions},
    {"dot-scops", Step::Model, &Options::Draw},
    {"dot-scops-only", Step::Model, &Options::DrawBlocks},
    {"view-scops", Step::Model, &Options::Show},
    {"view-scops-only", Step::Model, &Options::ShowBlocks},
    {"scops"},
    {"print-scops", Step::Model, &Options::PrintScops},
    {"flatten", Step::Model, nullptr,
     "schedules are printed and exported flat anyway"},
    {"deps", Step::Dependences},
    {"print-deps", Step::Dependences, &Options::PrintDependences},
    {"import-jscop", Step::Model, &Options::Import},
    {"simplify", Step::Model, nullptr, AlwaysDone},
    {"simplify-0", Step::Model, nullptr, AlwaysDone},
    {"simplify-1", Step::Model, nullptr, AlwaysDone},
    {"optree", Step::Model, nullptr, AlwaysDone},
    {"delicm", Step::Model, nullptr, NoScalarPhases},
    {"mse", Step::Model, nullptr, NoScalarPhases},
    {"dce", Step::Dependences, &Options::RemoveDeadInstances},
    {"prune", Step::Model, nullptr,
     "the cost model decides what is worth optimizing"},
    {"opt-isl", Step::Schedule},
    {"print-opt-isl", Step::Schedule, &Options::PrintSchedules},
    {"export-jscop", Step::Model, &Options::Export},
    {"ast", Step::Loops},
    {"print-ast", Step::Loops, &Options::PrintLoops},
    {"codegen", Step::Code},
};

const Phase &nearestPhase(StringRef Name) {
  constexpr size_t LongestName = 100;
  return *min_element(AllPhases, [Name = Name.take_front(LongestName)](
                                     const Phase &A, const Phase &B) {
    return Name.edit_distance(A.Name) < Name.edit_distance(B.Name);
  });
}

} // namespace

Expected<Options> optionsForPhases(Options Opts, ArrayRef<std::string> Phases,
                                   std::vector<std::string> &Notices) {
  std::set<const Phase *> Chosen;
  Step Stop = Opts.LastStep;
  for (StringRef Name : Phases) {
    bool IsStop = Name.consume_front("stopafter="),
         IsOff = !IsStop && Name.consume_front("no-");
    if (Name == "default-opts" || Name == "end2end")
      Name = Name == "end2end" ? "codegen" : "opt-isl";
    const Phase &Nearest = nearestPhase(Name);
    if (Name != Nearest.Name)
      return createStringError("unknown phase '" + Name + "'; did you mean '" +
                               Nearest.Name + "'?");
    if (IsStop)
      Stop = std::min(Stop, Nearest.Reaches);
    else if (IsOff)
      Chosen.erase(&Nearest);
    else
      Chosen.insert(&Nearest);
    if (IsOff && Nearest.Sets)
      Opts.*Nearest.Sets = false;
  }

  Step Last = Opts.PrintLoops       ? Step::Loops
              : Opts.PrintSchedules ? Step::Schedule
                                    : Step::Model;
  for (const Phase *P : Chosen) {
    Last = std::max(Last, P->Reaches);
    if (P->Sets)
      Opts.*P->Sets = true;
    Opts.PrintToStandardOutput |= P->Name.starts_with("print-");
    if (P->Idle)
      Notices.push_back("the phase '" + P->Name.str() +
                        "' has no effect here: " + P->Idle);
  }
  Opts.Enabled = true;
  Opts.LastStep = std::min(Last, Stop);
  // Loops that are asked for without a new schedule are not meant to gain.
  if (!Chosen.count(&nearestPhase("opt-isl"))) {
    Opts.Reschedule = false;
    Opts.ProcessUnprofitable = true;
  }
  return Opts;
}

} // namespace polly
