#include "polly/driver/Places.h"

#include "polly/exchange/ModelText.h"
#include "polly/exchange/Phrases.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace polly {

/// Debug information does not mark system headers.
static bool isSystemFile(StringRef Directory, StringRef File) {
  SmallString<128> Path(fullPathOf(Directory, File));
  sys::path::remove_dots(Path, /*remove_dot_dot=*/true);
  return any_of(std::array{"/usr/include/", "/usr/local/include/",
                           "/include/c++/", "/lib/clang/", "/lib/gcc/",
                           "/rustc/", "/rustlib/", "/.cargo/registry/"},
                [&](StringRef Part) { return Path.str().contains(Part); });
}

static bool isUsers(const DILocation *At) {
  return At && At->getLine() != 0 &&
         !isSystemFile(At->getDirectory(), At->getFilename());
}

static const DILocation *
firstLocationIn(const Loop &L, function_ref<bool(const DILocation *)> Accepts) {
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block)
      if (I.getDebugLoc() && Accepts(I.getDebugLoc()))
        return I.getDebugLoc();
  return nullptr;
}

DebugLoc startOf(const Loop &L) {
  const DILocation *Start = L.getStartLoc();
  if (!Start || Start->getLine() == 0)
    Start = firstLocationIn(
        L, [](const DILocation *At) { return At->getLine() != 0; });
  if (Start && !isUsers(Start) && firstLocationIn(L, isUsers))
    for (const DILocation *Call = Start; Call; Call = Call->getInlinedAt())
      if (isUsers(Call))
        return Call;
  DISubprogram *Around = L.getHeader()->getParent()->getSubprogram();
  return Start || !Around ? Start
                          : DILocation::get(Around->getContext(),
                                            Around->getLine(), 0, Around);
}

static bool isInSystemHeader(const NestReport &Nest) {
  if (!Nest.File.empty())
    return isSystemFile(Nest.Directory, Nest.File);
  return any_of(std::array{"_ZSt", "_ZNSt", "_ZNKSt", "_ZN9__gnu_cxx",
                           "_ZN4core", "_ZN5alloc", "_ZN3std"},
                [&](StringRef Start) {
                  return StringRef(Nest.Function).starts_with(Start);
                });
}

void locate(NestReport &Nest, const DILocation *Start) {
  Nest.File = Start ? Start->getFilename() : "";
  Nest.Directory = Start ? Start->getDirectory() : "";
  Nest.Line = Nest.LastLine = Start ? Start->getLine() : 0;
  Nest.Column = Start ? Start->getColumn() : 0;
  Nest.IsInSystemHeader = isInSystemHeader(Nest);
}

Obstacle obstacleFor(const Reason &Why, const DILocation *Start) {
  Obstacle Own{Why.Kind, Why.Message, Why.Line,
               Why.Cause ? toText(*Why.Cause) : ""};
  const DILocation *At = Why.Cause ? Why.Cause->getDebugLoc().get() : nullptr;
  if (!At || At->getLine() == 0)
    return Own;
  Own.File = At->getFilename();
  auto FunctionOf = [](const DILocation *Place) {
    return Place->getScope()->getSubprogram()->getName().str();
  };
  for (; At->getInlinedAt() &&
         !(Start && At->getInlinedAt() == Start->getInlinedAt());
       At = At->getInlinedAt()) {
    const DILocation *Call = At->getInlinedAt();
    Own.Calls.push_back({FunctionOf(At), FunctionOf(Call),
                         Call->getFilename().str(), Call->getLine()});
  }
  return Own;
}

} // namespace polly
