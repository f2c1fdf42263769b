#include "polly/driver/Remarks.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Function.h"

using namespace llvm;

namespace polly {

using Fact = DiagnosticInfoOptimizationBase::Argument;
/// What follows this goes only to optimization records.
using RecordsOnly = DiagnosticInfoOptimizationBase::setExtraArgs;

bool wantsRemarks(const Function &F) {
  return F.getContext().getLLVMRemarkStreamer() ||
         F.getContext().getDiagHandlerPtr()->isAnyRemarkEnabled();
}

bool wantsRefusals(const Function &F) {
  const DiagnosticHandler &Handler = *F.getContext().getDiagHandlerPtr();
  return F.getContext().getLLVMRemarkStreamer() ||
         Handler.isMissedOptRemarkEnabled("polly") ||
         Handler.isMissedOptRemarkEnabled("polly-detect");
}

static void emitAnalysis(const Function &F, const DebugLoc &Location,
                         const NestReport &Nest) {
  F.getContext().diagnose(
      OptimizationRemarkAnalysis("polly-scops", "Modelled", Location,
                                 &F.getEntryBlock())
      << "loop nest modelled as region " << Fact("Region", Nest.Region));
  for (const GuardCondition &C : Nest.Guard)
    F.getContext().diagnose(
        OptimizationRemarkAnalysis("polly-scops", "Assumption", Location,
                                   &F.getEntryBlock())
        << "the guard checks: " << Fact("Meaning", C.Meaning) << RecordsOnly()
        << Fact("Kind", C.Kind));
}

static void emitRefusal(const Function &F, const DebugLoc &Location,
                        const NestReport &Nest, const Obstacle &Why) {
  bool IsAboutSchedule = Nest.IsModelled &&
                         Why.Kind != ReasonKind::BudgetExhausted &&
                         Why.Kind != ReasonKind::LimitExceeded &&
                         Why.Kind != ReasonKind::SingleLoop;
  OptimizationRemarkMissed Remark(IsAboutSchedule ? "polly" : "polly-detect",
                                  nameOf(Why.Kind), Location,
                                  &F.getEntryBlock());
  Remark << "loop nest left alone: " << Why.Message;
  if (Why.Line != 0)
    Remark << " (line " << Fact("Line", Why.Line) << ")";
  if (!Nest.Limit.empty())
    Remark << "; it is limited by " << Fact("Limit", Nest.Limit);
  if (!Why.Advice.empty())
    Remark << "; " << Fact("Advice", Why.Advice);
  if (!Why.Instruction.empty())
    Remark << RecordsOnly() << Fact("Instruction", Why.Instruction);
  F.getContext().diagnose(Remark);
}

void emitRemarks(const Function &F, const DebugLoc &Location,
                 const NestReport &Nest) {
  if (Nest.IsModelled)
    emitAnalysis(F, Location, Nest);
  for (const Obstacle &Why : Nest.Obstacles)
    emitRefusal(F, Location, Nest, Why);
  if (Nest.isOptimized())
    F.getContext().diagnose(
        OptimizationRemark("polly", "Optimized", Location, &F.getEntryBlock())
        << "loop nest optimized: " << join(Nest.Transformations, ", ")
        << RecordsOnly()
        << Fact("TileSizes", join(map_range(Nest.TileSizes, itostr), ", "))
        << Fact("VectorLoops", join(Nest.VectorLoops, ", "))
        << Fact("ParallelLoops", join(Nest.ParallelLoops, ", ")));
}

} // namespace polly
