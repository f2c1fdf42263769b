//===- Program.h - A file of IR, ready for the analysis API -----*- C++ -*-===//

#ifndef EXAMPLES_PROGRAM_H
#define EXAMPLES_PROGRAM_H

#include "llvm/IR/PassManager.h"
#include <memory>

namespace examples {

/// Ends the process with \p Message.
[[noreturn]] void fail(const llvm::Twine &Message);

/// A module whose functions are canonicalized, with its analysis managers.
class Program {
public:
  explicit Program(const std::string &Path);
  Program(const Program &) = delete;
  Program &operator=(const Program &) = delete;
  ~Program();

  llvm::Module &module() const;
  llvm::Function &function(const std::string &Name) const;
  llvm::FunctionAnalysisManager &analyses() const;

private:
  struct Parts;
  std::unique_ptr<Parts> Own;
};

} // namespace examples

#endif
