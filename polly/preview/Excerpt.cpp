#include "polly/preview/Excerpt.h"

#include "polly/extract/LLVMVersions.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace polly {
namespace {

class Excerpt {
public:
  explicit Excerpt(const Region &R)
      : R(R), Host(*R.Before->getParent()), M(ExcerptName, Host.getContext()),
        B(scopeForBuilder(M)) {
    M.setDataLayout(Host.getDataLayout());
    M.setTargetTriple(Host.getParent()->getTargetTriple());
    F = Function::Create(FunctionType::get(B.getVoidTy(),
                                           Host.getFunctionType()->params(),
                                           false),
                         Function::ExternalLinkage, ExcerptName, M);
    for (Attribute Own : Host.getAttributes().getFnAttrs())
      if (Own.isStringAttribute() ||
          Own.hasAttribute(Attribute::MustProgress) ||
          Own.hasAttribute(Attribute::VScaleRange) ||
          Own.hasAttribute(Attribute::NoImplicitFloat))
        F->addFnAttr(Own);
    for (auto [From, To] : zip(Host.args(), F->args())) {
      if (From.hasNoAliasAttr())
        To.addAttr(Attribute::NoAlias);
      Copies[&From] = &To;
    }
  }

  std::string run(const Binding &IR) {
    BasicBlock *Entry = addBlock(R.Before), *End = addBlock(R.After);
    B.SetInsertPoint(SideExit = addBlock(nullptr));
    // Without an effect, the tests that lead here would go.
    B.CreateIntrinsic(Intrinsic::trap, {});
    B.CreateUnreachable();
    B.SetInsertPoint(Entry);
    for (BasicBlock *Block : R.Blocks) {
      BasicBlock *Own = addBlock(Block);
      for (Instruction &I : *Block) {
        Instruction *Copy = copyOf(I);
        Copy->insertInto(Own, Own->end());
        Copies[&I] = Copy;
      }
    }
    for (BasicBlock *Block : R.Blocks)
      for (Instruction &I : *cast<BasicBlock>(Copies[Block]))
        remap(I, 0);
    for (const auto &[Number, Source] : IR.Loops)
      mark(*Source.first, Number);
    B.CreateBr(cast<BasicBlock>(Copies[R.Blocks.front()]));

    B.SetInsertPoint(End);
    for (auto [Result, Array] : IR.Results)
      Live.push_back(Copies[Result]);
    for (Value *Own : Live)
      if (isa<AllocaInst>(Own))
        touch(Own);
      else
        B.CreateStore(Own, outside(), /*isVolatile=*/true);
    B.CreateRetVoid();
    std::string Bitcode;
    raw_string_ostream OS(Bitcode);
    WriteBitcodeToFile(M, OS);
    return Bitcode;
  }

private:
  BasicBlock *addBlock(const BasicBlock *For) {
    BasicBlock *Own = BasicBlock::Create(M.getContext(), "", F);
    Copies[For] = Own;
    return Own;
  }

  Constant *outside() {
    return M.getOrInsertGlobal("polly.outside", B.getPtrTy());
  }

  /// Otherwise a local array would hold nothing, and its stores would be dead.
  void touch(Value *Local) {
    B.CreateCall(
         M.getOrInsertFunction("polly.touch", B.getVoidTy(), Local->getType()),
         Local)
        ->addParamAttr(0, Attribute::getWithCaptureInfo(M.getContext(),
                                                        CaptureInfo::none()));
  }

  static Instruction *copyOf(const Instruction &I) {
    Instruction *Copy = I.clone();
    Copy->setDebugLoc({});
    Copy->dropUnknownNonDebugMetadata(
        {LLVMContext::MD_tbaa, LLVMContext::MD_alias_scope,
         LLVMContext::MD_noalias, LLVMContext::MD_invariant_load,
         LLVMContext::MD_range, LLVMContext::MD_prof,
         LLVMContext::MD_access_group});
    Copy->setMetadata(LLVMContext::MD_DIAssignID, nullptr);
    return Copy;
  }

  void remap(Instruction &I, unsigned Depth) {
    for (Use &Operand : I.operands())
      Operand.set(map(Operand.get(), Depth));
    if (auto *Phi = dyn_cast<PHINode>(&I))
      for (auto [Place, From] : enumerate(Phi->blocks()))
        Phi->setIncomingBlock(Place, cast<BasicBlock>(map(From, Depth)));
  }

  Value *map(Value *V, unsigned Depth) {
    // The original is judged by its usual case.
    if (Value *Own = nullptr, *Usual = nullptr;
        match(V, m_Intrinsic<Intrinsic::expect>(m_Value(Own), m_Value(Usual))))
      return map(match(Usual, m_One()) ? Usual : Own, Depth);
    if (Value *Known = Copies.lookup(V))
      return Known;
    if (isa<BasicBlock>(V))
      return SideExit;
    if (isa<ConstantData, MetadataAsValue>(V))
      return V;
    Value *Made = recreate(*V, Depth);
    return Copies[V] = Made;
  }

  Value *recreate(Value &V, unsigned Depth) {
    constexpr unsigned Deepest = 4;
    if (auto *Callee = dyn_cast<Function>(&V))
      return M
          .getOrInsertFunction(Callee->getName(), Callee->getFunctionType(),
                               Callee->getAttributes())
          .getCallee();
    if (auto *Global = dyn_cast<GlobalVariable>(&V))
      return new GlobalVariable(M, Global->getValueType(), Global->isConstant(),
                                GlobalValue::ExternalLinkage, nullptr, "",
                                nullptr, Global->getThreadLocalMode(),
                                Global->getAddressSpace());
    if (isNoAliasCall(&V)) {
      CallInst *Fresh =
          B.CreateCall(M.getOrInsertFunction("polly.fresh", V.getType()));
      Fresh->addRetAttr(Attribute::NoAlias);
      return Live.emplace_back(Fresh);
    }
    bool IsSimple = isa<GetElementPtrInst, CastInst, BinaryOperator, CmpInst,
                        MinMaxIntrinsic, ConstantExpr>(V);
    if (!isa<AllocaInst>(V) && (!IsSimple || Depth > Deepest))
      return B.CreateLoad(V.getType(), outside(), /*isVolatile=*/true);
    Instruction *Copy = isa<ConstantExpr>(V)
                            ? cast<ConstantExpr>(V).getAsInstruction()
                            : copyOf(cast<Instruction>(V));
    remap(*Copy, Depth + 1);
    B.Insert(Copy);
    if (isa<AllocaInst>(V))
      touch(Live.emplace_back(Copy));
    return Copy;
  }

  void mark(const Loop &L, unsigned Number) {
    auto *Latch = cast_or_null<BasicBlock>(Copies.lookup(L.getLoopLatch()));
    if (!Latch || Latch == SideExit)
      return;
    LLVMContext &Context = M.getContext();
    SmallVector<Metadata *> Properties{
        nullptr,
        MDNode::get(Context, {MDString::get(Context, NumberProperty),
                              ConstantAsMetadata::get(B.getInt32(Number))})};
    // Others hold source locations, and with them all debug information.
    if (MDNode *Old = L.getLoopID())
      for (const MDOperand &Own : drop_begin(Old->operands()))
        if (auto *Property = dyn_cast<MDTuple>(Own);
            Property &&
            none_of(Property->operands(), [](const MDOperand &Part) {
              return isa_and_present<MDNode>(Part);
            }))
          Properties.push_back(Property);
    MDNode *Identity = MDNode::getDistinct(Context, Properties);
    Identity->replaceOperandWith(0, Identity);
    Latch->getTerminator()->setMetadata(LLVMContext::MD_loop, Identity);
  }

  const Region &R;
  Function &Host;
  Module M;
  IRBuilder<> B;
  Function *F;
  BasicBlock *SideExit = nullptr;
  DenseMap<const Value *, Value *> Copies;
  /// What the code after the region may read.
  SmallVector<Value *> Live;
};

} // namespace

std::string excerptOf(const Region &R, const Binding &IR) {
  return Excerpt(R).run(IR);
}

} // namespace polly
