//===- Forms.h - One loop: plain, jammed or in vectors ----------*- C++ -*-===//

#ifndef POLLY_SCHEDULE_FORMS_H
#define POLLY_SCHEDULE_FORMS_H

#include "polly/schedule/Sketch.h"

namespace polly {

/// The dependences that the loops chosen so far have not ordered.
using Active = llvm::SmallVector<const Dependence *, 16>;

/// The dimensions of \p Stmt that still need a loop inside those of \p Path.
DimensionSet freeDimensions(const Statement &Stmt, llvm::ArrayRef<Level> Path);

class LoopForms {
public:
  struct Form : Level {
    /// Whether the options ask for it, so that the later ones are fallbacks.
    bool IsAsked = false;
  };

  /// With \p AsWritten, only what LLVM's own passes would do.
  LoopForms(const Planning &P, const Problem &Task, bool AsWritten)
      : P(P), Task(Task), AsWritten(AsWritten) {}

  /// The forms worth trying for a loop over \p Dimension around \p G.
  llvm::SmallVector<Form, 6> of(Group G, const Active &Open,
                                llvm::ArrayRef<Level> Path, unsigned Dimension,
                                bool IsOverBudget);
  /// Whether that loop would run over the hull of two pieces of one statement.
  bool spansCut(Group G, unsigned Dimension);

private:
  bool haveSameRange(unsigned A, unsigned B, unsigned Dimension);
  bool hasUniformBody(Group G, llvm::ArrayRef<Level> Path, unsigned Dimension,
                      bool MayBeRagged = false);
  bool isInRaggedLanes(Group G, llvm::ArrayRef<Level> Path) const;
  double innerTrips(Group G, llvm::ArrayRef<Level> Path,
                    unsigned Dimension) const;
  bool gainsFromVectors(const PieceProfile &Profile, unsigned Dimension) const;
  unsigned lanesOfShortSum(Group G, llvm::ArrayRef<Level> Path,
                           unsigned Dimension) const;
  bool keepsOrderInLanes(const Dependence &Dep, llvm::ArrayRef<Level> Path,
                         unsigned Dimension) const;
  unsigned registerTileSize(llvm::ArrayRef<Level> Path) const;

  const Planning &P;
  const Problem &Task;
  bool AsWritten;
  std::map<std::tuple<unsigned, unsigned, unsigned>, bool> SameRanges;
};

} // namespace polly

#endif
