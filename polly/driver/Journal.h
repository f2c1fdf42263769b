//===- Journal.h - All that there is to say about one module ----*- C++ -*-===//

#ifndef POLLY_DRIVER_JOURNAL_H
#define POLLY_DRIVER_JOURNAL_H

#include "polly/Options.h"
#include "polly/Report.h"
#include "polly/support/Event.h"
#include "llvm/Support/Error.h"

namespace llvm {
class LLVMContext;
} // namespace llvm

namespace polly {

/// The options of one pipeline, and what it has done since the last close().
class Journal {
public:
  explicit Journal(Options Opts) : Opts(std::move(Opts)) {}

  /// Whether anyone will read the reports of nests.
  bool keepsNests() const;
  void add(NestReport Nest);
  /// Those that were added since the last close().
  const std::vector<NestReport> &nests() const { return Current.Nests; }
  /// That a flag has no effect. Printed once in a process.
  void notice(const std::string &Message);
  void error(const std::string &Message);
  /// What a flag asked to see.
  void print(const std::string &Text) const;
  /// Says where the file went, or why it could not be written.
  bool write(const std::string &Path, llvm::StringRef Contents,
             bool IsAnnounced = false);

  /// Sends the report out, and starts afresh.
  void close(const std::string &ModuleName);

  Options Opts;
  Events Happened;
  /// That of the current module. Its diagnostic handler gets the errors.
  llvm::LLVMContext *Context = nullptr;

private:
  void writeReport(const std::string &Path, const char *Extension,
                   const std::string &Contents);

  Report Current;
};

} // namespace polly

#endif
