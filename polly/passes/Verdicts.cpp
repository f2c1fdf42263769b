#include "polly/passes/Verdicts.h"

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Function.h"

using namespace llvm;

namespace polly {

void emitRemark(const Function &F, const Verdict &V) {
  LLVMContext &Context = F.getContext();
  if (!Context.getLLVMRemarkStreamer() &&
      !Context.getDiagHandlerPtr()->isAnyRemarkEnabled())
    return;
  if (!V.Refusal) {
    Context.diagnose(
        OptimizationRemark("polly", "Optimized", V.Location, &F.getEntryBlock())
        << "loop nest optimized: " << V.Summary);
    return;
  }
  const Reason &Why = *V.Refusal;
  bool WasModelled =
      is_contained({ReasonKind::Unprofitable, ReasonKind::IllegalSchedule,
                    ReasonKind::InvalidCode},
                   Why.Kind);
  OptimizationRemarkMissed Remark(WasModelled ? "polly" : "polly-detect",
                                  nameOf(Why.Kind), V.Location,
                                  &F.getEntryBlock());
  Remark << "loop nest left alone: " << Why.Message;
  if (Why.Line != 0)
    Remark << " (line "
           << DiagnosticInfoOptimizationBase::Argument("Line", Why.Line) << ")";
  Context.diagnose(Remark);
}

} // namespace polly
