#include "polly/gpu/Lower.h"

#include "polly/gpu/FormKernels.h"
#include "polly/gpu/LiftBarriers.h"
#include "polly/gpu/MapThreads.h"
#include "polly/gpu/Payoff.h"
#include "polly/gpu/ShareSums.h"
#include "polly/gpu/StageContractions.h"
#include "polly/gpu/StageTiles.h"
#include "polly/gpu/Transfers.h"
#include "polly/loopir/Traversal.h"
#include "polly/loopir/Verifier.h"
#include "polly/loopir/Work.h"
#include "polly/lower/BuildLoops.h"
#include "polly/lower/ContractStorage.h"

using namespace llvm;
using namespace polly::loopir;

namespace polly::gpu {
namespace {

struct Pass {
  StringRef Name;
  void (*Run)(Program &, const Options &);
};

/// Each mapping takes the kernels that suit it, and that no earlier one took.
constexpr Pass Mappings[] = {
    {"stage-contractions",
     [](Program &P, const Options &) { stageContractions(P); }},
    {"share-sums",
     [](Program &P, const Options &Opts) {
       if (Opts.UseSharedMemory)
         shareSums(P);
     }},
    {"stage-tiles",
     [](Program &P, const Options &Opts) {
       if (Opts.UseSharedMemory)
         stageTiles(P);
     }},
    {"map-threads",
     [](Program &P, const Options &Opts) {
       mapThreads(P, Opts.UseRegisterTiles);
     }},
    {"lift-barriers",
     [](Program &P, const Options &Opts) {
       if (Opts.usesOpenCL())
         liftBarriers(P);
     }},
};

constexpr StringLiteral FormKernels = "form-kernels",
                        AddTransfers = "add-transfers";

/// The mirror has each array once, though some travel both ways.
Expr copiedBytes(const Program &P, const Footprints &Arrays) {
  bool GoesBothWays = any_of(Arrays, [](const auto &Entry) {
    return !isl::provenEmpty(Entry.second.Read) &&
           !isl::provenEmpty(Entry.second.Written);
  });
  return P.Device ? P.Device->Mirror.Bytes * (GoesBothWays ? 2 : 1) : 0;
}

} // namespace

ArrayRef<StringRef> loweringPasses() {
  static const std::vector<StringRef> Names = [] {
    std::vector<StringRef> All{FormKernels, AddTransfers};
    for (const Pass &Own : Mappings)
      All.push_back(Own.Name);
    return All;
  }();
  return Names;
}

Result<DeviceProgram> lowerForDevice(const Scop &S, const Plan &Chosen,
                                     const Options &Opts, PassObserver After) {
  Result<Footprints> Arrays = findFootprints(S);
  if (!Arrays)
    return Arrays.reason();
  Layouts Temporaries = layOutTemporaries(S, Chosen);
  Result<Program> P = buildLoops(S, Chosen, Temporaries);
  if (!P)
    return P.reason();
  contractStorage(*P, Temporaries);

  formKernels(*P);
  finishPass(FormKernels, *P, Opts, After);
  DeviceProgram Lowered{{}, workOf(P->Body), kernelTime(P->Body), 0};

  if (std::optional<Reason> Why = addTransfers(*P, S, *Arrays))
    return *Why;
  finishPass(AddTransfers, *P, Opts, After);
  for (const Pass &Own : Mappings) {
    Own.Run(*P, Opts);
    finishPass(Own.Name, *P, Opts, After);
  }
  assert(isLowered(*P) && "a pass has left its work undone");
  Lowered.CopiedBytes = copiedBytes(*P, *Arrays);
  Lowered.Code = std::move(*P);
  return Lowered;
}

} // namespace polly::gpu
