#include "polly/driver/MathLanes.h"

#include "polly/driver/Restrictions.h"
#include "polly/extract/LLVMVersions.h"
#include "polly/extract/Library.h"
#include "polly/extract/MathCalls.h"
#include "polly/machine/Calibration.h"
#include "polly/math/Variants.h"
#include "polly/preview/Preview.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace polly {

/// XLA has its own versions of the others. Of atan2 for doubles, the probes
/// alone could not show the bound on the error.
static bool isLeftToLibraryByXla(math::Routine Own) {
  using F = MathFunction;
  return isOfPair(Own.Function) ||
         is_contained({F::Sin, F::Cos, F::Pow}, Own.Function) ||
         (Own.IsDouble ? Own.Function == F::Log || Own.Function == F::Erf
                       : Own.Function == F::Atan2);
}

/// Whether \p V follows from counters, from loads of fixed places and from
/// values outside \p R.
/// \p Found gets those counters and loads.
static bool isFreeOfData(const Value *V, const Region &R,
                         SmallVectorImpl<const Instruction *> &Found,
                         unsigned Steps = 5) {
  if (!R.defines(V))
    return true;
  const auto *I = cast<Instruction>(V);
  if (isa<PHINode, LoadInst>(I)) {
    Found.push_back(I);
    return isa<PHINode>(I)
               ? I->getType()->isIntegerTy()
               : !R.defines(I->getOperand(0)->stripInBoundsConstantOffsets());
  }
  return Steps > 0 && all_of(I->operand_values(), [&](const Value *Operand) {
           return isFreeOfData(Operand, R, Found, Steps - 1);
         });
}

/// Whether LLVM may yet find constants for \p Power, by unrolling or after
/// inlining, and make other arithmetic of it. The guard sees only those that
/// come as values. After inlining, the caller has its own turn.
static bool mayBeSimplified(const Job &J, const CallInst &Power) {
  constexpr unsigned SmallFunction = 150, FewTrips = 64;
  bool MayBeInlined = !J.Host.use_empty() &&
                      !J.Host.hasFnAttribute(Attribute::NoInline) &&
                      (J.Host.getInstructionCount() < SmallFunction ||
                       (J.Host.hasLocalLinkage() && J.Host.hasOneUse()));
  auto EndsSoon = [](const User *U) {
    const auto *End =
        isa<ICmpInst>(U) ? dyn_cast<ConstantInt>(U->getOperand(1)) : nullptr;
    return End && End->getValue().abs().ule(FewTrips) &&
           any_of(U->users(), IsaPred<CondBrInst>);
  };
  return any_of(Power.args(), [&](const Value *Operand) {
    SmallVector<const Instruction *> Sources;
    return isFreeOfData(Operand, J.R, Sources) &&
           any_of(Sources, [&](const Instruction *I) {
             return MayBeInlined ||
                    (isa<PHINode>(I) && any_of(I->users(), EndsSoon));
           });
  });
}

static bool hasMethodFor(const Job &J, const CallInst &Call,
                         MathFunction Function) {
  bool HasFMA = J.Machine.HasFusedMultiplyAdd;
  const Module &M = *Call.getModule();
  math::Routine Own{Function, Call.getType()->isDoubleTy()};
  if (Function == MathFunction::Other || math::variantsOf(Own, HasFMA).empty())
    return false;
  if (isXlaModule(M) && !isLeftToLibraryByXla(Own))
    return false;
  if (Call.hasApproxFunc())
    return true;
  if (Function == MathFunction::Pow && !isXlaModule(M) &&
      mayBeSimplified(J, Call))
    return false;
  // The first check takes the loader's lock.
  if (mustNotWait(J.Host))
    return false;
  const Triple &Machine = M.getTargetTriple();
  if (Machine.getArch() != Triple::x86_64 || !Machine.isOSLinux() ||
      Machine.isX32() || Machine.isMusl() || Machine.isAndroid())
    return false;
  // Code for any x86-64 nearly always meets the library's variant with FMA.
  StringRef Processor = J.Host.getFnAttribute("target-cpu").getValueAsString();
  if (!HasFMA && math::dependsOnProcessor(Own) &&
      (Processor.empty() || Processor.starts_with("x86-64")))
    return false;
  std::string Symbol = symbolOf(Function, Own.IsDouble);
  return all_of(std::array<StringRef, 4>{Symbol, "gnu_get_libc_version",
                                         "dl_iterate_phdr", "strstr"},
                [&](StringRef Name) { return canCallByName(M, Name); });
}

/// The widest function that \p IsWanted takes.
static VectorCallee
findInLibrary(const TargetLibraryInfo &TLI, StringRef Scalar,
              function_ref<bool(StringRef, unsigned)> IsWanted) {
  for (unsigned Lanes = 64; Lanes > 1; Lanes /= 2)
    if (const VecDesc *Own = TLI.getVectorMappingInfo(
            Scalar, ElementCount::getFixed(Lanes), /*Masked=*/false);
        Own && IsWanted(Own->getVectorFnName(), Lanes))
      return {Own->getVectorFnName().str(), Lanes,
              Own->getCallingConv().value_or(CallingConv::C)};
  return {};
}

void chooseMathLanes(const Job &J, BoundScop &Modelled) {
  const TargetLibraryInfo &TLI = J.Facts.TLI;
  Binding &IR = Modelled.IR;
  IR.HasFMA = J.Machine.HasFusedMultiplyAdd;
  std::optional<std::map<unsigned, std::vector<CompiledLoop>>> Previewed;
  auto CalleeInOriginal = [&](const Statement &Stmt, const CallInst &Call) {
    std::string Scalar = scalarNameOf(Call);
    // XLA's own functions give the same bits at each width.
    if (isXlaModule(*Call.getModule()))
      return findInLibrary(TLI, Scalar, [&](StringRef, unsigned Lanes) {
        return Lanes * Call.getType()->getScalarSizeInBits() <=
               8 * J.Machine.VectorBytes;
      });
    if (!Previewed)
      Previewed = previewLoops(J.R, IR, J.FAM, J.Machine, {});
    auto Loop = find_if(reverse(Stmt.Loops), [&](unsigned Number) {
      return Previewed->count(Number);
    });
    return findInLibrary(TLI, Scalar, [&](StringRef Name, unsigned Lanes) {
      std::string Intrinsic = Scalar.substr(0, Scalar.size() - 3) + "v" +
                              std::to_string(Lanes) +
                              StringRef(Scalar).take_back(3).str();
      return Loop != Stmt.Loops.rend() &&
             any_of(Previewed->at(*Loop).front().VectorCalls,
                    [&](const auto &Made) {
                      return Made.first == Name || Made.first == Intrinsic;
                    });
    });
  };

  for (Statement &Stmt : Modelled.Model.Statements) {
    for (Operation &Op : Stmt.Operations) {
      const auto *Call = Op.info().Cost == CostClass::Call
                             ? dyn_cast<CallInst>(IR.Computations[Op.Source])
                             : nullptr;
      if (!Call || any_of(Call->args(), [&](const Value *V) {
            return V->getType() != Call->getType();
          }))
        continue;
      if (TLI.isFunctionVectorizable(scalarNameOf(*Call))) {
        VectorCallee Callee = CalleeInOriginal(Stmt, *Call);
        Op.Math.Lanes =
            Callee.Name.empty() ? MathLanes::Scalar : MathLanes::Library;
        if (Op.Math.runsInLanes() || !isXlaModule(*Call->getModule()))
          IR.VectorCallees[Op.Source] = Callee;
        if (Op.Math.runsInLanes() || isXlaModule(*Call->getModule()))
          continue;
      }
      if (!hasMethodFor(J, *Call, Op.Math.Function))
        continue;
      J.Log.Happened.note(Event::Math);
      if (!J.Log.Opts.VectorMath)
        continue;
      Op.Math.Lanes = MathLanes::Own;
      Op.Math.IsExpected = Modelled.Model.Allowed.Trials;
      if (Op.Math.IsExpected && Op.Frequency.guess() == 0)
        Op.Frequency = Hint<double>(TakenShare);
    }
  }
}

bool hasOwnMath(const Scop &S) {
  return any_of(S.Statements, [](const Statement &Stmt) {
    return any_of(Stmt.Operations, [](const Operation &Op) {
      return Op.Math.Lanes == MathLanes::Own;
    });
  });
}

} // namespace polly
