//===- Initializers.h - Static constructors and destructors -----*- C++ -*-===//

#ifndef POLLY_JIT_INITIALIZERS_H
#define POLLY_JIT_INITIALIZERS_H

#include "polly/jit/Linker.h"

namespace polly {

/// The constructors and destructors of one module, by priority and name.
struct ModuleInitializers {
  std::vector<std::pair<unsigned, std::string>> Constructors, Destructors;
};

/// Takes them out of \p M, and makes them visible under names that start with
/// \p Prefix.
ModuleInitializers takeInitializers(llvm::Module &M, const std::string &Prefix);

/// LLJIT orders the functions of one module only, and runs none if any module
/// fails to link. So this hands it a single module that lists those of all
/// modules that do link. Thread-safe.
class Initializers {
public:
  Initializers(llvm::orc::LLJIT &Engine, Linker &Symbols)
      : Engine(Engine), Symbols(Symbols) {}

  void add(ModuleInitializers Own);
  /// A module that does not link stays for the next call, and gives the error.
  llvm::Error runConstructors();
  /// Runs the handlers of atexit, and the destructors of the modules that have
  /// been constructed.
  llvm::Error runDestructors();

private:
  llvm::orc::LLJIT &Engine;
  Linker &Symbols;
  /// A constructor may itself add a module.
  std::recursive_mutex Lock;
  std::vector<ModuleInitializers> Pending;
  std::vector<std::pair<unsigned, std::string>> Destructors;
};

} // namespace polly

#endif
