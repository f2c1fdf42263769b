#include "polly/Reason.h"

namespace polly {

const char *nameOf(ReasonKind Kind) {
#define POLLY_NAME(Name) #Name,
  static const char *const Names[] = {POLLY_REASONS(POLLY_NAME)};
#undef POLLY_NAME
  return Names[static_cast<unsigned>(Kind)];
}

const char *adviceFor(ReasonKind Kind) {
  switch (Kind) {
  case ReasonKind::SingleLoop:
    return "-polly-parallel shares a long loop among threads";
  case ReasonKind::OptimizationDisabled:
    return "compile the function at -O1 or above, without optnone or optsize";
  case ReasonKind::IrregularControlFlow:
    return "write it as a counted loop, without jumps into or out of it";
  case ReasonKind::NonAffineBound:
    return "compute the bound before the nest, or from sums of the outer "
           "counters";
  case ReasonKind::DataDependentExit:
    return "let the loop run to its end, and keep the outcome in a flag";
  case ReasonKind::DataDependentLoop:
    return "move the condition into the inner loop, or before the nest";
  case ReasonKind::UnsupportedInstruction:
    return "move it out of the nest, or write it with plain branches and "
           "arithmetic";
  case ReasonKind::UnsupportedType:
    return "use scalars of at most 64 bits, on a 64-bit target";
  case ReasonKind::OpaqueCall:
    return "move the call out of the nest, let it be inlined, or declare the "
           "callee const";
  case ReasonKind::OrderedMemoryAccess:
    return "move the access out of the nest, or make it an ordinary one";
  case ReasonKind::UnknownBase:
    return "index from a pointer that is fixed before the nest";
  case ReasonKind::UnboundedAccess:
    return "declare the pointers restrict, or make the subscripts sums of "
           "counters";
  case ReasonKind::ImpossibleAssumption:
    return "keep subscripts within their rows, counters within their types, "
           "and bounds in local variables";
  case ReasonKind::LimitExceeded:
    return "split the nest, or its function, into smaller ones";
  case ReasonKind::BudgetExhausted:
    return "raise that flag, or split the nest";
  case ReasonKind::Unprofitable:
    return "-polly-process-unprofitable transforms it anyway";
  case ReasonKind::IllegalSchedule:
    return "keep that order in the schedule; if the schedule is Polly's own, "
           "report a bug";
  case ReasonKind::InvalidCode:
    return "report a bug";
  case ReasonKind::Excluded:
  case ReasonKind::Stopped:
    return "leave out that flag, pragma or attribute";
  case ReasonKind::BadInput:
    return "correct the input";
  }
  return "";
}

Reason outOfBudget(const std::string &Stage, const char *Flag) {
  return {ReasonKind::BudgetExhausted,
          "the work budget for " + Stage + " ran out (" + Flag + ")"};
}

} // namespace polly
