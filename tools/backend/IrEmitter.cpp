#include "tools/backend/IrEmitter.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace backend {
namespace {

/// Emits one node as XLA's elemental emitter would: a loop for each dimension,
/// with counters and sums in stack slots.
class NodeEmitter {
public:
  NodeEmitter(IRBuilder<> &B, const Computation &C, Tensor Number)
      : B(B), F(*B.GetInsertBlock()->getParent()), C(C), Number(Number),
        N(C.nodes()[Number]), IsFloat(isFloat(N.Result.Type)) {
    Element = !IsFloat
                  ? static_cast<Type *>(B.getIntNTy(8 * bytesOf(N.Result.Type)))
              : N.Result.Type == ElementType::F32 ? B.getFloatTy()
                                                  : B.getDoubleTy();
  }

  void run() {
    nest(N.Result.Sizes, [&] {
      Node::Operand Own{Number, {}};
      for (int D = 0; D < static_cast<int>(Counters.size()); ++D)
        Own.Loops.push_back(D);
      Value *Result = N.Reduced.empty() ? map() : reduce();
      B.CreateStore(Result, addressOf(Own));
    });
  }

private:
  Value *slot(Value *Initial) {
    Value *Slot =
        new AllocaInst(Initial->getType(), 0, "", F.getEntryBlock().begin());
    B.CreateStore(Initial, Slot);
    return Slot;
  }

  void nest(ArrayRef<int64_t> Sizes, function_ref<void()> Body) {
    if (Sizes.empty())
      return Body();
    auto Block = [&](const char *Name) {
      return BasicBlock::Create(B.getContext(), Name, &F);
    };
    BasicBlock *Header = Block("loop_header"), *Inside = Block("loop_body"),
               *Exit = Block("loop_exit");
    Value *Slot = slot(B.getInt64(0));
    B.CreateBr(Header);
    B.SetInsertPoint(Header);
    Counters.push_back(B.CreateLoad(B.getInt64Ty(), Slot));
    B.CreateCondBr(B.CreateICmpUGE(Counters.back(), B.getInt64(Sizes.front())),
                   Exit, Inside);
    B.SetInsertPoint(Inside);
    nest(Sizes.drop_front(), Body);
    B.CreateStore(
        B.CreateAdd(Counters.pop_back_val(), B.getInt64(1), "", true, true),
        Slot);
    B.CreateBr(Header);
    B.SetInsertPoint(Exit);
  }

  Value *addressOf(const Node::Operand &Source) {
    Value *Index = B.getInt64(0);
    for (auto [Size, Loop] :
         zip(C.nodes()[Source.Source].Result.Sizes, Source.Loops))
      Index = B.CreateNSWAdd(B.CreateNSWMul(Index, B.getInt64(Size)),
                             Loop < 0 ? B.getInt64(0) : Counters[Loop]);
    return B.CreateInBoundsGEP(Element, F.getArg(Source.Source), Index);
  }

  Value *constant(double Value) const {
    return IsFloat
               ? ConstantFP::get(Element, Value)
               : ConstantInt::get(Element, static_cast<int64_t>(Value),
                                  /*IsSigned=*/true, /*ImplicitTrunc=*/true);
  }

  Value *apply(Opcode Op, Value *X, Value *Y) {
    switch (Op) {
    case Opcode::Negate:
      return IsFloat ? B.CreateFNeg(X) : B.CreateNeg(X);
    case Opcode::Exp:
      return B.CreateUnaryIntrinsic(Intrinsic::exp, X);
    case Opcode::Add:
      return IsFloat ? B.CreateFAdd(X, Y) : B.CreateAdd(X, Y);
    case Opcode::Subtract:
      return IsFloat ? B.CreateFSub(X, Y) : B.CreateSub(X, Y);
    case Opcode::Multiply:
      return IsFloat ? B.CreateFMul(X, Y) : B.CreateMul(X, Y);
    case Opcode::Divide:
      return B.CreateFDiv(X, Y);
    case Opcode::Max:
      return B.CreateBinaryIntrinsic(
          IsFloat ? Intrinsic::maximum : Intrinsic::smax, X, Y);
    case Opcode::Min:
      return B.CreateBinaryIntrinsic(
          IsFloat ? Intrinsic::minimum : Intrinsic::smin, X, Y);
    default:
      return X;
    }
  }

  Value *map() {
    SmallVector<Value *, 2> Operands;
    for (const Node::Operand &Source : N.Operands)
      Operands.push_back(B.CreateLoad(Element, addressOf(Source)));
    return Operands.empty() ? constant(N.Constant)
                            : apply(N.Map, Operands.front(), Operands.back());
  }

  Value *identity() const {
    bool IsMax = N.Reducer == Opcode::Max;
    if (!IsMax && N.Reducer != Opcode::Min)
      return constant(N.Reducer == Opcode::Multiply ? 1 : 0);
    if (IsFloat)
      return ConstantFP::getInfinity(Element, IsMax);
    APInt Highest = APInt::getSignedMaxValue(Element->getIntegerBitWidth());
    return ConstantInt::get(Element, IsMax ? ~Highest : Highest);
  }

  Value *reduce() {
    Value *Sum = slot(identity());
    nest(N.Reduced, [&] {
      Value *Term = map();
      B.CreateStore(apply(N.Reducer, B.CreateLoad(Element, Sum), Term), Sum);
    });
    return B.CreateLoad(Element, Sum);
  }

  IRBuilder<> &B;
  Function &F;
  const Computation &C;
  Tensor Number;
  const Node &N;
  bool IsFloat;
  Type *Element;
  SmallVector<Value *> Counters;
};

} // namespace

void emitComputation(const Computation &C, Module &M) {
  LLVMContext &Context = M.getContext();
  auto Define = [&](const char *Name, size_t Pointers,
                    GlobalValue::LinkageTypes Linkage) {
    SmallVector<Type *> Parameters(Pointers, PointerType::getUnqual(Context));
    Function *F = Function::Create(
        FunctionType::get(Type::getVoidTy(Context), Parameters, false), Linkage,
        Name, M);
    BasicBlock::Create(Context, "entry", F);
    return F;
  };
  Function *Body =
      Define("computation", C.nodes().size(), Function::InternalLinkage);
  Body->addFnAttr(Attribute::NoInline);
  IRBuilder<> B(&Body->getEntryBlock());
  for (Argument &Buffer : Body->args()) {
    Buffer.addAttr(Attribute::NoAlias);
    if (C.nodes()[Buffer.getArgNo()].Map != Opcode::Parameter)
      NodeEmitter(B, C, Buffer.getArgNo()).run();
  }
  B.CreateRetVoid();

  Function *Entry = Define("run", 1, Function::ExternalLinkage);
  B.SetInsertPoint(&Entry->getEntryBlock());
  SmallVector<Value *> Buffers;
  for (size_t Number = 0; Number < C.nodes().size(); ++Number)
    Buffers.push_back(B.CreateLoad(
        B.getPtrTy(),
        B.CreateConstGEP1_64(B.getPtrTy(), Entry->getArg(0), Number)));
  B.CreateCall(Body, Buffers);
  B.CreateRetVoid();
}

} // namespace backend
