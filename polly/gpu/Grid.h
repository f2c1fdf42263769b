//===- Grid.h - The parallel loops of a kernel ------------------*- C++ -*-===//

#ifndef POLLY_GPU_GRID_H
#define POLLY_GPU_GRID_H

#include "polly/loopir/BlockBuilder.h"
#include "llvm/ADT/ArrayRef.h"
#include <optional>

namespace polly::gpu {

/// A kernel's parallel loops, as a box that the host can compute.
struct Grid {
  /// Counts from 0.
  struct Axis {
    loopir::VarId Counter{};
    Expr Extent;
  };

  /// Outermost first.
  std::vector<Axis> Axes;
  /// The points of the box that run Body meet all of these.
  std::vector<Expr> Conditions;
  loopir::Block Body;

  /// \p Length may depend on the other axes. False if no box can be found.
  bool addAxis(loopir::VarId Counter, const Expr &Length);
  Expr isInside() const;
  /// Gives each block of \p K a tile of the box, with \p Sizes along the last
  /// axes and 1 along the others. Defines the counters of those others, and
  /// returns where the tile starts along the last.
  std::vector<Expr> tile(loopir::BlockBuilder &B, loopir::Kernel &K,
                         llvm::ArrayRef<int64_t> Sizes) const;
};

/// Offers \p Map each kernel that still has one thread. If it accepts, what it
/// has appended is the new body.
void mapKernels(
    loopir::Program &P,
    llvm::function_ref<bool(loopir::BlockBuilder &, loopir::Kernel &, Grid)>
        Map);

/// A bound on \p E while \p Variable is in \p Range, if one is easy to find.
std::optional<Expr> boundOf(const Expr &E, loopir::VarId Variable,
                            const ExprRange &Range, bool IsUpper);

/// For a positive \p B.
Expr modulo(const Expr &A, const Expr &B);

/// Whether \p Place moves by \p Bytes with each step of \p Counter.
bool movesBy(const loopir::Program &P, const loopir::Address &Place,
             loopir::VarId Counter, int64_t Bytes);
/// Whether the steps of \p Counter take \p Access too far to share a sector.
bool isStrided(const loopir::Program &P, const loopir::Instr &Access,
               loopir::VarId Counter);

/// A local buffer whose one subscript counts elements of \p Bytes.
loopir::BufferId addBuffer(loopir::Program &P, std::string Name, int64_t Bytes);
/// Appends a buffer of \p Count elements of \p Element.
loopir::BufferId allocate(loopir::BlockBuilder &B, std::string Name,
                          loopir::TypeId Element, int64_t Count,
                          loopir::Allocate::Space In);

} // namespace polly::gpu

#endif
