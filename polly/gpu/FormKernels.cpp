#include "polly/gpu/FormKernels.h"

#include "polly/gpu/ShareSums.h"
#include "polly/loopir/Traversal.h"

using namespace polly::loopir;

namespace polly::gpu {

static bool startsGrid(const Stmt &S) {
  const auto *Loop = S.as<For>();
  return S.as<Contract>() || (Loop && Loop->IsParallel) || isSharedSum(S);
}

static void formKernels(Program &P, Block &Body) {
  Block Host;
  bool EndsSerially = false;
  for (Stmt &S : Body) {
    bool HasGrid = false;
    forEachBody(S, [&](const Block &Inner) {
      forEachStmt(Inner, [&](const Stmt &Own) { HasGrid |= startsGrid(Own); });
    });
    bool IsGrid = startsGrid(S);
    if (S.as<Allocate>() || (HasGrid && !IsGrid)) {
      forEachBody(S, [&](Block &Inner) { formKernels(P, Inner); });
      Host.push_back(std::move(S));
      EndsSerially = false;
      continue;
    }
    if (IsGrid || !EndsSerially)
      Host.emplace_back(
          Kernel{P.addVariable("block"), P.addVariable("thread")});
    Host.back().as<Kernel>()->Body.push_back(std::move(S));
    EndsSerially = !IsGrid;
  }
  Body = std::move(Host);
}

void formKernels(Program &P) { formKernels(P, P.Body); }

} // namespace polly::gpu
