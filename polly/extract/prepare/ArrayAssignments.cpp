#include "polly/extract/prepare/ArrayAssignments.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

#include <map>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace polly {
namespace {

/// A descriptor that is filled for one call.
class Assignment {
public:
  explicit Assignment(CallInst &Call) : Call(Call) {}

  bool read(const DominatorTree &DT, const LoopInfo &LI) {
    if (!addStores(*Call.getArgOperand(1)) ||
        !all_of(Stores, [&](const auto &Entry) {
          return DT.dominates(Entry.second, &Call) &&
                 LI.getLoopFor(Entry.second->getParent()) ==
                     LI.getLoopFor(Call.getParent());
        }))
      return false;
    // With nothing extra, its type is an intrinsic one, and its memory the
    // heap's.
    if (!has(Base, 64) || !isNoAliasCall(valueOf(Base)) ||
        !has(ElementBytes, 64) || !has(TypeCode, 8) || !has(Extra, 8) ||
        !match(valueOf(Extra), m_Zero()) || !has(Rank, 8) ||
        !match(valueOf(Rank), m_ConstantInt(Dimensions)))
      return false;
    return Dimensions > 0 && Dimensions <= MostDimensions &&
           all_of(seq<int64_t>(Dimensions), [&](int64_t D) {
             return has(Extent + D * DimensionBytes, 64) &&
                    has(Stride + D * DimensionBytes, 64);
           });
  }

  void expand() {
    IRBuilder<> B(&Call);
    auto InTarget = [&](int64_t Offset) {
      return B.CreateLoad(valueOf(Offset)->getType(),
                          B.CreateConstInBoundsGEP1_64(
                              B.getInt8Ty(), Call.getArgOperand(0), Offset));
    };
    Value *To = InTarget(Base), *Conforms = B.CreateIsNotNull(To),
          *Bytes = valueOf(ElementBytes);
    auto Need = [&](Value *Test) {
      Conforms = B.CreateLogicalAnd(Conforms, Test);
    };
    for (Field Own : {ElementBytes, Rank, TypeCode})
      Need(B.CreateICmpEQ(InTarget(Own), valueOf(Own)));
    for (int64_t D : seq<int64_t>(Dimensions)) {
      int64_t Place = D * DimensionBytes;
      Need(B.CreateICmpSGT(valueOf(Extent + Place), B.getInt64(0)));
      Need(B.CreateICmpEQ(InTarget(Extent + Place), valueOf(Extent + Place)));
      Need(B.CreateICmpEQ(InTarget(Stride + Place), Bytes));
      Need(B.CreateICmpEQ(valueOf(Stride + Place), Bytes));
      Bytes = B.CreateMul(Bytes, valueOf(Extent + Place));
    }
    Instruction *Usual = nullptr, *Rare = nullptr;
    SplitBlockAndInsertIfThenElse(
        Conforms, Call.getIterator(), &Usual, &Rare,
        MDBuilder(B.getContext()).createLikelyBranchWeights());
    B.SetInsertPoint(Usual);
    B.CreateMemMove(To, Align(), valueOf(Base), Align(), Bytes);
    for (StoreInst *Store : make_second_range(Stores))
      Store->moveBefore(Rare->getIterator());
    Call.moveBefore(Rare->getIterator());
  }

private:
  /// Offsets in a descriptor, as flang's ISO_Fortran_binding.h has them.
  enum Field : uint8_t {
    Base = 0,
    ElementBytes = 8,
    Rank = 20,
    TypeCode = 21,
    Extra = 23,
    Extent = 32,
    Stride = 40
  };
  static constexpr int64_t DimensionBytes = 24, MostDimensions = 7;

  bool addStores(Value &Pointer) {
    return all_of(Pointer.uses(), [&](Use &U) {
      if (isa<GetElementPtrInst>(U.getUser()))
        return addStores(*U.getUser());
      auto *Store = dyn_cast<StoreInst>(U.getUser());
      if (!Store)
        return &U == &Call.getArgOperandUse(1);
      int64_t Offset = 0;
      return Store->isSimple() && U.getOperandNo() == 1 &&
             isa<AllocaInst>(GetPointerBaseWithConstantOffset(
                 &Pointer, Offset, Call.getDataLayout())) &&
             Stores.emplace(Offset, Store).second;
    });
  }

  Value *valueOf(int64_t Offset) const {
    return Stores.at(Offset)->getValueOperand();
  }
  bool has(int64_t Offset, unsigned Bits) const {
    return Stores.count(Offset) &&
           (Offset == Base ? valueOf(Offset)->getType()->isPointerTy()
                           : valueOf(Offset)->getType()->isIntegerTy(Bits));
  }

  CallInst &Call;
  std::map<int64_t, StoreInst *> Stores;
  uint64_t Dimensions = 0;
};

} // namespace

bool isArrayAssignment(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && Call->getCalledFunction() &&
         Call->getCalledFunction()->getName() == "_FortranAAssign" &&
         Call->arg_size() == 4 && Call->use_empty() &&
         Call->getArgOperand(0)->getType()->isPointerTy() &&
         isa<AllocaInst>(Call->getArgOperand(1));
}

bool expandArrayAssignments(const LoopInfo &LI, const DominatorTree &DT) {
  std::vector<Assignment> Found;
  for (const Loop *L : LI)
    for (BasicBlock *Block : L->blocks())
      for (Instruction &I : make_filter_range(*Block, isArrayAssignment))
        if (!Found.emplace_back(cast<CallInst>(I)).read(DT, LI))
          Found.pop_back();
  for (Assignment &Own : Found)
    Own.expand();
  return !Found.empty();
}

} // namespace polly
