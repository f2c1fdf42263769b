//===- Options.h - How the optimizer behaves --------------------*- C++ -*-===//

#ifndef POLLY_OPTIONS_H
#define POLLY_OPTIONS_H

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace polly {

struct Report;

/// Where in LLVM's pipeline the optimizer runs.
enum class Position : uint8_t { Early, AfterInlining, BeforeVectorizer };

enum class OpenMPBackend : uint8_t { LLVM, GNU };

/// How threads share the iterations of a parallel loop.
enum class Scheduling : uint8_t { Static, Dynamic, Guided, Runtime };

/// The steps that a region goes through, in order.
enum class Step : uint8_t { Model, Dependences, Schedule, Loops, Code };

/// How eagerly statements and nests share loops.
enum class Fusion : uint8_t { Min, Max, WhereItPays };

/// The dependences whose distances isl's scheduler keeps short.
enum class Proximity : uint8_t { All, Flow, None };

/// Where scratch memory comes from, if there is too much for a stack frame.
enum class ScratchSource : uint8_t {
  Heap,
  /// Blocks shrink to fit the frame. What still does not fit runs the original.
  Stack,
  /// Only plans that need no scratch memory are used.
  None,
  /// Memory that is safe to take in a signal handler and on a small stack.
  Automatic,
};

/// Whose names and conventions a JSCoP file has.
enum class JSCoPDialect : uint8_t { Own, LLVM };

/// Where fast versions run.
enum class Offloading : uint8_t {
  CPU,
  /// On a GPU, if the region can and there is one.
  GPU,
  /// Wherever the guard expects the region to take the least time.
  Hybrid,
};

/// With Automatic, each of these two follows the other. The default is CUDA.
enum class GPURuntime : uint8_t { CUDA, OpenCL, Automatic };
enum class GPUArchitecture : uint8_t { NVPTX64, SPIRV64, SPIR64, Automatic };

/// Each field has a `-polly-*` flag; docs/flags.md describes them. A plain
/// value, so pipelines with different options can run side by side.
struct Options {
  // Selection.

  bool Enabled = true;
  Position Where = Position::AfterInlining;
  /// Transform every nest that can be modelled, at every size.
  bool ProcessUnprofitable = false;
  /// Regular expressions for parts of function names.
  std::vector<std::string> OnlyFunctions, IgnoredFunctions;
  /// Part of a region's name.
  std::string OnlyRegion;
  /// Whether sibling nests may form one region.
  bool MergeNests = true;
  Step LastStep = Step::Code;
  bool RunInliner = false;

  // Modelling.

  /// An isl set of parameters, which the guard checks.
  std::string Context;

  /// What a region may hold.
  bool AllowIndirectAccesses = true;
  bool AllowDataConditions = true;
  bool AllowConditionalLoops = false;
  bool AllowErrnoCalls = true;
  bool AllowSideExits = true;
  bool AllowUnsigned = true;
  bool AllowRunTimeStrides = true;
  bool AllowInvariantLoads = true;
  bool AllowOverlapChecks = true;

  /// Limits on the guard.
  unsigned MostAssumedCases = 150;
  unsigned MostCheckedSizes = 32;
  unsigned MostCheckedArrays = 128;

  /// Promises by the user. Results are wrong if one is broken.
  bool IgnoreAliasing = false;
  bool IgnoreWrapping = false;
  bool IgnoreRowBounds = false;
  bool IgnoreLegality = false;
  bool AssumeAligned = false;

  // Dependences.

  bool RemoveDeadInstances = false;
  /// Give each iteration its own copy of a scratch array.
  bool Privatize = true;
  bool Reductions = true;
  bool MultiplicativeReductions = true;

  // The target.

  /// Each is taken from the target if it is 0.
  unsigned VectorRegisterBits = 0;
  unsigned VectorRegisters = 0;
  unsigned Level1CacheBytes = 0;
  unsigned Level2CacheBytes = 0;
  unsigned Level1Ways = 0;
  unsigned Level2Ways = 0;
  unsigned CacheLineBytes = 0;
  unsigned MultiplyAddLatency = 0;
  unsigned MultiplyAddsPerCycle = 0;
  /// For a target that does not say.
  unsigned DefaultLevel1CacheBytes = 0;
  unsigned DefaultLevel2CacheBytes = 0;
  unsigned DefaultLevel1Ways = 8;
  unsigned DefaultLevel2Ways = 8;
  /// Replaces entries of the target's row in the table of processors, by name.
  std::map<std::string, double> Core;

  // Plans.

  /// If not, the loops keep the order of the source.
  bool Reschedule = true;
  /// If not, loops are only reordered and distributed.
  bool PostOptimize = true;
  Fusion Fuse = Fusion::WhereItPays;

  bool Tiling = true;
  /// Outermost first. Loops without an entry take DefaultTileSize, and if that
  /// is 0, a size that suits the caches.
  std::vector<unsigned> TileSizes;
  unsigned DefaultTileSize = 0;
  bool SecondLevelTiling = false;
  std::vector<unsigned> SecondLevelTileSizes;
  unsigned DefaultSecondLevelTileSize = 16;
  bool RegisterTiling = false;
  std::vector<unsigned> RegisterTileSizes;
  unsigned DefaultRegisterTileSize = 2;

  bool Vectorize = true;
  /// The lanes of a vector loop. 0 fills a register.
  unsigned VectorLanes = 0;
  /// Compute exp, log and their kin in vectors, with the C library's bits.
  bool VectorMath = true;
  /// Run contractions in packed kernels.
  bool PackedKernels = true;
  /// Packed kernels for three loops, and for more.
  bool MatrixKernels = true;
  bool TensorKernels = true;

  /// For isl's scheduler, which finds skewed bands. -1 is no limit.
  int MostCoefficient = 8;
  int MostConstantTerm = 32;
  bool MaximizeBands = false;
  bool OuterCoincidence = false;
  bool SimplifyDependences = true;
  Proximity KeptShort = Proximity::None;
  std::vector<std::string> IslArguments;

  // Threads, memory and the choice at run time.

  bool Parallel = false;
  /// Share every loop that can be shared, at every size.
  bool ForceParallel = false;
  /// 0 leaves the number to the OpenMP runtime.
  unsigned Threads = 0;
  OpenMPBackend Backend = OpenMPBackend::LLVM;
  Scheduling Sharing = Scheduling::Static;
  unsigned ChunkSize = 1;
  ScratchSource Scratch = ScratchSource::Automatic;
  /// In megabytes: the most that scalars may take once they are expanded to
  /// arrays.
  unsigned ScratchLimit = 30;
  /// The symbols of the host's own functions, which generated code calls in
  /// place of OpenMP's and of malloc and free. polly-c/Polly.h has their types.
  std::string HostParallelFor, HostWorkerCount;
  std::string HostAllocate, HostFree;
  /// Have the program time a sample of its calls, and keep the faster version.
  bool Adaptive = true;

  // GPUs.

  Offloading Offload = Offloading::CPU;
  GPURuntime Runtime = GPURuntime::Automatic;
  GPUArchitecture Architecture = GPUArchitecture::Automatic;
  /// The oldest GPU that the PTX is for.
  std::string CUDAVersion = "sm_75";
  bool UseSharedMemory = true, UseRegisterTiles = true;
  /// Take every math function to have the flag `afn`.
  bool ApproximateOnDevice = false;
  /// A call with fewer instances stays on the CPU.
  unsigned LeastOffloadedWork = 0;
  bool PrintDeviceSchedule = false, PrintDeviceLoops = false;
  bool PrintKernelIR = false, PrintKernelAssembly = false;

  // Budgets.

  /// isl operations that one region may take in each stage. 0 is no limit.
  unsigned AnalysisBudget = 400000;
  unsigned DependenceBudget = 400000;
  unsigned ScheduleBudget = 600000;
  unsigned CodeGenerationBudget = 600000;

  // Reports and pictures.

  bool PrintReport = false;
  /// Files, or folders that get a file for each module.
  std::string JSONReport, HTMLReport;
  /// Report every obstacle in a nest, not just the first.
  bool ListAllObstacles = false;
  /// List the nests of system headers too, instead of counting them.
  bool ReportSystemHeaders = false;
  /// For reports: try changes to each nest that is left alone, and find what
  /// limits its speed.
  bool Advise = true;
  bool PrintNotices = true;

  /// Print the model and the new loops of each region to standard error.
  bool PrintScops = false;
  bool PrintSchedules = false;
  bool PrintRegions = false;
  bool PrintInstructions = false;
  bool PrintDependences = false;
  bool PrintLoops = false;
  bool PrintAccesses = false;
  bool PrintIndependentLoops = false;
  bool PrintImports = false;
  /// The lowering passes after which to print the loop IR.
  std::vector<std::string> PrintAfter;
  /// The choices whose candidates to print: "strategies" or "loops".
  std::vector<std::string> DebugOnly;
  /// Where the Print fields write, instead of standard error.
  bool PrintToStandardOutput = false;

  /// Draw control flow graphs, with instructions or with only their blocks.
  bool Draw = false, DrawBlocks = false;
  bool Show = false, ShowBlocks = false;
  bool ShowResult = false;
  bool DrawAllFunctions = false;
  std::string DrawnFunctions;

  bool DumpBefore = false, DumpAfter = false;
  std::vector<std::string> DumpBeforeFiles, DumpAfterFiles;

  // Watching the program.

  /// The generated code writes these to standard error.
  bool Monitor = false;
  bool TraceGuards = false;
  bool TraceStatements = false;
  bool TraceAccesses = false;
  /// Count the runs of fast versions in the global `polly_fast_runs`, a 64-bit
  /// integer with weak linkage.
  bool CountFastRuns = false;
  bool VerifyFunctions = false;

  // Exchange.

  bool Export = false;
  bool Import = false;
  std::string JSCoPFolder = ".";
  std::string ImportPostfix;
  JSCoPDialect Dialect = JSCoPDialect::Own;

  // The host.

  /// The flags that gave these options, so that those without effect can be
  /// pointed out. A switch that was turned off is false.
  std::map<std::string, bool> GivenFlags;
  /// Called once for each module, on the thread that runs the pipeline.
  std::function<void(const Report &)> OnReport;
  /// Called for an error, such as a malformed file, instead of printing it.
  std::function<void(const std::string &)> OnError;

  bool offloads() const { return Offload != Offloading::CPU; }
  /// Whether kernels are SPIR-V for OpenCL, rather than PTX for CUDA.
  bool usesOpenCL() const {
    return Runtime == GPURuntime::Automatic
               ? Architecture == GPUArchitecture::SPIRV64 ||
                     Architecture == GPUArchitecture::SPIR64
               : Runtime == GPURuntime::OpenCL;
  }
};

} // namespace polly

#endif
