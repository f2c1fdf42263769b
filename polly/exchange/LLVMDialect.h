//===- LLVMDialect.h - The JSCoP files of LLVM's Polly ----------*- C++ -*-===//
//
// In those, loops count from 0, arrays of a fixed shape are flat, and a scalar
// from outside is an array that is read. Statements, parameters and accesses
// are known by their order. Both functions run isl, under the caller's budget.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_EXCHANGE_LLVMDIALECT_H
#define POLLY_EXCHANGE_LLVMDIALECT_H

#include "polly/extract/Extract.h"
#include "polly/schedule/Directions.h"
#include "llvm/ADT/StringRef.h"

namespace polly {

/// Fails unless the region is a plain nest.
Result<std::string> exportForLLVM(const BoundScop &Modelled,
                                  const std::string &Region);

/// Takes the context and the schedule. A file that changes more is refused.
Result<Directions> importFromLLVM(llvm::StringRef Contents,
                                  BoundScop &Modelled);

} // namespace polly

#endif
