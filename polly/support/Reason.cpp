#include "polly/support/Reason.h"

namespace polly {

const char *nameOf(ReasonKind Kind) {
#define POLLY_NAME(Name) #Name,
  static const char *const Names[] = {POLLY_REASONS(POLLY_NAME)};
#undef POLLY_NAME
  return Names[static_cast<unsigned>(Kind)];
}

Reason outOfBudget(const std::string &Stage) {
  return {ReasonKind::BudgetExhausted,
          "the work budget for " + Stage + " ran out"};
}

} // namespace polly
