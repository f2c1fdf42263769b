#include "polly/builder/Builder.h"

#include "polly/builder/Inheritance.h"
#include "polly/extract/Library.h"
#include "polly/extract/Markers.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Mangler.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Transforms/Utils/FunctionComparator.h"

using namespace llvm;

namespace polly {

BasicBlock *Builder::addBlock(const Twine &Name) {
  return BasicBlock::Create(getContext(), "polly." + Name,
                            GetInsertBlock()->getParent());
}

Value *Builder::min(Value *A, Value *B) {
  return CreateSelect(CreateICmpSLT(A, B), A, B);
}

Value *Builder::max(Value *A, Value *B) {
  return CreateSelect(CreateICmpSGT(A, B), A, B);
}

Value *Builder::ceilDiv(Value *Dividend, Value *Divisor) {
  return CreateUDiv(CreateAdd(Dividend, CreateSub(Divisor, integer(1))),
                    Divisor);
}

void Builder::prefetch(Value *Pointer) {
  // To read, into every cache, as data.
  CreateIntrinsic(Intrinsic::prefetch, {getPtrTy()},
                  {Pointer, getInt32(0), getInt32(3), getInt32(1)});
}

AllocaInst *Builder::local(Type *T, unsigned Count) {
  BasicBlock &Entry = GetInsertBlock()->getParent()->getEntryBlock();
  return new AllocaInst(Count == 1 ? T : ArrayType::get(T, Count),
                        /*AddrSpace=*/0, "", Entry.begin());
}

void Builder::ifThen(Value *Condition, function_ref<void()> Then,
                     function_ref<void()> Else) {
  if (const auto *Known = dyn_cast<ConstantInt>(Condition)) {
    if (function_ref<void()> Taken = Known->isOne() ? Then : Else)
      Taken();
    return;
  }
  BasicBlock *ThenBlock = addBlock("then");
  BasicBlock *ElseBlock = Else ? addBlock("else") : nullptr;
  BasicBlock *Join = addBlock("join");
  CreateCondBr(Condition, ThenBlock, Else ? ElseBlock : Join);
  for (auto [Block, Fill] :
       {std::pair(ThenBlock, Then), std::pair(ElseBlock, Else)}) {
    if (!Block)
      continue;
    SetInsertPoint(Block);
    Fill();
    CreateBr(Join);
  }
  Join->moveAfter(GetInsertBlock());
  SetInsertPoint(Join);
}

void Builder::ifUnlikely(Value *Condition, function_ref<void()> Then) {
  BasicBlock *Fork = GetInsertBlock();
  ifThen(Condition, Then);
  if (!isa<ConstantInt>(Condition))
    markUnlikely(Fork);
}

void Builder::markUnlikely(BasicBlock *Fork) {
  Fork->getTerminator()->setMetadata(
      LLVMContext::MD_prof,
      MDBuilder(getContext()).createUnlikelyBranchWeights());
}

Value *Builder::valueIf(Value *Condition, function_ref<Value *()> Then,
                        Value *Else) {
  if (const auto *Known = dyn_cast<ConstantInt>(Condition))
    return Known->isOne() ? Then() : Else;
  BasicBlock *Skipped = GetInsertBlock(), *Computed = nullptr;
  Value *Result = nullptr;
  ifThen(Condition, [&] {
    Result = Then();
    Computed = GetInsertBlock();
  });
  PHINode *Merged = CreatePHI(Else->getType(), 2);
  Merged->addIncoming(Result, Computed);
  Merged->addIncoming(Else, Skipped);
  return Merged;
}

void Builder::annotate(Instruction *Latch, LoopHint Hint) {
  LLVMContext &Context = getContext();
  SmallVector<Metadata *> Hints{nullptr};
  auto Add = [&](StringRef Name, std::optional<unsigned> Value = {}) {
    SmallVector<Metadata *, 2> Parts{
        MDString::get(Context, ("llvm.loop." + Name).str())};
    if (Value)
      Parts.push_back(ConstantAsMetadata::get(getInt32(*Value)));
    Hints.push_back(MDNode::get(Context, Parts));
  };
  if (Hint == LoopHint::UnrollByFour)
    Add("unroll.count", 4);
  else
    Add(Hint == LoopHint::Final ? "unroll.disable" : "unroll.runtime.disable");
  if (Hint != LoopHint::Vectorize)
    Add("isvectorized", 1);
  MDNode *Identity = MDNode::getDistinct(Context, Hints);
  Identity->replaceOperandWith(0, Identity);
  Latch->setMetadata(LLVMContext::MD_loop, Identity);
}

void Builder::loop(const Twine &Name, Value *First, Value *Last, Value *Step,
                   function_ref<void(Value *)> Body, LoopHint Hint) {
  ifThen(CreateICmpSLE(First, Last),
         [&] { loopAtLeastOnce(Name, First, Last, Step, Body, Hint); });
}

void Builder::loopAtLeastOnce(const Twine &Name, Value *First, Value *Last,
                              Value *Step, function_ref<void(Value *)> Body,
                              LoopHint Hint) {
  BasicBlock *Entry = GetInsertBlock(), *Header = addBlock("loop." + Name);
  CreateBr(Header);
  SetInsertPoint(Header);
  PHINode *Counter = CreatePHI(getInt64Ty(), 2, Name);
  Counter->addIncoming(First, Entry);
  Body(Counter);
  Value *Next = CreateNSWAdd(Counter, Step);
  Counter->addIncoming(Next, GetInsertBlock());
  BasicBlock *Exit = addBlock("exit." + Name);
  annotate(CreateCondBr(CreateICmpSLE(Next, Last), Header, Exit), Hint);
  SetInsertPoint(Exit);
}

void Builder::repeat(const Twine &Name, Value *Count,
                     function_ref<void(Value *)> Body, LoopHint Hint) {
  loop(Name, integer(0), CreateSub(Count, integer(1)), integer(1), Body, Hint);
}

void Builder::loopWhile(const Twine &Name, function_ref<Value *()> Condition,
                        function_ref<void()> Body) {
  BasicBlock *Header = addBlock("loop." + Name);
  CreateBr(Header);
  SetInsertPoint(Header);
  Value *Continues = Condition();
  BasicBlock *Inside = addBlock("body." + Name),
             *Exit = addBlock("exit." + Name);
  CreateCondBr(Continues, Inside, Exit);
  SetInsertPoint(Inside);
  Body();
  annotate(CreateBr(Header), LoopHint::Final);
  SetInsertPoint(Exit);
}

Function *Builder::addFunction(const Twine &Name, FunctionType *Type) {
  Function *F =
      Function::Create(Type, Function::InternalLinkage, Host.getAddressSpace(),
                       Host.getName() + "." + Name, &module());
  inheritAttributes(*F, Host);
  // The alias scopes hold for one call, so the calls must stay apart.
  F->addFnAttr(Attribute::NoInline);
  F->addFnAttr(Attribute::NoUnwind);
  F->addFnAttr(GeneratedAttribute);
  return F;
}

static bool isUsedIn(const Use &U, const Function &F) {
  const auto *I = dyn_cast<Instruction>(U.getUser());
  return I && I->getFunction() == &F;
}

/// LLVM remembers that a static's address was never passed to a function, and
/// would take it to differ from every argument.
static void captureAliasedGlobals(Function &F, SetVector<Value *> &Captured) {
  for (Value *Pointer : to_vector(Captured)) {
    auto *Global =
        dyn_cast<GlobalVariable>(getUnderlyingObject(Pointer, /*MaxLookup=*/0));
    if (!Global || !Global->hasLocalLinkage() || Global->isConstant() ||
        Global->isThreadLocal())
      continue;
    convertUsersOfConstantsToInstructions(Global, &F);
    if (any_of(Global->uses(), [&](const Use &U) { return isUsedIn(U, F); }))
      Captured.insert(Global);
  }
}

Closure Builder::outline(const Twine &Name, Type *Result,
                         ArrayRef<Type *> Parameters,
                         function_ref<void(ArrayRef<Value *>)> Body) {
  InsertPointGuard Resume(*this);
  // Which values are captured is known only once the body exists.
  Function *Draft =
      addFunction("draft", FunctionType::get(Result, Parameters, false));
  SetInsertPoint(BasicBlock::Create(getContext(), "polly.entry", Draft));
  SetCurrentDebugLocation({});
  Body(to_vector_of<Value *>(make_pointer_range(Draft->args())));

  auto IsForeign = [&](const Value *V) {
    if (const auto *Formal = dyn_cast<Argument>(V))
      return Formal->getParent() != Draft;
    return isa<Instruction>(V) && cast<Instruction>(V)->getFunction() != Draft;
  };
  SetVector<Value *> Captured;
  for (Instruction &I : instructions(Draft))
    Captured.insert_range(make_filter_range(I.operand_values(), IsForeign));
  captureAliasedGlobals(*Draft, Captured);
  SmallVector<Type *> AllParameters(Parameters);
  for (Value *V : Captured)
    AllParameters.push_back(V->getType());

  Function *F =
      addFunction(Name, FunctionType::get(Result, AllParameters, false));
  F->splice(F->end(), Draft);
  for (auto [From, To] : zip(Draft->args(), F->args()))
    From.replaceAllUsesWith(&To);
  for (auto [From, To] :
       zip(Captured, drop_begin(F->args(), Parameters.size()))) {
    To.setName(From->getName());
    From->replaceUsesWithIf(&To, [&](const Use &U) { return isUsedIn(U, *F); });
  }
  Draft->eraseFromParent();
  inheritDebugInfo(*F, Start);
  Functions.push_back(F);
  return {F, SmallVector<Value *>(Captured.getArrayRef())};
}

Function *findTwin(const Function &F, ArrayRef<Function *> Others) {
  GlobalNumberState Numbers;
  const auto *Found = find_if(Others, [&](const Function *Other) {
    return FunctionComparator(Other, &F, &Numbers).compare() == 0;
  });
  return Found == Others.end() ? nullptr : *Found;
}

Closure Builder::reuseTwin(Closure Latest) {
  assert(Latest.Callee == Functions.back() && Latest.Callee->use_empty());
  if (Function *Twin =
          findTwin(*Latest.Callee, ArrayRef(Functions).drop_back())) {
    std::exchange(Latest.Callee, Twin)->eraseFromParent();
    Functions.pop_back();
  }
  return Latest;
}

CallInst *Builder::call(const Closure &C, ArrayRef<Value *> Arguments) {
  SmallVector<Value *> All(Arguments);
  All.append(C.Captured);
  return CreateCall(C.Callee, All);
}

CallInst *Builder::callExternal(StringRef Name, Type *Result,
                                ArrayRef<Value *> Arguments) {
  SmallVector<Type *> Types;
  for (Value *Argument : Arguments)
    Types.push_back(Argument->getType());
  return CreateCall(external(Name, FunctionType::get(Result, Types, false)),
                    Arguments);
}

FunctionCallee Builder::external(StringRef Name, FunctionType *Type) {
  assert(canCallByName(module(), Name) && "the name has another meaning here");
  const Function *Known = module().getFunction(Name);
  if (!Known || Known->isDeclaration())
    return module().getOrInsertFunction(Name, Type);
  // LLVM's call graph takes no new edge to a definition, so go by the symbol.
  SmallString<32> Symbol("\1");
  Mangler::getNameWithPrefix(Symbol, Name, module().getDataLayout());
  return module().getOrInsertFunction(Symbol, Type);
}

FunctionCallee Builder::weakExternal(StringRef Name, FunctionType *Type) {
  bool IsNew = !module().getFunction(Name);
  FunctionCallee Callee = external(Name, Type);
  if (IsNew) {
    auto *Own = cast<Function>(Callee.getCallee());
    Own->setLinkage(Function::ExternalWeakLinkage);
    // Binding a symbol at its first call takes kilobytes of stack.
    Own->addFnAttr(Attribute::NonLazyBind);
  }
  return Callee;
}

GlobalVariable *Builder::zeroedGlobal(StringRef Name, Type *T,
                                      Align Alignment) {
  if (GlobalVariable *Known = module().getNamedGlobal(Name))
    return Known;
  auto *Own = new GlobalVariable(module(), T, /*isConstant=*/false,
                                 GlobalValue::InternalLinkage,
                                 Constant::getNullValue(T), Name);
  Own->setAlignment(Alignment);
  return Own;
}

void Builder::keepingErrno(function_ref<void()> Body) {
  StringRef Name = errnoFunction(module());
  // XLA's kernels cannot see errno.
  if (Name.empty() || isXlaModule(module()))
    return Body();
  FunctionCallee Locate =
      weakExternal(Name, FunctionType::get(getPtrTy(), false));
  Value *Errno = valueIf(
      CreateIsNotNull(Locate.getCallee()), [&] { return CreateCall(Locate); },
      local(getInt32Ty()));
  // Volatile, since LLVM takes it that free leaves errno alone.
  Value *Before = CreateLoad(getInt32Ty(), Errno, /*isVolatile=*/true);
  Body();
  CreateStore(Before, Errno, /*isVolatile=*/true);
}

} // namespace polly
