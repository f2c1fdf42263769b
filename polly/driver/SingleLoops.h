//===- SingleLoops.h - The single loops that LLVM leaves scalar -*- C++ -*-===//

#ifndef POLLY_DRIVER_SINGLELOOPS_H
#define POLLY_DRIVER_SINGLELOOPS_H
namespace llvm {
class Loop;
class TargetLibraryInfo;
} // namespace llvm

namespace polly {

/// Whether the innermost loop \p L has something that stops LLVM's vectorizer
/// and not ours. It looks no further than a quick test can.
bool defeatsVectorizer(const llvm::Loop &L, const llvm::TargetLibraryInfo &TLI);

} // namespace polly

#endif
