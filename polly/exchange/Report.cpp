#include "polly/Report.h"

#include "polly/exchange/Files.h"
#include "polly/exchange/Phrases.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace polly {

/// Raised when a key changes its meaning or goes.
constexpr int ReportVersion = 1;

std::string toText(const Report &R) {
  std::string Text;
  for (const NestReport &Nest : R.Nests) {
    Text += placeOf(Nest) + ": " + verdictOf(Nest) + "\n";
    for (const auto &[Label, Fact] : factsOf(Nest))
      Text += join_items("", "  ", Label, ": ", Fact, "\n");
  }
  return R.Nests.empty() ? R.Module + ": no loops\n" : Text;
}

static json::Array listOf(ArrayRef<std::string> Texts) {
  return json::Array(map_range(Texts, asUnicode));
}

static void writeNest(json::OStream &J, const NestReport &Nest) {
  J.attribute("function", asUnicode(Nest.Function));
  J.attribute("region", asUnicode(Nest.Region));
  if (!Nest.File.empty()) {
    J.attribute("file", asUnicode(Nest.File));
    J.attribute("directory", asUnicode(Nest.Directory));
    J.attribute("line", Nest.Line);
    J.attribute("column", Nest.Column);
    J.attribute("last_line", Nest.LastLine);
  }
  J.attribute("verdict", Nest.isOptimized() ? "optimized" : "left-alone");
  J.attribute("modelled", Nest.IsModelled);
  J.attributeArray("obstacles", [&] {
    for (const Obstacle &O : Nest.Obstacles)
      J.value(json::Object{{"kind", nameOf(O.Kind)},
                           {"message", asUnicode(O.Message)},
                           {"line", O.Line},
                           {"instruction", asUnicode(O.Instruction)},
                           {"advice", adviceFor(O.Kind)}});
  });
  J.attribute("transformations", listOf(Nest.Transformations));
  J.attribute("tile_sizes", json::Array(Nest.TileSizes));
  J.attribute("vector_loops", listOf(Nest.VectorLoops));
  J.attribute("parallel_loops", listOf(Nest.ParallelLoops));
  J.attributeArray("guard", [&] {
    for (const GuardCondition &C : Nest.Guard)
      J.value(
          json::Object{{"kind", C.Kind}, {"meaning", asUnicode(C.Meaning)}});
  });
  J.attribute("scratch_bytes", asUnicode(Nest.ScratchBytes));
  J.attribute("new_loops", asUnicode(Nest.NewLoops));
}

std::string toJSON(const Report &R) {
  std::string Text;
  raw_string_ostream OS(Text);
  json::OStream J(OS, /*IndentSize=*/2);
  J.object([&] {
    J.attribute("version", ReportVersion);
    J.attribute("module", asUnicode(R.Module));
    J.attributeArray("nests", [&] {
      for (const NestReport &Nest : R.Nests)
        J.object([&] { writeNest(J, Nest); });
    });
    J.attribute("notices", listOf(R.Notices));
    J.attribute("errors", listOf(R.Errors));
  });
  return Text + "\n";
}

} // namespace polly
