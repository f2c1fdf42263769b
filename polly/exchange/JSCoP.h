//===- JSCoP.h - Models in files --------------------------------*- C++ -*-===//

#ifndef POLLY_EXCHANGE_JSCOP_H
#define POLLY_EXCHANGE_JSCOP_H

#include "polly/ScopModel.h"
#include "polly/exchange/Names.h"
#include "polly/schedule/Directions.h"

namespace polly {

/// Raised when a file's meaning changes. Files without one are of version 1.
constexpr int JSCoPVersion = 1;

/// The name that LLVM's Polly gives the file, unless that would be unsafe.
std::string jscopFileName(const std::string &Function,
                          const std::string &Region);

/// Runs isl, under the caller's budget.
std::string exportJSCoP(const ScopModel &M, const Scop &S,
                        const ScopNames &Names);

/// Changes the context and the accesses of \p S to those in the file, and
/// returns the rest of what that asks for. A reason names the place and the
/// cause; \p S is then of no use. Runs isl, under the caller's budget.
Result<Directions> importJSCoP(llvm::StringRef Contents, Scop &S,
                               ScopNames Names);

constexpr size_t MaxJSCoPBytes = size_t(16) << 20;

} // namespace polly

#endif
