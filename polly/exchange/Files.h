//===- Files.h - Writing where the user says, and nowhere else --*- C++ -*-===//

#ifndef POLLY_EXCHANGE_FILES_H
#define POLLY_EXCHANGE_FILES_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <string>

namespace polly {

/// \p Text as one part of a path. At most \p Shown characters of it stay
/// readable, and different texts stay different.
std::string asFileName(llvm::StringRef Text,
                       size_t Shown = llvm::StringRef::npos);

/// Replaces the file whole, or leaves it as it was. An error names the path.
llvm::Error writeFile(const std::string &Path, llvm::StringRef Contents);

/// Valid UTF-8, as JSON and HTML need.
std::string asUnicode(llvm::StringRef Text);

} // namespace polly

#endif
