#include "polly/driver/SingleLoops.h"

#include "polly/driver/Nests.h"
#include "polly/extract/Markers.h"
#include "polly/extract/MathCalls.h"
#include "polly/extract/Opcodes.h"
#include "polly/extract/prepare/Screen.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace polly {

namespace {

/// The work for which each lane waits its turn at something that stops LLVM's
/// vectorizer. Nothing if LLVM is not stopped.
using Turn = std::optional<unsigned>;
/// The latency of an addition, or from a store to a load.
constexpr unsigned WholeTurn = 6;

/// A quick look at a loop, without LLVM's analyses.
class Survey {
public:
  Survey(const Loop &L, const TargetLibraryInfo &TLI) : L(L), TLI(TLI) {}

  /// Whether there is a turn, and enough other work to gain on.
  bool mayGain() const {
    Turn Longest;
    unsigned Work = 0;
    bool IsIrregular = false;
    for (const BasicBlock *Block : L.blocks()) {
      for (const Instruction &I : *Block) {
        Longest = std::max(Longest, turnAt(I));
        IsIrregular |= isIrregular(I);
        if (codeOf(I) == Opcode::ErrnoRounding)
          Work += workOf(CostClass::Call);
        else if (isa<FPMathOperator>(I) && !isa<SelectInst>(I))
          Work += workOf(infoOf(codeOf(I)).Cost);
      }
    }
    if (Work > 0 && failsOverlapTest(L))
      return true;
    return Longest ? Work >= *Longest : IsIrregular && Work >= WorthABranch;
  }

private:
  Opcode codeOf(const Instruction &I) const {
    return opcodeOf(I, TLI).value_or(Opcode::None);
  }

  /// LLVM often finds gathers and masks too costly. The preview will tell.
  bool isIrregular(const Instruction &I) const {
    return isa<LoadInst>(I) ? dependsOnData(I.getOperand(0), L)
                            : I.isTerminator() && I.getNumSuccessors() > 1 &&
                                  !L.isLoopExiting(I.getParent());
  }

  const Instruction *nextOf(const PHINode &Phi) const {
    return Phi.getParent() == L.getHeader() && L.getLoopLatch()
               ? dyn_cast<Instruction>(
                     Phi.getIncomingValueForBlock(L.getLoopLatch()))
               : nullptr;
  }

  Turn turnAt(const Instruction &I) const {
    if (const auto *Store = dyn_cast<StoreInst>(&I))
      return turnAt(*Store);
    if (const auto *Phi = dyn_cast<PHINode>(&I))
      return turnAt(*Phi);
    // The model may split the loop where a quotient of its counter changes.
    if (codeOf(I) != Opcode::DivideByConstant && I.isIntDivRem() &&
        L.isLoopInvariant(I.getOperand(1)) && isCarried(I.getOperand(0), L) &&
        !dependsOnData(I.getOperand(0), L))
      return 0;
    return setsErrno(codeOf(I)) || codeOf(I) == Opcode::ComplexProduct ||
                   mathFunctionOf(I, TLI) != MathFunction::Other
               ? Turn(0)
               : std::nullopt;
  }

  /// LLVM takes counters, and reductions that it may reorder.
  Turn turnAt(const PHINode &Phi) const {
    const Instruction *Next = nextOf(Phi);
    if (!Next)
      return std::nullopt;
    // Most vectors leave a value alone that is only ever replaced.
    bool IsReplaced = isa<SelectInst, PHINode>(Next) ||
                      infoOf(codeOf(*Next)).Reduces == Reduction::Extreme;
    bool IsCompared = any_of(Phi.users(), [&](const User *U) {
      return isa<CmpInst>(U) || infoOf(codeOf(*cast<Instruction>(U))).Reduces ==
                                    Reduction::Extreme;
    });
    Turn Own = IsReplaced && IsCompared ? 0 : WholeTurn;
    if (Phi.getType()->isFloatingPointTy())
      return any_of(Phi.users(),
                    [](const User *U) {
                      return isa<FPMathOperator>(U) && !isa<PHINode>(U) &&
                             !cast<FPMathOperator>(U)->hasAllowReassoc();
                    })
                 ? Own
                 : std::nullopt;
    auto IsFixed = [&](const Value *V) {
      return V == &Phi || L.isLoopInvariant(V);
    };
    auto UsesIn = [&](const Value &V) {
      return count_if(V.users(), [&](const User *U) {
        return L.contains(cast<Instruction>(U));
      });
    };
    return !all_of(Next->operand_values(), IsFixed) &&
                   UsesIn(Phi) + UsesIn(*Next) > 2
               ? Turn(WholeTurn)
               : std::nullopt;
  }

  Turn turnAt(const StoreInst &Store) const {
    const Value *Pointer = Store.getPointerOperand();
    if (L.isLoopInvariant(Pointer) || dependsOnData(Pointer, L))
      return WholeTurn;
    if (!hasInstruction(L, [&](const Instruction &I) {
          const auto *Load = dyn_cast<LoadInst>(&I);
          return Load && Load->getPointerOperand() != Pointer &&
                 Load->getType() == Store.getValueOperand()->getType() &&
                 getUnderlyingObject(Load->getPointerOperand()) ==
                     getUnderlyingObject(Pointer);
        }))
      return std::nullopt;
    // Upwards, LLVM tests the distance itself, and fails only at a recurrence.
    return any_of(L.getHeader()->phis(),
                  [&](const PHINode &Phi) {
                    return nextOf(Phi) &&
                           match(nextOf(Phi),
                                 m_Add(m_Specific(&Phi), m_AllOnes()));
                  })
               ? 0
               : WholeTurn;
  }

  const Loop &L;
  const TargetLibraryInfo &TLI;
};

} // namespace

bool optimizesAlone(const Loop &L, const Function &Host, const Options &Opts,
                    const TargetLibraryInfo &TLI) {
  return ((Opts.ProcessUnprofitable || Opts.Parallel || Opts.offloads()) &&
          (Host.use_empty() || Host.hasFnAttribute(Attribute::NoInline))) ||
         (Opts.Vectorize && (getBooleanLoopAttribute(&L, InlinedProperty) ||
                             Survey(L, TLI).mayGain()));
}

Reason singleLoop() {
  return {ReasonKind::SingleLoop,
          "it is a single loop, which is left to LLVM's own passes"};
}

} // namespace polly
