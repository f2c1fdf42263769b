//===- Library.h - The C library, as a module sees it -----------*- C++ -*-===//

#ifndef POLLY_EXTRACT_LIBRARY_H
#define POLLY_EXTRACT_LIBRARY_H

#include "llvm/Analysis/TargetLibraryInfo.h"

namespace polly {

/// The library function that \p Call calls, or NotLibFunc. A function that the
/// module defines is the program's own, whatever its name.
llvm::LibFunc libraryFunction(const llvm::CallBase &Call,
                              const llvm::TargetLibraryInfo &TLI);

/// Whether the symbol \p Name is an external function in \p M, or unused. If
/// not, the program has given the name another meaning.
bool canCallByName(const llvm::Module &M, llvm::StringRef Name);

/// The function that returns the address of errno. Empty if the target has
/// none, or \p M cannot call it.
llvm::StringRef errnoFunction(const llvm::Module &M);

/// XLA's loader has `malloc`, `free`, `mem*` and libm, and fails on any other
/// symbol, even a weak one.
bool isXlaModule(const llvm::Module &M);

/// Whether the host binds math functions to its own stubs, which only call the
/// C library's. Numba does.
bool forwardsMathCalls(const llvm::Module &M);

} // namespace polly

#endif
