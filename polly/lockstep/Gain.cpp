#include "polly/lockstep/Gain.h"

#include "polly/extract/Opcodes.h"
#include "polly/machine/Calibration.h"
#include <cmath>

using namespace llvm;

namespace polly::lockstep {

/// The iterations that each inner loop is taken to have.
constexpr double InnerTrips = 24;
/// A deeper nest has reuse, which the planner knows better what to do with.
constexpr unsigned DeepestLoop = 3;
/// The share of scalar code that is left after LLVM has paired some of it.
constexpr double AfterPairing = 0.8;

unsigned lanesFor(const Nest &N, const Target &Machine) {
  constexpr unsigned MostLanes = 16;
  unsigned Widest = 1;
  for (const Value *V : N.Wide)
    if (isa<LoadInst, StoreInst>(V) || V->getType()->isFloatingPointTy())
      Widest = std::max(Widest,
                        (isa<StoreInst>(V) ? getLoadStoreType(V) : V->getType())
                                ->getScalarSizeInBits() /
                            8);
  return std::min(Machine.VectorBytes / Widest, MostLanes);
}

/// Whether LLVM's own vectorizer takes the inner loop \p L.
static bool isVectorized(const Nest &N, const Loop &L) {
  if (&L == N.L || !L.isInnermost() ||
      any_of(L.getHeader()->phis(),
             [&](const PHINode &Phi) { return !N.Skeleton.contains(&Phi); }))
    return false;
  std::map<unsigned, std::pair<Value *, int64_t>> Written;
  for (const BasicBlock *Block : L.blocks()) {
    for (const Instruction &I : *Block) {
      auto Found = N.Places.find(&I);
      if (Found == N.Places.end())
        continue;
      const Place &Where = Found->second;
      std::pair Element(Where.Leader, Where.Offset);
      if (!Where.InnerStride || std::abs(*Where.InnerStride) > Where.Bytes ||
          (N.Streams[Where.Stream].IsWritten &&
           Written.try_emplace(Where.Stream, Element).first->second != Element))
        return false;
    }
  }
  return true;
}

/// The cycles of \p I for \p Lanes iterations together.
static double cyclesOf(const Nest &N, const Instruction &I,
                       const Target &Machine, unsigned Lanes) {
  const Family &Core = Machine.Core;
  double Arithmetic = 1 / MultiplyPorts;
  if (!N.Wide.contains(&I))
    Lanes = 1;
  if (auto Found = N.Places.find(&I); Found != N.Places.end()) {
    double Own = 1.0 / (isa<LoadInst>(I) ? Core.LoadPorts : Core.StorePorts);
    if (Lanes == 1)
      return Own;
    if (!N.Streams[Found->second.Stream].isScratch())
      return Lanes * (Own + Arithmetic / 2);
    // The lanes' copies of a whole plane come from the second cache.
    return N.LI->getLoopDepth(I.getParent()) < DeepestLoop
               ? Own
               : Own + Core.Level2LineCycles * Machine.VectorBytes /
                           Machine.CacheLineBytes;
  }
  const OperationInfo &Info =
      infoOf(opcodeOf(I, *N.TLI).value_or(Opcode::None));
  if (Info.Cost == CostClass::Free || N.Skeleton.contains(&I))
    return 0;
  if (Info.Cost >= CostClass::IntegerDivide)
    return Lanes * CallCycles;
  if (Info.Cost == CostClass::FloatDivide)
    return Core.DivideInterval;
  return Arithmetic * (Info.Vector == VectorForm::Lanewise ? 1 : Lanes);
}

/// Whether an array that all iterations share is read before it is written, as
/// the state in a time loop is. The guard would most likely fail.
static bool seemsToCarryState(const Nest &N) {
  std::set<unsigned> Seen;
  for (const BasicBlock *Block : N.Blocks)
    for (const Instruction &I : *Block)
      if (auto Found = N.Places.find(&I);
          Found != N.Places.end() && Seen.insert(Found->second.Stream).second &&
          isa<LoadInst>(I) && N.Streams[Found->second.Stream].isScratch())
        return true;
  return false;
}

double gainOf(const Nest &N, const Target &Machine, unsigned Lanes) {
  if (seemsToCarryState(N))
    return 1;
  DenseMap<const Loop *, double> Shares;
  for (const Loop *L : N.L->getLoopsInPreorder()) {
    if (L->getLoopDepth() > DeepestLoop)
      return 1;
    Shares[L] = isVectorized(N, *L) ? 1.0 / Lanes : AfterPairing;
  }
  double Original = 0, Fast = 1;
  for (const BasicBlock *Block : N.Blocks) {
    const Loop *L = N.LI->getLoopFor(Block);
    double Runs = std::pow(InnerTrips, L->getLoopDepth() - 1);
    for (const Instruction &I : *Block) {
      Original += Runs * Lanes * Shares[L] * cyclesOf(N, I, Machine, 1);
      Fast += Runs * cyclesOf(N, I, Machine, Lanes);
    }
  }
  return Original / Fast;
}

} // namespace polly::lockstep
