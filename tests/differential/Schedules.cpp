#include "tests/differential/Schedules.h"

#include "polly/RegisterPasses.h"
#include "polly/ScopInfo.h"
#include "polly/extract/PassSetup.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace polly;

namespace differential {

/// A map from times of \p Rank dimensions to others.
static std::string randomChange(long Rank, Dice &Random) {
  std::vector<std::string> Old;
  Old.reserve(Rank);
  for (long D = 0; D < Rank; ++D)
    Old.push_back("t" + itostr(D));
  std::vector<std::string> New = Old;
  for (long Steps = Random.between(1, 2); Steps > 0; --Steps) {
    long A = Random.between(0, Rank - 1), B = Random.between(0, Rank - 1);
    switch (Random.between(0, 5)) {
    case 0:
      New[A] = "-(" + New[A] + ")";
      break;
    case 1:
      New[A] += " + " + Old[B];
      break;
    case 2:
      New.insert(New.begin() + std::min(A, B),
                 Random.word({"", "4*"}) + "floor(" + Old[A] + "/4)");
      break;
    case 3:
      New[A] = "0";
      break;
    default:
      std::swap(New[A], New[B]);
    }
  }
  return "{ [" + join(Old, ", ") + "] -> [" + join(New, ", ") + "] }";
}

namespace {
struct Managers : PassSetup {
  Managers(Module &M, const Options &Opts) : PassSetup(M.getContext()) {
    registerPollyPasses(PB, Opts);
    complete();
  }

  void run(Module &M, StringRef Pipeline) {
    ModulePassManager Passes;
    cantFail(PB.parsePassPipeline(Passes, Pipeline));
    Passes.run(M, Modules);
  }
};
} // namespace

void runPasses(Module &M, const char *Pipeline) {
  Managers(M, Options()).run(M, Pipeline);
}

void runPollyAlone(Module &M, const Options &Opts) {
  Managers(M, Opts).run(M, "function(sroa),cgscc(inline),polly");
}

void scheduleAtRandom(Module &M, const Options &Opts, Dice &Random,
                      std::map<std::string, uint64_t> &Verdicts) {
  Managers Own(M, Opts);
  Own.run(M, "function(sroa),cgscc(inline)");
  FunctionAnalysisManager &Functions = Own.Functions;
  for (Function *F : to_vector(make_pointer_range(M))) {
    if (F->isDeclaration())
      continue;
    canonicalize(*F, Functions);
    std::vector<ScopRegion> Regions =
        Functions.getResult<ScopInfoAnalysis>(*F).Regions;
    if (Regions.empty() || Regions[0].model().Statements.empty())
      continue;
    const isl::Map &Time = Regions[0].model().Statements[0].Schedule;
    std::string Change =
        randomChange(isl::keep(isl_map_dim, Time, isl_dim_out), Random);
    isl::UnionMap Schedule =
        isl::take(isl_union_map_apply_range, Regions[0].schedule(),
                  isl::UnionMap(isl_union_map_read_from_str(
                      isl_map_get_ctx(Time.get()), Change.c_str())));
    std::optional<Reason> Refusal =
        Regions[0].generateCode(Schedule, Functions);
    ++Verdicts[std::string("own schedule: ") +
               (Refusal ? nameOf(Refusal->Kind) : "applied")];
  }
}

} // namespace differential
