//===- Report.h - What happened to each nest of a module --------*- C++ -*-===//

#ifndef POLLY_REPORT_H
#define POLLY_REPORT_H

#include "polly/Reason.h"
#include <vector>

namespace polly {

struct Obstacle {
  ReasonKind Kind = ReasonKind::Unprofitable;
  std::string Message;
  /// The source line of the cause, or 0.
  unsigned Line = 0;
  /// The instruction in the way, as IR, or empty.
  std::string Instruction;
};

/// A condition under which the fast version runs.
struct GuardCondition {
  /// What it rules out: `size`, `overflow`, `shape`, `side-exit`, `overlap`,
  /// `stride`, `data`, or `work` for sizes too small to gain.
  std::string Kind;
  /// In the names of the source.
  std::string Meaning;
};

struct NestReport {
  std::string Function;
  /// The name of its region, which sibling nests may share.
  std::string Region;
  /// Empty and 0 without debug information. File may be relative to Directory.
  std::string File, Directory;
  unsigned Line = 0, Column = 0, LastLine = 0;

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
  /// The bytes of scratch memory that a run takes, as a formula. Empty for
  /// none.
  std::string ScratchBytes;
};

struct Report {
  std::string Module;
  std::vector<NestReport> Nests;
  /// Flags that had no effect, and why.
  std::vector<std::string> Notices;
  std::vector<std::string> Errors;
};

/// What -polly-report prints.
std::string toText(const Report &R);
/// docs/reports.md describes the format.
std::string toJSON(const Report &R);
/// One page that needs no other file. Reads the source files of the nests.
std::string toHTML(const Report &R);

} // namespace polly

#endif
