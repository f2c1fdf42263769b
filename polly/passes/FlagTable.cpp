#include "polly/passes/FlagTable.h"

#include "polly/Flags.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace polly {

constexpr unsigned LargestTile = 1 << 20, LargestCount = 1 << 30;

static Flag toggle(const char *Name, bool Options::*Field, const char *Help) {
  return {Name, Help, "", [=](Options &Opts, StringRef Value) {
            Opts.*Field =
                is_contained({"", "true", "TRUE", "True", "1"}, Value);
            return Opts.*Field ||
                   is_contained({"false", "FALSE", "False", "0"}, Value);
          }};
}

static bool parseNumber(StringRef Text, unsigned Least, unsigned Most,
                        unsigned &Number) {
  return !Text.getAsInteger(10, Number) && Number >= Least && Number <= Most;
}

static Flag number(const char *Name, unsigned Options::*Field, unsigned Least,
                   unsigned Most, const char *Help) {
  return {Name, Help, "a number from " + utostr(Least) + " to " + utostr(Most),
          [=](Options &Opts, StringRef Value) {
            return parseNumber(Value, Least, Most, Opts.*Field);
          }};
}

template <typename Enum>
static Flag choice(const char *Name, Enum Options::*Field,
                   const std::vector<StringRef> &Values, const char *Help) {
  return {Name, Help, "one of " + join(Values, ", "),
          [=](Options &Opts, StringRef Value) {
            auto Found = find(Values, Value);
            if (Found != Values.end())
              Opts.*Field = static_cast<Enum>(Found - Values.begin());
            return Found != Values.end();
          }};
}

/// XLA splits its options at commas, so a colon separates sizes as well.
static bool parseTileSizes(Options &Opts, StringRef Value) {
  Opts.TileSizes.clear();
  for (size_t End = 0; End != StringRef::npos; Value = Value.substr(End + 1)) {
    End = Value.find_first_of(",:");
    if (!parseNumber(Value.substr(0, End), 1, LargestTile,
                     Opts.TileSizes.emplace_back()))
      return false;
  }
  return true;
}

static bool parseRegisterBits(Options &Opts, StringRef Value) {
  return parseNumber(Value, 64, 2048, Opts.VectorRegisterBits) &&
         isPowerOf2_32(Opts.VectorRegisterBits);
}

ArrayRef<Flag> allFlags() {
  static const std::vector<Flag> Flags = {
      toggle("polly", &Options::Enabled, "Optimize loop nests"),
      choice("polly-position", &Options::Where,
             {"early", "after-inlining", "before-vectorizer"},
             "Where in the pipeline to run"),
      toggle("polly-process-unprofitable", &Options::ProcessUnprofitable,
             "Transform every nest that can be modelled, at every size"),
      toggle("polly-tiling", &Options::Tiling, "Tile loops for the caches"),
      {"polly-tile-sizes", "Tile sizes, outermost first",
       "numbers from 1 to " + utostr(LargestTile) + ", separated by ',' or ':'",
       parseTileSizes},
      number("polly-default-tile-size", &Options::DefaultTileSize, 1,
             LargestTile,
             "The tile size of loops that -polly-tile-sizes does not list"),
      toggle("polly-pattern-matching-based-opts", &Options::PackedKernels,
             "Run contractions in packed vector kernels"),
      toggle("polly-parallel", &Options::Parallel,
             "Share large loops among OpenMP threads"),
      number("polly-num-threads", &Options::Threads, 0, 4096,
             "Threads in a team; 0 leaves it to the runtime"),
      choice("polly-omp-backend", &Options::Backend, {"LLVM", "GNU"},
             "The OpenMP runtime to call"),
      choice("polly-scheduling", &Options::Sharing,
             {"static", "dynamic", "guided", "runtime"},
             "How threads share a loop's iterations"),
      number("polly-scheduling-chunksize", &Options::ChunkSize, 1, LargestTile,
             "How many iterations, vectors or tiles a thread takes at a time"),
      {"polly-target-vector-register-bitwidth",
       "The width of a vector register", "a power of two from 64 to 2048",
       parseRegisterBits},
      number("polly-target-vector-registers", &Options::VectorRegisters, 4, 128,
             "The number of vector registers"),
      number("polly-target-1st-cache-level-size", &Options::Level1CacheBytes,
             1024, LargestCount, "The bytes of the first data cache"),
      number("polly-target-2nd-cache-level-size", &Options::Level2CacheBytes,
             1024, LargestCount, "The bytes of the second cache"),
      number("polly-analysis-computeout", &Options::AnalysisBudget, 0,
             LargestCount,
             "isl operations for modelling a region; 0 is no limit"),
      number("polly-dependences-computeout", &Options::DependenceBudget, 0,
             LargestCount,
             "isl operations for dependences, and again for the legality "
             "check; 0 is no limit"),
      number("polly-schedule-computeout", &Options::ScheduleBudget, 0,
             LargestCount, "isl operations for scheduling; 0 is no limit"),
      number("polly-codegen-computeout", &Options::CodeGenerationBudget, 0,
             LargestCount,
             "isl operations for loop bounds and addresses; 0 is no limit"),
      toggle("polly-print-scops", &Options::PrintScops,
             "Print the model of each region"),
      toggle("polly-print-opt-isl", &Options::PrintSchedules,
             "Print the new loops of each region"),
      toggle("polly-count-fast-runs", &Options::CountFastRuns,
             "Count the runs of fast versions in the global polly_fast_runs"),
  };
  return Flags;
}

std::string Flag::applyOrExplain(Options &Opts, StringRef Value) const {
  if (Apply(Opts, Value))
    return "";
  return "'" + Value.str() + "' is not " +
         (Expects.empty() ? "true or false" : Expects);
}

Options optionsWithoutFlags() {
  Options Opts;
  Opts.Enabled = false;
  return Opts;
}

Expected<Options> parseFlags(ArrayRef<std::string> Flags) {
  Options Opts = optionsWithoutFlags();
  for (StringRef Text : Flags) {
    Text = Text.trim();
    if (Text.empty())
      continue;
    // Longer than any name, and short enough to compare quickly.
    constexpr size_t LongestName = 100;
    StringRef Name = Text.split('=').first.take_front(LongestName);
    bool HasDash = Name.consume_front("-");
    Name.consume_front("-");
    const Flag *Nearest =
        min_element(allFlags(), [&](const Flag &A, const Flag &B) {
          return Name.edit_distance(A.Name) < Name.edit_distance(B.Name);
        });
    if (!HasDash || Name != Nearest->Name)
      return createStringError("unknown option '" + Text +
                               "'; did you mean '-" + Nearest->Name + "'?");
    std::string Problem = Nearest->applyOrExplain(Opts, Text.split('=').second);
    if (!Problem.empty())
      return createStringError("bad value for '-" + Name + "': " + Problem);
  }
  return Opts;
}

} // namespace polly
