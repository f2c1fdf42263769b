#include "polly/extract/AddressSteps.h"

#include "polly/extract/Screen.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace polly {

namespace {

/// How the user of a narrow value widens it, and so how it must not wrap.
enum class Extension : uint8_t { None, Signed, Unsigned };

bool cannotWrap(const Instruction &I, Extension Widened) {
  if (Widened == Extension::None ||
      match(&I, m_DisjointOr(m_Value(), m_Value())))
    return true;
  return Widened == Extension::Signed ? I.hasNoSignedWrap()
                                      : I.hasNoUnsignedWrap();
}

class StepFinder {
public:
  StepFinder(const Extraction &X, const Symbols &Names, Evaluator &Values,
             const Loop *L, const Instruction &Access)
      : X(X), Names(Names), Values(Values), L(L), Scope(X.scopeOf(&Access)),
        Access(Access) {}

  std::optional<int64_t> stepOf(Value *V, Extension Widened) {
    constexpr int64_t Largest = 1 << 16;
    auto *I = dyn_cast<Instruction>(V);
    if (!I || !L->contains(I))
      return 0;
    if (Allowance == 0 || !encloses(X.scopeOf(I), Scope))
      return std::nullopt;
    --Allowance;
    std::optional<int64_t> Step = stepOf(*I, Widened);
    return Step && std::abs(*Step) <= Largest ? Step : std::nullopt;
  }

  SmallVector<const LoadInst *, 2> Loads;

private:
  bool stays(Value *V) { return stepOf(V, Extension::None) == 0; }

  std::optional<int64_t> stepOf(PHINode &Phi, Extension Widened) {
    const Loop *Own = X.LI.getLoopFor(Phi.getParent());
    if (Own->getHeader() != Phi.getParent())
      return std::nullopt;
    // The lanes that make an access in a statement's own loop are at the same
    // iteration of it.
    if (Own != L && X.ownLoopOf(Phi.getParent()))
      return Own->contains(&Access) &&
                     (!Assumed.insert(&Phi).second ||
                      all_of(Phi.incoming_values(),
                             [&](Value *V) { return stays(V); }))
                 ? std::optional<int64_t>(0)
                 : std::nullopt;
    Value *Next = Phi.getIncomingValueForBlock(Own->getLoopLatch());
    if (auto *GEP = dyn_cast<GEPOperator>(Next); GEP && Own == L) {
      APInt Bytes(64, 0);
      return GEP->getPointerOperand() == &Phi &&
                     GEP->accumulateConstantOffset(X.DL, Bytes)
                 ? std::optional(Bytes.getSExtValue())
                 : std::nullopt;
    }
    const APInt *Step = nullptr;
    if (!match(Next, m_Add(m_Specific(&Phi), m_APInt(Step))))
      return std::nullopt;
    if (Own == L)
      return cannotWrap(*cast<Instruction>(Next), Widened) &&
                     (Widened != Extension::Unsigned || !Step->isNegative())
                 ? std::optional(Step->getSExtValue())
                 : std::nullopt;
    bool Stays =
        Names.depthOf(Values.Loops.counterOf(Own).First) < X.depthOf(L) &&
        stays(Phi.getIncomingValueForBlock(Own->getLoopPreheader()));
    return Stays ? std::optional<int64_t>(0) : std::nullopt;
  }

  std::optional<int64_t> stepOf(GEPOperator &GEP) {
    SmallMapVector<Value *, APInt, 4> Indices;
    APInt Constant(64, 0);
    std::optional<int64_t> Total =
        stepOf(GEP.getPointerOperand(), Extension::None);
    if (!Total || !GEP.collectOffset(X.DL, 64, Indices, Constant))
      return std::nullopt;
    for (const auto &[Index, Scale] : Indices) {
      std::optional<int64_t> Own =
          stepOf(Index, Index->getType()->isIntegerTy(64) ? Extension::None
                                                          : Extension::Signed);
      if (!Own || (Own != 0 && !Scale.isIntN(32)))
        return std::nullopt;
      *Total += *Own * Scale.getSExtValue();
    }
    return Total;
  }

  std::optional<int64_t> stepOf(Instruction &I, Extension Widened) {
    if (auto *Phi = dyn_cast<PHINode>(&I))
      return stepOf(*Phi, Widened);
    if (auto *GEP = dyn_cast<GEPOperator>(&I))
      return stepOf(*GEP);
    if (isa<ZExtInst>(I))
      return stepOf(I.getOperand(0),
                    I.hasNonNeg() ? Extension::Signed : Extension::Unsigned);
    if (isa<SExtInst>(I) && Widened != Extension::Unsigned)
      return stepOf(I.getOperand(0), Extension::Signed);
    const APInt *Factor = nullptr;
    bool IsSum = match(&I, m_AddLike(m_Value(), m_Value()));
    if ((IsSum || I.getOpcode() == Instruction::Sub) &&
        cannotWrap(I, Widened)) {
      std::optional<int64_t> A = stepOf(I.getOperand(0), Widened),
                             B = stepOf(I.getOperand(1), Widened);
      return A && B ? std::optional(IsSum ? *A + *B : *A - *B) : std::nullopt;
    }
    if ((match(&I, m_Mul(m_Value(), m_APInt(Factor))) ||
         match(&I, m_Shl(m_Value(), m_APInt(Factor)))) &&
        Factor->ult(16) && !Factor->isNegative() && cannotWrap(I, Widened)) {
      std::optional<int64_t> A = stepOf(I.getOperand(0), Widened);
      int64_t Scale = I.isShift() ? int64_t(1) << Factor->getZExtValue()
                                  : Factor->getSExtValue();
      return A ? std::optional(*A * Scale) : std::nullopt;
    }
    const auto *Load = dyn_cast<LoadInst>(&I);
    if (Load)
      Loads.push_back(Load);
    bool IsFunction =
        Load || (roleOf(I, X.TLI) == Role::Pure && !isa<FreezeInst>(I));
    return IsFunction && all_of(I.operand_values(),
                                [&](Value *Operand) { return stays(Operand); })
               ? std::optional<int64_t>(0)
               : std::nullopt;
  }

  const Extraction &X;
  const Symbols &Names;
  Evaluator &Values;
  const Loop *L, *Scope;
  const Instruction &Access;
  /// The phis that are taken to stay. If one does not, there is no step.
  SmallPtrSet<const PHINode *, 4> Assumed;
  /// The instructions that it may still look at.
  unsigned Allowance = 48;
};

} // namespace

std::vector<AddressStep> addressSteps(Instruction &Access, const Extraction &X,
                                      const Symbols &Names, Evaluator &Values) {
  const Loop *Scope = X.scopeOf(&Access);
  std::vector<AddressStep> Steps(X.depthOf(Scope));
  for (const Loop *L = Scope; L; L = X.parentOf(L)) {
    StepFinder Finder(X, Names, Values, L, Access);
    std::optional<int64_t> Bytes =
        Finder.stepOf(getLoadStorePointerOperand(&Access), Extension::None);
    Steps[X.depthOf(L) - 1] = {Bytes, std::move(Finder.Loads)};
  }
  return Steps;
}

bool isLinearInOwnLoop(Instruction &Access, const Extraction &X,
                       const Symbols &Names, Evaluator &Values) {
  return StepFinder(X, Names, Values, X.ownLoopOf(Access.getParent()), Access)
      .stepOf(getLoadStorePointerOperand(&Access), Extension::None)
      .has_value();
}

} // namespace polly
