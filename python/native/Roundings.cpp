#include "python/native/Roundings.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include <map>
#include <set>

using namespace llvm;

namespace polly_jit {
namespace {

/// Hashes expressions of floats. It ignores what LLVM's passes are free to
/// change: signs, the order of operands, lanes and addresses within a buffer.
class Expressions {
public:
  Expressions(Module &M, bool TellsBuffers) : TellsBuffers(TellsBuffers) {
    for (Function &F : M)
      if (!F.isDeclaration())
        for (BasicBlock *Block : ReversePostOrderTraversal(&F))
          for (Instruction &I : *Block)
            add(I);
  }

  size_t hashOf(const Value *V) const {
    const APFloat *Known = nullptr;
    if (match(V, PatternMatch::m_APFloatAllowPoison(Known)))
      return hash_value(abs(*Known));
    auto Found = Hashes.find(V);
    return Found == Hashes.end() ? Unknown : Found->second;
  }

  std::vector<Instruction *> Sums;

private:
  static constexpr size_t Unknown = 1;

  void add(Instruction &I) {
    if (!I.getType()->isFPOrFPVectorTy())
      return;
    if (isSum(I))
      Sums.push_back(&I);
    size_t Hash = I.mayReadFromMemory() ? hashOfRead(I) : hashOfOperation(I);
    Hashes[&I] = Hash;
  }

  /// A kernel loads the address of each buffer from a table.
  size_t hashOfRead(const Instruction &I) const {
    if (!TellsBuffers || !I.getOperand(0)->getType()->isPtrOrPtrVectorTy())
      return Unknown;
    const Value *Pointer = I.getOperand(0);
    const auto *Buffer =
        dyn_cast<LoadInst>(Pointer->getType()->isVectorTy()
                               ? getUnderlyingObject(Pointer)
                               : getUnderlyingObjectAggressive(Pointer));
    int64_t Place = 0;
    if (!Buffer)
      return Unknown;
    GetPointerBaseWithConstantOffset(Buffer->getPointerOperand(), Place,
                                     I.getDataLayout());
    return hash_value(Place);
  }

  size_t hashOfOperation(const Instruction &I) const {
    SmallVector<size_t, 3> Operands;
    for (const Value *Operand : I.operand_values())
      if (Operand->getType()->isFPOrFPVectorTy() && !isa<UndefValue>(Operand))
        Operands.push_back(hashOf(Operand));
    if (Operands.empty())
      return Unknown;
    if (isa<PHINode, SelectInst, UnaryOperator, FreezeInst, ExtractElementInst,
            InsertElementInst, ShuffleVectorInst>(I))
      return all_equal(Operands) ? Operands[0] : Unknown;
    if (isSum(I) || I.isCommutative())
      sort(Operands);
    const auto *Call = dyn_cast<IntrinsicInst>(&I);
    return hash_combine(isSum(I) ? unsigned(Instruction::FAdd) : I.getOpcode(),
                        Call ? Call->getIntrinsicID() : 0,
                        hash_combine_range(Operands));
  }

  bool TellsBuffers;
  DenseMap<const Value *, size_t> Hashes;
};

/// From the hash of each sum to that of the product that it takes in, or to 0.
using Roundings = std::map<size_t, size_t>;

std::optional<Roundings> roundingsOf(const Expressions &Own,
                                     const Fusions &Fused) {
  Roundings Found;
  for (Instruction *Sum : Own.Sums) {
    const auto *Side = Fused.find(Sum);
    size_t Product =
        Side == Fused.end() ? 0 : Own.hashOf(Sum->getOperand(Side->second));
    if (Found.try_emplace(Own.hashOf(Sum), Product).first->second != Product)
      return std::nullopt;
  }
  return Found;
}

/// Nothing unless \p Own has just the sums of \p Known.
std::optional<Fusions> fusionsOf(const Expressions &Own,
                                 const Roundings &Known) {
  std::set<size_t> Seen, Products(make_second_range(Known).begin(),
                                  make_second_range(Known).end());
  // Where LLVM resolves the choice, the product may be fused.
  auto MayBeProduct = [&](const Value *V) {
    return isa<PHINode, SelectInst>(V) &&
           any_of(cast<User>(V)->operand_values(), [&](const Value *Choice) {
             return Products.count(Own.hashOf(Choice));
           });
  };
  Fusions Fused;
  for (Instruction *Sum : Own.Sums) {
    auto Found = Known.find(Own.hashOf(Sum));
    if (Found == Known.end() || any_of(Sum->operand_values(), MayBeProduct))
      return std::nullopt;
    Seen.insert(Found->first);
    if (Found->second == 0)
      continue;
    unsigned Side = Own.hashOf(Sum->getOperand(1)) == Found->second;
    if (Own.hashOf(Sum->getOperand(1 - Side)) == Found->second ||
        !match(Sum->getOperand(Side),
               m_FMul(PatternMatch::m_Value(), PatternMatch::m_Value())))
      return std::nullopt;
    Fused[Sum] = Side;
  }
  return Seen.size() == Known.size() ? std::optional(Fused) : std::nullopt;
}

bool callsLibrary(const CallInst &Call) {
  return is_contained({Intrinsic::not_intrinsic, Intrinsic::sin, Intrinsic::cos,
                       Intrinsic::tan, Intrinsic::pow, Intrinsic::atan2,
                       Intrinsic::log},
                      Call.getIntrinsicID()) &&
         Call.getCalledFunction() && Call.getCalledFunction()->isDeclaration();
}

/// Whether \p V depends on more than counters and constants.
bool dependsOnBuffer(Value *V) {
  SetVector<Value *> Sources;
  Sources.insert(V);
  for (size_t Next = 0; Next < Sources.size(); ++Next)
    if (auto *I = dyn_cast<Instruction>(Sources[Next]))
      Sources.insert_range(I->operand_values());
  return any_of(Sources, IsaPred<LoadInst>);
}

/// LLVM's own result for `sin(0.1)` or `pow(x, 2)` is not the C library's. So
/// it must learn no argument from another kernel. False if XLA may have known
/// one.
bool hideArguments(Function &F) {
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallInst>(&I);
    if (!Call || !Call->getType()->isFloatingPointTy() || !callsLibrary(*Call))
      continue;
    for (Use &Argument : Call->args()) {
      if (isa<Constant>(Argument))
        continue;
      if (!dependsOnBuffer(Argument))
        return false;
      IRBuilder<> B(Call);
      auto *Zero =
          F.getParent()->getOrInsertGlobal("polly_jit.zero", B.getInt64Ty());
      Type *Bits = B.getIntNTy(Argument->getType()->getScalarSizeInBits());
      Argument = B.CreateBitCast(B.CreateXor(B.CreateBitCast(Argument, Bits),
                                             B.CreateLoad(Bits, Zero)),
                                 Argument->getType());
    }
  }
  return true;
}

} // namespace

Error copyRoundings(Module &From, MemoryBufferRef Object,
                    TargetMachine &Machine, Module &To) {
  Expected<Fusions> Traced = traceFusions(From, Object, Machine);
  if (!Traced)
    return Traced.takeError();
  // Without buffers, a choice among them is the same once LLVM has resolved it.
  for (bool TellsBuffers : {true, false}) {
    std::optional<Roundings> Known = roundingsOf({From, TellsBuffers}, *Traced);
    if (std::optional<Fusions> Fused =
            Known ? fusionsOf({To, TellsBuffers}, *Known) : std::nullopt) {
      fuse(*Fused);
      return all_of(To, hideArguments) ? Error::success() : unclearBits();
    }
  }
  return unclearBits();
}

} // namespace polly_jit
