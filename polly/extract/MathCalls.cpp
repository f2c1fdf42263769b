#include "polly/extract/MathCalls.h"

#include "polly/extract/Library.h"
#include "polly/extract/Markers.h"
#include "polly/extract/prepare/Screen.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include <map>

using namespace llvm;

namespace polly {

constexpr StringLiteral SinePrefix = "polly.sincos.sine.",
                        CosinePrefix = "polly.sincos.cosine.";
/// On a part that the source computes by itself.
constexpr StringLiteral SeparateAttribute = "polly-separate";

static bool isFloatOrDouble(const Type *T) {
  return T->isFloatTy() || T->isDoubleTy();
}

static MathFunction partOfPair(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  StringRef Name = Call ? Call->getCalledOperand()->getName() : "";
  return Name.starts_with(SinePrefix)     ? MathFunction::SineOfPair
         : Name.starts_with(CosinePrefix) ? MathFunction::CosineOfPair
                                          : MathFunction::Other;
}

std::string symbolOf(MathFunction Function, bool IsDouble) {
  return infoOf(Function).Symbol + std::string(IsDouble ? "" : "f");
}

MathFunction mathFunctionOf(const Instruction &I,
                            const TargetLibraryInfo &TLI) {
  const auto *Call = dyn_cast<CallInst>(&I);
  Type *Element = I.getType()->getScalarType();
  if (!Call || !isFloatOrDouble(Element))
    return MathFunction::Other;
  Intrinsic::ID ID = Call->getIntrinsicID();
  LibFunc Known = ID ? NotLibFunc : libraryFunction(*Call, TLI);
  if (!ID && Known == NotLibFunc)
    return partOfPair(I);
  StringRef Name = ID ? Intrinsic::getBaseName(ID).split('.').second
                      : TLI.getName(Known).drop_back(Element->isFloatTy());
  for (size_t Row = 1; Row < std::size(MathFunctionTable); ++Row)
    if (Name == MathFunctionTable[Row].Symbol)
      return static_cast<MathFunction>(Row);
  return MathFunction::Other;
}

std::string scalarNameOf(const CallInst &Call) {
  Intrinsic::ID ID = Call.getIntrinsicID();
  Type *Element = Call.getType()->getScalarType();
  if (ID && isFloatOrDouble(Element))
    return Intrinsic::getBaseName(ID).str() +
           (Element->isFloatTy() ? ".f32" : ".f64");
  return Call.getCalledOperand()->getName().str();
}

static bool isSinCos(const Instruction &I, const TargetLibraryInfo &TLI) {
  const auto *Call = dyn_cast<CallInst>(&I);
  if (!Call || Call->arg_empty() ||
      !isFloatOrDouble(Call->getArgOperand(0)->getType()) ||
      Call->isStrictFP() || Call->hasOperandBundles())
    return false;
  if (Call->getIntrinsicID() == Intrinsic::sincos)
    return all_of(Call->users(), IsaPred<ExtractValueInst>);
  Type *T = Call->getArgOperand(0)->getType();
  // ISO C leaves the name to the program, whose own function may take other
  // pointers.
  auto PointsToResult = [&](const Value *V) {
    const auto *Element = dyn_cast<GEPOperator>(V);
    Type *Pointee = Element ? Element->getResultElementType()
                    : isa<AllocaInst>(V)
                        ? cast<AllocaInst>(V)->getAllocatedType()
                        : nullptr;
    return Pointee && (Pointee == T || (Pointee->isArrayTy() &&
                                        Pointee->getArrayElementType() == T));
  };
  return is_contained({LibFunc_sincos, LibFunc_sincosf},
                      libraryFunction(*Call, TLI)) &&
         PointsToResult(Call->getArgOperand(1)) &&
         PointsToResult(Call->getArgOperand(2));
}

bool callsSinCos(const Loop &L, const TargetLibraryInfo &TLI) {
  return hasInstruction(L,
                        [&](const Instruction &I) { return isSinCos(I, TLI); });
}

/// The call of one part, in front of \p Whole.
static Value *addPart(CallInst &Whole, bool IsCosine) {
  Value *X = Whole.getArgOperand(0);
  Type *T = X->getType();
  IRBuilder<> B(&Whole);
  CallInst *Part =
      B.CreateCall(Whole.getModule()->getOrInsertFunction(
                       (IsCosine ? CosinePrefix : SinePrefix).str() +
                           (T->isDoubleTy() ? "f64" : "f32"),
                       T, T),
                   X);
  Part->setMemoryEffects(Whole.getIntrinsicID()
                             ? MemoryEffects::none()
                             : MemoryEffects::errnoMemOnly(ModRefInfo::Mod));
  Part->setDoesNotThrow();
  Part->addFnAttr(Attribute::WillReturn);
  if (Whole.getType() == T)
    Part->addFnAttr(Attribute::get(Whole.getContext(), SeparateAttribute));
  if (isa<FPMathOperator>(Whole))
    Part->copyFastMathFlags(&Whole);
  return Part;
}

/// Whether the back end will compute \p I by `sincos`.
static bool hasPartner(const Instruction &I, const TargetLibraryInfo &TLI) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  Intrinsic::ID ID = Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic;
  if ((ID != Intrinsic::sin && ID != Intrinsic::cos) ||
      !isFloatOrDouble(I.getType()) || isa<Constant>(I.getOperand(0)) ||
      !I.getModule()->getTargetTriple().isGNUEnvironment() ||
      TLI.isFunctionVectorizable(scalarNameOf(*Call)))
    return false;
  return any_of(I.getOperand(0)->users(), [&](const User *U) {
    const auto *Other = dyn_cast<IntrinsicInst>(U);
    return Other && Other->getParent() == I.getParent() &&
           Other->getIntrinsicID() ==
               (ID == Intrinsic::sin ? Intrinsic::cos : Intrinsic::sin);
  });
}

bool splitSinCos(const LoopInfo &LI, const TargetLibraryInfo &TLI) {
  SmallVector<CallInst *> Calls;
  for (const Loop *L : LI)
    for (BasicBlock *Block : L->blocks())
      for (Instruction &I : *Block)
        if (isSinCos(I, TLI) || hasPartner(I, TLI))
          Calls.push_back(cast<CallInst>(&I));
  for (CallInst *Call : Calls) {
    if (Call->getType()->isFloatingPointTy()) {
      Call->replaceAllUsesWith(
          addPart(*Call, Call->getIntrinsicID() == Intrinsic::cos));
    } else {
      Value *Parts[] = {addPart(*Call, false), addPart(*Call, true)};
      for (User *U : make_early_inc_range(Call->users())) {
        U->replaceAllUsesWith(
            Parts[cast<ExtractValueInst>(U)->getIndices()[0]]);
        cast<Instruction>(U)->eraseFromParent();
      }
      for (auto [Part, Place] : zip(Parts, drop_begin(Call->args())))
        IRBuilder<>(Call).CreateStore(Part, Place);
    }
    Call->eraseFromParent();
  }
  return !Calls.empty();
}

/// Computes both parts in front of \p Part.
static std::array<Value *, 2> addPair(CallInst &Part) {
  IRBuilder<> B(&Part);
  Value *X = Part.getArgOperand(0);
  Type *T = X->getType();
  bool IsGenerated = Part.getFunction()->hasFnAttribute(GeneratedAttribute);
  // LLVM 22 may crash on vectors of its intrinsic, so only the source's stays.
  if (Part.hasFnAttr(SeparateAttribute) && !IsGenerated)
    return {B.CreateUnaryIntrinsic(Intrinsic::sin, X, &Part),
            B.CreateUnaryIntrinsic(Intrinsic::cos, X, &Part)};
  if (Part.doesNotAccessMemory() &&
      !(IsGenerated &&
        Part.getModule()->getTargetTriple().isGNUEnvironment())) {
    Value *Pair = B.CreateIntrinsic(Intrinsic::sincos, {T}, {X}, &Part);
    return {B.CreateExtractValue(Pair, 0), B.CreateExtractValue(Pair, 1)};
  }
  IRBuilder<> Entry(&Part.getFunction()->getEntryBlock().front());
  Value *Sine = Entry.CreateAlloca(T), *Cosine = Entry.CreateAlloca(T);
  CallInst *Call =
      B.CreateCall(Part.getModule()->getOrInsertFunction(
                       symbolOf(MathFunction::SineOfPair, T->isDoubleTy()),
                       B.getVoidTy(), T, B.getPtrTy(), B.getPtrTy()),
                   {X, Sine, Cosine});
  if (Part.doesNotAccessMemory())
    Call->setMemoryEffects(MemoryEffects::argMemOnly(ModRefInfo::Mod));
  return {B.CreateLoad(T, Sine), B.CreateLoad(T, Cosine)};
}

void joinSinCos(Function &F) {
  for (BasicBlock &Block : F) {
    std::map<std::pair<Value *, bool>, std::array<Value *, 2>> Pairs;
    for (Instruction &I : make_early_inc_range(Block)) {
      MathFunction Part = partOfPair(I);
      if (Part == MathFunction::Other)
        continue;
      auto [Found, IsNew] =
          Pairs.try_emplace({I.getOperand(0), I.mayWriteToMemory()});
      if (IsNew)
        Found->second = addPair(cast<CallInst>(I));
      I.replaceAllUsesWith(Found->second[Part == MathFunction::CosineOfPair]);
      // A later call of the same kind may have to set errno again.
      if (!IsNew && I.mayWriteToMemory())
        Pairs.erase(Found);
      I.eraseFromParent();
    }
  }
}

} // namespace polly
