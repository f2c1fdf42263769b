#include "polly/lower/Lower.h"

#include "polly/loopir/Printer.h"
#include "polly/loopir/Verifier.h"
#include "polly/lower/BuildLoops.h"
#include "polly/lower/CarryCells.h"
#include "polly/lower/ContractStorage.h"
#include "polly/lower/HintLoops.h"
#include "polly/lower/HoistInvariants.h"
#include "polly/lower/InsertTraces.h"
#include "polly/lower/JoinRows.h"
#include "polly/lower/JoinSteps.h"
#include "polly/lower/PackContractions.h"
#include "polly/lower/Parallelize.h"
#include "polly/lower/PlaceBuffers.h"
#include "polly/lower/PromoteSums.h"
#include "polly/lower/SplitGroups.h"
#include "polly/lower/Transpose.h"
#include "polly/lower/UnrollAndJam.h"
#include "polly/lower/Vectorize.h"
#include "polly/lower/VersionStrides.h"
#include "polly/support/Verify.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/ErrorHandling.h"

using namespace llvm;
using namespace polly::loopir;

namespace polly {

namespace {

/// What the passes may read beside the program.
struct Inputs {
  const Scop &S;
  const Options &Opts;
  const Layouts &Temporaries;
  const Plan &Chosen;
};

struct Pass {
  StringRef Name;
  void (*Run)(Program &, const Inputs &);
};

} // namespace

constexpr StringLiteral FirstPass = "build-loops";

/// Those after the first, which makes the program.
static ArrayRef<Pass> passes() {
  static const Pass All[] = {
      {"insert-traces",
       [](Program &P, const Inputs &In) { insertTraces(P, In.Opts); }},
      {"contract-storage",
       [](Program &P, const Inputs &In) {
         contractStorage(P, In.Temporaries);
       }},
      {"carry-cells", [](Program &P, const Inputs &) { carryCells(P); }},
      {"hoist-invariants",
       [](Program &P, const Inputs &) { hoistInvariants(P); }},
      {"join-rows", [](Program &P, const Inputs &) { joinRows(P); }},
      {"hint-loops",
       [](Program &P, const Inputs &In) {
         Permissions Allowed = In.S.Allowed;
         // LLVM might do to any new loop what a pragma forbids of an old one.
         Allowed.Vectors &= none_of(In.S.Loops, [](const SourceLoop &Loop) {
           return Loop.HasNoLanes || Loop.HasNoUnrolling;
         });
         hintLoops(P, Allowed, In.Chosen.HasSlowGathers);
       }},
      {"join-steps", [](Program &P, const Inputs &) { joinSteps(P); }},
      {"parallelize",
       [](Program &P, const Inputs &In) { parallelize(P, In.Opts); }},
      {"pack", [](Program &P, const Inputs &) { packContractions(P); }},
      {"split-groups",
       [](Program &P, const Inputs &In) {
         splitGroups(P, In.Chosen.HasMasks);
       }},
      {"transpose",
       [](Program &P, const Inputs &) { transposeInRegisters(P); }},
      {"vectorize",
       [](Program &P, const Inputs &In) {
         vectorize(P, In.Chosen.HasGathers);
       }},
      {"specialize-steps",
       [](Program &P, const Inputs &) { versionStrides(P); }},
      {"unroll-and-jam", [](Program &P, const Inputs &) { unrollAndJam(P); }},
      {"promote-sums", [](Program &P, const Inputs &) { promoteSums(P); }},
      {"place-buffers",
       [](Program &P, const Inputs &In) {
         placeBuffers(P, In.S.Allowed.Scratch);
       }},
  };
  return All;
}

ArrayRef<StringRef> loweringPasses() {
  static const std::vector<StringRef> Names = [] {
    std::vector<StringRef> All{FirstPass};
    for (const Pass &Own : passes())
      All.push_back(Own.Name);
    return All;
  }();
  return Names;
}

void finishPass(StringRef Name, const Program &P, const Options &Opts,
                PassObserver After) {
  if (After)
    After(Name, P);
  if (std::string Problem = verifies(Opts) ? verify(P) : ""; !Problem.empty())
    reportFatalInternalError("after " + Name + ", " + Problem + ":\n" +
                             print(P));
}

Result<Program> lowerPlan(const Scop &S, const Plan &Chosen,
                          const Options &Opts, PassObserver After) {
  Layouts Temporaries = layOutTemporaries(S, Chosen);
  Result<Program> P = buildLoops(S, Chosen, Temporaries);
  if (!P)
    return P;
  P->Precondition = fitsLimit(S, Temporaries, int64_t(Opts.ScratchLimit) << 20);
  finishPass(FirstPass, *P, Opts, After);
  for (const Pass &Own : passes()) {
    Own.Run(*P, {S, Opts, Temporaries, Chosen});
    finishPass(Own.Name, *P, Opts, After);
  }
  assert(isLowered(*P) && "a pass has left its work undone");
  return P;
}

} // namespace polly
