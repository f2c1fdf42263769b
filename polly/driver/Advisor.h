//===- Advisor.h - Advice that is tried before it is given ------*- C++ -*-===//

#ifndef POLLY_DRIVER_ADVISOR_H
#define POLLY_DRIVER_ADVISOR_H

#include "polly/driver/Journal.h"
#include "llvm/IR/PassManager.h"

namespace llvm {
class BasicBlock;
class Loop;
} // namespace llvm

namespace polly {

/// Works on copies of one function's nests, which leave no trace.
class Advisor {
public:
  Advisor(llvm::Function &Host, const Options &Opts,
          llvm::FunctionAnalysisManager &FAM)
      : Host(Host), Opts(Opts), FAM(FAM) {}

  /// Changes with which \p Nest, refused for \p Why, is optimized; or empty.
  std::string adviceOn(const llvm::Loop &Nest, const Reason &Why);
  /// What limits the speed of each loop, by its header. Empty for one that has
  /// no model.
  std::vector<std::string> limitsOf(llvm::ArrayRef<llvm::BasicBlock *> Headers);

private:
  struct Trial;
  /// False once the function has had its share of trials.
  bool mayCopy(const llvm::Function &Body);
  std::string search(const llvm::Loop &Nest, const Reason &Why,
                     const Options &Current, unsigned Changes);

  llvm::Function &Host;
  const Options &Opts;
  llvm::FunctionAnalysisManager &FAM;
  unsigned Trials = 0, CopiedInstructions = 0;
};

} // namespace polly

#endif
