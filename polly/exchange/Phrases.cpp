#include "polly/exchange/Phrases.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace polly {

std::string placeOf(const NestReport &Nest) {
  std::string Function = "in " + demangle(Nest.Function);
  if (Nest.File.empty())
    return Function + ", " + Nest.Region;
  return Nest.File + ":" + utostr(Nest.Line) + ":" + utostr(Nest.Column) +
         ": " + Function;
}

static std::string phraseFor(const Obstacle &O) {
  return O.Message + (O.Line ? " (line " + utostr(O.Line) + ")" : "");
}

std::string verdictOf(const NestReport &Nest) {
  return Nest.isOptimized()
             ? "optimized: " + join(Nest.Transformations, ", ")
             : "left alone: " + phraseFor(Nest.Obstacles.front());
}

std::vector<std::pair<std::string, std::string>>
factsOf(const NestReport &Nest) {
  std::vector<std::pair<std::string, std::string>> Facts;
  auto Add = [&](const char *Label, std::string Fact) {
    if (!Fact.empty())
      Facts.emplace_back(Label, std::move(Fact));
  };
  for (const Obstacle &O : Nest.Obstacles) {
    if (&O != &Nest.Obstacles.front())
      Add("also", phraseFor(O));
    Add("instruction", O.Instruction);
    Add("advice", adviceFor(O.Kind));
  }
  if (!Nest.isOptimized())
    return Facts;
  Add("tile sizes", join(map_range(Nest.TileSizes, itostr), ", "));
  Add("vector loops", join(Nest.VectorLoops, ", "));
  Add("parallel loops", join(Nest.ParallelLoops, ", "));
  Add("scratch bytes", Nest.ScratchBytes);
  for (const GuardCondition &C : Nest.Guard)
    Add("guard", C.Meaning);
  return Facts;
}

} // namespace polly
