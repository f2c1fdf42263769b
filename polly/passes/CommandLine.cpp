#include "polly/RegisterPasses.h"

#include "polly/Flags.h"
#include "polly/flags/FlagTable.h"
#include "polly/passes/Pipeline.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Config/llvm-config.h"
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
    for (const Flag *F : allFlags()) {
      bool IsSwitch = F->Value.Expects.empty();
      std::string &Help = Helps.emplace_back(F->IsInert ? "No effect: " : "");
      Help += F->Help +
              (IsSwitch || F->IsInert ? "" : ". Takes " + F->Value.Expects);
      auto &Option = All.emplace_back(
          StringRef(F->Name), cl::desc(Help), cl::cat(Category),
          IsSwitch ? cl::ValueOptional : cl::ValueRequired,
          cl::value_desc(IsSwitch ? "bool" : "value"));
      Option.getParser().Described = F;
    }
  }

  cl::OptionCategory Category{"Polly options"};
  std::deque<std::string> Helps;
  std::deque<cl::list<std::string, bool, FlagParser>> All;
};

RegisteredFlags &registeredFlags() {
  static RegisteredFlags Flags;
  return Flags;
}

// A host may parse its command line before it calls anything of ours.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
[[maybe_unused]] const RegisteredFlags &AtLoadTime = registeredFlags();

} // namespace

Options optionsFromCommandLine() {
  std::multimap<unsigned, std::pair<const Flag *, StringRef>> ByPosition;
  for (const auto &[F, Option] : zip(allFlags(), registeredFlags().All))
    for (unsigned Use = 0; Use < Option.size(); ++Use)
      ByPosition.insert({Option.getPosition(Use), {F, Option[Use]}});
  Options Opts = optionsWithoutFlags();
  for (auto [F, Text] : make_second_range(ByPosition))
    F->applyOrExplain(Opts, Text);
  return Opts;
}

void initializePollyPasses(PassRegistry &) { registeredFlags(); }

void registerPollyPasses(PassBuilder &PB) {
  addToPipelines(PB, optionsFromCommandLine);
}

} // namespace polly

PassPluginLibraryInfo getPollyPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Polly", LLVM_VERSION_STRING,
          [](PassBuilder &PB) { polly::registerPollyPasses(PB); }};
}
