#include "polly/lockstep/Iteration.h"

#include "llvm/Analysis/Utils/Local.h"

using namespace llvm;

namespace polly::lockstep {

Value *IterationCopier::scalarOf(Value *V) const {
  return N.defines(V) ? Scalars.at(V) : V;
}

Value *IterationCopier::counterAt(PHINode &Phi, Value *At) {
  // The preheader no longer leads to the loop.
  Value *Start = Phi.getIncomingValue(N.L->contains(Phi.getIncomingBlock(0)));
  Instruction *Next = incrementOf(Phi, *N.L);
  if (isa<GetElementPtrInst>(Next))
    return B.CreatePtrAdd(
        Start, B.CreateMul(At, emitGEPOffset(&B, Phi.getDataLayout(), Next,
                                             /*NoAssumptions=*/true)));
  Value *Step = Next->getOperand(1);
  if (auto *Lanes = dyn_cast<VectorType>(At->getType()))
    for (Value **Scalar : {&Start, &Step})
      *Scalar = B.CreateVectorSplat(Lanes->getElementCount(), *Scalar);
  return B.CreateAdd(
      Start, B.CreateMul(B.CreateZExtOrTrunc(At, Step->getType()), Step));
}

Value *IterationCopier::copyScalar(Instruction &I) {
  if (Value *Same = Known.lookup(N.Invariants.lookup(&I)))
    return Same;
  if (auto *Phi = dyn_cast<PHINode>(&I))
    return I.getParent() == N.L->getHeader()
               ? counterAt(*Phi, Number)
               : B.CreatePHI(I.getType(), I.getNumOperands());
  Instruction *Copy = I.clone();
  for (Use &Operand : Copy->operands())
    Operand.set(scalarOf(Operand));
  return B.Insert(Copy);
}

Value *IterationCopier::recompute(Value *V) {
  if (!N.defines(V) || Scalars.contains(V))
    return scalarOf(V);
  auto *I = cast<Instruction>(V);
  if (!isa<PHINode>(I) && !N.Invariants.contains(I))
    for (Value *Operand : I->operands())
      recompute(Operand);
  Value *Copy = copyScalar(*I);
  return Scalars[I] = Copy;
}

void IterationCopier::copyBranch(BranchInst &Branch, BasicBlock *Done,
                                 BasicBlock *IfNone) {
  bool IsLatch = Branch.getParent() == N.L->getLoopLatch();
  SmallVector<BasicBlock *, 2> Targets;
  for (BasicBlock *Next : successors(&Branch))
    if (BasicBlock *Copy = N.L->contains(Next) ? Starts[Next] : IfNone)
      Targets.push_back(Copy);
  BranchInst *Copy = nullptr;
  if (IsLatch || Targets.size() == 1)
    Copy = B.CreateBr(IsLatch ? Done : Targets[0]);
  else
    Copy =
        B.CreateCondBr(scalarOf(Branch.getCondition()), Targets[0], Targets[1]);
  if (const Loop *Own = N.LI->getLoopFor(Branch.getParent());
      !IsLatch && Own->getLoopLatch() == Branch.getParent())
    B.annotate(Copy, LoopHint::Final);
}

void IterationCopier::connect(const PHINode &Phi, PHINode &Copy,
                              function_ref<Value *(Value *)> CopyOf) {
  for (auto [From, Incoming] : zip(Phi.blocks(), Phi.incoming_values())) {
    BasicBlock *End = Ends[From];
    B.SetInsertPoint(End->getTerminator());
    int Earlier = Copy.getBasicBlockIndex(End);
    Copy.addIncoming(
        Earlier < 0 ? CopyOf(Incoming) : Copy.getIncomingValue(Earlier), End);
  }
}

void IterationCopier::run(BasicBlock *IfNone) {
  DebugLoc Around = B.getCurrentDebugLocation();
  for (BasicBlock *Block : N.Blocks)
    Starts[Block] = B.addBlock("line");
  BasicBlock *Done = B.addBlock("line.done");
  B.CreateBr(Starts[N.L->getHeader()]);
  for (BasicBlock *Block : N.Blocks) {
    B.SetInsertPoint(Starts[Block]);
    for (Instruction &I : drop_end(*Block)) {
      B.SetCurrentDebugLocation(I.getDebugLoc() ? I.getDebugLoc() : Around);
      if (needsScalar(I)) {
        Value *Copy = copyScalar(I);
        Scalars[&I] = Copy;
      }
      visit(I);
    }
    finishBlock();
    Ends[Block] = B.GetInsertBlock();
    copyBranch(*cast<BranchInst>(Block->getTerminator()), Done, IfNone);
  }
  for (BasicBlock *Block : drop_begin(N.Blocks))
    for (PHINode &Phi : Block->phis())
      if (Value *Copy = Scalars.lookup(&Phi))
        connect(Phi, *cast<PHINode>(Copy),
                [&](Value *V) { return scalarOf(V); });
  finish();
  B.SetInsertPoint(Done);
  B.SetCurrentDebugLocation(Around);
}

} // namespace polly::lockstep
