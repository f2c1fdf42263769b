//===- OperationOrder.h - From a graph to a list of operations --*- C++ -*-===//

#ifndef POLLY_EXTRACT_STATEMENTS_OPERATIONORDER_H
#define POLLY_EXTRACT_STATEMENTS_OPERATIONORDER_H

#include "polly/model/Scop.h"
#include "llvm/ADT/ArrayRef.h"

namespace polly {

/// \p Roots in their order, each after all that it needs. A loop stays in one
/// piece, and has only what depends on it.
/// \p Followed, an operation or NoIndex, becomes its new number.
std::vector<Operation> orderOperations(llvm::ArrayRef<Operation> Graph,
                                       llvm::ArrayRef<unsigned> Roots,
                                       unsigned &Followed);

} // namespace polly

#endif
