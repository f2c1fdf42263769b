#include "polly/lower/CheckGates.h"

#include "polly/loopir/Traversal.h"
#include "polly/lower/BuildLoops.h"
#include "polly/lower/Instances.h"
#include "polly/model/IslExpr.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;
using namespace polly::isl;
using namespace polly::loopir;

namespace polly {

/// Whether \p Test holds at one of the samples, which are spread evenly.
static Instance sample(const Gate &Own, const LoweredInstance &Test,
                       ArrayRef<VarId> Counters) {
  Instance Any{"Gate", {}};
  std::optional<ValueId> Holds;
  for (int64_t Sample : seq<int64_t>(Own.Sampled ? GateSamples : 1)) {
    std::vector<ValueId> Moved;
    for (Instr I : Test.Body.Code) {
      renameOperands(I, Moved);
      for (auto [D, Counter, Range] : enumerate(Counters, Own.Ranges))
        if (Own.Sampled & only(D))
          substitute(I, Counter,
                     Range.Min + floorDiv(Range.count() * (2 * Sample + 1),
                                          2 * GateSamples));
      Moved.push_back(Any.add(std::move(I)));
    }
    ValueId Here = Moved[numberOf(Test.Values.back())];
    Holds = Any.add(
        {{}, Select(), {Holds.value_or(Here), Holds.value_or(Here), Here}});
  }
  return Any;
}

Program checkGates(const Scop &S) {
  Program P = declarationsOf(S, S.Parameters.size());
  for (const Gate &Own : S.Gates) {
    SmallVector<VarId> Counters;
    Set Pinned = universeOf(Own.Test.Domain);
    for (auto [D, Loop] : enumerate(Own.Test.Loops)) {
      Counters.push_back(P.addVariable(S.Loops[Loop].Name));
      Pinned = Pinned & equal(dimensionOn(Pinned, D),
                              variableOn(Pinned, numberOf(Counters.back())));
    }
    std::optional<LoweredInstance> Test =
        lowerInstance(Own.Test, Pinned, S.Context, {}, P);
    // Then isl has failed, which the caller will see.
    if (!Test)
      break;
    Block Nest{sample(Own, *Test, Counters)};
    for (unsigned D : reverse(seq<unsigned>(Counters.size())))
      if (Own.Moving & ~Own.Sampled & only(D))
        Nest = {For{Counters[D], Own.Ranges[D], 1, Nest}};
    P.Body.emplace_back(
        If{toExpr(take(isl_set_gist, parametersOf(Own.Test.Domain), S.Context)),
           std::move(Nest)});
  }
  return P;
}

} // namespace polly
