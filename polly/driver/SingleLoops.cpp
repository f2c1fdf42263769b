#include "polly/driver/SingleLoops.h"

#include "polly/driver/Nests.h"
#include "polly/extract/Markers.h"
#include "polly/extract/Opcodes.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace polly {

/// Whether \p I is the remainder in `a[(i + 1) % n]`.
static bool wrapsIndex(const Instruction &I, const Loop &L) {
  return match(&I, m_IRem(m_Value(), m_Value())) &&
         !isa<Constant>(I.getOperand(1)) &&
         L.isLoopInvariant(I.getOperand(1)) &&
         any_of(L.blocks(), [&](const BasicBlock *Block) {
           auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
           return Branch && Branch->isConditional() && L.isLoopExiting(Block) &&
                  match(Branch->getCondition(),
                        m_c_ICmp(m_Value(), m_Specific(I.getOperand(1))));
         });
}

/// Whether \p I is part of a running extreme that minds NaN.
static bool keepsExtreme(const Instruction &I, const Loop &L, Opcode Code) {
  const auto *Compare = dyn_cast<FCmpInst>(&I);
  return (Compare ? Compare->getPredicate() == CmpInst::FCMP_UNO
                  : infoOf(Code).Reduces == Reduction::Extreme &&
                        isa<FPMathOperator>(I) && !I.hasNoNaNs()) &&
         any_of(I.operand_values(), [&](const Value *V) {
           return isa<PHINode>(V) &&
                  cast<PHINode>(V)->getParent() == L.getHeader();
         });
}

/// Whether \p L counts down, and \p Load reads an array that it writes, at a
/// distance that is no constant.
static bool updatesDownwards(const LoadInst &Load, const Loop &L) {
  const auto *Address = dyn_cast<GetElementPtrInst>(Load.getPointerOperand());
  Value *Counter = nullptr, *Distance = nullptr;
  if (!Address ||
      !match(Address->getOperand(Address->getNumOperands() - 1),
             m_ZExtOrSExtOrSelf(m_Sub(m_Value(Counter), m_Value(Distance)))) ||
      !isa<PHINode>(Counter) ||
      cast<PHINode>(Counter)->getParent() != L.getHeader() ||
      none_of(cast<PHINode>(Counter)->incoming_values(), [&](Value *Next) {
        return match(Next, m_Add(m_Specific(Counter), m_AllOnes()));
      }))
    return false;
  return any_of(L.blocks(), [&](const BasicBlock *Block) {
    return any_of(*Block, [&](const Instruction &I) {
      return isa<StoreInst>(I) && I.getOperand(0)->getType() == Load.getType();
    });
  });
}

/// Whether \p L also loads another element of the array, as a recurrence does.
static bool hasNeighbourLoad(const StoreInst &Store, const Loop &L) {
  const Value *Pointer = Store.getPointerOperand();
  return any_of(L.blocks(), [&](const BasicBlock *Block) {
    return any_of(*Block, [&](const Instruction &I) {
      const auto *Load = dyn_cast<LoadInst>(&I);
      return Load && Load->getPointerOperand() != Pointer &&
             Load->getType() == Store.getValueOperand()->getType() &&
             getUnderlyingObject(Load->getPointerOperand()) ==
                 getUnderlyingObject(Pointer);
    });
  });
}

/// Whether \p Phi is neither a counter nor a sum that only its end matters of.
static bool isRecurrence(const PHINode &Phi, const Loop &L) {
  const auto *Next = dyn_cast_or_null<Instruction>(
      L.getLoopLatch() ? Phi.getIncomingValueForBlock(L.getLoopLatch())
                       : nullptr);
  auto IsFixed = [&](const Value *V) {
    return V == &Phi || L.isLoopInvariant(V);
  };
  auto UsesIn = [&](const Value &V) {
    return count_if(V.users(), [&](const User *U) {
      return L.contains(cast<Instruction>(U));
    });
  };
  return Next && !all_of(Next->operand_values(), IsFixed) &&
         UsesIn(Phi) + UsesIn(*Next) > 2;
}

/// Whether the iterations of \p L must take turns at \p I, which stops LLVM's
/// vectorizer and is a tail for ours.
static bool mustKeepOrder(const Instruction &I, const Loop &L, Opcode Code) {
  if (const auto *Store = dyn_cast<StoreInst>(&I))
    return L.isLoopInvariant(Store->getPointerOperand()) ||
           dependsOnData(Store->getPointerOperand(), L) ||
           hasNeighbourLoad(*Store, L);
  const auto *Phi = dyn_cast<PHINode>(&I);
  return setsErrno(Code) ||
         (Phi && Phi->getParent() == L.getHeader() &&
          (Phi->getType()->isFloatingPointTy()
               ? any_of(Phi->users(),
                        [](const User *U) {
                          return isa<FPMathOperator>(U) && !isa<PHINode>(U) &&
                                 !cast<FPMathOperator>(U)->hasAllowReassoc();
                        })
               : isRecurrence(*Phi, L)));
}

/// Whether \p L has something that stops LLVM's vectorizer and not ours. It
/// looks no further than a quick test can.
static bool defeatsVectorizer(const Loop &L, const TargetLibraryInfo &TLI) {
  // Less arithmetic hides behind the latency of what runs in order.
  constexpr unsigned LeastWork = 6;
  bool KeepsOrder = false;
  unsigned Work = 0;
  for (const BasicBlock *Block : L.blocks()) {
    for (const Instruction &I : *Block) {
      Opcode Code = opcodeOf(I, TLI).value_or(Opcode::None);
      KeepsOrder = KeepsOrder || mustKeepOrder(I, L, Code);
      Work += infoOf(Code).Cost == CostClass::FloatDivide
                  ? LeastWork
                  : infoOf(Code).Cost == CostClass::FloatArithmetic &&
                        Code != Opcode::Select;
      if ((KeepsOrder && Work >= LeastWork) || wrapsIndex(I, L) ||
          keepsExtreme(I, L, Code) ||
          (isa<LoadInst>(I) && updatesDownwards(cast<LoadInst>(I), L)))
        return true;
    }
  }
  return false;
}

bool optimizesAlone(const Loop &L, const Function &Host, const Options &Opts,
                    const TargetLibraryInfo &TLI) {
  return ((Opts.ProcessUnprofitable || Opts.Parallel || Opts.offloads()) &&
          (Host.use_empty() || Host.hasFnAttribute(Attribute::NoInline))) ||
         (Opts.Vectorize && (getBooleanLoopAttribute(&L, InlinedProperty) ||
                             defeatsVectorizer(L, TLI)));
}

Reason singleLoop() {
  return {ReasonKind::SingleLoop,
          "it is a single loop, which is left to LLVM's own passes"};
}

} // namespace polly
