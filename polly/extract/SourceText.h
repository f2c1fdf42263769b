//===- SourceText.h - IR values in the words of the source ------*- C++ -*-===//

#ifndef POLLY_EXTRACT_SOURCETEXT_H
#define POLLY_EXTRACT_SOURCETEXT_H

#include <string>

namespace llvm {
class GlobalValue;
class Value;
} // namespace llvm

namespace polly {

/// The variable or field that holds \p V, by the debug information; or empty.
/// A pointer to a variable has that variable's name.
std::string debugName(const llvm::Value *V);

/// Demangled, also if flang has mangled it.
std::string readableName(const llvm::GlobalValue &Global);

/// \p V as an expression in the style of C, such as `a[i*n + j]`. A store is
/// the element that it writes. Deep or unknown parts are `...`.
std::string sourceText(const llvm::Value *V);

} // namespace polly

#endif
