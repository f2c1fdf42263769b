// A region whose loops are not all affine is tried again, with those loops as
// parts of statements, or with gates.

#include "polly/extract/Extraction.h"

#include "polly/extract/LLVMVersions.h"
#include "polly/extract/Opcodes.h"
#include "polly/extract/control/CountAhead.h"
#include "polly/extract/prepare/Screen.h"
#include "polly/model/Gates.h"
#include "polly/model/Variation.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

static bool stores(const Loop *L) {
  return hasInstruction(*L, IsaPred<StoreInst>);
}

static bool holdsNoNest(const Loop &L) {
  return all_of(L, std::mem_fn(&Loop::isInnermost));
}

/// Whether the inner loop \p L computes, or it lies among innermost loops of
/// which one does.
static bool hasArithmeticNearby(const Loop &L) {
  const Loop &Around = *L.getParentLoop();
  return hasInstruction(L, isFloatArithmetic) ||
         (holdsNoNest(Around) && any_of(Around, [](const Loop *Own) {
            return hasInstruction(*Own, isFloatArithmetic);
          }));
}

/// One that stores must have arithmetic nearby to gain on, and no nest inside,
/// which may gain more by itself.
static bool fitsStatement(const Loop &L, const TargetLibraryInfo &TLI,
                          bool MayStore) {
  return !hasInstruction(L, [&](const Instruction &I) {
    return is_contained({Role::Sweep, Role::Allocation}, roleOf(I, TLI));
  }) && (!stores(&L) || (MayStore && hasArithmeticNearby(L) && holdsNoNest(L)));
}

/// The loops that must be part of their statements, so that \p Why is no
/// obstacle. Empty if that cannot help.
static SmallVector<const Loop *> loopsToAbsorb(const Reason &Why,
                                               const Region &R,
                                               const FunctionFacts &Facts,
                                               bool MayStore) {
  const Loop *L = Why.Cause && R.defines(Why.Cause)
                      ? Facts.LI.getLoopFor(Why.Cause->getParent())
                      : nullptr;
  if (!L || L == R.Parent)
    return {};
  SmallVector<const Loop *> Found;
  if (Why.Kind == ReasonKind::UnboundedAccess && !MayStore) {
    while (L->getParentLoop() != R.Parent)
      L = L->getParentLoop();
    Found.assign(L->begin(), L->end());
  } else if (L->getParentLoop() != R.Parent &&
             is_contained(
                 {ReasonKind::NonAffineBound, ReasonKind::DataDependentLoop,
                  ReasonKind::DataDependentExit, ReasonKind::UnknownBase},
                 Why.Kind)) {
    Found.push_back(L);
  }
  return all_of(Found,
                [&](const Loop *Own) {
                  return fitsStatement(*Own, Facts.TLI, MayStore);
                })
             ? Found
             : SmallVector<const Loop *>();
}

/// Whether a statement may take a loop that stores. Not beside another nest,
/// which is better planned by itself.
static bool hasLoopThatStores(const Region &R, const FunctionFacts &Facts) {
  const Loop *Nest = R.Parent;
  bool Found = false;
  for (const BasicBlock *Block : R.Blocks) {
    const Loop *L = Facts.LI.getLoopFor(Block);
    if (!L || L->getHeader() != Block)
      continue;
    if (!L->isInnermost() && std::exchange(Nest, L) != L->getParentLoop())
      return false;
    Found = Found || (L->getParentLoop() != R.Parent && stores(L) &&
                      fitsStatement(*L, Facts.TLI, /*MayStore=*/true));
  }
  return Found;
}

/// Whether a gated loop has two products that may be fused. LLVM pairs those in
/// the iterations left over from its vectors, and then fuses neither. The IR
/// would allow other bits, but programs on the reference BLAS keep theirs.
static bool gatesProductPair(const BoundScop &Modelled) {
  return any_of(Modelled.Model.Statements, [&](const Statement &S) {
    if (S.Gate == NoIndex)
      return false;
    std::vector<DimensionSet> Varies = findVariations(S, AccessTable(S));
    return count_if(zip(S.Operations, Varies), [&](const auto &Entry) {
             const auto &[Op, Along] = Entry;
             return Op.Code == Opcode::FMul &&
                    (Along & only(S.Loops.size() - 1)) &&
                    Modelled.IR.Computations[Op.Source]->hasAllowContract();
           }) > 1;
  });
}

static void findLoads(Value *V, const Region &R,
                      SmallVectorImpl<LoadInst *> &Found, unsigned Steps = 6) {
  if (!R.defines(V) || isa<PHINode>(V) || Steps == 0)
    return;
  if (auto *Load = dyn_cast<LoadInst>(V))
    return Found.push_back(Load);
  for (Value *Operand : cast<User>(V)->operand_values())
    findLoads(Operand, R, Found, Steps - 1);
}

/// The index that selects the entry of a table at which \p Load reads, if the
/// entries have room for a pointer and a length. Null for one before it.
static std::optional<const Value *> rowIndexOf(const LoadInst &Load) {
  constexpr unsigned SmallestEntry = 16;
  int64_t Offset = 0;
  const DataLayout &DL = Load.getDataLayout();
  const auto *Entry = dyn_cast<GetElementPtrInst>(
      GetPointerBaseWithConstantOffset(Load.getPointerOperand(), Offset, DL));
  if (!Entry ||
      DL.getTypeAllocSize(Entry->getSourceElementType()) < SmallestEntry)
    return std::nullopt;
  return Offset < 0 ? nullptr : Entry->getOperand(1);
}

/// The loads that give the end of the loop of \p Why, if that is the length of
/// a row, and the loop also walks other rows: those of a matrix, then.
static SmallVector<LoadInst *> lengthsOfMatrix(const Reason &Why,
                                               const Region &R,
                                               const FunctionFacts &Facts) {
  const auto *Test = dyn_cast_or_null<CondBrInst>(Why.Cause);
  SmallVector<LoadInst *> Ends;
  if (Why.Kind != ReasonKind::NonAffineBound || !Test)
    return {};
  findLoads(Test->getCondition(), R, Ends);
  erase_if(Ends, [](const LoadInst *End) { return !rowIndexOf(*End); });
  const Loop *L = Facts.LI.getLoopFor(Test->getParent());
  if (Ends.empty() || !L)
    return {};
  for (BasicBlock *Block : L->blocks())
    for (Instruction &I : *Block)
      if (isa<LoadInst, StoreInst>(I))
        if (auto *Row = dyn_cast<LoadInst>(
                getUnderlyingObject(getLoadStorePointerOperand(&I)));
            Row && rowIndexOf(*Row) && rowIndexOf(*Row) != rowIndexOf(*Ends[0]))
          return Ends;
  return {};
}

/// Adds to \p Given what may remove the obstacle \p Why. Loops that store
/// become parts of statements if \p MayStore, and otherwise get gates.
static bool concede(Concessions &Given, const Reason &Why, bool MayStore,
                    const Region &R, const FunctionFacts &Facts,
                    const Options &Opts) {
  bool IsCompound = allowsCompoundStatements(Opts, Reader::Optimizer);
  if (SmallVector<LoadInst *> Ends = lengthsOfMatrix(Why, R, Facts);
      !MayStore && !Ends.empty() && !is_contained(Given.RowLengths, Ends[0])) {
    append_range(Given.RowLengths, Ends);
    return true;
  }
  if (Why.Kind == ReasonKind::ImpossibleAssumption && Why.Cause &&
      isa<LoadInst, StoreInst, MemIntrinsic>(Why.Cause))
    return !std::exchange(Given.JoinsViews, true);
  if (std::optional<ExitSlice> Slice =
          isa_and_present<CondBrInst>(Why.Cause) && !Given.Counted.Of
              ? findExitSlice(R, Facts)
              : std::nullopt;
      Slice && is_contained(Slice->Steps, Why.Cause)) {
    Given.Counted = std::move(*Slice);
    return true;
  }
  size_t Before = Given.OwnLoops.size();
  for (const Loop *L : loopsToAbsorb(Why, R, Facts, MayStore))
    if (IsCompound && none_of(Given.OwnLoops, [&](const Loop *Own) {
          return Own->contains(L);
        }))
      Given.OwnLoops.push_back(L);
  if (Given.OwnLoops.size() > Before)
    return true;
  if (MayStore || !Why.Cause)
    return false;
  if (Why.Kind == ReasonKind::DataDependentLoop)
    return !std::exchange(Given.HasGates, true);
  if (Why.Kind == ReasonKind::UnboundedAccess)
    return Before > 0 && !std::exchange(Given.PrefersRanges, true);
  // Such loads check themselves, which only arithmetic repays.
  return IsCompound && isa<LoadInst>(Why.Cause) &&
         is_contained({ReasonKind::UnknownBase, ReasonKind::NonAffineBound},
                      Why.Kind) &&
         any_of(R.Blocks,
                [](const BasicBlock *Block) {
                  return any_of(*Block, isFloatArithmetic);
                }) &&
         !std::exchange(Given.FollowsPointers, true);
}

static std::optional<BoundScop>
extractAround(Reason Why, bool MayStore, const Region &R,
              const FunctionFacts &Facts, isl_ctx *Ctx, const Options &Opts) {
  constexpr unsigned MostRetries = 6;
  Concessions Given;
  for (unsigned Retries = 0; Retries < MostRetries && !failed(Ctx) &&
                             concede(Given, Why, MayStore, R, Facts, Opts);
       ++Retries) {
    Result<BoundScop> Wider =
        extractWith(Given, R, Facts, Ctx, Opts, Reader::Optimizer);
    if (!Wider)
      Why = Wider.reason();
    else if (Given.HasGates && (gatesProductPair(*Wider) ||
                                !openGates(Wider->Model) || failed(Ctx)))
      break;
    else
      return std::move(*Wider);
  }
  return std::nullopt;
}

Result<BoundScop> extractScop(const Region &R, const FunctionFacts &Facts,
                              isl_ctx *Ctx, const Options &Opts, Reader For) {
  Budget Limit(Ctx, Opts.AnalysisBudget);
  Result<BoundScop> Whole = extractWith({}, R, Facts, Ctx, Opts, For);
  if (Whole || For != Reader::Optimizer || !Opts.AllowDataConditions)
    return Whole;
  bool MayGainByStores = hasLoopThatStores(R, Facts);
  // Gates must be open nearly always, and are for the sake of packed kernels.
  unsigned Outside = R.Parent ? R.Parent->getLoopDepth() : 0;
  bool IsDeep = any_of(R.Blocks, [&](const BasicBlock *Block) {
    return Facts.LI.getLoopDepth(Block) > Outside + 2;
  });
  bool StoresFirst =
      !IsDeep && Whole.reason().Kind == ReasonKind::DataDependentLoop;
  for (bool MayStore : {StoresFirst, !StoresFirst}) {
    if (std::optional<BoundScop> Wider =
            !MayStore || MayGainByStores
                ? extractAround(Whole.reason(), MayStore, R, Facts, Ctx, Opts)
                : std::nullopt) {
      Wider->Obstacle = Whole.reason();
      return std::move(*Wider);
    }
  }
  return Whole;
}

} // namespace polly
