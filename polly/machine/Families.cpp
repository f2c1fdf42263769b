#include "polly/machine/Families.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace polly {

namespace {
struct Row {
  /// A `*` stands for any text.
  const char *Processors;
  Family Core;
};
} // namespace

// The cores are LLVM 22's scheduling models, as `llvm-mca -retire-stats`
// reports them for a load, a store, an addition, an FMA and a division of
// 256-bit vectors (128 on Arm). Golden Cove's model lacks the divider, so it
// has Ice Lake's. Zen 2's counts address units, of which two load and one
// stores. Apple's is that of a much older core, so it has the generic one,
// which is Zen 3. The caches are the vendors' figures for one core. The streams
// are half of the 32 that Intel documents, since a run takes a new one at each
// page. Ice Lake's gathers were measured on a server, and Zen's gathers and Zen
// 5's additions on Zen 5. In the model of Sapphire Rapids, a gather of eight
// floats takes 2.7 cycles, and eight insertions 8.
//
// clang-format off
constexpr Row Table[] = {
  // The first match counts.        L2  load store vector issue window fma divide  streams gather add pays
  {"znver1 znver2",              { 512,   2,   1,    3,    4,   192,   5, 13,  6,  16}},
  {"znver3",                     { 512,   2,   1,    4,    6,   256,   4, 13,  5,  16,     3}},
  {"znver4",                     {1024,   2,   1,    4,    6,   320,   4, 13,  5,  16,     3}},
  {"znver*",                     {1024,   2,   1,    4,    6,   320,   4, 13,  5,  16,     3,    2}},
  {"skylake",                    { 256,   2,   1,    3,    6,   224,   4, 14,  8,  16}},
  {"skylake-avx512 cascadelake cooperlake",
                                 {1024,   2,   1,    3,    6,   224,   4, 14,  8,  16}},
  {"icelake-client rocketlake",  { 512,   2,   2,    3,    6,   352,   4, 14,  8,  16,     7}},
  {"icelake-server tigerlake",   {1024,   2,   2,    3,    6,   352,   4, 14,  8,  16,     7}},
  {"*rapids",                    {2048,   3,   2,    3,    6,   512,   4, 14,  8,  16,     1,    3,   1}},
  {"alderlake raptorlake meteorlake arrowlake lunarlake",
                                 {1024,   3,   2,    3,    6,   512,   4, 14,  8,  16}},
  // A level gets the generic core, and the second cache of Zen 3 or Skylake-SP.
  {"x86-64-v3",                  { 512,   2,   1,    4,    6,   256,   4, 13,  5,  16}},
  {"x86-64-v4",                  {1024,   2,   1,    4,    6,   256,   4, 13,  5,  16}},
  {"neoverse-v*",                {1024,   3,   2,    4,    6,   320,   4, 15,  7,  16}},
  {"neoverse*",                  {1024,   2,   1,    2,    3,   128,   4, 15,  7,  16}},
  {"apple*",                     {2048,   2,   1,    4,    6,   256,   4, 13,  5,  16}},
  {"*",                          {   0,   2,   1,    4,    6,   256,   4, 13,  5,  16}},
};
// clang-format on

ArrayRef<CoreProperty> coreProperties() {
  static constexpr CoreProperty All[] = {
      {"load-ports", &Family::LoadPorts},
      {"store-ports", &Family::StorePorts},
      {"vector-ports", &Family::VectorPorts},
      {"issue-width", &Family::IssueWidth},
      {"window", &Family::Window},
      {"fma-latency", &Family::MultiplyAddLatency},
      {"divide-latency", &Family::DivideLatency},
      {"divide-interval", &Family::DivideInterval},
      {"streams", &Family::PrefetchStreams},
      {"gather", &Family::GatherCost},
      {"gathers-pay", &Family::GathersPay},
      {"level2-line", &Family::Level2LineCycles},
      {"memory-line", &Family::MemoryLineCycles},
      {"memory-run", &Family::MemoryRunCycles},
      {"loop-start", &Family::LoopStartCycles},
      {"pack", &Family::PackCycles},
      {"add-latency", &Family::AddLatency},
      {"level3-kilobytes", &Family::Level3Kilobytes},
      {"level1-miss", &Family::Level1MissCycles},
      {"level2-miss", &Family::Level2MissCycles},
      {"level3-miss", &Family::Level3MissCycles},
      {"miss-run", &Family::MissRunCycles},
      {"loop-entry", &Family::LoopEntryCycles}};
  return All;
}

const Family &familyOf(StringRef Processor) {
  auto Matches = [&](StringRef Pattern) {
    auto [Start, End] = Pattern.split('*');
    return Pattern.contains('*')
               ? Processor.starts_with(Start) && Processor.ends_with(End)
               : Processor == Pattern;
  };
  return find_if(Table,
                 [&](const Row &R) {
                   return any_of(split(R.Processors, ' '), Matches);
                 })
      ->Core;
}

} // namespace polly
