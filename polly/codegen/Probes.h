//===- Probes.h - Counters and traces in generated code ---------*- C++ -*-===//

#ifndef POLLY_CODEGEN_PROBES_H
#define POLLY_CODEGEN_PROBES_H

#include "polly/codegen/Emitter.h"

namespace polly {

/// Whether it matters which condition of the guard fails.
bool watchesGuard(const Options &Opts);

/// Why \p M cannot have the counters and traces that \p Opts ask for, if so.
std::optional<Reason> checkProbes(const llvm::Module &M, const Options &Opts);

/// Each of these emits nothing unless the options ask for it.
void probeRefusal(Emitter &E, const std::string &Condition);
void probeFastRun(Emitter &E);
void probeOriginalRun(Emitter &E);
/// The time in nanoseconds, or null.
llvm::Value *probeClock(Emitter &E);
void probeTimeSince(Emitter &E, llvm::Value *Start, bool IsFast);

void traceInstance(Emitter &E, const Instance &Body);
/// \p Data is a scalar.
void traceAccess(Emitter &E, const Address &Place, bool IsWrite,
                 llvm::Value *Data);

} // namespace polly

#endif
