#include "polly/driver/SelfTime.h"

#include "polly/driver/Nests.h"
#include "polly/driver/Places.h"
#include "polly/emit/Probes.h"
#include "polly/emit/Version.h"
#include "polly/exchange/Phrases.h"
#include "polly/extract/LLVMVersions.h"
#include "polly/extract/Library.h"
#include "polly/extract/Markers.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace polly {

static double tripsOf(const Loop &L, bool HasProfile) {
  constexpr double Unknown = 100;
  if (std::optional<unsigned> Seen =
          HasProfile ? getLoopEstimatedTripCount(const_cast<Loop *>(&L))
                     : std::nullopt)
    return *Seen;
  SmallVector<BasicBlock *> Exiting;
  L.getExitingBlocks(Exiting);
  for (BasicBlock *Block : Exiting) {
    const auto *Branch = dyn_cast<CondBrInst>(Block->getTerminator());
    const auto *Test =
        Branch ? dyn_cast<ICmpInst>(Branch->getCondition()) : nullptr;
    if (const APInt *End = nullptr;
        Test && match(Test->getOperand(1), m_APInt(End)) && End->sgt(1))
      return End->roundToDouble();
  }
  return Unknown;
}

static double workOf(const Loop &L, bool HasProfile) {
  double Work = 0;
  for (const BasicBlock *Block : L.blocks())
    if (none_of(L, [&](const Loop *Inner) { return Inner->contains(Block); }))
      Work += static_cast<double>(Block->size());
  for (const Loop *Inner : L)
    if (!isVersioned(Inner))
      Work += workOf(*Inner, HasProfile);
  return Work * tripsOf(L, HasProfile);
}

double estimateWork(const Loop &L, const Function &Host) {
  constexpr double Endless = 1e30;
  const MDNode *Profile = Host.getMetadata(LLVMContext::MD_prof);
  const auto *Calls =
      Profile && Profile->getNumOperands() > 1
          ? mdconst::dyn_extract<ConstantInt>(Profile->getOperand(1))
          : nullptr;
  double Work = workOf(L, Calls);
  for (const Loop *Outer = L.getParentLoop(); Outer;
       Outer = Outer->getParentLoop())
    Work *= tripsOf(*Outer, Calls);
  return std::min(Calls ? Work * Calls->getValue().roundToDouble() : Work,
                  Endless);
}

namespace {

class Stopwatches {
public:
  Stopwatches(Module &M, const Journal &Log) : Library(M.getTargetTriple()) {
    for (const NestReport &Nest : Log.nests())
      if (!Nest.isOptimized() && Nest.Line != 0)
        Nests[{Nest.File, Nest.Line, Nest.Column}].push_back(&Nest);
  }

  bool addTo(Function &F) {
    DominatorTree DT(F);
    LoopInfo LI(DT);
    std::vector<std::pair<Loop *, const NestReport *>> Timed;
    for (Loop *L : LI)
      collect(*L, nullptr, Timed);
    for (auto [L, Nest] : Timed) {
      if (!L->getLoopPreheader())
        InsertPreheaderForLoop(L, &DT, &LI, nullptr, /*PreserveLCSSA=*/false);
      formDedicatedExitBlocks(L, &DT, &LI, nullptr, /*PreserveLCSSA=*/false);
      if (L->getLoopPreheader() && L->hasDedicatedExits())
        probeLoop(*L, placeOf(*Nest));
    }
    if (!Timed.empty())
      dropStaleAttributes(F, {});
    return !Timed.empty();
  }

private:
  /// A loop that was inlined may have a verdict only in its callee.
  const NestReport *verdictOn(const Loop &L) const {
    DebugLoc Start = startOf(L);
    auto Found = Start ? Nests.find({Start->getFilename(), Start.getLine(),
                                     Start.getCol()})
                       : Nests.end();
    if (Found == Nests.end())
      return nullptr;
    auto Own = find_if(Found->second, [&](const NestReport *Nest) {
      return Nest->Function == L.getHeader()->getParent()->getName();
    });
    return Own == Found->second.end() ? Found->second.front() : *Own;
  }

  /// Whether it may run nests that are timed as well.
  bool mayRunNests(const Instruction &I) const {
    const auto *Call = dyn_cast<CallBase>(&I);
    if (!Call || isa<IntrinsicInst>(Call) || Call->doesNotReturn() ||
        Call->isInlineAsm())
      return false;
    return libraryFunction(*Call, TargetLibraryInfo(Library)) == NotLibFunc;
  }

  void
  collect(Loop &L, const NestReport *Around,
          std::vector<std::pair<Loop *, const NestReport *>> &Timed) const {
    if (isVersioned(&L))
      return;
    const NestReport *Own = verdictOn(L);
    Own = Own ? Own : Around;
    bool IsWhole =
        Own &&
        none_of(drop_begin(L.getLoopsInPreorder()),
                [&](const Loop *Inner) { return verdictOn(*Inner); }) &&
        none_of(L.blocks(), [&](const BasicBlock *Block) {
          return any_of(*Block,
                        [&](const Instruction &I) { return mayRunNests(I); });
        });
    if (IsWhole)
      Timed.emplace_back(&L, Own);
    else
      for (Loop *Inner : L)
        collect(*Inner, Own, Timed);
  }

  TargetLibraryInfoImpl Library;
  std::map<std::tuple<StringRef, unsigned, unsigned>,
           std::vector<const NestReport *>>
      Nests;
};

} // namespace

bool timeNestsLeftAlone(Module &M, const Journal &Log) {
  if (Log.nests().empty() || checkProbes(M, Log.Opts))
    return false;
  Stopwatches Watches(M, Log);
  bool Changed = false;
  for (Function *F : to_vector(make_pointer_range(M)))
    if (!F->isDeclaration() && !F->hasFnAttribute(GeneratedAttribute))
      Changed |= Watches.addTo(*F);
  return Changed;
}

} // namespace polly
