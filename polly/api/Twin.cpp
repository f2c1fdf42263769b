#include "polly/api/Twin.h"

#include "polly/extract/prepare/PrivateCopy.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/BasicAliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScopedNoAliasAA.h"
#include "llvm/Analysis/TypeBasedAliasAnalysis.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"

using namespace llvm;

namespace polly {

struct OwnFacts::Analyses {
  Analyses(Function &F, const TargetLibraryInfo &TLI)
      : TLI(TLI), DT(F), LI(DT), AC(F),
        Basic(F.getDataLayout(), F, TLI, AC, &DT),
        Types(F.hasFnAttribute(Attribute::SanitizeType)), AA(TLI) {
    AA.addAAResult(Basic);
    AA.addAAResult(Scopes);
    AA.addAAResult(Types);
  }

  const TargetLibraryInfo &TLI;
  DominatorTree DT;
  LoopInfo LI;
  AssumptionCache AC;
  BasicAAResult Basic;
  ScopedNoAliasAAResult Scopes;
  TypeBasedAAResult Types;
  AAResults AA;
};

OwnFacts::OwnFacts(Function &F, const TargetLibraryInfo &TLI)
    : Own(std::make_unique<Analyses>(F, TLI)) {
  for (Loop *L : to_vector(Own->LI))
    simplifyLoop(L, &Own->DT, &Own->LI, nullptr, &Own->AC, nullptr,
                 /*PreserveLCSSA=*/false);
}

OwnFacts::~OwnFacts() = default;

FunctionFacts OwnFacts::get() const {
  return {Own->DT, Own->LI, Own->AA, Own->AC, Own->TLI};
}

Twin::Twin(Function &Original, const TargetLibraryInfo &TLI) {
  ValueToValueMapTy Copies;
  Copy = cloneBody(Original, Copies);
  for (const auto &[From, To] : Copies) {
    Originals[To] = const_cast<Value *>(From);
    if (const auto *Block = dyn_cast<BasicBlock>(From))
      Blocks[Block] = cast<BasicBlock>(To);
  }
  Facts = std::make_unique<OwnFacts>(*Copy, TLI);
}

Twin::~Twin() {
  Facts.reset();
  Copy->eraseFromParent();
}

Value *Twin::originalOf(Value *V) const {
  return isa<Constant>(V) ? V : Originals.lookup(V);
}

} // namespace polly
