//===- Problem.h - What the parts of the planner share ----------*- C++ -*-===//

#ifndef POLLY_SCHEDULE_PROBLEM_H
#define POLLY_SCHEDULE_PROBLEM_H

#include "polly/Options.h"
#include "polly/schedule/CostModel.h"
#include <deque>

namespace polly {

/// What stays the same while one region is planned.
struct Planning {
  Planning(const Scop &S, const Options &Opts, const Target &Machine,
           std::map<unsigned, Destination> Destinations);
  Planning(const Planning &) = delete;
  Planning &operator=(const Planning &) = delete;

  PieceProfile profile(const Piece &P) const;
  /// The size that the options give the tile at \p Position, or \p Suggested.
  unsigned tileSize(unsigned Position, unsigned Suggested) const;
  /// Whether the options ask for tiles wherever they are possible.
  bool asksForTiles() const;
  bool allowsTiles() const { return Opts.Tiling && Opts.PostOptimize; }
  bool hasThreads() const { return Opts.Parallel && S.Allowed.Threads; }
  bool allows(const Statement &Stmt, const Contraction &C) const;
  /// Trace, if -polly-debug-only names \p Topic.
  std::string *traceOf(llvm::StringRef Topic) const;

  const Scop &S;
  const Options &Opts;
  const Target &Machine;
  std::map<unsigned, Destination> Destinations;
  CostModel Costs;
  unsigned NextVariable;
  /// How many copies of a statement the budget for code allows.
  unsigned MostCopies = 1;
  bool HasRoomForKernels = true;
  std::vector<std::string> SchedulerRuns;
  /// Where choices explain themselves, or null.
  std::string *Trace = nullptr;

private:
  std::vector<unsigned> Windows;
  std::deque<Statement> Interiors;
  /// By statement: whole, then interior.
  std::vector<std::pair<BodyProfile, BodyProfile>> Bodies;
};

/// The entry of a list of sizes at \p Position, if it is that long.
unsigned sizeAt(llvm::ArrayRef<unsigned> Sizes, unsigned Position,
                unsigned Default);

/// A set of pieces is one word.
constexpr unsigned MostPieces = 64;

/// Pieces to put in order, inside loops that are already chosen.
struct Problem {
  /// In the order of their statements; at most MostPieces.
  std::vector<Piece> Pieces;
  std::vector<PieceProfile> Profiles;
  std::vector<Dependence> Dependences;
  /// This many outermost loops, which all pieces share, are taken care of.
  unsigned Depth = 0;
  /// How many loops over tiles or strips are around.
  unsigned StripDepth = 0;
  /// Inside tiles in time: the steps for which a line stays in the cache.
  double StepsInCache = 1;
  /// Whether threads share a loop around it.
  bool IsShared = false;
};

/// All statements, which \p Dependences are between.
Problem wholeProblem(const Planning &P, std::vector<Dependence> Dependences);

struct Proposal {
  ScheduleNode Root;
  /// At the guessed sizes.
  double Cycles = 0;
};

/// The strongly connected parts of the pieces in the bit set \p Group, in an
/// order that keeps \p Dependences and is otherwise that of the source.
llvm::SmallVector<uint64_t, 8>
stronglyConnected(uint64_t Group,
                  llvm::ArrayRef<const Dependence *> Dependences);

} // namespace polly

#endif
