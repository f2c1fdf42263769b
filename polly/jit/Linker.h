//===- Linker.h - Object files, linked on demand ----------------*- C++ -*-===//

#ifndef POLLY_JIT_LINKER_H
#define POLLY_JIT_LINKER_H

#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include <deque>
#include <mutex>

namespace polly {

/// ORC fails a symbol for good if it is looked up before what it needs has been
/// added. This class finds that out first, so that a later lookup can succeed.
/// Thread-safe.
class Linker {
public:
  explicit Linker(llvm::orc::LLJIT &Engine);

  llvm::Error add(std::unique_ptr<llvm::MemoryBuffer> Object);
  llvm::Expected<void *> lookup(llvm::StringRef Name);

private:
  struct Unit {
    /// The undefined symbols, and whether each reference is weak.
    std::vector<std::pair<std::string, bool>> Needs;
    bool IsLinked = false;
  };

  bool isExternal(llvm::StringRef Symbol);

  llvm::orc::LLJIT &Engine;
  std::mutex Lock;
  std::deque<Unit> Units;
  llvm::StringMap<Unit *> Definitions;
};

} // namespace polly

#endif
