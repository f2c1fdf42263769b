#include "polly/extract/Opcodes.h"

#include "polly/extract/Library.h"
#include "polly/extract/MathCalls.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"
#include <cerrno>

using namespace llvm;

namespace polly {

/// Whether \p Call is one of the library's lrint, lround and their kin, which
/// LLVM's own table lacks.
static bool callsRounding(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee || !Callee->isDeclaration() || Call.arg_size() != 1 ||
      !Call.getType()->isIntegerTy(64))
    return false;
  StringRef Name = Callee->getName();
  Type *T = Call.getArgOperand(0)->getType();
  return (Name.consume_back("f") ? T->isFloatTy() : T->isDoubleTy()) &&
         is_contained({"lrint", "llrint", "lround", "llround"}, Name) &&
         !Call.isNoBuiltin() &&
         !Call.getFunction()->hasFnAttribute("no-builtins") &&
         !Call.getFunction()->hasFnAttribute(
             ("no-builtin-" + Callee->getName()).str());
}

int onlyErrnoValue(const Instruction &I, const TargetLibraryInfo &TLI) {
  // Libraries differ in which they set, if any.
  if (callsRounding(cast<CallBase>(I)))
    return -1;
  if (isOfPair(mathFunctionOf(I, TLI)))
    return EDOM;
  switch (libraryFunction(cast<CallBase>(I), TLI)) {
  case LibFunc_sqrt:
  case LibFunc_sqrtf:
  case LibFunc_sin:
  case LibFunc_sinf:
  case LibFunc_cos:
  case LibFunc_cosf:
    return EDOM;
  case LibFunc_exp:
  case LibFunc_expf:
  case LibFunc_exp2:
  case LibFunc_exp2f:
  case LibFunc_tanh:
  case LibFunc_tanhf:
    return ERANGE;
  default:
    return 0;
  }
}

static bool takesPart(const Value *V) {
  return isa<ExtractValueInst>(V) ||
         (isa<ExtractElementInst>(V) &&
          isa<ConstantInt>(cast<User>(V)->getOperand(1)));
}

bool isComplexProduct(const Value &V) {
  const auto *Call = dyn_cast<CallInst>(&V);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && Callee->isDeclaration() && Call->arg_size() == 4 &&
         !Call->isStrictFP() &&
         is_contained({"__muldc3", "__mulsc3"}, Callee->getName()) &&
         all_of(Call->users(), [&](const User *U) {
           return takesPart(U) &&
                  cast<Instruction>(U)->getParent() == Call->getParent();
         });
}

bool isPartOfComplexProduct(const Instruction &I) {
  return takesPart(&I) && isComplexProduct(*I.getOperand(0));
}

static std::optional<Opcode> opcodeOfIntrinsic(Intrinsic::ID ID) {
  switch (ID) {
#define POLLY_CASE(Name, ...)                                                  \
  case Intrinsic::Name:                                                        \
    return Opcode::Name;
    POLLY_INTRINSICS(POLLY_CASE)
#undef POLLY_CASE
  default:
    return std::nullopt;
  }
}

static std::optional<Opcode> opcodeOf(const Instruction &I,
                                      const TargetLibraryInfo &TLI,
                                      unsigned CallDepth);

/// A function that touches no memory may still tell which thread runs it, as
/// pthread_self does. Only its body can show that it does not.
static bool isSameOnAllThreads(const Function &Callee,
                               const TargetLibraryInfo &TLI,
                               unsigned CallDepth) {
  constexpr unsigned MaxCallDepth = 2, MaxBlocks = 32;
  if (!Callee.hasExactDefinition() || CallDepth >= MaxCallDepth ||
      Callee.size() > MaxBlocks)
    return false;
  return all_of(instructions(Callee), [&](const Instruction &I) {
    if (any_of(I.operand_values(), [](const Value *V) {
          return isa<Constant>(V) && cast<Constant>(V)->isThreadDependent();
        }))
      return false;
    if (!isa<CallBase>(I) || isa<AssumeInst>(I))
      return !isa<AllocaInst>(I);
    std::optional<Opcode> Code = opcodeOf(I, TLI, CallDepth + 1);
    return Code && infoOf(*Code).Moves == Mobility::Anywhere;
  });
}

static std::optional<Opcode> opcodeOfCall(const CallInst &Call,
                                          const TargetLibraryInfo &TLI,
                                          unsigned CallDepth) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee || Call.isConvergent() || Call.isStrictFP() ||
      Call.hasOperandBundles() || Call.isMustTailCall() ||
      Call.cannotDuplicate() || Call.getType()->isVoidTy())
    return std::nullopt;
  if (Callee->isIntrinsic())
    return opcodeOfIntrinsic(Callee->getIntrinsicID());
  // XLA declares its math functions without attributes, and defines them later.
  if (Callee->isDeclaration() && Callee->getName().starts_with("xla.") &&
      Call.getType()->isFloatingPointTy() &&
      all_of(Call.args(),
             [](const Use &U) { return U->getType()->isFloatingPointTy(); }))
    return Opcode::PureCall;

  if (callsRounding(Call))
    return Opcode::ErrnoRounding;
  LibFunc Known = libraryFunction(Call, TLI);
  // These are known even before LLVM has given their declarations attributes.
  bool HasKnownEffect = onlyErrnoValue(Call, TLI) != 0;
  if (!HasKnownEffect && !(Call.doesNotThrow() && Call.willReturn()))
    return std::nullopt;
  bool TakesNumbers = (Known != NotLibFunc || HasKnownEffect) &&
                      none_of(Call.args(), [](const Use &U) {
                        return U->getType()->isPointerTy();
                      });
  if (Call.doesNotAccessMemory())
    return TakesNumbers || isSameOnAllThreads(*Callee, TLI, CallDepth)
               ? Opcode::PureCall
               : Opcode::ThreadBoundCall;
  if (Known == LibFunc_sqrt || Known == LibFunc_sqrtf)
    return Opcode::ErrnoSquareRoot;
  MemoryEffects Effects = Call.getMemoryEffects();
  bool IsMath = TakesNumbers && Call.getType()->isFloatingPointTy();
  if (HasKnownEffect || (Effects.onlyWritesMemory() &&
                         (IsMath || Effects.onlyAccessesErrnoMem())))
    return Opcode::ErrnoCall;
  return std::nullopt;
}

static std::optional<Opcode> opcodeOf(const Instruction &I,
                                      const TargetLibraryInfo &TLI,
                                      unsigned CallDepth) {
  if (const auto *Call = dyn_cast<CallInst>(&I))
    return opcodeOfCall(*Call, TLI, CallDepth);
  if (isPartOfComplexProduct(I))
    return Opcode::ComplexProduct;
  if (I.isIntDivRem())
    if (const auto *Divisor = dyn_cast<ConstantInt>(I.getOperand(1));
        Divisor && Divisor->getValue().isStrictlyPositive())
      return Opcode::DivideByConstant;
  switch (I.getOpcode()) {
#define POLLY_CASE(Name, ...)                                                  \
  case Instruction::Name:                                                      \
    return Opcode::Name;
    POLLY_INSTRUCTIONS(POLLY_CASE)
#undef POLLY_CASE
  default:
    return std::nullopt;
  }
}

std::optional<Opcode> opcodeOf(const Instruction &I,
                               const TargetLibraryInfo &TLI) {
  return opcodeOf(I, TLI, 0);
}

bool isReorderable(const Instruction &I, Opcode Code) {
  Reduction Kind = infoOf(Code).Reduces;
  if (Kind == Reduction::None || !isa<FPMathOperator>(I))
    return Kind != Reduction::None;
  // Which of two zeros is the extreme may depend on their order.
  return I.hasAllowReassoc() &&
         (Kind != Reduction::Extreme || I.hasNoSignedZeros());
}

} // namespace polly
