#include "polly/exchange/ReportJSON.h"

#include "polly/exchange/Files.h"
#include "polly/exchange/JsonText.h"
#include <cmath>

using namespace llvm;

namespace polly {

/// Raised when a key changes its meaning or goes.
constexpr int ReportVersion = 1;

static json::Array listOf(ArrayRef<std::string> Texts) {
  return json::Array(map_range(Texts, asUnicode));
}

static json::Object objectFor(const Obstacle &O) {
  json::Array Calls;
  for (const InlinedCall &Call : O.Calls)
    Calls.push_back(json::Object{{"callee", asUnicode(Call.Callee)},
                                 {"caller", asUnicode(Call.Caller)},
                                 {"file", asUnicode(Call.File)},
                                 {"line", Call.Line}});
  return json::Object{
      {"kind", nameOf(O.Kind)},       {"message", asUnicode(O.Message)},
      {"file", asUnicode(O.File)},    {"line", O.Line},
      {"calls", std::move(Calls)},    {"instruction", asUnicode(O.Instruction)},
      {"advice", asUnicode(O.Advice)}};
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
      J.value(objectFor(O));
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
  J.attribute("source_function", asUnicode(Nest.SourceFunction));
  J.attribute("system_header", Nest.IsInSystemHeader);
  J.attribute("estimated_work", std::round(Nest.EstimatedWork));
  J.attribute("estimated_gain",
              std::isfinite(Nest.EstimatedGain) ? Nest.EstimatedGain : 0);
  J.attribute("limit", asUnicode(Nest.Limit));
  J.attribute("plan", asUnicode(Nest.Plan));
  J.attribute("plan_lines", json::Array(Nest.PlanLines));
  J.attribute("new_loop_lines", json::Array(Nest.NewLoopLines));
  J.attribute("device_loops", asUnicode(Nest.DeviceLoops));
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

// LLVM's mapper finds these by their arguments.
// NOLINTBEGIN(misc-use-internal-linkage)

bool fromJSON(const json::Value &V, ReasonKind &Kind, json::Path Where) {
#define POLLY_KIND(Name) ReasonKind::Name,
  for (ReasonKind Known : {POLLY_REASONS(POLLY_KIND)})
#undef POLLY_KIND
    if (V.getAsString() == nameOf(Known))
      Kind = Known;
  // A later release may have more kinds, which the message explains as well.
  std::string Name;
  return fromJSON(V, Name, Where);
}

bool fromJSON(const json::Value &V, InlinedCall &Call, json::Path Where) {
  json::ObjectMapper In(V, Where);
  return In && In.map("callee", Call.Callee) && In.map("caller", Call.Caller) &&
         In.map("file", Call.File) && In.map("line", Call.Line);
}

bool fromJSON(const json::Value &V, Obstacle &O, json::Path Where) {
  json::ObjectMapper In(V, Where);
  return In && In.map("kind", O.Kind) && In.map("message", O.Message) &&
         In.map("line", O.Line) && In.map("instruction", O.Instruction) &&
         In.map("advice", O.Advice) && In.mapOptional("file", O.File) &&
         In.mapOptional("calls", O.Calls);
}

bool fromJSON(const json::Value &V, GuardCondition &C, json::Path Where) {
  json::ObjectMapper In(V, Where);
  return In && In.map("kind", C.Kind) && In.map("meaning", C.Meaning);
}

bool fromJSON(const json::Value &V, NestReport &Nest, json::Path Where) {
  json::ObjectMapper In(V, Where);
  return In && In.map("function", Nest.Function) &&
         In.map("region", Nest.Region) && In.map("modelled", Nest.IsModelled) &&
         In.map("obstacles", Nest.Obstacles) &&
         In.map("transformations", Nest.Transformations) &&
         In.map("tile_sizes", Nest.TileSizes) &&
         In.map("vector_loops", Nest.VectorLoops) &&
         In.map("parallel_loops", Nest.ParallelLoops) &&
         In.map("guard", Nest.Guard) && In.map("new_loops", Nest.NewLoops) &&
         In.mapOptional("file", Nest.File) &&
         In.mapOptional("directory", Nest.Directory) &&
         In.mapOptional("line", Nest.Line) &&
         In.mapOptional("column", Nest.Column) &&
         In.mapOptional("last_line", Nest.LastLine) &&
         In.mapOptional("scratch_bytes", Nest.ScratchBytes) &&
         In.mapOptional("source_function", Nest.SourceFunction) &&
         In.mapOptional("system_header", Nest.IsInSystemHeader) &&
         In.mapOptional("estimated_work", Nest.EstimatedWork) &&
         In.mapOptional("estimated_gain", Nest.EstimatedGain) &&
         In.mapOptional("limit", Nest.Limit) &&
         In.mapOptional("plan", Nest.Plan) &&
         In.mapOptional("plan_lines", Nest.PlanLines) &&
         In.mapOptional("new_loop_lines", Nest.NewLoopLines) &&
         In.mapOptional("device_loops", Nest.DeviceLoops);
}

// NOLINTEND(misc-use-internal-linkage)

Result<Report> parseReport(StringRef Contents) {
  Result<json::Value> Parsed = parseJSON(Contents);
  if (!Parsed)
    return Parsed.reason();
  json::Path::Root Root("report");
  json::ObjectMapper In(*Parsed, Root);
  Report R;
  int Version = 0;
  if (In && In.map("version", Version) && Version != ReportVersion)
    return Reason{ReasonKind::BadInput,
                  "it has version " + std::to_string(Version) +
                      ", and this release reads version " +
                      std::to_string(ReportVersion)};
  if (Version != 0 && In.map("module", R.Module) && In.map("nests", R.Nests) &&
      In.map("notices", R.Notices) && In.map("errors", R.Errors))
    return R;
  return Reason{ReasonKind::BadInput,
                "it is no report: " + toString(Root.getError())};
}

} // namespace polly
