#include "polly/driver/NonAffine.h"

#include "polly/extract/LLVMVersions.h"
#include "polly/extract/SourceText.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace polly {

namespace {

class CulpritFinder {
public:
  explicit CulpritFinder(const Loop &Nest) : Nest(Nest) {}

  bool varies(const Value *V, unsigned Depth = 0) {
    const auto *I = dyn_cast<Instruction>(V);
    if (!I || !Nest.contains(I))
      return false;
    if (auto Known = Varies.find(I); Known != Varies.end())
      return Known->second;
    bool Does = Depth > MaxDepth || isa<PHINode>(I) ||
                (isa<CallBase>(I) && I->mayReadFromMemory()) ||
                any_of(I->operand_values(), [&](const Value *Operand) {
                  return varies(Operand, Depth + 1);
                });
    return Varies[I] = Does;
  }

  /// The first instruction on the way to \p V that is not affine, and why.
  std::pair<const Instruction *, const char *> culpritIn(const Value *V,
                                                         unsigned Depth = 0) {
    const auto *I = dyn_cast<Instruction>(V);
    // That a test of floats depends on data needs no explaining.
    if (Depth > MaxDepth || !varies(V) || isa<FCmpInst>(I) ||
        !Seen.insert(I).second)
      return {};
    if (!isa<LoadInst, PHINode>(I))
      for (const Value *Operand : I->operand_values())
        if (auto Found = culpritIn(Operand, Depth + 1); Found.first)
          return Found;
    const char *Fault = faultOf(*I);
    return {Fault ? I : nullptr, Fault};
  }

private:
  static constexpr unsigned MaxDepth = 32;

  bool isCounter(const PHINode &Phi) {
    return any_of(Phi.incoming_values(), [&](Value *Next) {
      Value *Step = nullptr;
      return (match(Next, m_c_Add(m_Specific(&Phi), m_Value(Step))) ||
              match(Next, m_Sub(m_Specific(&Phi), m_Value(Step))) ||
              match(Next, m_GEP(m_Specific(&Phi), m_Value(Step)))) &&
             !varies(Step);
    });
  }

  const char *faultOf(const Instruction &I) {
    switch (I.getOpcode()) {
    case Instruction::Load:
      return "is read from memory";
    case Instruction::PHI:
      return isCounter(cast<PHINode>(I)) ? nullptr
                                         : "does not change by a fixed step";
    case Instruction::Mul:
      return varies(I.getOperand(0)) && varies(I.getOperand(1))
                 ? "multiplies two values that change in the nest"
                 : nullptr;
    case Instruction::SDiv:
    case Instruction::UDiv:
    case Instruction::SRem:
    case Instruction::URem:
      return isa<Constant>(I.getOperand(1))
                 ? nullptr
                 : "has a divisor that is no constant";
    case Instruction::Shl:
    case Instruction::LShr:
    case Instruction::AShr:
      return isa<Constant>(I.getOperand(1))
                 ? nullptr
                 : "shifts by an amount that is no constant";
    case Instruction::And:
    case Instruction::Or:
    case Instruction::Xor:
      return I.getType()->isIntegerTy(1) || match(&I, m_Not(m_Value())) ||
                     match(&I, m_DisjointOr(m_Value(), m_Value())) ||
                     match(&I, m_And(m_Value(), m_LowBitMask()))
                 ? nullptr
                 : "works on bits";
    case Instruction::FPToSI:
    case Instruction::FPToUI:
      return "is computed in floating point";
    case Instruction::Call:
      return isa<MinMaxIntrinsic>(I) ? nullptr : "is the result of a call";
    default:
      return nullptr;
    }
  }

  const Loop &Nest;
  DenseMap<const Instruction *, bool> Varies;
  SmallPtrSet<const Instruction *, 16> Seen;
};

/// The condition of the nearest branch that may skip the loop of \p Block.
const Value *conditionAbove(const BasicBlock *Block, const Loop &Nest) {
  const Loop *Inner = innermostLoop(Nest, Block);
  Block = Inner ? Inner->getLoopPredecessor() : nullptr;
  for (; Block && Nest.contains(Block); Block = Block->getSinglePredecessor())
    if (const auto *Branch = dyn_cast<CondBrInst>(Block->getTerminator()))
      return Branch->getCondition();
  return nullptr;
}

} // namespace

const Loop *innermostLoop(const Loop &Nest, const BasicBlock *Block) {
  for (const Loop *Inner : Nest)
    if (Inner->contains(Block))
      return innermostLoop(*Inner, Block);
  return Nest.contains(Block) ? &Nest : nullptr;
}

bool hasFixedAddress(const Instruction &Access, const Loop &Nest) {
  return !CulpritFinder(Nest).varies(getLoadStorePointerOperand(&Access));
}

std::string explainNonAffine(const Reason &Why, const Loop &Nest) {
  if (!Why.Cause ||
      !is_contained({ReasonKind::NonAffineBound, ReasonKind::DataDependentExit,
                     ReasonKind::DataDependentLoop, ReasonKind::UnknownBase,
                     ReasonKind::UnboundedAccess},
                    Why.Kind))
    return "";
  const Value *Whole = Why.Cause, *Part = getLoadStorePointerOperand(Whole);
  if (Why.Kind == ReasonKind::DataDependentLoop)
    Whole = Part = conditionAbove(Why.Cause->getParent(), Nest);
  else if (const auto *Branch = dyn_cast<CondBrInst>(Whole))
    Whole = Part = Branch->getCondition();
  else if (isa<UncondBrInst>(Whole))
    Whole = Part = nullptr;
  auto [Culprit, Fault] = Part ? CulpritFinder(Nest).culpritIn(Part)
                               : std::pair<const Instruction *, const char *>();
  std::string Text = Culprit ? sourceText(Culprit) : "...";
  if (Text == "...")
    return "";
  // A test may have been negated, so it is not quoted.
  return (isa<LoadInst, StoreInst>(Whole) ? "in '" + sourceText(Whole) + "', '"
                                          : "'") +
         Text + "' " + Fault;
}

} // namespace polly
