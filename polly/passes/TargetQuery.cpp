#include "polly/passes/TargetQuery.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace polly {

/// LLVM reports 256 KB for every x86 processor. 0 if the name is not known.
static int64_t level2KilobytesOf(StringRef Processor) {
  return StringSwitch<int64_t>(Processor)
      .Cases({"znver1", "znver2", "znver3", "icelake-client", "rocketlake"},
             512)
      .StartsWith("znver", 1024)
      .Cases({"skylake-avx512", "cascadelake", "cooperlake", "icelake-server",
              "tigerlake"},
             1024)
      .EndsWith("rapids", 2048)
      .Cases(
          {"alderlake", "raptorlake", "meteorlake", "arrowlake", "lunarlake"},
          1024)
      .StartsWith("neoverse", 1024)
      .StartsWith("apple", 2048)
      .Default(0);
}

Target targetOf(const Function &F, const TargetTransformInfo &TTI,
                const Options &Opts) {
  using Info = TargetTransformInfo;
  auto FirstKnown = [](std::initializer_list<int64_t> Values) {
    return *find_if(Values, [](int64_t Value) { return Value != 0; });
  };
  Target Machine;
  auto Bits = static_cast<int64_t>(
      TTI.getRegisterBitWidth(Info::RGK_FixedWidthVector).getFixedValue());
  Machine.VectorBytes = FirstKnown({Opts.VectorRegisterBits, Bits, 64}) / 8;
  Machine.VectorRegisters = FirstKnown(
      {Opts.VectorRegisters,
       TTI.getNumberOfRegisters(TTI.getRegisterClassForType(true)), 16});
  Machine.HasFusedMultiplyAdd =
      !F.getParent()->getTargetTriple().isX86() || Bits >= 256;
  Machine.Level1Bytes =
      FirstKnown({Opts.Level1CacheBytes,
                  TTI.getCacheSize(Info::CacheLevel::L1D).value_or(0),
                  Machine.Level1Bytes});
  StringRef Processor = F.getFnAttribute("target-cpu").getValueAsString();
  Machine.Level2Bytes =
      FirstKnown({Opts.Level2CacheBytes, level2KilobytesOf(Processor) << 10,
                  TTI.getCacheSize(Info::CacheLevel::L2D).value_or(0),
                  Machine.Level2Bytes});
  return Machine;
}

} // namespace polly
