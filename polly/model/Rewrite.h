//===- Rewrite.h - Equivalent forms of a statement --------------*- C++ -*-===//

#ifndef POLLY_MODEL_REWRITE_H
#define POLLY_MODEL_REWRITE_H

#include "polly/model/Scop.h"
#include "llvm/ADT/BitVector.h"

namespace polly {

/// The statement for just the instances \p Domain, without the tests that this
/// decides, repeated loads and dead operations. \p Context bounds parameters.
Statement specialize(const Statement &S, const isl::Set &Domain,
                     const isl::Set &Context);

/// \p Old gives the old counters for the new. The caller sets the loops.
void changeCounters(Statement &Stmt, const isl::PwMultiAff &Old);

/// \p Operation, and all that it needs.
Statement sliceOf(const Statement &S, unsigned Operation);

/// The stores and calls among \p Wanted, and all that they need.
Statement withEffects(const Statement &S, llvm::BitVector Wanted);

/// Splits \p S into the smallest statements that, run one after another, do the
/// same without computing anything twice. Tests that decide whether a part has
/// an effect move into its domain.
std::vector<Statement> splitStatement(const Statement &S,
                                      const isl::Set &Context);

/// The sets that \p S tells apart, by its tests and the cases of its
/// subscripts.
std::vector<isl::Set> casesOf(const Statement &S);

/// Conditions that leave out only a thin border of \p Known, and that each
/// decide one of \p Cases.
std::vector<isl::Set> interiorConditions(llvm::ArrayRef<isl::Set> Cases,
                                         const isl::Set &Known);
std::vector<isl::Set> interiorConditions(const Statement &S,
                                         const isl::Set &Context);

/// For each store, the load that it updates. None unless all effects are such.
std::vector<unsigned> accumulatorsOf(const Statement &S);
/// The load that a statement with one store updates, or NoIndex.
unsigned accumulatorOf(const Statement &S);

} // namespace polly

#endif
