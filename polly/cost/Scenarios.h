//===- Scenarios.h - Sizes with which a region may be called ----*- C++ -*-===//

#ifndef POLLY_COST_SCENARIOS_H
#define POLLY_COST_SCENARIOS_H

#include "polly/cost/BlockSummary.h"
#include "polly/model/Scop.h"
#include <set>

namespace polly {

class Scenarios {
public:
  /// \p Source has the loops of \p S as they are written. \p Guesses has the
  /// trips of each when it is large.
  Scenarios(const Scop &S, const loopir::Program &Source,
            const std::map<loopir::VarId, double> &Guesses);

  /// The parameters of a large call, with its long loops \p Growth times as
  /// long.
  Point typical(double Growth = 1) const;
  /// Those of small, thin, flat and large ones. The first few are spread as
  /// evenly as the first many.
  Point sample(unsigned Number) const;

  /// The most iterations of the loops whose lengths can vary independently.
  std::vector<Expr> Extents;
  /// About how often the busiest statement runs.
  Expr Work = 1;
  /// Whether a stride that may be the unit one is not.
  Expr IsStrided = 0;

private:
  struct Extent {
    Expr Count;
    double Guess;
    /// From the outermost to its own.
    std::vector<const loopir::For *> Loops;
    /// The parameters that set it.
    llvm::SmallVector<unsigned, 2> Own = {};
    /// The dimensions of buffers that its counter alone walks along.
    std::set<std::pair<loopir::BufferId, unsigned>> Walked = {};
    /// A loop of another nest that walks along one of them is taken to be as
    /// long.
    std::optional<unsigned> Twin = {};
  };

  void noteConditions(const Expr &Condition);
  void findLoops(const loopir::Block &Body,
                 const std::map<loopir::VarId, double> &Guesses,
                 std::vector<const loopir::For *> Around, const Expr &Product,
                 double GuessedProduct);
  Expr longestRun(llvm::ArrayRef<const loopir::For *> Loops) const;
  Expr expanded(Expr E) const;
  llvm::SmallVector<unsigned, 2> claimRaisers(const Expr &E,
                                              std::vector<bool> &Taken) const;
  void raise(llvm::ArrayRef<unsigned> Parameters, const Expr &E, double Target,
             Point &Values) const;
  void fitStrides(bool IsDense, Point &Values) const;
  Point solve(llvm::ArrayRef<double> Targets, double Offset,
              bool IsDense) const;

  const Scop &S;
  const loopir::Program &Source;
  std::vector<Extent> Lengths;
  /// Loops run only if these are at least 0.
  std::vector<Expr> Slacks;
  std::vector<bool> SetsLength;
  double GuessedWork = 0;
  /// By buffer: its dimensions, from that with the least stride on. If the last
  /// subscript is fixed, that is the order of the loops.
  std::map<loopir::BufferId, llvm::SmallVector<unsigned, 4>> FreeLayouts;
  bool IsTypicallyDense = true;
};

} // namespace polly

#endif
