#include "python/native/Arena.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace polly_jit {
namespace {

/// As XLA's kernels expect it.
constexpr uint64_t Alignment = 64;

bool calls(const Value &V, StringRef Name) {
  const auto *Call = dyn_cast<CallInst>(&V);
  return Call && Call->getCalledOperand()->getName() == Name;
}

bool frees(const Value &V, const Value &Memory) {
  return calls(V, "free") && cast<CallInst>(V).getArgOperand(0) == &Memory;
}

bool allocates(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return calls(I, "malloc") ||
         (Callee && any_of(instructions(Callee), allocates));
}

void inlineAllocators(Function &F) {
  while (true) {
    auto Found = find_if(instructions(F), [](const Instruction &I) {
      return !calls(I, "malloc") && allocates(I);
    });
    if (Found == inst_end(F))
      return;
    auto &Call = cast<CallInst>(*Found);
    InlineFunctionInfo Info;
    if (!InlineFunction(Call, Info, /*MergeAttributes=*/true).isSuccess())
      return;
  }
}

struct Array {
  CallInst *Memory;
  uint64_t Bytes, Offset = 0;
  /// The calls of `malloc` that may run while it is alive.
  SmallPtrSet<const Value *, 8> Meets = {};

  void findMeetings() {
    SetVector<Instruction *> Starts;
    Starts.insert(Memory->getNextNode());
    for (size_t Next = 0; Next < Starts.size(); ++Next) {
      for (Instruction *I = Starts[Next]; I && !frees(*I, *Memory);
           I = I->getNextNode()) {
        if (calls(*I, "malloc"))
          Meets.insert(I);
        if (I->isTerminator())
          for (BasicBlock *Block : successors(I))
            Starts.insert(&Block->front());
      }
    }
  }

  bool collides(const Array &Other) const {
    return (Meets.contains(Other.Memory) || Other.Meets.contains(Memory)) &&
           Offset < Other.Offset + Other.Bytes && Other.Offset < Offset + Bytes;
  }
};

} // namespace

PreservedAnalyses PromiseMemoryPass::run(Module &, ModuleAnalysisManager &) {
  inlineAllocators(F);
  for (Instruction &I : instructions(F))
    if (calls(I, "malloc") && isa<ConstantInt>(I.getOperand(0)))
      cast<CallInst>(I).addRetAttr(Attribute::NonNull);
  return PreservedAnalyses::none();
}

Expected<uint64_t> placeInArena(Function &F) {
  std::vector<Array> Arrays;
  for (Instruction &I : instructions(F)) {
    if (calls(I, "free") && !calls(*I.getOperand(0), "malloc"))
      return createStringError("the life of an array cannot be followed");
    if (!calls(I, "malloc"))
      continue;
    if (const auto *Size = dyn_cast<ConstantInt>(I.getOperand(0))) {
      Arrays.push_back(
          {cast<CallInst>(&I), alignTo(Size->getZExtValue(), Alignment)});
      Arrays.back().findMeetings();
    }
  }
  sort(Arrays,
       [](const Array &A, const Array &B) { return A.Bytes > B.Bytes; });
  uint64_t Total = 0;
  for (auto [Place, Own] : enumerate(Arrays)) {
    ArrayRef<Array> Placed = ArrayRef(Arrays).take_front(Place);
    auto Collides = [&, &Own = Own](const Array &A) { return Own.collides(A); };
    while (const Array *Other =
               any_of(Placed, Collides) ? find_if(Placed, Collides) : nullptr)
      Own.Offset = Other->Offset + Other->Bytes;
    Total = std::max(Total, Own.Offset + Own.Bytes);
  }
  for (Array &Own : Arrays) {
    for (User *U : make_early_inc_range(Own.Memory->users()))
      if (frees(*U, *Own.Memory))
        cast<Instruction>(U)->eraseFromParent();
    IRBuilder<> B(Own.Memory);
    Own.Memory->replaceAllUsesWith(
        B.CreatePtrAdd(F.getArg(0), B.getInt64(Own.Offset)));
    Own.Memory->eraseFromParent();
  }
  return Total;
}

} // namespace polly_jit
