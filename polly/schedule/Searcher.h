//===- Searcher.h - What strategies may ask of the search -------*- C++ -*-===//

#ifndef POLLY_SCHEDULE_SEARCHER_H
#define POLLY_SCHEDULE_SEARCHER_H

#include "polly/schedule/Forms.h"

namespace polly {

/// More code must buy at least this much time.
constexpr double ComplexityPenalty = 1.04;

/// Pieces that still need an order, and the loops that are chosen around them.
struct Subnest {
  Group Members = 0;
  Active Open;
  llvm::SmallVector<Level, 8> Path;
  /// For each array, how many levels of Path hold all of its accesses.
  llvm::SmallVector<uint8_t, 32> SharedLevels;
  /// The dependences that were open when the innermost loop of Path began.
  const Active *Carried = nullptr;

  bool hasPlainPath() const;
  /// Whether Path is the outer loops of the source, unchanged.
  bool hasSourcePath() const;
};

/// Holds no more state than its budget and what it has computed before.
class Searcher {
public:
  /// With \p AsWritten, it finds what LLVM's own passes would do.
  Searcher(Planning &P, const Problem &Task, bool AsWritten);

  /// The result points into this.
  Sketch run();

  /// The cheapest candidate of all strategies.
  Sketch plan(const Subnest &N);
  /// \p Parts of \p N, one after another.
  Sketch planEach(const Subnest &N, llvm::ArrayRef<Group> Parts);
  /// For \p N without free loops.
  Body bodyOf(const Subnest &N);
  /// From here on, each choice takes its first option.
  bool isOverBudget() const { return Evaluations > Deadline; }

  const Statement &statementOf(unsigned Piece) const {
    return Task.Profiles[Piece].statement();
  }
  /// The free dimensions that are the same loop in all of \p G.
  DimensionSet commonTo(Group G, llvm::ArrayRef<Level> Path) const;
  bool haveSameLoops(Group G) const;
  std::string describe(const Subnest &N) const;

  /// Whether threads may share a loop or a kernel of \p N, and the time that
  /// they would take for \p Cycles.
  bool mayShare(const Subnest &N) const;
  double shared(const Subnest &N, double Cycles) const;

  /// The kernel for the free loops of \p Piece, or null.
  const Contraction *kernelFor(unsigned Piece, llvm::ArrayRef<Level> Path);
  /// Runs a transformation that needs isl, once for each group and depth.
  using Transformation = std::optional<Proposal> (*)(Planning &,
                                                     const Problem &);
  const Proposal *transformed(const Subnest &N, Transformation Transform);

  Planning &P;
  const Problem &Task;
  const bool AsWritten;
  LoopForms Forms;

private:
  Problem subproblem(const Subnest &N) const;
  double latencyOf(const Dependence &D);
  void renewBudget(const Subnest &N);

  /// For each array, the pieces that access it.
  std::vector<Group> Users;
  unsigned Evaluations = 0, Deadline;
  std::map<std::pair<unsigned, DimensionSet>, std::optional<Contraction>>
      Kernels;
  std::map<std::tuple<Group, size_t, Transformation>, std::optional<Proposal>>
      Proposals;
  std::map<std::pair<unsigned, unsigned>, double> Latencies;
};

} // namespace polly

#endif
