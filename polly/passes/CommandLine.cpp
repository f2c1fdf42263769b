#include "polly/passes/CommandLine.h"

#include "polly/passes/FlagTable.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/CommandLine.h"
#include <deque>

using namespace llvm;

namespace polly {
namespace {

/// Keeps a value as text, once the table has accepted it.
struct FlagParser : cl::parser<std::string> {
  using cl::parser<std::string>::parser;

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  bool parse(cl::Option &Option, StringRef, StringRef Text,
             std::string &Value) const {
    Options Ignored;
    std::string Problem = Described->applyOrExplain(Ignored, Text);
    Value = Text.str();
    return !Problem.empty() && Option.error(Problem);
  }

  const Flag *Described = nullptr;
};

struct RegisteredFlags {
  RegisteredFlags() {
    for (const Flag &F : allFlags()) {
      auto &Option = All.emplace_back(
          StringRef(F.Name), cl::desc(F.Help), cl::cat(Category),
          F.Expects.empty() ? cl::ValueOptional : cl::ValueRequired,
          cl::value_desc(F.Expects.empty() ? "bool" : "value"));
      Option.getParser().Described = &F;
    }
  }

  cl::OptionCategory Category{"Polly options"};
  std::deque<cl::opt<std::string, false, FlagParser>> All;
};

RegisteredFlags &registeredFlags() {
  static RegisteredFlags Flags;
  return Flags;
}

// A host may parse its command line before it calls anything of ours.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
[[maybe_unused]] const RegisteredFlags &AtLoadTime = registeredFlags();

} // namespace

void registerFlags() { registeredFlags(); }

Options optionsFromCommandLine() {
  Options Opts = optionsWithoutFlags();
  for (const auto &[F, Option] : zip(allFlags(), registeredFlags().All))
    if (Option.getNumOccurrences() > 0)
      F.Apply(Opts, Option.getValue());
  return Opts;
}

} // namespace polly
