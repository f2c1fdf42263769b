#include "polly/driver/TargetQuery.h"

#include "polly/extract/Markers.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Instruction.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace polly {

static bool hasAVX512(const Function &F, const TargetTransformInfo &TTI) {
  return F.getParent()->getTargetTriple().isX86() &&
         TTI.getNumberOfRegisters(TTI.getRegisterClassForType(true)) == 32;
}

/// On RISC-V, a vector as wide as LLVM makes it takes a group of registers.
static int64_t vectorRegisters(const Function &F,
                               const TargetTransformInfo &TTI) {
  constexpr uint64_t BitsPerBlock = 64;
  uint64_t Group = 1;
  if (F.getParent()->getTargetTriple().isRISCV())
    Group = TTI.getRegisterBitWidth(TargetTransformInfo::RGK_ScalableVector)
                .getKnownMinValue() /
            BitsPerBlock;
  return TTI.getNumberOfRegisters(TTI.getRegisterClassForType(true)) /
         std::max<int64_t>(static_cast<int64_t>(Group), 1);
}

/// The last mention counts. One that turns off what \p Feature builds on is for
/// the caller to see.
static bool namesFeature(const Function &F, StringRef Feature) {
  bool IsOn = false;
  for (StringRef Entry :
       split(F.getFnAttribute("target-features").getValueAsString(), ','))
    if (Entry.substr(1) == Feature)
      IsOn = Entry.starts_with("+");
  return IsOn;
}

static unsigned byteProductLanes(const Function &F, unsigned PairedLanes) {
  if (PairedLanes == 16 && namesFeature(F, "avx512vnni") &&
      namesFeature(F, "avx512vl"))
    return 16;
  return PairedLanes >= 8 && namesFeature(F, "avxvnni") ? 8 : 0;
}

static unsigned pairedLanes(const Function &F, const TargetTransformInfo &TTI) {
  if (!F.getParent()->getTargetTriple().isX86())
    return 0;
  if (hasAVX512(F, TTI) && namesFeature(F, "avx512bw"))
    return 16;
  // A JIT may name the features only in its target machine.
  for (unsigned Lanes : {8, 4})
    if (Type *T =
            FixedVectorType::get(Type::getInt16Ty(F.getContext()), 2 * Lanes);
        TTI.isTypeLegal(T) &&
        TTI.getArithmeticInstrCost(
            Instruction::Add, T, TargetTransformInfo::TCK_RecipThroughput) == 1)
      return Lanes;
  return 0;
}

Target targetOf(const Function &F, const TargetTransformInfo &TTI,
                const Options &Opts, Events &Happened) {
  using Info = TargetTransformInfo;
  auto FirstKnown = [](std::initializer_list<int64_t> Values) {
    return *find_if(Values, [](int64_t Value) { return Value != 0; });
  };
  Target Machine;
  auto Bits = static_cast<int64_t>(
      TTI.getRegisterBitWidth(Info::RGK_FixedWidthVector).getFixedValue());
  Machine.VectorBytes = FirstKnown({Opts.VectorRegisterBits, Bits, 64}) / 8;
  // LLVM keeps to 256 bits on Intel's AVX-512 cores, whose clock drops for
  // wider vectors. A kernel still runs 1.7 times as fast with them.
  if (!Opts.VectorRegisterBits && hasAVX512(F, TTI) &&
      !F.hasFnAttribute("prefer-vector-width"))
    Machine.WiderVectorBytes = 64;
  Machine.VectorRegisters =
      FirstKnown({Opts.VectorRegisters, vectorRegisters(F, TTI), 16});
  Machine.HasMasks =
      hasAVX512(F, TTI) && !F.hasFnAttribute(QuietLanesAttribute);
  Machine.PairedLanes = pairedLanes(F, TTI);
  Machine.ByteProductLanes = byteProductLanes(F, Machine.PairedLanes);
  Type *Pair = FixedVectorType::get(Type::getDoubleTy(F.getContext()), 2);
  Machine.HasFusedMultiplyAdd =
      TTI.getIntrinsicInstrCost({Intrinsic::fma, Pair, {Pair, Pair, Pair}},
                                Info::TCK_RecipThroughput) <= 2;
  auto *Four = FixedVectorType::get(Pair->getScalarType(), 4);
  Machine.InvitesGathers = TTI.isLegalMaskedGather(Four, Align(8)) &&
                           !TTI.forceScalarizeMaskedGather(Four, Align(8));
  Machine.Core = familyOf(F.getFnAttribute("target-cpu").getValueAsString());
  if (const Family &Tuned =
          familyOf(F.getFnAttribute("tune-cpu").getValueAsString());
      &Tuned != &familyOf(""))
    Machine.Core = Tuned;
  for (const CoreProperty &Own : coreProperties())
    if (auto Given = Opts.Core.find(Own.Name.str()); Given != Opts.Core.end())
      Machine.Core.*Own.Field = Given->second;
  int64_t Level1 = TTI.getCacheSize(Info::CacheLevel::L1D).value_or(0);
  int64_t Level2 = Machine.Core.Level2Kilobytes << 10;
  if (Level2 == 0)
    Level2 = TTI.getCacheSize(Info::CacheLevel::L2D).value_or(0);
  Happened.note(Event::UnknownCache, Level1 == 0 || Level2 == 0);
  Machine.Level1Bytes =
      FirstKnown({Opts.Level1CacheBytes, Level1, Opts.DefaultLevel1CacheBytes,
                  Machine.Level1Bytes});
  Machine.Level2Bytes =
      FirstKnown({Opts.Level2CacheBytes, Level2, Opts.DefaultLevel2CacheBytes,
                  Machine.Level2Bytes});
  // LLVM knows the ways of no processor: it reports 8 for all of x86.
  Machine.Level1Ways =
      FirstKnown({Opts.Level1Ways, Opts.DefaultLevel1Ways, Machine.Level1Ways});
  Machine.Level2Ways =
      FirstKnown({Opts.Level2Ways, Opts.DefaultLevel2Ways, Machine.Level2Ways});
  Machine.CacheLineBytes =
      FirstKnown({Opts.CacheLineBytes, Machine.CacheLineBytes});
  if (Opts.MultiplyAddLatency || Opts.MultiplyAddsPerCycle)
    Machine.SumsInFlight = FirstKnown({Opts.MultiplyAddLatency, 4}) *
                           FirstKnown({Opts.MultiplyAddsPerCycle, 2});
  return Machine;
}

} // namespace polly
