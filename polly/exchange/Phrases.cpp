#include "polly/exchange/Phrases.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace polly {

std::string fullPathOf(StringRef Directory, StringRef File) {
  SmallString<128> Path(sys::path::is_absolute(File) ? "" : Directory);
  sys::path::append(Path, File);
  return Path.str().str();
}

std::string placeOf(const NestReport &Nest) {
  std::string Function =
      "in " + (Nest.SourceFunction.empty() ? demangle(Nest.Function)
                                           : Nest.SourceFunction);
  if (Nest.File.empty())
    return Function + ", " + Nest.Region;
  return Nest.File + ":" + utostr(Nest.Line) + ":" + utostr(Nest.Column) +
         ": " + Function;
}

static std::string phraseFor(const Obstacle &O, const NestReport &Nest) {
  if (O.Line == 0)
    return O.Message;
  bool IsElsewhere =
      !O.File.empty() && (O.File != Nest.File || !O.Calls.empty());
  return O.Message + " (" + (IsElsewhere ? O.File + ":" : "line ") +
         utostr(O.Line) + ")";
}

std::string verdictOf(const NestReport &Nest) {
  return Nest.isOptimized()
             ? "optimized: " + join(Nest.Transformations, ", ")
             : "left alone: " + phraseFor(Nest.Obstacles.front(), Nest);
}

static std::string phraseFor(const InlinedCall &Call) {
  return formatv("'{0}' is called by '{1}' at {2}:{3}", Call.Callee,
                 Call.Caller, Call.File, Call.Line);
}

static std::string phraseFor(uint64_t Calls, double Milliseconds) {
  return Calls == 0 ? ""
                    : formatv("{0} call{1}, {2:F1} ms", Calls,
                              Calls == 1 ? "" : "s", Milliseconds)
                          .str();
}

std::vector<std::pair<std::string, std::string>>
factsOf(const NestReport &Nest) {
  std::vector<std::pair<std::string, std::string>> Facts;
  auto Add = [&](const char *Label, std::string Fact) {
    if (!Fact.empty())
      Facts.emplace_back(Label, std::move(Fact));
  };
  if (const std::optional<RunCounters> &Seen = Nest.Measured) {
    Add("fast version", phraseFor(Seen->FastCalls, Seen->FastMilliseconds));
    Add("original", phraseFor(Seen->OriginalCalls, Seen->OriginalMilliseconds));
    for (const auto &[Condition, Calls] : Seen->Failures)
      Add("guard failed",
          formatv("{0} of {1} calls on: {2}", Calls,
                  Seen->FastCalls + Seen->OriginalCalls, Condition));
    for (const std::string &Line : Seen->Measurements)
      Add("choice", Line);
  }
  for (const Obstacle &O : Nest.Obstacles) {
    if (&O != &Nest.Obstacles.front())
      Add("also", phraseFor(O, Nest));
    for (const InlinedCall &Call : O.Calls)
      Add("inlined", phraseFor(Call));
    Add("instruction", O.Instruction);
    Add("advice", O.Advice);
  }
  Add("limited by", Nest.Limit);
  if (!Nest.isOptimized())
    return Facts;
  Add("tile sizes", join(map_range(Nest.TileSizes, itostr), ", "));
  Add("vector loops", join(Nest.VectorLoops, ", "));
  Add("parallel loops", join(Nest.ParallelLoops, ", "));
  Add("scratch bytes", Nest.ScratchBytes.empty() ? "none" : Nest.ScratchBytes);
  for (const GuardCondition &C : Nest.Guard)
    Add("guard", C.Meaning);
  // The model overrates what a miss in the cache costs the original.
  constexpr double MostCredible = 10;
  if (Nest.EstimatedGain > 0)
    Add("estimated gain",
        formatv("{0}{1:F1}x at large sizes{2}",
                Nest.EstimatedGain > MostCredible ? "over " : "",
                std::min(Nest.EstimatedGain, MostCredible),
                Nest.ParallelLoops.empty() ? "" : ", on one thread"));
  return Facts;
}

double millisecondsOf(const NestReport &Nest) {
  return Nest.Measured ? Nest.Measured->FastMilliseconds +
                             Nest.Measured->OriginalMilliseconds
                       : 0;
}

std::vector<const NestReport *> listedNests(const Report &R) {
  constexpr double NotableShare = 0.05;
  double Total = 0;
  for (const NestReport &Nest : R.Nests)
    Total += millisecondsOf(Nest);
  std::vector<const NestReport *> Listed;
  for (const NestReport &Nest : R.Nests)
    if (R.ListsSystemHeaders || !Nest.IsInSystemHeader ||
        millisecondsOf(Nest) > NotableShare * Total)
      Listed.push_back(&Nest);
  auto Rank = [&](const NestReport *Nest) {
    return std::tuple(millisecondsOf(*Nest), !Nest->IsInSystemHeader,
                      Nest->EstimatedWork, R.Nests.data() - Nest);
  };
  sort(Listed, [&](const NestReport *A, const NestReport *B) {
    return Rank(A) > Rank(B);
  });
  return Listed;
}

std::string tallyOf(const Report &R) {
  auto IsOptimized = [](const NestReport *Nest) { return Nest->isOptimized(); };
  std::vector<const NestReport *> Listed = listedNests(R);
  std::string Text = formatv("{0} of {1} nests were optimized",
                             count_if(Listed, IsOptimized), Listed.size());
  if (size_t Hidden = R.Nests.size() - Listed.size())
    Text += formatv(", and {0} of {1} more in system headers",
                    count_if(make_pointer_range(R.Nests), IsOptimized) -
                        count_if(Listed, IsOptimized),
                    Hidden);
  return Text;
}

} // namespace polly
