//===- Profile.h - A piece as the cost model sees it ------------*- C++ -*-===//

#ifndef POLLY_SCHEDULE_PROFILE_H
#define POLLY_SCHEDULE_PROFILE_H

#include "polly/analysis/Dependences.h"
#include "polly/model/OrderedTail.h"
#include "polly/model/Schedule.h"

namespace polly {

/// The stride given to a step that goes nowhere regular.
constexpr double Scattered = 1 << 20;

struct AccessProfile {
  unsigned Array = 0;
  unsigned Bytes = 0;
  bool IsWrite = false;
  /// The bytes that a step of each dimension moves. For a temporary these are
  /// the strides in its destination, if it has one.
  llvm::SmallVector<double, 8> Strides;
  /// Tells apart the parts of an array that constant subscripts select.
  uint64_t Plane = 0;
  bool IsIndirect = false;
  bool IsReadOnly = false;
  /// Whether it is the first to a row whose distance from the others is known
  /// only at run time, and so needs a pointer.
  bool StartsRow = false;
  /// How many neighbouring fields a lane moves together with it.
  unsigned Fields = 1;
  /// If it is one of the accesses that move whole records of an array, one
  /// after another: their fields.
  unsigned RecordFields = 1;
  /// The dimensions in whose next iteration another load reads the same.
  DimensionSet Repeated = 0;
};

/// The operations and accesses of a statement, without isl.
struct BodyProfile {
  const Statement *Source = nullptr;
  std::shared_ptr<const AccessTable> Elements;
  /// For each operation, the dimensions that it changes with.
  std::vector<DimensionSet> Varies;
  std::vector<AccessProfile> Accesses;
  unsigned WidestBytes = 1;
  /// The same in a sum that may be reordered. Processors sum narrow products in
  /// pairs (pmaddwd, sdot), and the distances of bytes eight at a time
  /// (psadbw).
  unsigned BytesInSum = 1;
  /// Whether it is such a sum of integers, with fewer bytes than the widest.
  bool IsNarrowSum = false;
  /// For each operation, whether it is slow and a branch on data may skip it.
  std::vector<bool> IsSkippable;
  /// Whether those are worth a branch in new code too.
  bool HasBranches = false;
  /// For each dimension.
  std::vector<OrderedTail> Tails;

  /// A loop of a compound statement.
  struct OwnLoop {
    /// The places of its Repeat and its Again.
    unsigned First, Last;
    /// The dimensions that its length changes with.
    DimensionSet Diverges;
  };
  std::vector<OwnLoop> OwnLoops;
};

struct PieceProfile {
  const BodyProfile *Whole = nullptr;
  /// Away from the borders, where a vector loop runs.
  const BodyProfile *Interior = nullptr;
  /// Guesses, for each dimension.
  llvm::SmallVector<double, 8> Trips;
  /// The dimensions whose trip count is at most the guess.
  DimensionSet Bounded = 0;
  /// Those along which it is one of several parts of its statement.
  DimensionSet Cut = 0;
  /// For each dimension, those that share a constraint with it. It includes
  /// itself if it has holes.
  llvm::SmallVector<DimensionSet, 8> Coupled;

  /// Whether the source has tiles of its own, and so an order that was chosen.
  bool IsTiled = false;

  const Statement &statement() const { return *Whole->Source; }
};

BodyProfile profileBody(const Scop &S, const Statement &Stmt,
                        const std::map<unsigned, Destination> &Destinations);

/// The loops over a window of two or more dimensions, such as `dy` and `dx` in
/// `a[y + dy][x + dx]`. They are short in nearly all programs.
std::vector<unsigned> findWindows(const Scop &S);

/// Leaves the bodies to the caller.
PieceProfile profilePiece(const Scop &S, const Piece &P,
                          llvm::ArrayRef<unsigned> Windows);

} // namespace polly

#endif
