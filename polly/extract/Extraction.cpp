#include "polly/extract/Extraction.h"

#include "polly/extract/SourceText.h"
#include "polly/extract/prepare/Screen.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace polly {

Extraction::Extraction(const Region &R, const FunctionFacts &Facts,
                       const Concessions &Given, isl_ctx *Ctx)
    : FunctionFacts(Facts), Concessions(Given), R(R),
      DL(R.Before->getDataLayout()) {
  Model.Ctx = Ctx;
  Model.Context = isl::parametersOf(universe(0));
  typeOf(Type::getInt1Ty(R.Before->getContext()));
}

bool Extraction::refuse(const Instruction *Cause, ReasonKind Kind,
                        std::string Message) {
  if (!failed())
    Failure = reasonAt(Cause, Kind, std::move(Message));
  return false;
}

std::string Extraction::nameOf(Value *V, const std::string &Fallback) const {
  if (HasStableNames)
    return sourceName(V, Fallback);
  if (std::string Name = debugName(V); !Name.empty())
    return Name;
  if (isa<GlobalVariable>(V) && V->hasName())
    return readableName(*cast<GlobalVariable>(V));
  // A size that the source computes on the spot.
  constexpr size_t LongestFormula = 40;
  if (isa<BinaryOperator, CastInst, CallInst>(V) &&
      V->getType()->isIntegerTy() && cast<Instruction>(V)->getDebugLoc())
    if (std::string Formula = sourceText(V);
        Formula.size() <= LongestFormula && !StringRef(Formula).contains("..."))
      return isa<CallInst>(V) || !StringRef(Formula).contains(' ')
                 ? Formula
                 : "(" + Formula + ")";
  return sourceName(V, Fallback);
}

unsigned Extraction::typeOf(Type *T) {
  unsigned Number = find(IR.Types, T) - IR.Types.begin();
  if (Number == IR.Types.size()) {
    std::string Name;
    raw_string_ostream(Name) << *T;
    IR.Types.push_back(T);
    Model.Types.push_back(
        {Name, static_cast<unsigned>(DL.getTypeStoreSize(T)),
         !T->isPointerTy() && DL.typeSizeEqualsStoreSize(T) &&
             DL.getTypeStoreSize(T) == DL.getTypeAllocSize(T)});
  }
  return Number;
}

unsigned Extraction::inputOf(Value *V) {
  auto [Entry, IsNew] = InputNumbers.try_emplace(V, IR.Inputs.size());
  if (IsNew)
    IR.Inputs.push_back(V);
  return Entry->second;
}

unsigned Extraction::addArray(Array::Kind Kind, std::string Name) {
  Array &Added = Model.Arrays.emplace_back();
  Added.K = Kind;
  Added.Name = std::move(Name);
  return Model.Arrays.size() - 1;
}

const Loop *Extraction::ownLoopOf(const BasicBlock *Block) const {
  return any_of(OwnLoops, [&](const Loop *L) { return L->contains(Block); })
             ? LI.getLoopFor(Block)
             : nullptr;
}

const Loop *Extraction::scopeOf(const BasicBlock *Block) const {
  const Loop *L = R.contains(Block) ? LI.getLoopFor(Block) : nullptr;
  while (L && ownLoopOf(L->getHeader()))
    L = L->getParentLoop();
  return L == R.Parent ? nullptr : L;
}

const Loop *Extraction::scopeOf(const Value *V) const {
  const auto *I = dyn_cast<Instruction>(V);
  return I ? scopeOf(I->getParent()) : nullptr;
}

const Loop *Extraction::parentOf(const Loop *L) const {
  return L->getParentLoop() == R.Parent ? nullptr : L->getParentLoop();
}

unsigned Extraction::depthOf(const Loop *Scope) const {
  if (!Scope)
    return 0;
  return Scope->getLoopDepth() - (R.Parent ? R.Parent->getLoopDepth() : 0);
}

isl::Set Extraction::universe(unsigned Depth) const {
  return isl::Set(isl_set_universe(isl_space_set_alloc(Model.Ctx, 0, Depth)));
}

bool encloses(const Loop *Outer, const Loop *Inner) {
  return !Outer || Outer->contains(Inner);
}

std::string sourceName(Value *V, const std::string &Fallback) {
  SmallVector<DbgVariableRecord *, 2> Records;
  if (!isa<Constant>(V))
    findDbgValues(V, Records);
  if (!Records.empty())
    return Records.front()->getVariable()->getName().str();
  if (V->hasName() && !V->getName().starts_with("."))
    return V->getName().str();
  if (const auto *Formal = dyn_cast<Argument>(V))
    return "arg" + std::to_string(Formal->getArgNo());
  // A field or a scalar that is passed by reference.
  if (auto *Load = dyn_cast<LoadInst>(V)) {
    int64_t Offset = 0;
    Value *Base = GetPointerBaseWithConstantOffset(
        Load->getPointerOperand(), Offset, Load->getDataLayout());
    if (std::string Name = isa<LoadInst>(Base) ? "" : sourceName(Base, "");
        !Name.empty())
      return Offset == 0
                 ? "(*" + Name + ")"
                 : "(*(" + Name + " + " + std::to_string(Offset) + " bytes))";
  }
  return Fallback;
}

} // namespace polly
