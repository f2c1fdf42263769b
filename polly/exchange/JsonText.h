//===- JsonText.h - JSON as editors save it ---------------------*- C++ -*-===//

#ifndef POLLY_EXCHANGE_JSONTEXT_H
#define POLLY_EXCHANGE_JSONTEXT_H

#include "polly/Reason.h"
#include "llvm/Support/JSON.h"

namespace polly {

/// Takes UTF-8 with or without a byte order mark, and UTF-16 with one.
Result<std::string> decodeText(llvm::StringRef Contents);

/// Takes what decodeText does, with any line ends. A reason gives the line and
/// the column.
Result<llvm::json::Value> parseJSON(llvm::StringRef Contents);

} // namespace polly

#endif
