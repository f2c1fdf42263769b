//===- Operations.h - The operations of a JSCoP file, in C ------*- C++ -*-===//
//
// An integer of any width is a uint64_t whose upper bits are zero.
//
//===----------------------------------------------------------------------===//

#ifndef EXAMPLES_REGENERATE_OPERATIONS_H
#define EXAMPLES_REGENERATE_OPERATIONS_H

#include "llvm/Support/JSON.h"

namespace regenerate {

/// Ends the process with \p Message.
[[noreturn]] void fail(const llvm::Twine &Message);

/// These fail if the key is missing.
std::string text(const llvm::json::Value &In, llvm::StringRef Key);
const llvm::json::Array &list(const llvm::json::Value &In, llvm::StringRef Key);
int64_t number(const llvm::json::Value &In, llvm::StringRef Key);
bool has(const llvm::json::Value &In, llvm::StringRef Key);

/// The types in C of a value, and of its bytes in memory.
std::string valueType(llvm::StringRef Type);
std::string storedType(llvm::StringRef Type);
/// \p Value without the bits that an integer of \p Type does not have.
std::string narrowed(llvm::StringRef Type, const std::string &Value);

struct Operand {
  std::string Name, Type;
};

/// The expression for an operation that needs nothing but its operands.
std::string computation(const llvm::json::Value &Op,
                        llvm::ArrayRef<Operand> Operands);

} // namespace regenerate

#endif
