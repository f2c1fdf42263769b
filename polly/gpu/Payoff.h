//===- Payoff.h - Whether a call gains from the GPU -------------*- C++ -*-===//

#ifndef POLLY_GPU_PAYOFF_H
#define POLLY_GPU_PAYOFF_H

#include "polly/loopir/IR.h"
#include "polly/model/Scop.h"

namespace polly::gpu {

/// A call with fewer instances is not even worth an estimate.
constexpr int64_t LeastHybridWork = 1 << 16;

/// In nanoseconds: what the kernels of \p Body take, launches included. They
/// must still have their parallel loops.
Expr kernelTime(const loopir::Block &Body);

/// In nanoseconds, and negative for a loss: what offloading a call saves. \p
/// Work is its instances, and \p Cycles what the CPU takes for one.
Expr savingOf(const Expr &Work, double Cycles, const Expr &KernelTime,
              const Expr &CopiedBytes);

/// Whether \p Saving is positive for any of a range of sizes.
bool mayGain(const Scop &S, const Expr &Saving);

} // namespace polly::gpu

#endif
