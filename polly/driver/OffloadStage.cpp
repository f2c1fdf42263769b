#include "polly/driver/OffloadStage.h"

#include "polly/analysis/Legality.h"
#include "polly/driver/Timing.h"
#include "polly/emit/KernelBackEnd.h"
#include "polly/emit/KernelOperations.h"
#include "polly/extract/prepare/Region.h"
#include "polly/gpu/Lower.h"
#include "polly/gpu/Payoff.h"
#include "polly/gpu/Planner.h"
#include "polly/loopir/Listing.h"
#include "polly/loopir/Printer.h"
#include "polly/schedule/Planner.h"
#include "llvm/Analysis/TargetTransformInfo.h"

using namespace llvm;

namespace polly {

/// Without an instruction, `llvm.fma` costs a call.
static bool fusesMultiplyAdd(const Job &J) {
  Type *T = Type::getDoubleTy(J.Host.getContext());
  auto &TTI = J.FAM.getResult<TargetIRAnalysis>(*J.R.Before->getParent());
  return TTI.getIntrinsicInstrCost({Intrinsic::fma, T, {T, T, T}},
                                   TargetTransformInfo::TCK_RecipThroughput) <=
         TargetTransformInfo::TCC_Expensive;
}

static Result<gpu::DeviceProgram>
planAndLower(const Job &J, const Scop &S,
             const std::vector<Dependence> &Dependences) {
  const Options &Opts = J.Log.Opts;
  Result<Plan> Chosen = withBudget("schedule", S, Opts.ScheduleBudget, [&] {
    return gpu::planForDevice(S, Dependences, Opts);
  });
  if (!Chosen)
    return Chosen.reason();
  if (Opts.PrintDeviceSchedule)
    J.Log.print("schedule of " + titleOf(J) + " for a GPU:\n" +
                describe(S, Chosen->Root));
  Result<IndependentLoops> Legal =
      withBudget("legality", S, Opts.DependenceBudget,
                 [&] { return checkLegality(S, Chosen->Root); });
  if (!Legal)
    return Legal.reason();
  return withBudget("lower", S, Opts.CodeGenerationBudget, [&] {
    return gpu::lowerForDevice(S, *Chosen, Opts,
                               [&](StringRef Pass, const loopir::Program &P) {
                                 printAfter(J, Pass, P);
                               });
  });
}

Result<Offload> prepareOffload(const Job &J, const BoundScop &Modelled,
                               const std::vector<Dependence> &Dependences,
                               double Gain) {
  const Options &Opts = J.Log.Opts;
  const Scop &S = Modelled.Model;
  if (std::optional<Reason> Why = checkKernelTarget(Opts)) {
    J.Log.notice("-polly-target has no effect: " + Why->Message);
    return *Why;
  }
  if (std::optional<Reason> Why = checkKernelOperations(Modelled, Opts))
    return *Why;
  Result<gpu::DeviceProgram> Lowered = planAndLower(J, S, Dependences);
  if (!Lowered)
    return Lowered.reason();

  Offload Own{std::move(Lowered->Code), {}};
  int64_t Least = Opts.LeastOffloadedWork;
  if (Opts.Offload == Offloading::Hybrid) {
    double Cycles = withBudget("schedule", S, Opts.ScheduleBudget, [&] {
      return cyclesPerInstance(S, Dependences, Opts, J.Machine);
    });
    Expr Saving = gpu::savingOf(Lowered->Work, Cycles / Gain,
                                Lowered->KernelTime, Lowered->CopiedBytes);
    if (!gpu::mayGain(S, Saving))
      return Reason{ReasonKind::Unprofitable,
                    "its transfers and launches would cost more than it gains"};
    Own.Saving = Saving;
    Least = std::max(Least, gpu::LeastHybridWork);
  }
  if (Least > 0)
    Own.Worthwhile = atLeast(Lowered->Work, Least);

  Result<DeviceCode> Code = timed("kernels", [&] {
    return compileKernels(Modelled, Own.Program, fusesMultiplyAdd(J), Opts);
  });
  if (!Code)
    return Code.reason();
  Own.Code = std::move(*Code);
  if (Opts.PrintDeviceLoops)
    J.Log.print("kernels of " + titleOf(J) + ":\n" + listProgram(Own.Program));
  J.Log.print(Own.Code.Dump);
  return Own;
}

} // namespace polly
