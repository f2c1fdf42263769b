#include "polly/preview/Preview.h"

#include "polly/extract/PassSetup.h"
#include "polly/preview/Excerpt.h"
#include "polly/preview/LoopMix.h"
#include "llvm/Analysis/LoopAccessAnalysis.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Scalar/LoopRotation.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/InjectTLIMappings.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Vectorize/LoopVectorize.h"
#include "llvm/Transforms/Vectorize/SLPVectorizer.h"

using namespace llvm;

namespace polly {
namespace {

struct SilentHandler : DiagnosticHandler {
  bool handleDiagnostics(const DiagnosticInfo &) override { return true; }
};

struct HostsLibrary : TargetLibraryAnalysis {
  explicit HostsLibrary(const TargetLibraryInfo &Known) : Known(&Known) {}
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  TargetLibraryInfo run(const Function &, FunctionAnalysisManager &) const {
    return *Known;
  }

  const TargetLibraryInfo *Known;
};

} // namespace

/// The vectorizer's own counter has the least step.
static void markIterations(Loop &L) {
  int64_t Least = 0;
  for (const PHINode &Phi : L.getHeader()->phis()) {
    auto *Next = dyn_cast<BinaryOperator>(
        Phi.getIncomingValueForBlock(L.getLoopLatch()));
    auto *Step = Next ? dyn_cast<ConstantInt>(Next->getOperand(1)) : nullptr;
    if (Step && Phi.getType()->isIntegerTy() && Step->getSExtValue() > 1 &&
        (Least == 0 || Step->getSExtValue() < Least))
      Least = Step->getSExtValue();
  }
  // Scalable vectors have no constant one. The scalar loop then counts.
  addStringMetadataToLoop(&L, IterationsProperty, Least);
}

static void optimize(Function &F, PassBuilder &PB,
                     FunctionAnalysisManager &FAM) {
  auto Run = [&](auto Pass) { FAM.invalidate(F, Pass.run(F, FAM)); };
  Run(PB.buildFunctionSimplificationPipeline(OptimizationLevel::O3,
                                             ThinOrFullLTOPhase::None));
  Run(createFunctionToLoopPassAdaptor(LoopRotatePass()));
  Run(InjectTLIMappings());
  SmallPtrSet<const BasicBlock *, 8> Headers;
  for (Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder()) {
    Headers.insert(L->getHeader());
    if (L->isInnermost() && L->getLoopLatch() &&
        !FAM.getResult<LoopAccessAnalysis>(F)
             .getInfo(*L)
             .getSymbolicStrides()
             .empty())
      addStringMetadataToLoop(L, UnitStrideProperty, 1);
  }
  Run(LoopVectorizePass());
  for (Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder())
    if (!Headers.contains(L->getHeader()) && L->getLoopLatch())
      markIterations(*L);
  Run(InstCombinePass());
  Run(SimplifyCFGPass());
  Run(SLPVectorizerPass());
}

/// Of the copies that unswitching makes, the cheapest counts, unless it is the
/// one for empty inner loops.
static void addForm(std::vector<CompiledLoop> &Forms, const CompiledLoop &New) {
  if (!Forms.empty() && Forms[0].OwnLoopDepth != New.OwnLoopDepth) {
    if (New.OwnLoopDepth < Forms[0].OwnLoopDepth)
      return;
    Forms.clear();
  }
  auto Place = partition_point(Forms, [&](const CompiledLoop &Own) {
    return Own.Iterations > New.Iterations;
  });
  if (Place == Forms.end() || Place->Iterations != New.Iterations)
    Forms.insert(Place, New);
  else if (New.Body.count() < Place->Body.count())
    *Place = New;
}

/// Whether \p L runs for only one value of an outer counter.
static bool isAtBorder(const Loop &L, FunctionAnalysisManager &FAM) {
  using namespace PatternMatch;
  Function &F = *L.getHeader()->getParent();
  const auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
  auto IsCounter = [&](Value *V) {
    return isa<SCEVAddRecExpr>(
        FAM.getResult<ScalarEvolutionAnalysis>(F).getSCEV(V));
  };
  for (const DomTreeNode *Above = DT[L.getHeader()]->getIDom(); Above;
       Above = Above->getIDom()) {
    BasicBlock *From = Above->getBlock(), *Then = nullptr, *Else = nullptr;
    CmpPredicate Test;
    Value *Left = nullptr, *Right = nullptr;
    if (!match(From->getTerminator(),
               m_Br(m_ICmp(Test, m_Value(Left), m_Value(Right)), Then, Else)) ||
        !ICmpInst::isEquality(Test) || IsCounter(Left) == IsCounter(Right))
      continue;
    const Loop *Around = FAM.getResult<LoopAnalysis>(F).getLoopFor(From);
    if (Around && Around->contains(&L) &&
        DT.dominates({From, Test == CmpInst::ICMP_EQ ? Then : Else},
                     L.getHeader()))
      return true;
  }
  return false;
}

std::map<unsigned, std::vector<CompiledLoop>>
previewLoops(const Region &R, const Binding &IR, FunctionAnalysisManager &Host,
             const Target &Machine, Hopes Allowed) {
  LLVMContext Context;
  Context.setDiscardValueNames(true);
  Context.setDiagnosticHandler(std::make_unique<SilentHandler>());
  std::string Bitcode = excerptOf(R, IR);
  std::unique_ptr<Module> M =
      expectedToOptional(parseBitcodeFile({Bitcode, ExcerptName}, Context))
          .value_or(nullptr);
  if (!M)
    return {};
  Function &F = *M->getFunction(ExcerptName);

  PassSetup Setup(Context);
  FunctionAnalysisManager &Functions = Setup.Functions;
  Functions.registerPass([&] {
    return TargetIRAnalysis([&](const Function &) {
      TargetTransformInfo Costs =
          std::move(Host.getResult<TargetIRAnalysis>(F));
      Host.clear(F, ExcerptName);
      return Costs;
    });
  });
  Functions.registerPass([&] {
    return HostsLibrary(
        Host.getResult<TargetLibraryAnalysis>(*R.Before->getParent()));
  });
  Setup.complete();
  optimize(F, Setup.PB, Functions);
  guessBranchWeights(F, Functions, Allowed);
  Functions.invalidate(F, PreservedAnalyses::none());

  std::map<unsigned, std::vector<CompiledLoop>> Found, AtBorders;
  for (Loop *L : Functions.getResult<LoopAnalysis>(F).getLoopsInPreorder()) {
    std::optional<int> Number = getOptionalIntLoopAttribute(L, NumberProperty);
    if (!Number || !L->getLoopLatch())
      continue;
    if (std::optional<CompiledLoop> Form = describeLoop(*L, Functions, Machine))
      addForm((isAtBorder(*L, Functions) ? AtBorders : Found)[*Number], *Form);
  }
  // A copy for a border counts only if there is no other.
  Found.merge(AtBorders);
  return Found;
}

} // namespace polly
