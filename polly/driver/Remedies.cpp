#include "polly/driver/Remedies.h"

#include "polly/driver/NonAffine.h"
#include "polly/driver/Places.h"
#include "polly/extract/LLVMVersions.h"
#include "polly/extract/Markers.h"
#include "polly/extract/SourceText.h"
#include "polly/extract/prepare/Region.h"
#include "polly/extract/prepare/Screen.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ProfDataUtils.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include <set>

using namespace llvm;

namespace polly {

namespace {

enum class Language : uint8_t { C, CXX, Fortran, Rust, Python, Other };

Language languageOf(const Loop &Nest) {
  const Function &F = *Nest.getHeader()->getParent();
  StringRef File = F.getSubprogram()
                       ? F.getSubprogram()->getFilename()
                       : StringRef(F.getParent()->getSourceFileName());
  std::string Ending = sys::path::extension(File).lower();
  if (Ending == ".py" || File.starts_with("<"))
    return File == "<stdin>" ? Language::C : Language::Python;
  if (StringRef(Ending).starts_with(".f") || File == "FIRModule")
    return Language::Fortran;
  if (Ending == ".rs" || File.contains("-cgu."))
    return Language::Rust;
  if (F.getName().starts_with("_Z") ||
      is_contained({".cpp", ".cc", ".cxx", ".hpp"}, Ending))
    return Language::CXX;
  return Ending == ".c" || Ending == ".h" ? Language::C : Language::Other;
}

std::string quoted(const Value *V) { return "'" + sourceText(V) + "'"; }

const Value *objectOf(const Instruction &Access) {
  return getUnderlyingObject(getLoadStorePointerOperand(&Access));
}

using Instructions = SmallVector<const Instruction *>;

/// Changes the copy of each of \p Originals.
template <typename Edit>
auto forEachCopy(const Instructions &Originals, Edit Change) {
  return [=](ValueToValueMapTy &Copies, Options &) {
    for (const Instruction *I : Originals)
      if (auto *Copy = dyn_cast_if_present<Instruction>(Copies.lookup(I)))
        Change(*Copy);
  };
}

class RemedyFinder {
public:
  RemedyFinder(const Reason &Why, const Loop &Nest, const Options &Opts,
               const TargetLibraryInfo &TLI)
      : Why(Why), Nest(Nest), Opts(Opts), TLI(TLI), Source(languageOf(Nest)) {}

  std::vector<Remedy> run() {
    if (Source == Language::Python &&
        is_contained({ReasonKind::DataDependentExit,
                      ReasonKind::DataDependentLoop,
                      ReasonKind::NonAffineBound},
                     Why.Kind) &&
        dropChecksOfDivisors())
      return std::move(Found);
    switch (Why.Kind) {
    case ReasonKind::OpaqueCall:
      if (const auto *Call = dyn_cast_if_present<CallBase>(Why.Cause))
        aboutCall(*Call);
      break;
    case ReasonKind::OrderedMemoryAccess:
      makeOrdinary();
      break;
    case ReasonKind::DataDependentExit:
      dropExit();
      break;
    case ReasonKind::DataDependentLoop:
      if (!Opts.AllowConditionalLoops)
        Found.push_back({"compile with -polly-allow-nonaffine-loops",
                         [](ValueToValueMapTy &, Options &New) {
                           New.AllowConditionalLoops = true;
                         }});
      break;
    case ReasonKind::UnboundedAccess:
    case ReasonKind::NonAffineBound:
    case ReasonKind::ImpossibleAssumption:
      hoistBounds();
      restrictPointers();
      dropErrno();
      break;
    case ReasonKind::BudgetExhausted:
      raiseBudget();
      break;
    case ReasonKind::Unprofitable:
      allowReordering();
      dropErrno();
      break;
    default:
      break;
    }
    return std::move(Found);
  }

private:
  bool isCFamily() const {
    return Source == Language::C || Source == Language::CXX;
  }

  Instructions select(function_ref<bool(const Instruction &)> IsWanted) const {
    Instructions Chosen;
    for (const BasicBlock *Block : Nest.blocks())
      for (const Instruction &I : *Block)
        if (IsWanted(I))
          Chosen.push_back(&I);
    return Chosen;
  }

  std::string onLine(const Instruction &I) const {
    unsigned Line = lineBeside(startOf(Nest), I.getDebugLoc());
    return Line ? " on line " + utostr(Line) : "";
  }

  /// No further than its default, or a report would make the compile slow.
  void raiseBudget() {
    for (auto [Flag, Field] :
         {std::pair("-polly-analysis-computeout", &Options::AnalysisBudget),
          {"-polly-dependences-computeout", &Options::DependenceBudget},
          {"-polly-schedule-computeout", &Options::ScheduleBudget},
          {"-polly-codegen-computeout", &Options::CodeGenerationBudget}}) {
      unsigned Usual = Options().*Field;
      if (StringRef(Why.Message).contains(Flag) && Opts.*Field < Usual)
        Found.push_back(
            {formatv("compile with {0}={1}", Flag, Usual),
             [Usual, Own = Field](ValueToValueMapTy &, Options &New) {
               New.*Own = Usual;
             }});
    }
  }

  void aboutCall(const CallBase &Call) {
    Function *Callee = Call.getCalledFunction();
    if (!Callee)
      return;
    Instructions Calls = select([&](const Instruction &I) {
      return isa<CallBase>(I) &&
             cast<CallBase>(I).getCalledFunction() == Callee;
    });
    std::string Name = readableName(*Callee);
    Name = "'" + Name.substr(0, Name.find('(')) + "'";
    if (!Callee->isDeclarationForLinker())
      inlineCalls(Calls, *Callee, Name);
    removeCalls(Call, Name);
    if (isCFamily() && Callee->isDeclaration() && !Call.use_empty() &&
        !Call.getType()->isPointerTy() && !Call.arg_empty() &&
        none_of(Call.args(),
                [](const Value *V) { return V->getType()->isPointerTy(); }))
      Found.push_back(
          {"declare " + Name +
               " with __attribute__((const)), if its result depends on its "
               "arguments alone",
           forEachCopy(Calls, [](Instruction &I) {
             auto &Own = cast<CallBase>(I);
             Own.setDoesNotAccessMemory();
             Own.setDoesNotThrow();
             Own.addFnAttr(Attribute::WillReturn);
           })});
  }

  void inlineCalls(const Instructions &Calls, const Function &Callee,
                   const std::string &Name) {
    constexpr size_t MostInstructions = 2500;
    if (Calls.size() * Callee.getInstructionCount() > MostInstructions ||
        Callee.hasFnAttribute(GeneratedAttribute) ||
        !(isCFamily() || Source == Language::Rust) ||
        !isInlineViable(const_cast<Function &>(Callee)).isSuccess())
      return;
    Found.push_back(
        {"declare " + Name + " with " +
             (isCFamily() ? "__attribute__((always_inline))"
                          : "#[inline(always)]") +
             (Callee.hasFnAttribute(Attribute::NoInline) ? " instead" : ""),
         forEachCopy(Calls, [](Instruction &I) {
           InlineFunctionInfo Ignored;
           InlineFunction(cast<CallBase>(I), Ignored, /*MergeAttributes=*/true);
         })});
  }

  /// A statement may be several calls, as for Fortran's and C++'s output.
  void removeCalls(const CallBase &Call, const std::string &Name) {
    const DILocation *Start = startOf(Nest);
    unsigned Line = lineBeside(Start, Call.getDebugLoc());
    auto IsOnLine = [&](const Instruction &I) {
      return Line && lineBeside(Start, I.getDebugLoc()) == Line;
    };
    SetVector<const Instruction *> Gone(
        from_range, select([&](const Instruction &I) {
          return &I == &Call ||
                 (IsOnLine(I) && isa<CallBase>(I) && screenEffects(I, TLI));
        }));
    SmallPtrSet<const Value *, 8> Arrays;
    for (const Instruction *I : select(IsaPred<LoadInst, StoreInst>))
      if (!hasFixedAddress(*I, Nest) && (isa<StoreInst>(I) || !IsOnLine(*I)))
        Arrays.insert(objectOf(*I));
    // A call that takes an array, or whose result is kept, is part of the work.
    for (size_t Place = 0; Place < Gone.size(); ++Place) {
      const Instruction *I = Gone[Place];
      if ((I != &Call && !IsOnLine(*I)) || isa<StoreInst>(I) ||
          !Nest.contains(I) || any_of(I->operand_values(), [&](const Value *V) {
            return Arrays.contains(getUnderlyingObject(V));
          }))
        return;
      for (const User *U : I->users())
        Gone.insert(cast<Instruction>(U));
    }
    bool IsStatement = Line && (Gone.size() > 1 || !isCFamily());
    Found.push_back(
        {"move " + (IsStatement ? "the statement" : "the call of " + Name) +
             onLine(Call) + " out of the nest",
         forEachCopy(to_vector(reverse(Gone)), remove)});
  }

  static void remove(Instruction &I) {
    if (auto *Branch = dyn_cast<CondBrInst>(&I))
      return Branch->setCondition(ConstantInt::getBool(
          I.getContext(), !isDeadEnd(Branch->getSuccessor(0))));
    Instruction *Own =
        isa<InvokeInst>(I) ? changeToCall(cast<InvokeInst>(&I)) : &I;
    if (Own->isTerminator())
      return;
    if (!Own->use_empty())
      Own->replaceAllUsesWith(Constant::getNullValue(Own->getType()));
    Own->eraseFromParent();
  }

  void makeOrdinary() {
    if (!isa_and_present<LoadInst, StoreInst>(Why.Cause) ||
        !Why.Cause->isVolatile())
      return;
    const Value *Object = objectOf(*Why.Cause);
    Found.push_back({"drop 'volatile' from " + quoted(Object) +
                         ", if nothing else uses it while the nest runs",
                     forEachCopy(select([&](const Instruction &I) {
                                   return isa<LoadInst, StoreInst>(I) &&
                                          objectOf(I) == Object;
                                 }),
                                 [](Instruction &I) {
                                   if (auto *Load = dyn_cast<LoadInst>(&I))
                                     Load->setVolatile(false);
                                   else
                                     cast<StoreInst>(I).setVolatile(false);
                                 })});
  }

  /// Returns whether the nest has any.
  bool dropChecksOfDivisors() {
    Instructions Checks = select([](const Instruction &I) {
      return isa<FCmpInst>(I) && cast<FCmpInst>(I).isEquality() &&
             isa<Constant>(I.getOperand(1)) && I.hasOneUse() &&
             hasBranchWeightMD(*I.user_back()) &&
             any_of(I.getOperand(0)->users(), [&](const User *U) {
               return Operator::getOpcode(U) == Instruction::FDiv &&
                      U->getOperand(1) == I.getOperand(0);
             });
    });
    if (!Checks.empty())
      Found.push_back(
          {"pass error_model='numpy' to the decorator, so that a "
           "division by zero raises no exception",
           forEachCopy(Checks, [](Instruction &I) {
             I.replaceAllUsesWith(ConstantInt::getBool(
                 I.getContext(), cast<FCmpInst>(I).getUnorderedPredicate() ==
                                     CmpInst::FCMP_UNE));
           })});
    return !Checks.empty();
  }

  void dropExit() {
    const auto *Branch = dyn_cast_if_present<CondBrInst>(Why.Cause);
    const Loop *Own =
        Branch ? innermostLoop(Nest, Branch->getParent()) : nullptr;
    if (!Own || !Own->isLoopExiting(Branch->getParent()) ||
        Own->getExitingBlock())
      return;
    bool Stays = Own->contains(Branch->getSuccessor(0));
    Found.push_back({"let the loop run to its end: make the test" +
                         onLine(*Branch) + " before or after the nest",
                     forEachCopy({Branch}, [=](Instruction &I) {
                       cast<CondBrInst>(I).setCondition(
                           ConstantInt::getBool(I.getContext(), Stays));
                     })});
  }

  void hoistBounds() {
    Instructions Loads = select([&](const Instruction &I) {
      const auto *Load = dyn_cast<LoadInst>(&I);
      return Load && Load->isSimple() && Load->getType()->isIntOrPtrTy() &&
             Load->getPointerAddressSpace() == 0 &&
             objectOf(I)->getType() == Load->getPointerOperandType() &&
             Nest.isLoopInvariant(
                 Load->getPointerOperand()->stripInBoundsConstantOffsets());
    });
    BasicBlock *Before = Nest.getLoopPredecessor();
    SetVector<std::string, std::vector<std::string>, std::set<std::string>>
        Names;
    // The nest may mean to change those.
    for (const Instruction *Store : select(IsaPred<StoreInst>))
      erase_if(Loads, [&](const Instruction *Load) {
        return objectOf(*Load) == objectOf(*Store);
      });
    for (const Instruction *Load : Loads)
      Names.insert(quoted(Load));
    if (Loads.empty() || !Before || !isBranch(Before->getTerminator()) ||
        Source == Language::Python)
      return;
    Found.push_back(
        {"copy " + join(Names, ", ") +
             (Names.size() == 1 ? " to a local variable"
                                : " to local variables") +
             " before the nest",
         [=](ValueToValueMapTy &Copies, Options &) {
           BasicBlock::iterator End =
               cast<BasicBlock>(Copies[Before])->getTerminator()->getIterator();
           for (const Instruction *Original : Loads) {
             auto *Load = cast<LoadInst>(Copies[Original]);
             APInt Offset(64, 0);
             Value *Base = Load->getPointerOperand()
                               ->stripAndAccumulateInBoundsConstantOffsets(
                                   Load->getDataLayout(), Offset);
             IRBuilder<> B(&*End);
             Load->setOperand(0, B.CreatePtrAdd(Base, B.getInt(Offset)));
             Load->moveBefore(End);
           }
         }});
  }

  void restrictPointers() {
    if (!isCFamily())
      return;
    // If what is written overlaps nothing, the rest may overlap.
    SetVector<const Argument *> Written;
    for (const Instruction *Store : select(IsaPred<StoreInst>))
      if (const auto *Formal = dyn_cast<Argument>(
              getUnderlyingObjectAggressive(getLoadStorePointerOperand(Store)));
          Formal && !Formal->hasNoAliasAttr())
        Written.insert(Formal);
    if (Written.empty())
      return;
    const char *Keyword = Source == Language::CXX ? "__restrict" : "restrict";
    Found.push_back(
        {formatv("declare the parameter{0} {1} as {2}, if no other pointer "
                 "reaches the same memory",
                 Written.size() == 1 ? "" : "s",
                 join(map_range(Written, quoted), ", "), Keyword),
         [=](ValueToValueMapTy &Copies, Options &) {
           for (const Argument *Formal : Written)
             cast<Argument>(Copies[Formal])->addAttr(Attribute::NoAlias);
         }});
  }

  void dropErrno() {
    Instructions Calls = select([&](const Instruction &I) {
      return roleOf(I, TLI) == Role::SetsErrno;
    });
    if (!Calls.empty() && isCFamily())
      Found.push_back(
          {"compile with -fno-math-errno",
           forEachCopy(Calls, [&Library = TLI](Instruction &I) {
             auto &Call = cast<CallBase>(I);
             Call.setDoesNotAccessMemory();
             // As the front end would.
             if (Intrinsic::ID ID = getIntrinsicForCallSite(Call, &Library))
               Call.setCalledFunction(Intrinsic::getOrInsertDeclaration(
                   I.getModule(), ID, I.getType()));
           })});
  }

  /// Whether \p I may add to a sum that its innermost loop carries.
  bool accumulates(const Instruction &I) const {
    const Loop &Own = *innermostLoop(Nest, I.getParent());
    return any_of(I.operand_values(), [&](const Value *V) {
      const auto *Load = dyn_cast<LoadInst>(V);
      if (!Load)
        return isa<PHINode>(V) &&
               cast<PHINode>(V)->getParent() == Own.getHeader();
      return hasFixedAddress(*Load, Own) &&
             any_of(I.users(), [&](const User *U) {
               return isa<StoreInst>(U) &&
                      objectOf(*cast<StoreInst>(U)) == objectOf(*Load);
             });
    });
  }

  void allowReordering() {
    Instructions Strict = select([](const Instruction &I) {
      return isa<BinaryOperator, IntrinsicInst>(I) && isa<FPMathOperator>(I) &&
             !I.hasAllowReassoc();
    });
    const char *How =
        isCFamily()
            ? "put '#pragma clang fp reassociate(on)' at the start of the "
              "function's body"
        : Source == Language::Fortran
            ? "compile with -fassociative-math -fno-signed-zeros"
        : Source == Language::Python
            ? "pass fastmath={'reassoc'} to the decorator"
            : nullptr;
    if (How &&
        any_of(Strict, [&](const Instruction *I) { return accumulates(*I); }))
      Found.push_back({std::string(How) + ", if sums may round differently",
                       forEachCopy(Strict, [](Instruction &I) {
                         I.setHasAllowReassoc(true);
                       })});
  }

  const Reason &Why;
  const Loop &Nest;
  const Options &Opts;
  const TargetLibraryInfo &TLI;
  Language Source;
  std::vector<Remedy> Found;
};

} // namespace

std::vector<Remedy> remediesFor(const Reason &Why, const Loop &Nest,
                                const Options &Opts,
                                const TargetLibraryInfo &TLI) {
  return RemedyFinder(Why, Nest, Opts, TLI).run();
}

} // namespace polly
