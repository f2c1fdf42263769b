#include "polly/gpu/Payoff.h"

#include "polly/loopir/Traversal.h"
#include "polly/loopir/Work.h"

using namespace polly::loopir;

namespace polly::gpu {

// None of these is measured. They are cautious figures for a desktop GPU on
// PCIe 3, whose double precision is slow, beside a core of 3 GHz.
constexpr int64_t CallNanoseconds = 50000, LaunchNanoseconds = 8000;
/// Of one thread by itself, which waits for memory.
constexpr int64_t NanosecondsPerSerialInstance = 50;
constexpr int64_t InstancesPerNanosecond = 16, UpdatesPerNanosecond = 128;
/// Each way, and through the mirror.
constexpr int64_t BytesPerNanosecond = 4;
constexpr double CyclesPerNanosecond = 3;

/// What one thread runs.
static std::optional<Expr> serialWork(const Stmt &S) {
  if (const auto *Loop = S.as<For>(); Loop && Loop->IsParallel)
    return workOfIteration(*Loop, serialWork);
  if (const auto *Product = S.as<Contract>())
    return workOf(loopsOf(*Product), serialWork);
  return std::nullopt;
}

Expr kernelTime(const Block &Body) {
  return workOf(Body, [](const Stmt &S) -> std::optional<Expr> {
    const auto *Own = S.as<Kernel>();
    if (!Own)
      return std::nullopt;
    int64_t Rate = contains<Contract>(Own->Body) ? UpdatesPerNanosecond
                                                 : InstancesPerNanosecond;
    return maximum(floorDiv(workOf(Own->Body), Rate),
                   workOf(Own->Body, serialWork) *
                       NanosecondsPerSerialInstance) +
           LaunchNanoseconds;
  });
}

Expr savingOf(const Expr &Work, double Cycles, const Expr &KernelTime,
              const Expr &CopiedBytes) {
  constexpr int64_t Scale = 1024;
  auto Rate =
      static_cast<int64_t>(std::min(Cycles, 1e6) / CyclesPerNanosecond * Scale);
  return floorDiv(Work, Scale) * Rate - KernelTime -
         floorDiv(CopiedBytes, BytesPerNanosecond) - CallNanoseconds;
}

bool mayGain(const Scop &S, const Expr &Saving) {
  for (int64_t Size = 16; Size <= int64_t(1) << 28; Size *= 4)
    if (Saving.evaluate([&](unsigned Variable) {
          return typicalValue(S, Expr::variable(Variable), Size);
        }) > 0)
      return true;
  return false;
}

} // namespace polly::gpu
