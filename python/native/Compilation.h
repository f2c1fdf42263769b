//===- Compilation.h - A job's module, and its machine ----------*- C++ -*-===//

#ifndef PYTHON_NATIVE_COMPILATION_H
#define PYTHON_NATIVE_COMPILATION_H

#include "python/native/Pipelines.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"

namespace polly_jit {

class Compilation {
public:
  explicit Compilation(const Job &J);

  /// Reads \p Modules, and links what the first needs of the others.
  llvm::Error start(llvm::ArrayRef<llvm::MemoryBufferRef> Modules);
  /// As polly::runPipeline.
  llvm::Error optimize(
      llvm::function_ref<llvm::ModulePassManager(llvm::PassBuilder &)> Build,
      llvm::function_ref<void(llvm::PassBuilder &)> Register = nullptr);
  std::string bitcode() const;
  llvm::Expected<std::string> object();

  llvm::Module &module() const { return *M; }
  llvm::TargetMachine &machine() const { return *Machine; }

  llvm::PipelineTuningOptions Tuning;

private:
  llvm::Error verify() const;
  llvm::Error findMachine();

  const Job &J;
  llvm::LLVMContext Context;
  const std::string *Errors;
  std::unique_ptr<llvm::Module> M;
  std::unique_ptr<llvm::TargetMachine> Machine;
};

} // namespace polly_jit

#endif
