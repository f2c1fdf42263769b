#include "polly/schedule/Choice.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace polly {

void Choice::offer(Candidate Next) {
  if (Trace)
    Seen.emplace_back(Next.Name, Next.Plan.Cycles);
  if (Next.Plan.isValid() &&
      (Next.IsAsked || Next.Plan.Cycles < Best.Plan.Cycles))
    Best = std::move(Next);
}

Candidate Choice::finish(function_ref<std::string()> Subject) {
  if (Seen.size() < 2 && !(Trace && isSettled()))
    return std::move(Best);
  raw_string_ostream OS(*Trace);
  OS << Subject() << ":\n";
  for (const auto &[Name, Cycles] : Seen) {
    OS << "  " << Name << ": ";
    if (Cycles == HUGE_VAL) {
      OS << "lost, since a dependence forbids it\n";
      continue;
    }
    OS << format("%.3g cycles, ", Cycles);
    if (Name != Best.Name && Best.IsAsked)
      OS << "lost to what the options ask for\n";
    else if (Name != Best.Name)
      OS << format("lost at %.2f times the cost\n", Cycles / Best.Plan.Cycles);
    else if (Best.Settles)
      OS << "won; no more were tried, since " << Best.Settles << "\n";
    else
      OS << "won\n";
  }
  return std::move(Best);
}

} // namespace polly
