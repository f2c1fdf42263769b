//===- Instances.h - Statements in terms of loop variables ------*- C++ -*-===//

#ifndef POLLY_LOWER_INSTANCES_H
#define POLLY_LOWER_INSTANCES_H

#include "polly/lower/Storage.h"
#include "polly/model/OrderedTail.h"

namespace polly {

struct LoweredInstance {
  /// Has no code if the statement would do nothing.
  loopir::Instance Body;
  /// By operation of the statement.
  std::vector<loopir::ValueId> Values;
};

/// The instance of \p Stmt that the equalities \p Pinned select. \p Known
/// bounds the variables. \p Tail is for the vector loop around it. Nothing if
/// the equalities leave more than one instance.
std::optional<LoweredInstance>
lowerInstance(const Statement &Stmt, const isl::Set &Pinned,
              const isl::Set &Known, const Layouts &Temporaries,
              loopir::Program &P, const OrderedTail &Tail = {});

} // namespace polly

#endif
