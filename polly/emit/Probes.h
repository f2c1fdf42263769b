//===- Probes.h - Counters and traces in generated code ---------*- C++ -*-===//

#ifndef POLLY_EMIT_PROBES_H
#define POLLY_EMIT_PROBES_H

#include "polly/emit/Emitter.h"
#include "polly/runtime/Trials.h"

namespace polly {

/// Whether it matters which condition of the guard fails.
bool watchesGuard(const Options &Opts);

/// Why \p M cannot have the counters and traces that \p Opts ask for, if so.
std::optional<Reason> checkProbes(const llvm::Module &M, const Options &Opts);

/// Each of these emits nothing unless the options ask for it.
void probeRefusal(Emitter &E, const std::string &Condition);
void probeMath(Emitter &E, llvm::Value *Happens, const std::string &What);
void probeFastRun(Emitter &E);
void probeOriginalRun(Emitter &E);
void probeTrials(Emitter &E, const Trials &Timing);
/// The time in nanoseconds, or null.
llvm::Value *probeClock(Emitter &E);
void probeTimeSince(Emitter &E, llvm::Value *Start, bool IsFast);

/// Counts and times the runs of \p L, which has a preheader and dedicated
/// exits.
void probeLoop(const llvm::Loop &L, const std::string &Title);

/// Prints `Label(Numbers)`, or with a scalar \p Data, `Label[Numbers] = Data`.
void printTrace(Emitter &E, llvm::StringRef Label, llvm::ArrayRef<Expr> Numbers,
                llvm::Value *Data);

} // namespace polly

#endif
