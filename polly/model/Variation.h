//===- Variation.h - Uniform, strided and varying values --------*- C++ -*-===//

#ifndef POLLY_MODEL_VARIATION_H
#define POLLY_MODEL_VARIATION_H

#include "polly/model/AccessTable.h"

namespace polly {

/// For each operation, the loops along which its value may change. \p WhereUsed
/// leaves out that a load or a loop gives zero where it does not run.
std::vector<DimensionSet> findVariations(const Statement &Stmt,
                                         const AccessTable &Elements,
                                         bool WhereUsed = false);

/// The bytes by which a step of \p Dimension moves the indirect \p Access, if
/// they are always the same. In `b[column[p] * n + j]`, those of `j` are.
std::optional<Expr> strideOf(const Statement &Stmt,
                             llvm::ArrayRef<DimensionSet> Varies,
                             const Operation &Access, unsigned Dimension);

/// Whether the indirect \p Access moves by a fixed step in the innermost of the
/// statement's own loops around it.
bool isLinearInOwnLoop(const Statement &Stmt, unsigned Access);

} // namespace polly

#endif
