#include "polly/extract/prepare/SmallLoops.h"

#include "polly/extract/Markers.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/UnrollLoop.h"

using namespace llvm;

namespace polly {

namespace {

constexpr unsigned MostTrips = 28, TinyTrips = 9,
                   MostUnrolledInstructions = 1200, LargestArray = 512;

class Unroller {
public:
  Unroller(Function &F, FunctionAnalysisManager &FAM)
      : F(F), FAM(FAM), LI(FAM.getResult<LoopAnalysis>(F)) {}

  bool run(function_ref<bool(Unroller &, Loop &)> IsWanted) {
    // Unrolling leaves accesses in dead blocks, which would count as uses.
    SmallVector<Loop *> Chosen;
    for (Loop *L : to_vector(reverse(LI.getLoopsInPreorder())))
      if (!L->isOutermost() &&
          all_of(*L,
                 [&](Loop *Inner) { return is_contained(Chosen, Inner); }) &&
          IsWanted(*this, *L))
        Chosen.push_back(L);
    bool HasUnrolled = false;
    for (Loop *L : Chosen)
      if (L->isInnermost() && isSmall(*L))
        HasUnrolled |= unroll(*L);
    return HasUnrolled;
  }

  /// Most functions never need it.
  ScalarEvolution &evolution() {
    return FAM.getResult<ScalarEvolutionAnalysis>(F);
  }

  bool isSmall(const Loop &L, unsigned Most = MostTrips) {
    unsigned Trips = evolution().getSmallConstantTripCount(&L);
    size_t Size = 0;
    for (const BasicBlock *Block : L.blocks())
      Size += Block->size();
    return Trips > 0 && Trips <= Most &&
           Trips * Size <= MostUnrolledInstructions &&
           !(hasUnrollTransformation(&L) & TM_Disable) &&
           !getBooleanLoopAttribute(&L, VersionedProperty) &&
           !getBooleanLoopAttribute(&L, ExcludedProperty);
  }

  /// Such a loop can only be part of a statement, which has no arrays of its
  /// own.
  bool hasLoadedEnd(const Loop &L) {
    using namespace PatternMatch;
    Value *Table = nullptr;
    return !L.isOutermost() && L.getExitingBlock() &&
           match(L.getExitingBlock()->getTerminator(),
                 m_Br(m_c_ICmp(m_Value(),
                               m_ZExtOrSExtOrSelf(m_Load(m_Value(Table)))),
                      m_BasicBlock(), m_BasicBlock())) &&
           !evolution().isLoopInvariant(evolution().getSCEV(Table),
                                        L.getParentLoop());
  }

  const Loop *longLoopAround(const BasicBlock *Block) {
    const Loop *L = LI.getLoopFor(Block);
    while (L && (isSmall(*L) || hasLoadedEnd(*L)))
      L = L->getParentLoop();
    return L;
  }

  /// Whether \p Pointer is only accessed, and only right inside \p Long.
  bool isUsedOnlyIn(const Value &Pointer, const Loop *Long) {
    return all_of(Pointer.uses(), [&](const Use &U) {
      const auto *I = cast<Instruction>(U.getUser());
      if (isa<GetElementPtrInst>(I))
        return isUsedOnlyIn(*I, Long);
      return isa<LifetimeIntrinsic>(I) ||
             ((isa<MemIntrinsic>(I) || getLoadStorePointerOperand(I) == U) &&
              longLoopAround(I->getParent()) == Long);
    });
  }

  /// As that of `std::min({a, b, c})` does, which may pass its pointer on.
  static bool walksLocalList(const Loop &L) {
    return L.getLoopPreheader() &&
           any_of(L.getHeader()->phis(), [&](const PHINode &Phi) {
             return Phi.getType()->isPointerTy() &&
                    isa<AllocaInst>(getUnderlyingObject(
                        Phi.getIncomingValueForBlock(L.getLoopPreheader())));
           });
  }

  /// Unrolled, it needs no more than a mask.
  bool isConditional(const Loop &L) {
    const BasicBlock *Latch = L.getParentLoop()->getLoopLatch();
    return Latch && !FAM.getResult<DominatorTreeAnalysis>(F).dominates(
                        L.getHeader(), Latch);
  }

  bool isTable(const Value *Object, const Loop &L) {
    if (const auto *Global = dyn_cast<GlobalVariable>(Object))
      return Global->isConstant() && Global->hasDefinitiveInitializer();
    const auto *Local = dyn_cast<AllocaInst>(Object);
    return Local && Local->isStaticAlloca() &&
           Local->getAllocationSize(F.getDataLayout())
                   .value_or(TypeSize::getZero())
                   .getKnownMinValue() <= LargestArray &&
           isUsedOnlyIn(*Local, longLoopAround(L.getHeader()));
  }

  bool walksTable(const Loop &L) {
    for (BasicBlock *Block : L.blocks())
      for (Instruction &I : *Block)
        if (Value *Pointer = getLoadStorePointerOperand(&I);
            Pointer && !L.isLoopInvariant(Pointer) &&
            isTable(getUnderlyingObject(Pointer), L) &&
            evolution().hasComputableLoopEvolution(evolution().getSCEV(Pointer),
                                                   &L))
          return true;
    return false;
  }

private:
  bool unroll(Loop &L) {
    DominatorTree &DT = FAM.getResult<DominatorTreeAnalysis>(F);
    UnrollLoopOptions Fully{};
    Fully.Count = evolution().getSmallConstantTripCount(&L);
    Fully.Force = true;
    formLCSSARecursively(*L.getOutermostLoop(), DT, &LI, &evolution());
    return UnrollLoop(&L, Fully, &LI, &evolution(), &DT,
                      &FAM.getResult<AssumptionAnalysis>(F),
                      &FAM.getResult<TargetIRAnalysis>(F), /*ORE=*/nullptr,
                      /*PreserveLCSSA=*/true) != LoopUnrollResult::Unmodified;
  }

  Function &F;
  FunctionAnalysisManager &FAM;
  LoopInfo &LI;
};

} // namespace

static bool unrollLoops(Function &F, FunctionAnalysisManager &FAM,
                        function_ref<bool(Unroller &, Loop &)> IsWanted) {
  bool HasUnrolled = Unroller(F, FAM).run(IsWanted);
  // Nothing keeps the evolution up to date when regions split blocks.
  if (FAM.getCachedResult<ScalarEvolutionAnalysis>(F))
    FAM.invalidate(F, PreservedAnalyses::none());
  return HasUnrolled;
}

bool unrollSmallLoops(Function &F, FunctionAnalysisManager &FAM,
                      function_ref<bool(Loop *)> IsLarge,
                      function_ref<bool(const Loop &)> IsHopeless) {
  SmallPtrSet<const Loop *, 4> Large;
  Large.insert_range(
      make_filter_range(FAM.getResult<LoopAnalysis>(F), IsLarge));
  DenseMap<const Loop *, bool> Hopeless;
  auto Serves = [&](const Loop *Long) {
    auto [Entry, IsNew] = Hopeless.try_emplace(Long);
    if (IsNew)
      Entry->second = !Long || IsHopeless(*Long);
    return !Entry->second;
  };
  return unrollLoops(F, FAM, [&](Unroller &Facts, Loop &L) {
    return (((Large.contains(L.getOutermostLoop()) ||
              Unroller::walksLocalList(L) || Facts.isConditional(L)) &&
             Facts.isSmall(L, TinyTrips)) ||
            (Facts.walksTable(L) && Facts.isSmall(L))) &&
           Serves(Facts.longLoopAround(L.getHeader()));
  });
}

bool unrollTinyLoops(Function &F, FunctionAnalysisManager &FAM) {
  return unrollLoops(F, FAM, [](Unroller &Facts, Loop &L) {
    return Facts.isSmall(L, TinyTrips);
  });
}

} // namespace polly
