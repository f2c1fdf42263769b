//===- Report.h - What happened to each nest of a module --------*- C++ -*-===//

#ifndef POLLY_REPORT_H
#define POLLY_REPORT_H

#include "polly/Reason.h"
#include <optional>
#include <vector>

namespace polly {

/// A call that was inlined, and the function that makes it.
struct InlinedCall {
  std::string Callee, Caller, File;
  unsigned Line = 0;
};

struct Obstacle {
  ReasonKind Kind = ReasonKind::Unprofitable;
  std::string Message;
  /// The source line of the cause, or 0.
  unsigned Line = 0;
  /// The instruction in the way, as IR, or empty.
  std::string Instruction;
  /// The file of Line, and the calls that lead there, innermost first.
  std::string File = {};
  std::vector<InlinedCall> Calls = {};
  /// A change with which the nest is optimized. Empty if none is known.
  std::string Advice = {};
};

/// A condition under which the fast version runs.
struct GuardCondition {
  /// What it rules out: `size`, `overflow`, `shape`, `side-exit`, `overlap`,
  /// `stride`, `data`, or `work` for sizes too small to gain.
  std::string Kind;
  /// In the names of the source.
  std::string Meaning;
};

/// What a program that was built with counters saw of a nest.
struct RunCounters {
  uint64_t FastCalls = 0, OriginalCalls = 0;
  double FastMilliseconds = 0, OriginalMilliseconds = 0;
  /// The conditions of the guard that failed, and how often.
  std::vector<std::pair<std::string, uint64_t>> Failures;
  /// For each class of sizes: the cycles of each version, and which was chosen.
  std::vector<std::string> Measurements;
};

struct NestReport {
  /// Its symbol, and its name in the source.
  std::string Function, SourceFunction;
  /// The name of its region, which sibling nests may share.
  std::string Region;
  /// Empty and 0 without debug information. File may be relative to Directory.
  std::string File, Directory;
  unsigned Line = 0, Column = 0, LastLine = 0;
  bool IsInSystemHeader = false;

  bool IsModelled = false;
  /// Empty if it was optimized.
  std::vector<Obstacle> Obstacles;
  bool isOptimized() const { return Obstacles.empty(); }

  std::vector<std::string> Transformations;
  std::vector<int64_t> TileSizes;
  /// By the names of their counters.
  std::vector<std::string> VectorLoops, ParallelLoops;
  std::vector<GuardCondition> Guard;
  /// The loops of the fast version, in the style of C.
  std::string NewLoops;
  /// The schedule that was chosen, a line for each loop and statement.
  std::string Plan;
  /// The source line of each line of Plan and of NewLoops, or 0.
  std::vector<unsigned> PlanLines, NewLoopLines;
  /// The kernels for a GPU, in the style of C. Empty if it has none.
  std::string DeviceLoops;
  /// The bytes of scratch memory that a run takes, as a formula. Empty for
  /// none.
  std::string ScratchBytes;

  /// The instructions that the original is estimated to run: in the whole
  /// program if there is a profile, and otherwise in one call.
  double EstimatedWork = 0;
  /// The fast version's speed over the original's at large sizes, or 0.
  double EstimatedGain = 0;
  /// What bounds the speed of a modelled nest that is left alone.
  std::string Limit;
  /// Only `polly-report` knows these.
  std::optional<RunCounters> Measured;
};

struct Report {
  std::string Module;
  std::vector<NestReport> Nests;
  /// Flags that had no effect, and why.
  std::vector<std::string> Notices;
  std::vector<std::string> Errors;
  /// Whether text and HTML list the nests of system headers, or count them.
  bool ListsSystemHeaders = false;
};

/// What -polly-report prints.
std::string toText(const Report &R);
/// docs/reports.md describes the format.
std::string toJSON(const Report &R);
/// One page that needs no other file. Reads the source files of the nests.
std::string toHTML(const Report &R);

} // namespace polly

#endif
