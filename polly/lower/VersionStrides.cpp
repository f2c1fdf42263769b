#include "polly/lower/VersionStrides.h"

#include "polly/loopir/Traversal.h"
#include <map>

using namespace llvm;
using namespace polly::loopir;

namespace polly {

/// The likely values of each parameter that keeps lanes in \p Body apart.
static std::map<VarId, SmallVector<int64_t, 2>>
likelyStrides(const Program &P, const Block &Body) {
  std::map<VarId, SmallVector<int64_t, 2>> Found;
  for (const LikelyValue &Own : P.Likely)
    if (hasInstr(Body, [&](const Instr &I) {
          return accessOf(I) &&
                 accessOf(I)->LaneStride.uses(numberOf(Own.Parameter));
        }))
      Found[Own.Parameter].push_back(Own.Value);
  return Found;
}

/// Whether it is the innermost loop that takes several iterations at a time.
static bool isVectorLoop(const Stmt &S) {
  auto IsWide = [](const Stmt &Own) {
    return Own.as<For>() && !Own.as<For>()->Step.is(1);
  };
  bool HasWideLoop = false;
  if (IsWide(S))
    forEachStmt(S.as<For>()->Body,
                [&](const Stmt &Own) { HasWideLoop |= IsWide(Own); });
  return IsWide(S) && !HasWideLoop;
}

void versionStrides(Program &P) {
  if (P.Likely.empty())
    return;
  rewrite(P.Body, [&](Stmt &S, Block &) {
    if (!isVectorLoop(S))
      return false;
    const Block General{S};
    auto Strides = likelyStrides(P, General);
    size_t Versions = 0;
    for (const auto &Entry : Strides)
      Versions = std::max(Versions, Entry.second.size());
    // All take their first value in one version, and their second in the next.
    while (Versions-- > 0) {
      If Version{1, General, {S}};
      for (const auto &[Stride, Values] : Strides) {
        int64_t Value = Values[std::min(Versions, Values.size() - 1)];
        Version.Condition = Version.Condition && equal(exprOf(Stride), Value);
        substitute(Version.Then, Stride, Value);
      }
      S = std::move(Version);
    }
    return false;
  });
}

} // namespace polly
