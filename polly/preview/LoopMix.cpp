#include "polly/preview/LoopMix.h"

#include "polly/extract/MathCalls.h"
#include "polly/extract/Opcodes.h"
#include "polly/machine/Calibration.h"
#include "polly/preview/Excerpt.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/IR/ProfDataUtils.h"
#include <cmath>

using namespace llvm;

namespace polly {

static bool readsData(const Value *V, const Loop &L, unsigned Steps = 6) {
  const auto *I = dyn_cast<Instruction>(V);
  return I && L.contains(I) && Steps > 0 &&
         (I->mayReadFromMemory() || I->getType()->isFloatingPointTy() ||
          any_of(I->operand_values(), [&](const Value *Operand) {
            return readsData(Operand, L, Steps - 1);
          }));
}

static CostClass slowestIn(const BasicBlock &Block,
                           const TargetLibraryInfo &TLI) {
  CostClass Slowest = CostClass::Free;
  for (const Instruction &I : Block)
    Slowest =
        std::max(Slowest, infoOf(opcodeOf(I, TLI).value_or(Opcode::None)).Cost);
  return Slowest;
}

void guessBranchWeights(Function &F, FunctionAnalysisManager &FAM,
                        Hopes Allowed) {
  const auto &LI = FAM.getResult<LoopAnalysis>(F);
  const auto &Joins = FAM.getResult<PostDominatorTreeAnalysis>(F);
  const auto &TLI = FAM.getResult<TargetLibraryAnalysis>(F);
  constexpr uint32_t Rare = 1, Seldom = 100, Mostly = 2000;
  constexpr auto Usually =
      static_cast<uint32_t>(Mostly * TakenShare / (1 - TakenShare));
  // Without trials, a plan must also win if data always skips the slow work.
  auto WeightOf = [&](const BasicBlock &Block) {
    CostClass Slowest = slowestIn(Block, TLI);
    bool IsMath = any_of(Block, [&](const Instruction &I) {
      return mathFunctionOf(I, TLI) != MathFunction::Other;
    });
    if (Slowest < CostClass::FloatDivide)
      return Mostly;
    return (IsMath ? Allowed.MathCalls
                   : Slowest == CostClass::FloatDivide && Allowed.Divisions)
               ? Usually
               : Rare;
  };
  for (BasicBlock &Block : F) {
    Instruction *Branch = Block.getTerminator();
    const Loop *L = LI.getLoopFor(&Block);
    if (!L || L->isLoopExiting(&Block) || Branch->getNumSuccessors() != 2 ||
        isa<SwitchInst>(Branch) || hasBranchWeightMD(*Branch))
      continue;
    const auto *Test = dyn_cast<ICmpInst>(Branch->getOperand(0));
    bool IsOnData = readsData(Branch->getOperand(0), *L);
    SmallVector<uint32_t, 2> Weights;
    for (auto [Place, Next] : enumerate(successors(&Block))) {
      bool Skips = Joins.dominates(Next, &Block);
      bool IsExact = Test && Test->isEquality() &&
                     (Test->getPredicate() == CmpInst::ICMP_EQ) == (Place == 0);
      if (IsOnData)
        Weights.push_back(Skips ? Mostly : WeightOf(*Next));
      else
        Weights.push_back(
            (Test && Test->isEquality() ? IsExact : Skips) ? Seldom : Mostly);
    }
    setBranchWeights(*Branch, Weights, /*IsExpected=*/false);
  }
}

/// Whether \p I is such a product, or adds one.
static bool isNarrowProduct(const Instruction &I) {
  using namespace PatternMatch;
  auto Product = m_Mul(m_ZExtOrSExt(m_Value()), m_ZExtOrSExt(m_Value()));
  return I.getType()->isIntOrIntVectorTy(32) &&
         match(&I, m_CombineOr(Product, m_c_Add(Product, m_Value())));
}

static ValueShape shapeOf(const Type *T) {
  const auto *Vector = dyn_cast<VectorType>(T);
  unsigned Bits = T->isPtrOrPtrVectorTy() ? 64 : T->getScalarSizeInBits();
  return {Vector ? Vector->getElementCount().getKnownMinValue() : 1,
          std::max(Bits / 8, 1U), T->isFPOrFPVectorTy()};
}

namespace {

class LoopReader {
public:
  LoopReader(Loop &L, FunctionAnalysisManager &FAM, const Target &Machine)
      : L(L), FAM(FAM), F(*L.getHeader()->getParent()), Machine(Machine),
        LI(FAM.getResult<LoopAnalysis>(F)),
        SE(FAM.getResult<ScalarEvolutionAnalysis>(F)),
        TLI(FAM.getResult<TargetLibraryAnalysis>(F)),
        Frequencies(FAM.getResult<BlockFrequencyAnalysis>(F)) {}

  std::optional<CompiledLoop> run() {
    Made.FixedTrips = SE.getSmallConstantTripCount(&L);
    Made.Body.Other = 1;
    SmallPtrSet<const Value *, 16> Hoisted = hoistedAfterUnrolling();
    for (BasicBlock *Block : L.blocks())
      if (LI.getLoopFor(Block) == &L)
        for (Instruction &I : *Block)
          Made.Body.add(mixOf(I), Hoisted.contains(&I) ? 0 : shareOf(Block));
    if (L.isInnermost())
      findRecurrence();
    for (Loop *Inner : L)
      if (!getOptionalIntLoopAttribute(Inner, NumberProperty))
        addOwnLoop(*Inner);
    if (any_of(L.getHeader()->phis(), [&](const PHINode &Phi) {
          const Value *Next = Phi.getIncomingValueForBlock(L.getLoopLatch());
          return Phi.getType()->isVectorTy() && isa<Instruction>(Next) &&
                 any_of(Next->users(), [&](const User *U) {
                   return !L.contains(cast<Instruction>(U));
                 });
        }))
      Made.StartCycles = LaneSumCycles;
    Made.Iterations = getIntLoopAttribute(&L, IterationsProperty, 1);
    Made.NeedsUnitStrides =
        Made.Iterations > 1 && getBooleanLoopAttribute(&L, UnitStrideProperty);
    // A stride in bytes is never the 1 that LLVM bets on.
    if (Made.Iterations == 0 || (Made.NeedsUnitStrides && Gathers))
      return std::nullopt;
    return Made;
  }

private:
  /// LLVM unrolls a loop of a few vectors. What follows from its counter alone
  /// then leaves the loop around it.
  SmallPtrSet<const Value *, 16> hoistedAfterUnrolling() const {
    constexpr size_t UnrolledSize = 300;
    SmallPtrSet<const Value *, 16> Found;
    if (!L.getParentLoop() || L.getNumBlocks() != 1 || Made.FixedTrips == 0 ||
        Made.FixedTrips * L.getHeader()->size() > UnrolledSize)
      return Found;
    for (const Instruction &I : *L.getHeader()) {
      BinaryOperator *Next = nullptr;
      Value *Start = nullptr, *Step = nullptr;
      if (const auto *Phi = dyn_cast<PHINode>(&I);
          Phi ? matchSimpleRecurrence(Phi, Next, Start, Step) &&
                    isa<Constant>(Start) && isa<Constant>(Step)
              : !I.isTerminator() && !I.mayReadOrWriteMemory() &&
                    all_of(I.operand_values(), [&](const Value *V) {
                      return Found.contains(V) ||
                             L.getParentLoop()->isLoopInvariant(V);
                    }))
        Found.insert(&I);
    }
    return Found;
  }

  /// For a loop that is part of a statement.
  void addOwnLoop(Loop &Inner) {
    std::optional<CompiledLoop> Form =
        Inner.getLoopLatch() ? LoopReader(Inner, FAM, Machine).run()
                             : std::nullopt;
    if (!Form)
      return;
    bool IsRemainder =
        Form->Iterations == 1 &&
        getBooleanLoopAttribute(&Inner, "llvm.loop.isvectorized");
    double Trips = IsRemainder
                       ? EpilogueLanes / 2
                       : OwnLoopTrips / static_cast<double>(Form->Iterations);
    // A short chain overlaps with that of the next entry.
    double Overlap = std::max(1.0, ChainWindows * Machine.Core.Window /
                                       (Form->Body.count() * Trips + 1));
    double Slow = Form->Body.SlowCycles;
    Form->Body.SlowCycles = std::max(Slow, Form->Recurrence);
    Made.DoubtfulCycles += Trips * (Form->Body.SlowCycles -
                                    std::max(Slow, Form->Recurrence / Overlap));
    Made.Body.add(Form->Body, Trips);
    append_range(Made.VectorCalls, Form->VectorCalls);
    Made.Mispredictions += Trips * Form->Mispredictions;
    Made.OwnLoopDepth = std::max(Made.OwnLoopDepth, Form->OwnLoopDepth + 1);
  }

  double shareOf(const BasicBlock *Block) const {
    auto Of = [&](const BasicBlock *Own) {
      return static_cast<double>(Frequencies.getBlockFreq(Own).getFrequency());
    };
    return std::min(Of(Block) / std::max(Of(L.getHeader()), 1.0), 1.0);
  }

  InstructionMix mixOfAccess(const Type *T, bool IsStore, bool IsGather) {
    InstructionMix Mix;
    ValueShape Shape = shapeOf(T);
    Gathers |= IsGather;
    (IsStore ? Mix.Stores : Mix.Loads) =
        IsGather ? Shape.Lanes * Machine.Core.GatherCost
                 : accessesFor(Shape, /*IsAligned=*/false, Machine);
    Mix.Arithmetic = IsGather ? Mix.count() : 0;
    return Mix;
  }

  std::optional<InstructionMix> mixOfIntrinsic(const IntrinsicInst &Call) {
    Intrinsic::ID ID = Call.getIntrinsicID();
    if (ID == Intrinsic::masked_load || ID == Intrinsic::masked_gather)
      return mixOfAccess(Call.getType(), false, ID == Intrinsic::masked_gather);
    InstructionMix Mix;
    if (ID == Intrinsic::masked_store || ID == Intrinsic::masked_scatter) {
      Mix.add(mixOfAccess(Call.getArgOperand(0)->getType(), true,
                          ID == Intrinsic::masked_scatter),
              MaskedStoreCost);
    } else if (const auto *Sweep = dyn_cast<MemIntrinsic>(&Call)) {
      const auto *Bytes = dyn_cast<ConstantInt>(Sweep->getLength());
      Mix.SlowCycles = Bytes ? 0 : OutlineCycles;
      Mix.Stores = Bytes ? static_cast<double>(Bytes->getZExtValue()) /
                               Machine.VectorBytes
                         : 0;
    } else if (Call.arg_size() > 0 && !Call.getType()->isVectorTy() &&
               Call.args().end()[-1]->getType()->isVectorTy()) {
      Mix.Arithmetic =
          2 * std::log2(shapeOf(Call.args().end()[-1]->getType()).Lanes);
    } else if (!Call.getType()->isVoidTy()) {
      return std::nullopt;
    }
    return Mix;
  }

  /// Strength reduction leaves little of it, and a comparison is part of its
  /// branch.
  bool isFree(Instruction &I) {
    if (I.getType()->isVectorTy())
      return false;
    if (isa<PHINode, GetElementPtrInst, TruncInst, ExtractValueInst>(I) ||
        (isa<ICmpInst>(I) && I.hasOneUse() && I.user_back()->isTerminator()))
      return true;
    return I.getType()->isIntegerTy() && !I.getType()->isIntegerTy(1) &&
           SE.getLoopDisposition(SE.getSCEV(&I), &L) !=
               ScalarEvolution::LoopVariant;
  }

  /// A branch on data that only skips cheap work is taken to be predictable.
  double mispredictionsOf(const Instruction &Branch) const {
    auto IsOwn = [](const BasicBlock *Next) {
      return Next->getSinglePredecessor() != nullptr;
    };
    // A division has to start anew.
    if (any_of(successors(&Branch), [&](const BasicBlock *Next) {
          return IsOwn(Next) && slowestIn(*Next, TLI) == CostClass::FloatDivide;
        }))
      return MispredictionCycles +
             (1 - TakenShare) * Machine.Core.DivideLatency;
    return all_of(successors(&Branch), IsOwn) ? ForkMispredictionCycles : 0;
  }

  InstructionMix mixOf(Instruction &I) {
    if (isa<LoadInst, StoreInst>(I))
      return mixOfAccess(getLoadStoreType(&I), isa<StoreInst>(I), false);
    if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
      if (std::optional<InstructionMix> Own = mixOfIntrinsic(*Call))
        return *Own;
    InstructionMix Mix;
    if (I.isTerminator()) {
      Mix.Other = I.getNumSuccessors() > 1;
      if (Mix.Other > 0 && !L.isLoopExiting(I.getParent()) &&
          readsData(I.getOperand(0), L))
        Made.Mispredictions += shareOf(I.getParent()) * mispredictionsOf(I);
    } else if (isa<InsertElementInst, ExtractElementInst>(I)) {
      const auto *Lane = dyn_cast<Constant>(I.operands().end()[-1]);
      Mix.Arithmetic = !Lane || !Lane->isNullValue();
      Gathers |= Mix.Arithmetic > 0;
    } else if (const auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I)) {
      Mix.Arithmetic =
          Shuffle->isZeroEltSplat() ? 0 : shapeOf(I.getType()).parts(Machine);
    } else if (!isa<PHINode>(I) && !isFree(I)) {
      ValueShape Shape =
          shapeOf((isa<CmpInst>(I) ? I.getOperand(0) : &I)->getType());
      MathCall Math{mathFunctionOf(I, TLI)};
      if (const auto *Call = dyn_cast<CallInst>(&I);
          Call && Shape.Lanes > 1 && Call->getCalledFunction()) {
        StringRef Name = Call->getCalledFunction()->getName();
        Made.VectorCalls.emplace_back(Name, Shape.Lanes);
        // The back end finds the library's function for an intrinsic.
        if (!isa<IntrinsicInst>(Call) ||
            TLI.isFunctionVectorizable(scalarNameOf(*Call),
                                       ElementCount::getFixed(Shape.Lanes)))
          Math.Lanes = MathLanes::Library;
      }
      // The back end multiplies and adds narrow integers in pairs.
      Mix.add(polly::mixOf(codeOf(I), Shape, Machine, Math),
              Shape.Lanes > 1 && isNarrowProduct(I) ? 0.5 : 1);
    }
    return Mix;
  }

  Opcode codeOf(const Instruction &I) const {
    return opcodeOf(I, TLI).value_or(isa<CallInst>(I) && !isa<IntrinsicInst>(I)
                                         ? Opcode::PureCall
                                         : Opcode::Add);
  }

  void findRecurrence() {
    constexpr double Negligible = 0.1;
    LoopBlocksRPO Order(&L);
    Order.perform(&LI);
    DenseMap<const Value *, double> Ready, Stored;
    // Of a modelled loop, the model knows what passes through memory.
    bool IsOwn = !getOptionalIntLoopAttribute(&L, NumberProperty);
    for (unsigned Turn = 0; Turn < 3; ++Turn) {
      Made.Recurrence = 0;
      for (BasicBlock *Block : Order) {
        for (Instruction &I : *Block) {
          double Time = 0;
          for (const Value *Operand : I.operand_values())
            Time = std::max(Time, Ready.lookup(Operand));
          if (!isa<PHINode>(I) && shareOf(Block) > Negligible && !isFree(I))
            Time += latencyOf(codeOf(I), Machine.Core);
          const Value *Cell = getLoadStorePointerOperand(&I);
          bool IsCell = IsOwn && Cell && L.isLoopInvariant(Cell);
          if (IsCell && isa<StoreInst>(I))
            Stored[Cell] = Time;
          else if (IsCell)
            Time = std::max(Time, Stored.lookup(Cell));
          // The back end makes a branch of a choice that a recurrence waits
          // for.
          if (Turn == 2 && I.getType()->isIntegerTy() &&
              isa<SelectInst, MinMaxIntrinsic>(I) &&
              Time > Ready.lookup(&I) + 1)
            Made.Mispredictions += MispredictionCycles * shareOf(Block);
          if (IsCell || (isa<PHINode>(I) && Block == L.getHeader()))
            Made.Recurrence =
                std::max(Made.Recurrence, Time - Ready.lookup(&I));
          Ready[&I] = Time;
        }
      }
    }
  }

  Loop &L;
  FunctionAnalysisManager &FAM;
  Function &F;
  const Target &Machine;
  LoopInfo &LI;
  ScalarEvolution &SE;
  const TargetLibraryInfo &TLI;
  const BlockFrequencyInfo &Frequencies;
  CompiledLoop Made;
  bool Gathers = false;
};

} // namespace

std::optional<CompiledLoop> describeLoop(Loop &L, FunctionAnalysisManager &FAM,
                                         const Target &Machine) {
  return LoopReader(L, FAM, Machine).run();
}

} // namespace polly
