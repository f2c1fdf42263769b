//===- ReportJSON.h - Reports in files --------------------------*- C++ -*-===//

#ifndef POLLY_EXCHANGE_REPORTJSON_H
#define POLLY_EXCHANGE_REPORTJSON_H

#include "polly/Report.h"
#include "llvm/ADT/StringRef.h"

namespace polly {

/// The inverse of toJSON. It also takes what earlier releases wrote.
Result<Report> parseReport(llvm::StringRef Contents);

} // namespace polly

#endif
