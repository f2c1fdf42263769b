// LLVM's own opt, which finds Polly through getPollyPluginInfo(), and takes
// passes as flags, as tutorials give them.

#include "polly/Flags.h"
#include "polly/RegisterPasses.h"
#include "polly/flags/FlagTable.h"
#include "polly/passes/NamedPasses.h"
#include "polly/passes/Pipeline.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace polly;

// NOLINTNEXTLINE(misc-use-internal-linkage)
extern "C" int
optMain(int Count, char **Arguments,
        llvm::ArrayRef<std::function<void(llvm::PassBuilder &)>> Callbacks);

namespace {

/// LLVM's own passes that tutorials mix with Polly's.
constexpr StringRef CommonPasses[] = {
    "mem2reg",   "sroa",          "instcombine", "simplifycfg",
    "early-cse", "loop-simplify", "instnamer"};
/// The default pipeline of alias analyses has all of these.
constexpr StringRef AliasAnalyses[] = {"basicaa", "basic-aa", "tbaa",
                                       "scoped-noalias-aa"};
constexpr StringRef Levels[] = {"O0", "O1", "O2", "O3", "Os", "Oz"};

/// The flags that show something, and so need no other pipeline than their own.
bool showsSomething(StringRef Name) {
  return any_of(
      std::array{"polly-print-", "polly-dot", "polly-show", "polly-export"},
      [&](StringRef Start) { return Name.starts_with(Start); });
}

class CommandLine {
public:
  /// Returns false, after saying why, if there is nothing to run.
  bool read(ArrayRef<const char *> Given) {
    Kept.emplace_back(Given.front());
    for (size_t Place = 1; Place < Given.size(); ++Place) {
      StringRef Word = Given[Place];
      auto [Name, Value] = Word.ltrim('-').split('=');
      const cl::Option *Known = Word.starts_with("-")
                                    ? cl::getRegisteredOptions().lookup(Name)
                                    : nullptr;
      if (Word.starts_with("-") && takeAsPass(Name, Word))
        continue;
      if (Word.starts_with("-") && !Known && !checkUnknown(Name))
        return false;
      Kept.push_back(Word.str());
      if (Known && !Word.contains('=') &&
          Known->getValueExpectedFlag() == cl::ValueRequired &&
          Place + 1 < Given.size())
        Value = Kept.emplace_back(Given[++Place]);
      if (Known)
        note(Name, Value);
    }
    return settlePipeline();
  }

  std::vector<std::string> Kept;
  /// Whether Polly's flags were given to a pipeline that does not have Polly.
  bool IsIdle = false;

private:
  bool takeAsPass(StringRef Name, StringRef Word) {
    if (Word.contains('='))
      return false;
    if (is_contained(shortPassNames(), Name) ||
        is_contained(CommonPasses, Name))
      Passes.push_back(Name.str());
    else if (Name == "analyze")
      Analyzes = true;
    else if (is_contained(AliasAnalyses, Name))
      printNotice(
          "-" + Name.str() + " has no effect: that analysis is always on", {});
    else
      return false;
    return true;
  }

  /// opt would take an unknown -polly-x for its own -p, with a group of flags.
  static bool checkUnknown(StringRef Name) {
    constexpr unsigned Slip = 2;
    std::vector<StringRef> Names = shortPassNames();
    Names.emplace_back(nearestFlag(Name).Name);
    StringRef Start = Name.take_front(100);
    StringRef Nearest = *min_element(Names, [&](StringRef A, StringRef B) {
      return Start.edit_distance(A) < Start.edit_distance(B);
    });
    if (!Name.contains("polly") && Start.edit_distance(Nearest) > Slip)
      return true;
    errs() << "polly-opt: unknown option '-" << Name << "'; did you mean '-"
           << Nearest << "'?\n";
    return false;
  }

  void note(StringRef Name, StringRef Value) {
    HasFlags |= Name.contains("polly");
    Shows |= showsSomething(Name);
    if (Name == "passes" || Name == "p") {
      HasPipeline = true;
      RunsPolly |= any_of(std::array{"polly", "scops", "<O"},
                          [&](StringRef Part) { return Value.contains(Part); });
    } else if (is_contained(Levels, Name)) {
      Level = {Passes.size(), Kept.size() - 1};
    }
  }

  bool settlePipeline() {
    if (HasPipeline && !Passes.empty()) {
      errs() << "polly-opt: -" << Passes.front()
             << " cannot be given beside -passes; put '" << Passes.front()
             << "' in that list\n";
      return false;
    }
    if (Analyzes) {
      for (std::string &Pass : Passes)
        if (!printerOf(Pass).empty())
          Pass += ",print<" + Pass + ">";
      Kept.emplace_back("-disable-output");
    }
    if (Level && !Passes.empty()) {
      Passes.insert(Passes.begin() + Level->first,
                    "default<" +
                        StringRef(Kept[Level->second]).ltrim('-').str() + ">");
      Kept.erase(Kept.begin() + Level->second);
    }
    // Only these make and look at no model.
    bool Models = RunsPolly || Level || any_of(Passes, [](StringRef Pass) {
                    return !is_contained(CommonPasses, Pass) &&
                           !is_contained({"polly-canonicalize", "polly-prepare",
                                          "polly-cleanup"},
                                         Pass);
                  });
    if (Shows && !Models && !HasPipeline)
      Passes.emplace_back("polly-custom");
    else
      IsIdle = HasFlags && !Models;
    for (std::string &Pass : Passes)
      if (is_contained(CommonPasses, Pass))
        Pass = join_items("", "function(", Pass, ")");
    if (!Passes.empty())
      Kept.insert(Kept.begin() + 1, "-passes=" + join(Passes, ","));
    return true;
  }

  std::vector<std::string> Passes;
  /// The places of -O3 or the like, among the passes and among Kept.
  std::optional<std::pair<size_t, size_t>> Level;
  bool Analyzes = false, HasFlags = false, Shows = false, HasPipeline = false,
       RunsPolly = false;
};

void explainIdleFlags() {
  Options Opts = optionsFromCommandLine();
  std::vector<std::string> Names;
  for (const auto &[Name, IsOn] : Opts.GivenFlags) {
    if (const Flag &F = nearestFlag(Name); F.IsInert)
      printNotice("-" + Name + " has no effect here: " + F.Help, Opts);
    else
      Names.push_back("-" + Name);
  }
  if (!Names.empty())
    printNotice(join(Names, ", ") + (Names.size() == 1 ? " has" : " have") +
                    " no effect, since no pass runs Polly; give -O3 -polly, or "
                    "-passes=polly",
                Opts);
}

} // namespace

int main(int Count, char **Arguments) {
  if (Count == 2 && StringRef(Arguments[1]) == "-polly-list-flags") {
    outs() << flagManual();
    return 0;
  }
  CommandLine Line;
  if (!Line.read({Arguments, Arguments + Count}))
    return 1;
  std::vector<char *> Words;
  Words.reserve(Line.Kept.size() + 1);
  for (std::string &Word : Line.Kept)
    Words.push_back(Word.data());
  Words.push_back(nullptr);
  auto Explain = [&](PassBuilder &) {
    if (Line.IsIdle)
      explainIdleFlags();
  };
  int Status =
      optMain(static_cast<int>(Line.Kept.size()), Words.data(), {Explain});
  return Status == 0 && hasPrintedError() ? 1 : Status;
}
