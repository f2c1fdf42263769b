//===- Instances.h - Statements in terms of loop variables ------*- C++ -*-===//

#ifndef POLLY_LOWER_INSTANCES_H
#define POLLY_LOWER_INSTANCES_H

#include "polly/lower/Storage.h"

namespace polly {

/// The instance of \p Stmt that the equalities \p Pinned select. \p Known
/// bounds the variables. Nothing if the equalities leave more than one
/// instance.
std::optional<Instance>
lowerInstance(const Scop &S, const Statement &Stmt, const isl::Set &Pinned,
              const isl::Set &Known, const std::map<unsigned, Layout> &Layouts);

} // namespace polly

#endif
