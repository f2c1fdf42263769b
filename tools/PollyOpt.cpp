// LLVM's own opt. It finds Polly through getPollyPluginInfo().

#include "llvm/ADT/ArrayRef.h"
#include <functional>

namespace llvm {
class PassBuilder;
} // namespace llvm

extern "C" int
optMain(int Count, char **Arguments,
        llvm::ArrayRef<std::function<void(llvm::PassBuilder &)>> Callbacks);

int main(int Count, char **Arguments) { return optMain(Count, Arguments, {}); }
