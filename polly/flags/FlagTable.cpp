#include "polly/flags/FlagTable.h"

#include "polly/flags/FlagValues.h"
#include "polly/gpu/Lower.h"
#include "polly/lower/Lower.h"

using namespace llvm;

namespace polly {

using O = Options;

constexpr unsigned LargestTile = 1 << 20, LargestCount = 1 << 30;

constexpr Prerequisite Early{"-polly-position=early", [](const O &Opts) {
                               return Opts.Where == Position::Early;
                             }};
constexpr Prerequisite SecondLevel{
    "-polly-2nd-level-tiling",
    [](const O &Opts) { return Opts.SecondLevelTiling; }};
constexpr Prerequisite RegisterTiles{
    "-polly-register-tiling",
    [](const O &Opts) { return Opts.RegisterTiling; }};
constexpr Prerequisite Parallel{"-polly-parallel",
                                [](const O &Opts) { return Opts.Parallel; }};
constexpr Prerequisite HostPool{"-polly-host-parallel-for", [](const O &Opts) {
                                  return !Opts.HostParallelFor.empty();
                                }};
constexpr Prerequisite Listing{"-polly-print-ast",
                               [](const O &Opts) { return Opts.PrintLoops; }};
constexpr Prerequisite Import{"-polly-import",
                              [](const O &Opts) { return Opts.Import; }};
constexpr Prerequisite Exchange{
    "-polly-import or -polly-export",
    [](const O &Opts) { return Opts.Import || Opts.Export; }};
constexpr Prerequisite Drawing{"-polly-dot or -polly-show", [](const O &Opts) {
                                 return Opts.Draw || Opts.DrawBlocks ||
                                        Opts.Show || Opts.ShowBlocks ||
                                        Opts.ShowResult;
                               }};

constexpr Prerequisite Offload{"-polly-target=gpu or hybrid",
                               [](const O &Opts) { return Opts.offloads(); }};
constexpr Prerequisite OffloadToCUDA{
    "-polly-target=gpu or hybrid, and the runtime libcudart",
    [](const O &Opts) { return Opts.offloads() && !Opts.usesOpenCL(); }};
constexpr Prerequisite FittingRuntime{
    "-polly-target=gpu or hybrid, and its runtime: libcudart takes nvptx64, "
    "and libopencl the others",
    [](const O &Opts) {
      return Opts.offloads() && Opts.usesOpenCL() != (Opts.Architecture ==
                                                      GPUArchitecture::NVPTX64);
    }};
constexpr Prerequisite AnyReport{"a report", [](const O &Opts) {
                                   return Opts.PrintReport || Opts.OnReport ||
                                          !Opts.HTMLReport.empty();
                                 }};

static FlagValue stopSwitch(Step Last) {
  return toggle(false, [=](Options &Opts, bool IsOn) {
    if (IsOn || Opts.LastStep == Last)
      Opts.LastStep = IsOn ? Last : Step::Code;
  });
}

/// The first of \p Names stops after the schedule, and the last does not stop.
static FlagValue stopChoice(const std::vector<StringRef> &Names) {
  return choice(Names, Names.back(),
                [Last = Names.size() - 1](Options &Opts, unsigned Place) {
                  if (Opts.LastStep >= Step::Schedule)
                    Opts.LastStep = Place == Last ? Step::Code
                                    : Place == 0  ? Step::Schedule
                                                  : Step::Loops;
                });
}

static FlagGroup selectionFlags() {
  return {
      "Selection",
      "",
      {
          {"polly", toggle(&O::Enabled), "Optimize loop nests, at -O1 to -O3"},
          {"polly-position",
           choice(&O::Where, {"early", "after-inlining", "before-vectorizer"}),
           "Where in the pipeline to run"},
          {"polly-only-func", patterns(&O::OnlyFunctions),
           "Optimize only the functions whose names match, mangled or not"},
          {"polly-ignore-func", patterns(&O::IgnoredFunctions),
           "Leave the loops of these functions alone, also where they are "
           "inlined"},
          {"polly-only-region", text(&O::OnlyRegion, "a text"),
           "Optimize only the regions whose first header has this in its name",
           Event::SelectedRegion},
          {"polly-merge-nests", toggle(&O::MergeNests),
           "Let sibling nests form one region"},
          {"polly-only-scop-detection", stopSwitch(Step::Model),
           "Model the regions, and change nothing"},
          {"polly-process-unprofitable", toggle(&O::ProcessUnprofitable),
           "Transform every nest that can be modelled, at every size"},
          {"polly-context", parameterSet(),
           "Have the guard check this, and the fast version rely on it, as in "
           "[n] -> { : n >= 64 }",
           Event::NarrowedContext},
          {"polly-optimizer", choice(&O::Reschedule, {"none", "isl"}),
           "With none, loops keep the order of the source"},
          {"polly-reschedule", toggle(&O::Reschedule),
           "Choose a new order for the loops"},
          {"polly-postopts", toggle(&O::PostOptimize),
           "Also tile, skew, jam and vectorize the new loops, and use kernels"},
          {"polly-code-generation", stopChoice({"none", "ast", "full"}),
           "Stop after the schedule, after the new loops, or not at all"},
          {"polly-code-generator", stopChoice({"none", "isl"}),
           "With none, stop after the schedule"},
          {"polly-run-inliner", toggle(&O::RunInliner),
           "Run LLVM's inliner first", Event::Always, Early},
          {"polly-run-dce", toggle(&O::RemoveDeadInstances),
           "Drop the iterations whose stores the region overwrites unread",
           Event::Schedule},
      }};
}

static FlagGroup tilingFlags() {
  return {
      "Tiling",
      "Sizes go outermost first, and a size of 1 leaves that loop whole. A "
      "packed kernel chooses its own blocks, so give "
      "`-polly-pattern-matching-based-opts=false` to tile a product by hand.",
      {
          {"polly-tiling", toggle(&O::Tiling),
           "Use tiles, time tiles, the strips of factorizations, and splits at "
           "a pivot or a hole"},
          {"polly-tile-sizes", sizes(&O::TileSizes, LargestTile),
           "Tile every nest that can be tiled, with these sizes", Event::Tiles},
          {"polly-default-tile-size",
           number(&O::DefaultTileSize, 1, LargestTile),
           "The size for loops that the list does not reach", Event::Tiles},
          {"polly-2nd-level-tiling", toggle(&O::SecondLevelTiling),
           "Tile each rectangular tile again", Event::Tiles},
          {"polly-2nd-level-tile-sizes",
           sizes(&O::SecondLevelTileSizes, LargestTile),
           "The sizes of the inner tiles", Event::Tiles, SecondLevel},
          {"polly-2nd-level-default-tile-size",
           number(&O::DefaultSecondLevelTileSize, 1, LargestTile),
           "The inner size for loops that the list does not reach",
           Event::Tiles, SecondLevel},
          {"polly-register-tiling", toggle(&O::RegisterTiling),
           "Unroll and jam up to three loops, into at most 64 copies",
           Event::Jam},
          {"polly-register-tile-sizes",
           sizes(&O::RegisterTileSizes, LargestTile), "The copies of each loop",
           Event::Jam, RegisterTiles},
          {"polly-register-tiling-default-tile-size",
           number(&O::DefaultRegisterTileSize, 1, LargestTile),
           "The copies of loops that the list does not reach", Event::Jam,
           RegisterTiles},
      }};
}

static FlagGroup vectorFlags() {
  return {
      "Vectors and kernels",
      "",
      {
          {"polly-vectorizer",
           choice({"none", "stripmine", "polly"}, "polly",
                  [](Options &Opts, unsigned Place) {
                    Opts.Vectorize = Place != 0;
                  }),
           "With none, emit no vectors and leave that to LLVM. The other "
           "two cut loops into strips, and emit those as vectors"},
          {"polly-adaptive", toggle(&O::Adaptive),
           "Have the program time a sample of its calls, and keep the fastest "
           "of the versions that give the same bits, and leave teams of "
           "threads that do not pay. With false, the estimate "
           "alone chooses",
           Event::Code},
          {"polly-vector-math", toggle(&O::VectorMath),
           "Compute exp, log, pow, sin and their kin in vectors, with the bits "
           "of the C library",
           Event::Math},
          {"polly-scratch", choice(&O::Scratch, {"heap", "stack", "none"}),
           "Take scratch memory from malloc, from up to 14 KB of stack, or use "
           "only plans that need none. The default is a cache of mapped "
           "blocks, which is safe in a signal handler",
           Event::Schedule},
          {"polly-host-allocate", text(&O::HostAllocate, "a symbol"),
           "Take scratch memory from this function of the host's, which acts "
           "as malloc",
           Event::Code},
          {"polly-host-free", text(&O::HostFree, "a symbol"),
           "Give it back to this function, which acts as free", Event::Code},
          {"polly-scratch-limit", number(&O::ScratchLimit, 1, 1 << 20),
           "The megabytes that a plan may spend on values that the source "
           "keeps in scalars or reuses. "
           "A call that would need more runs the original",
           Event::Code},
          {"polly-prevect-width", number(&O::VectorLanes, 1, 64),
           "The lanes of a vector loop", Event::Vectors},
          {"polly-pattern-matching-based-opts", toggle(&O::PackedKernels),
           "Run contractions in packed kernels"},
          {"polly-matmul-opt", toggle(&O::MatrixKernels),
           "Use packed kernels for contractions of three loops"},
          {"polly-tc-opt", toggle(&O::TensorKernels),
           "Use packed kernels for contractions of more loops"},
      }};
}

static FlagGroup targetFlags() {
  return {
      "Target",
      "The automatic values come from the function's target, never from the "
      "machine that compiles.",
      {
          {"polly-target-vector-register-bitwidth",
           powerOfTwo(&O::VectorRegisterBits, 64, 2048),
           "The width of a vector register"},
          {"polly-target-vector-registers", number(&O::VectorRegisters, 4, 128),
           "The number of vector registers"},
          {"polly-target-core", coreTable(),
           "Entries that replace those of the target's family in the cost "
           "model. `//tools:calibrate` fits them",
           Event::Schedule},
          {"polly-target-latency-vector-fma",
           number(&O::MultiplyAddLatency, 1, 1024),
           "The cycles of a multiply-add. A kernel keeps latency times "
           "throughput sums in registers",
           Event::Kernel},
          {"polly-target-throughput-vector-fma",
           number(&O::MultiplyAddsPerCycle, 1, 1024),
           "The multiply-adds that start in a cycle", Event::Kernel},
          {"polly-target-1st-cache-level-size",
           property(&O::Level1CacheBytes, 1024, LargestCount),
           "The bytes of the first data cache"},
          {"polly-target-2nd-cache-level-size",
           property(&O::Level2CacheBytes, 1024, LargestCount),
           "The bytes of the second cache"},
          {"polly-target-1st-cache-level-default-size",
           number(&O::DefaultLevel1CacheBytes, 1024, LargestCount),
           "The bytes of the first cache, if the target does not say",
           Event::UnknownCache},
          {"polly-target-2nd-cache-level-default-size",
           number(&O::DefaultLevel2CacheBytes, 1024, LargestCount),
           "The bytes of the second cache, if the target does not say",
           Event::UnknownCache},
          {"polly-target-1st-cache-level-associativity",
           property(&O::Level1Ways, 1, 1024),
           "The ways of the first cache. A kernel's panels fill all but one",
           Event::Kernel},
          {"polly-target-2nd-cache-level-associativity",
           property(&O::Level2Ways, 1, 1024),
           "The ways of the second cache. A kernel's block fills all but four",
           Event::Kernel},
          {"polly-target-1st-cache-level-default-associativity",
           number(&O::DefaultLevel1Ways, 1, 1024),
           "The ways of the first cache, if no other flag gives them",
           Event::Kernel},
          {"polly-target-2nd-cache-level-default-associativity",
           number(&O::DefaultLevel2Ways, 1, 1024),
           "The ways of the second cache, if no other flag gives them",
           Event::Kernel},
          {"polly-target-first-level-cache-line-size",
           powerOfTwo(&O::CacheLineBytes, 8, 4096),
           "The bytes of a cache line"},
      }};
}

static FlagGroup schedulerFlags() {
  return {
      "Scheduler",
      "A search with a cost model chooses most schedules. isl's scheduler "
      "finds the bands of stencils and wavefronts, so the flags for its skews "
      "and dependences act only on those. `-polly-print-opt-isl` shows its "
      "input and its answer.",
      {
          {"polly-opt-fusion", choice(&O::Fuse, {"min", "max"}),
           "Distribute loops, or fuse them, wherever that is legal, not only "
           "where it pays",
           Event::Schedule},
          {"polly-loopfusion-greedy",
           toggle(false,
                  [](Options &Opts, bool IsOn) {
                    if (IsOn)
                      Opts.Fuse = Fusion::Max;
                    else if (Opts.Fuse == Fusion::Max)
                      Opts.Fuse = Fusion::WhereItPays;
                  }),
           "The same as -polly-opt-fusion=max", Event::Schedule},
          {"polly-opt-max-coefficient", limit(&O::MostCoefficient),
           "The largest factor of a skew", Event::SchedulerRun},
          {"polly-opt-max-constant-term", limit(&O::MostConstantTerm),
           "The largest shift of a statement", Event::SchedulerRun},
          {"polly-opt-maximize-bands", yesOrNo(&O::MaximizeBands),
           "Distribute imperfect nests into perfect ones wherever that is "
           "legal",
           Event::Schedule},
          {"polly-opt-optimize-only", choice(&O::KeptShort, {"all", "raw"}),
           "Keep the distances of all dependences short, or those of reads "
           "after writes",
           Event::SchedulerRun},
          {"polly-opt-outer-coincidence", yesOrNo(&O::OuterCoincidence),
           "Make the outer loop of each band parallel", Event::SchedulerRun},
          {"polly-opt-simplify-deps", yesOrNo(&O::SimplifyDependences),
           "Leave the loop bounds out of the dependences, which is quicker",
           Event::SchedulerRun},
          {"polly-isl-arg", schedulerOption(), "Pass an option on to isl",
           Event::SchedulerRun},
      }};
}

static FlagGroup threadFlags() {
  return {
      "Threads",
      "",
      {
          {"polly-parallel", toggle(&O::Parallel),
           "Share large loops, kernels and diagonals of tiles among OpenMP "
           "threads",
           Event::Threads},
          {"polly-parallel-force", toggle(&O::ForceParallel),
           "Share every loop that can be shared, at every size", Event::Threads,
           Parallel},
          {"polly-num-threads", number(&O::Threads, 0, 4096),
           "The threads of a team. 0 leaves that to the runtime, and so to "
           "OMP_NUM_THREADS",
           Event::Threads, Parallel},
          {"polly-omp-backend", choice(&O::Backend, {"LLVM", "GNU"}),
           "Call libomp, or libgomp", Event::Threads, Parallel},
          {"polly-host-parallel-for", text(&O::HostParallelFor, "a symbol"),
           "Call this function of the host's instead of OpenMP", Event::Threads,
           Parallel},
          {"polly-host-worker-count", text(&O::HostWorkerCount, "a symbol"),
           "The function that says how many threads the host has, unless "
           "-polly-num-threads does",
           Event::Threads, HostPool},
          {"polly-scheduling",
           choice(&O::Sharing, {"static", "dynamic", "guided", "runtime"}),
           "How threads share a loop. Those of a packed kernel always take its "
           "tiles in turns",
           Event::Threads, Parallel},
          {"polly-scheduling-chunksize", number(&O::ChunkSize, 1, LargestTile),
           "How many iterations, vectors or tiles a thread takes at a time. "
           "With static, 1 means equal shares",
           Event::Threads, Parallel},
      }};
}

static FlagValue cudaVersion() {
  std::vector<StringRef> Names{"sm_30", "sm_35", "sm_50",  "sm_52", "sm_60",
                               "sm_61", "sm_70", "sm_75",  "sm_80", "sm_86",
                               "sm_89", "sm_90", "sm_100", "sm_120"};
  return choice(Names, "sm_75", [=](Options &Opts, unsigned Place) {
    Opts.CUDAVersion = Names[Place];
  });
}

static FlagGroup gpuFlags() {
  return {
      "GPUs",
      "[GPUs](gpu.md) describes offloading.",
      {
          {"polly-target", choice(&O::Offload, {"cpu", "gpu", "hybrid"}),
           "With gpu, offload every region that can be. With hybrid, the "
           "guard offloads the calls that it expects to gain, transfers "
           "counted"},
          {"polly-gpu-runtime", choice(&O::Runtime, {"libcudart", "libopencl"}),
           "Run PTX through CUDA's driver, or SPIR-V through OpenCL. The "
           "default follows -polly-gpu-arch, and is otherwise libcudart",
           Event::Offload, Offload},
          {"polly-gpu-arch",
           choice(&O::Architecture, {"nvptx64", "spirv64", "spir64"}),
           "The code of the kernels. spir64 is an older name for spirv64",
           Event::Offload, FittingRuntime},
          {"polly-acc-cuda-version", cudaVersion(),
           "The oldest GPU that the PTX is for", Event::Offload, OffloadToCUDA},
          {"polly-acc-mincompute",
           number(&O::LeastOffloadedWork, 0, LargestCount),
           "Keep the calls that run fewer instances on the CPU", Event::Offload,
           Offload},
          {"polly-acc-use-shared", toggle(&O::UseSharedMemory),
           "Stage tiles and sums in shared memory", Event::Offload, Offload},
          {"polly-acc-use-private", toggle(&O::UseRegisterTiles),
           "Give each thread a tile of elements in registers", Event::Offload,
           Offload},
          {"polly-acc-fastmath", toggle(&O::ApproximateOnDevice),
           "Use the GPU's own exp, log, sin and the like even without afn. "
           "Results then differ from the CPU's",
           Event::Offload, Offload},
          {"polly-acc-dump-schedule", toggle(&O::PrintDeviceSchedule),
           "Print each schedule for the GPU", Event::Offload, Offload},
          {"polly-acc-dump-code", toggle(&O::PrintDeviceLoops),
           "Print the kernels and the transfers, in the style of C",
           Event::Offload, Offload},
          {"polly-acc-dump-kernel-ir", toggle(&O::PrintKernelIR),
           "Print the kernels as LLVM IR", Event::Offload, Offload},
          {"polly-acc-dump-kernel-asm", toggle(&O::PrintKernelAssembly),
           "Print the kernels as PTX, or as SPIR-V's text", Event::Offload,
           Offload},
      }};
}

static FlagGroup dependenceFlags() {
  return {"Dependences",
          "",
          {
              {"polly-dependences-analysis-type",
               choice(&O::Privatize, {"memory-based", "value-based"}),
               "With value-based, each iteration gets its own copy of a "
               "scratch array, so that only the flow of values orders it"},
              {"polly-detect-reductions", toggle(&O::Reductions),
               "Reorder sums of integers, and of floating point with reassoc"},
              {"polly-dependences-use-reductions", toggle(&O::Reductions),
               "The same as -polly-detect-reductions"},
              {"polly-disable-multiplicative-reductions",
               toggle(false,
                      [](Options &Opts, bool IsOn) {
                        Opts.MultiplicativeReductions = !IsOn;
                      }),
               "Keep the order of products"},
          }};
}

static FlagGroup budgetFlags() {
  return {
      "Budgets",
      "The first four count isl operations for one region, large ones by their "
      "size, so the outcome is the same on every machine. 0 is no limit. An "
      "imported schedule gets four times as many. A nest that runs out is left "
      "alone, with a verdict.",
      {
          {"polly-analysis-computeout",
           number(&O::AnalysisBudget, 0, LargestCount), "For modelling"},
          {"polly-dependences-computeout",
           number(&O::DependenceBudget, 0, LargestCount),
           "For dependences, and again for the legality check"},
          {"polly-schedule-computeout",
           number(&O::ScheduleBudget, 0, LargestCount), "For scheduling"},
          {"polly-codegen-computeout",
           number(&O::CodeGenerationBudget, 0, LargestCount),
           "For loop bounds and addresses"},
          {"polly-max-disjuncts-assumed",
           number(&O::MostAssumedCases, 0, LargestCount),
           "The most cases in what a guard assumes of the sizes"},
          {"polly-rtc-max-parameters",
           number(&O::MostCheckedSizes, 0, LargestCount),
           "The most sizes in a guard's overlap checks"},
          {"polly-rtc-max-arrays-per-group",
           number(&O::MostCheckedArrays, 0, LargestCount),
           "The most pointers in a guard's overlap checks"},
      }};
}

static FlagGroup modellingFlags() {
  return {
      "Modelling",
      "With one of these turned off, a nest that needs it is left alone.",
      {
          {"polly-allow-nonaffine", toggle(&O::AllowIndirectAccesses),
           "Model subscripts that data decides"},
          {"polly-allow-nonaffine-branches", toggle(&O::AllowDataConditions),
           "Model accesses under conditions on data"},
          {"polly-allow-nonaffine-loops", toggle(&O::AllowConditionalLoops),
           "Model inner loops under conditions on data. They then always run, "
           "with their effects masked, which is slower on sparse data. Their "
           "bounds must still be affine"},
          {"polly-allow-modref-calls", toggle(&O::AllowErrnoCalls),
           "Model calls that touch memory. The only such memory is errno"},
          {"polly-allow-error-blocks", toggle(&O::AllowSideExits),
           "Model loops with bounds checks, panics and throws"},
          {"polly-allow-unsigned-operations", toggle(&O::AllowUnsigned),
           "Model unsigned comparisons and divisions"},
          {"polly-allow-unsigned", toggle(&O::AllowUnsigned),
           "The same as -polly-allow-unsigned-operations"},
          {"polly-delinearize", toggle(&O::AllowRunTimeStrides),
           "Model arrays whose rows have a run-time length"},
          {"polly-invariant-load-hoisting", toggle(&O::AllowInvariantLoads),
           "Model sizes and pointers that the nest loads"},
          {"polly-use-runtime-alias-checks", toggle(&O::AllowOverlapChecks),
           "Model arrays that may overlap, behind a check"},
      }};
}

static FlagGroup promiseFlags() {
  return {"Promises",
          "Each of these drops a check. Results are wrong if the promise is "
          "not kept.",
          {
              {"polly-ignore-aliasing", toggle(&O::IgnoreAliasing),
               "Different arrays never overlap", Event::Model},
              {"polly-ignore-integer-wrapping", toggle(&O::IgnoreWrapping),
               "No counter or index wraps around", Event::Model},
              {"polly-ignore-inbounds", toggle(&O::IgnoreRowBounds),
               "No subscript runs past the end of its row", Event::Model},
              {"disable-polly-legality", toggle(&O::IgnoreLegality),
               "An imported schedule is right, whatever the dependences say",
               Event::Model},
              {"enable-polly-aligned", toggle(&O::AssumeAligned),
               "Each element is aligned to its size, whatever the IR says",
               Event::Code},
          }};
}

static std::vector<StringRef> allPasses() {
  std::vector<StringRef> Names = loweringPasses();
  append_range(Names, gpu::loweringPasses());
  return Names;
}

static FlagGroup reportFlags() {
  return {
      "Reports and pictures",
      "[Reports](reports.md) describes them. Text goes to standard error, and "
      "pictures to the current folder.",
      {
          {"polly-report", toggle(&O::PrintReport),
           "Print each nest's verdict, guard and advice"},
          {"polly-report-json",
           text(&O::JSONReport,
                "a file, or a folder that gets a file for each module"),
           "Write the report as JSON"},
          {"polly-report-html",
           text(&O::HTMLReport,
                "a file, or a folder that gets a file for each module"),
           "Write the report as one page, with each nest's source beside its "
           "new loops"},
          {"polly-report-system-headers", toggle(&O::ReportSystemHeaders),
           "List the nests of system headers too, instead of counting them",
           Event::Always, AnyReport},
          {"polly-report-advice", toggle(&O::Advise),
           "Try changes to each nest that is left alone, report those that "
           "get it optimized, and say what limits its speed",
           Event::Always, AnyReport},
          {"polly-detect-keep-going", toggle(&O::ListAllObstacles),
           "Report every call and ordered access in a nest's way, not just the "
           "first",
           Event::Nest},
          {"polly-notices", toggle(&O::PrintNotices),
           "Say when a flag has no effect"},
          {"polly-print-detect", toggle(&O::PrintRegions),
           "Print which nests are modelled", Event::Nest},
          {"polly-print-scops", toggle(&O::PrintScops),
           "Print each region's model", Event::Model},
          {"polly-print-instructions", toggle(&O::PrintInstructions),
           "Print each model with the instructions of its statements",
           Event::Model},
          {"polly-print-deps", toggle(&O::PrintDependences),
           "Print each region's dependences", Event::Model},
          {"polly-print-import-jscop", toggle(&O::PrintImports),
           "Print each model as imported", Event::Model, Import},
          {"polly-print-opt-isl", toggle(&O::PrintSchedules),
           "Print each new schedule", Event::Plan},
          {"polly-optimized-scops", toggle(&O::PrintSchedules),
           "The same as -polly-print-opt-isl", Event::Plan},
          {"polly-print-ast", toggle(&O::PrintLoops),
           "Print the new loops, in the style of C", Event::Plan},
          {"polly-ast-print-accesses", toggle(&O::PrintAccesses),
           "Print each statement's accesses in them", Event::Plan, Listing},
          {"polly-ast-detect-parallel", toggle(&O::PrintIndependentLoops),
           "Mark those of them that carry no dependence", Event::Plan, Listing},
          {"polly-print-after", subset(&O::PrintAfter, allPasses()),
           "Print the loop IR after these passes", Event::Plan},
          {"polly-debug-only",
           subset(&O::DebugOnly, {"strategies", "loops", "versions"}),
           "Print the candidates of each choice with their costs, and why each "
           "lost; or the cycles of the original and of each lowered plan",
           Event::Schedule},
          {"polly-dot", toggle(&O::Draw),
           "Draw each function with loops, and its verdicts, in "
           "scops.FUNCTION.dot",
           Event::Picture},
          {"polly-dot-only", toggle(&O::DrawBlocks),
           "The same without instructions, in scopsonly.FUNCTION.dot",
           Event::Picture},
          {"polly-show", toggle(&O::Show),
           "As -polly-dot, and open a viewer if there is a display",
           Event::Picture},
          {"polly-show-only", toggle(&O::ShowBlocks),
           "As -polly-dot-only, and open a viewer if there is a display",
           Event::Picture},
          {"polly-view-cfg", toggle(&O::ShowResult),
           "Show each changed or new function, in cfg.FUNCTION.dot",
           Event::Picture},
          {"polly-view-all", toggle(&O::DrawAllFunctions),
           "Draw functions without loops too", Event::Picture, Drawing},
          {"polly-view-only", pattern(&O::DrawnFunctions),
           "Draw only the functions whose names match", Event::Picture,
           Drawing},
          {"polly-dump-before", toggle(&O::DumpBefore),
           "Write the module, before it is optimized, to MODULE-before.ll"},
          {"polly-dump-after", toggle(&O::DumpAfter),
           "Write the module, after it is optimized, to MODULE-after.ll"},
          {"polly-dump-before-file", paths(&O::DumpBeforeFiles),
           "Write the module, before it is optimized, to this file"},
          {"polly-dump-after-file", paths(&O::DumpAfterFiles),
           "Write the module, after it is optimized, to this file"},
      }};
}

static FlagGroup probeFlags() {
  return {"Watching the program",
          "The generated code prints to standard error, through `dprintf`.",
          {
              {"polly-codegen-perf-monitoring", toggle(&O::Monitor),
               "At exit, print each region's calls and time in both versions, "
               "and the conditions that failed",
               Event::Code},
              {"polly-codegen-emit-rtc-print", toggle(&O::TraceGuards),
               "Print the outcome of each guard", Event::Code},
              {"polly-codegen-trace-stmts", toggle(&O::TraceStatements),
               "Print each instance that a fast version runs. This turns "
               "packed kernels off",
               Event::Code},
              {"polly-codegen-add-debug-printing", toggle(&O::TraceAccesses),
               "Print each value that a fast version loads or stores. This "
               "turns packed kernels off",
               Event::Code},
              {"polly-count-fast-runs", toggle(&O::CountFastRuns),
               "Count the runs of fast versions in the 64-bit global "
               "polly_fast_runs, which the program may define"},
              {"polly-codegen-verify", toggle(&O::VerifyFunctions),
               "Verify the loop IR after each pass, and each changed function. "
               "End the process on any bug that a check finds, where the "
               "default leaves the nest alone. The environment variable "
               "POLLY_VERIFY does the same",
               Event::Code},
          }};
}

static FlagGroup exchangeFlags() {
  return {
      "Exchange",
      "[JSCoP](jscop.md) describes the files.",
      {
          {"polly-export", toggle(&O::Export),
           "Write each region's model to a file", Event::Model},
          {"polly-import", toggle(&O::Import),
           "Take each region's schedule, context and accesses from its file",
           Event::Model},
          {"polly-import-jscop-dir", text(&O::JSCoPFolder, "a folder"),
           "Where the files are, for both", Event::Model, Exchange},
          {"polly-import-jscop-postfix", text(&O::ImportPostfix, "a text"),
           "Import from NAME.jscop.POSTFIX", Event::Model, Import},
          {"polly-jscop-dialect", choice(&O::Dialect, {"own", "llvm"}),
           "With llvm, files are those of LLVM's Polly, for plain nests",
           Event::Model, Exchange},
      }};
}

ArrayRef<FlagGroup> flagGroups() {
  static const std::vector<FlagGroup> Groups = {
      selectionFlags(), modellingFlags(), promiseFlags(), dependenceFlags(),
      targetFlags(),    tilingFlags(),    vectorFlags(),  schedulerFlags(),
      threadFlags(),    gpuFlags(),       budgetFlags(),  reportFlags(),
      probeFlags(),     exchangeFlags(),  inertFlags()};
  return Groups;
}

} // namespace polly
