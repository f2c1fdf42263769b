// The library as its hosts see it: registration, flags, the JIT and its errors.

#include "polly/RegisterPasses.h"
#include "polly/jit/Jit.h"
#include "tools/programs/Idx.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/PassRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/SourceMgr.h"
#include "gmock/gmock.h"
#include <thread>

namespace polly {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char *ColumnSums = R"(
define void @sums(i64 %n, ptr %table, ptr %sums) {
entry:
  br label %column
column:
  %j = phi i64 [ 0, %entry ], [ %j.next, %store ]
  %more.columns = icmp slt i64 %j, %n
  br i1 %more.columns, label %row, label %done
row:
  %i = phi i64 [ 0, %column ], [ %i.next, %add ]
  %sum = phi double [ 0.0, %column ], [ %sum.next, %add ]
  %more.rows = icmp slt i64 %i, %n
  br i1 %more.rows, label %add, label %store
add:
  %start = mul i64 %i, %n
  %index = add i64 %start, %j
  %from = getelementptr double, ptr %table, i64 %index
  %value = load double, ptr %from
  %sum.next = fadd double %sum, %value
  %i.next = add i64 %i, 1
  br label %row
store:
  %to = getelementptr double, ptr %sums, i64 %j
  store double %sum, ptr %to
  %j.next = add i64 %j, 1
  br label %column
done:
  ret void
})";

std::string
optimized(const std::function<void(llvm::PassBuilder &)> &Register) {
  llvm::LLVMContext Context;
  llvm::SMDiagnostic Problem;
  std::unique_ptr<llvm::Module> M =
      llvm::parseAssemblyString(ColumnSums, Problem, Context);
  llvm::LoopAnalysisManager Loops;
  llvm::FunctionAnalysisManager Functions;
  llvm::CGSCCAnalysisManager Components;
  llvm::ModuleAnalysisManager Modules;
  llvm::PassBuilder PB;
  Register(PB);
  PB.registerModuleAnalyses(Modules);
  PB.registerCGSCCAnalyses(Components);
  PB.registerFunctionAnalyses(Functions);
  PB.registerLoopAnalyses(Loops);
  PB.crossRegisterProxies(Loops, Functions, Components, Modules);
  PB.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O3)
      .run(*M, Modules);
  std::string Text;
  llvm::raw_string_ostream(Text) << *M;
  return Text;
}

/// Parses flags as XLA does. Returns LLVM's complaints.
std::string parse(std::vector<const char *> Flags) {
  Flags.insert(Flags.begin(), "host");
  llvm::cl::ResetAllOptionOccurrences();
  std::string Complaints;
  llvm::raw_string_ostream OS(Complaints);
  bool IsAccepted = llvm::cl::ParseCommandLineOptions(
      static_cast<int>(Flags.size()), Flags.data(), "", &OS);
  return IsAccepted ? "" : "refused " + Complaints;
}

TEST(Registration, FlagsExistAtLoadTimeAndAreReadAfresh) {
  auto ByFlags = [](llvm::PassBuilder &PB) { registerPollyPasses(PB); };
  std::string Plain = optimized([](llvm::PassBuilder &) {});
  ASSERT_EQ(parse({"-polly"}), "");
  EXPECT_THAT(optimized(ByFlags), HasSubstr("\npolly.loop."));
  EXPECT_THAT(optimized(ByFlags), Not(HasSubstr("omp_")));
  ASSERT_EQ(parse({"-polly", "-polly-parallel"}), "");
  EXPECT_THAT(optimized(getPollyPluginInfo().RegisterPassBuilderCallbacks),
              HasSubstr("__kmpc_fork_call"));
  ASSERT_EQ(parse({}), "");
  EXPECT_EQ(optimized(ByFlags), Plain);
  EXPECT_THAT(parse({"-polly-tile-sizes=0"}), HasSubstr("refused"));
  ASSERT_EQ(parse({}), "");
}

TEST(Registration, OptionsNeedNoFlags) {
  for (Position Where :
       {Position::Early, Position::AfterInlining, Position::BeforeVectorizer}) {
    Options Opts;
    Opts.Where = Where;
    EXPECT_THAT(optimized([&](llvm::PassBuilder &PB) {
                  registerPollyPasses(PB, Opts);
                }),
                HasSubstr("\npolly.loop."));
  }
}

TEST(Registration, ARefusedFunctionComesOutAsWithoutPolly) {
  Options Opts;
  Opts.ScheduleBudget = 1;
  EXPECT_EQ(
      optimized([&](llvm::PassBuilder &PB) { registerPollyPasses(PB, Opts); }),
      optimized([](llvm::PassBuilder &) {}));
}

TEST(Registration, InitializationRepeatsOnManyThreads) {
  std::vector<std::thread> Threads(8);
  for (std::thread &Thread : Threads)
    Thread = std::thread(
        [] { initializePollyPasses(*llvm::PassRegistry::getPassRegistry()); });
  for (std::thread &Thread : Threads)
    Thread.join();
  EXPECT_EQ(llvm::cl::getRegisteredOptions().count("polly"), 1U);
}

struct Call {
  uint64_t FastRuns = 0;
  std::string Verdict;
};

/// Sums a table of ones, into its own first row if \p Overlap.
Call sumColumns(std::vector<std::string> Flags, int64_t Size,
                bool Overlap = false) {
  Call Seen;
  JitConfig Config;
  Config.ClOpts = std::move(Flags);
  Config.ClOpts.emplace_back("-polly-count-fast-runs");
  Config.OnRemark = [&](const JitRemark &Remark) {
    Seen.Verdict += Remark.Name;
  };
  std::unique_ptr<Jit> Code = *Jit::create(Config);
  EXPECT_EQ(Code->addIR(ColumnSums), absl::OkStatus());
  std::vector<double> Table(Size * Size, 1), Separate(Size);
  double *Sums = Overlap ? Table.data() : Separate.data();
  reinterpret_cast<void (*)(int64_t, double *, double *)>(
      *Code->lookup("sums"))(Size, Table.data(), Sums);
  EXPECT_THAT(std::vector(Sums, Sums + Size), testing::Each(Size));
  Seen.FastRuns = Code->fastRuns();
  return Seen;
}

TEST(Jit, TheGuardSendsSmallAndOverlappingCallsToTheOriginal) {
  EXPECT_EQ(sumColumns({"-polly"}, 301).FastRuns, 1U);
  EXPECT_EQ(sumColumns({"-polly"}, 5).FastRuns, 0U);
  EXPECT_EQ(sumColumns({"-polly"}, 301, /*Overlap=*/true).FastRuns, 0U);
}

TEST(Jit, DifferentOptionsWorkSideBySide) {
  std::vector<std::thread> Threads(6);
  for (size_t Number = 0; Number < Threads.size(); ++Number)
    Threads[Number] = std::thread([Number] {
      EXPECT_EQ(
          sumColumns({Number % 2 ? "-polly" : "-polly=false"}, 301).FastRuns,
          Number % 2);
    });
  for (std::thread &Thread : Threads)
    Thread.join();
}

TEST(Jit, AnExhaustedBudgetIsAVerdict) {
  for (const char *Stage : {"analysis", "dependences", "schedule", "codegen"}) {
    bool EverRan = false;
    for (unsigned Budget = 1; !EverRan && Budget < 1000000;
         Budget += Budget / 2 + 1) {
      Call Seen =
          sumColumns({"-polly", std::string("-polly-") + Stage +
                                    "-computeout=" + std::to_string(Budget)},
                     101);
      EverRan = Seen.FastRuns == 1;
      EXPECT_EQ(Seen.Verdict, EverRan ? "Optimized" : "BudgetExhausted")
          << Stage << " " << Budget;
      EXPECT_FALSE(EverRan && Budget == 1) << Stage;
    }
    EXPECT_TRUE(EverRan) << Stage;
  }
}

std::string errorFor(std::vector<std::string> Flags) {
  JitConfig Config;
  Config.ClOpts = std::move(Flags);
  return std::string(Jit::create(Config).status().message());
}

TEST(Jit, BadOptionsAreErrorValues) {
  EXPECT_EQ(errorFor({"-polly", "--polly-tiling=false",
                      " -polly-tile-sizes=4:8 ", ""}),
            "");
  EXPECT_EQ(errorFor({"-poly"}),
            "unknown option '-poly'; did you mean '-polly'?");
  EXPECT_THAT(errorFor({"-polly-tilling=false"}),
              HasSubstr("did you mean '-polly-tiling'"));
  EXPECT_THAT(errorFor({"polly"}), HasSubstr("did you mean '-polly'"));
  EXPECT_THAT(errorFor({"-help"}), HasSubstr("unknown option"));
  EXPECT_THAT(errorFor({"-polly-tiling=maybe"}),
              HasSubstr("'maybe' is not true or false"));
  EXPECT_THAT(errorFor({"-polly-tile-sizes=8:0"}),
              HasSubstr("is not numbers from 1"));
  EXPECT_THAT(errorFor({"-polly-position"}),
              HasSubstr("one of early, after-inlining"));
  EXPECT_THAT(errorFor({"-polly-num-threads=-1"}),
              HasSubstr("a number from 0"));
}

TEST(Jit, BadModulesAreErrorValues) {
  std::unique_ptr<Jit> Code = *Jit::create({});
  auto ErrorFor = [&](const std::string &IR) {
    return std::string(Code->addIR(IR, "bad.ll").message());
  };
  EXPECT_THAT(ErrorFor("define void @f( {"), HasSubstr("bad.ll:1:"));
  EXPECT_THAT(ErrorFor("define i32 @f() { %x = add i32 %x, 1 ret i32 %x }"),
              HasSubstr("not valid IR"));
  EXPECT_THAT(ErrorFor("target triple = \"wasm32\""),
              HasSubstr("is for wasm32"));
  EXPECT_THAT(ErrorFor("define void @f() { call void asm sideeffect \"bogus\", "
                       "\"\"() ret void }"),
              HasSubstr("bogus"));
  EXPECT_EQ(ErrorFor("declare void @nowhere() define void @g() { call void "
                     "@nowhere() ret void }"),
            "");
  EXPECT_THAT(std::string(Code->lookup("g").status().message()),
              HasSubstr("nowhere"));
  JitConfig Config;
  Config.Processor = "abacus";
  EXPECT_THAT(std::string(Jit::create(Config).status().message()),
              HasSubstr("unknown processor 'abacus'"));
}

TEST(Idx, ReadsATensorOrNamesTheFault) {
  using namespace std::string_literals;
  const std::string Valid = "\0\0\x08\x02\0\0\0\x02\0\0\0\x03"s + "abcdef";
  absl::StatusOr<programs::IdxTensor> Tensor = programs::parseIdx(Valid, "x");
  ASSERT_TRUE(Tensor.ok());
  EXPECT_THAT(Tensor->Sizes, testing::ElementsAre(2, 3));
  EXPECT_EQ(Tensor->Bytes.back(), 'f');
  auto ErrorFor = [](const std::string &Contents) {
    return std::string(programs::parseIdx(Contents, "x").status().message());
  };
  for (size_t Length = 0; Length < Valid.size(); ++Length)
    EXPECT_THAT(ErrorFor(Valid.substr(0, Length)), testing::StartsWith("x: "));
  EXPECT_THAT(ErrorFor(Valid + "g"),
              HasSubstr("promises 6 bytes of data, but 7 follow"));
  EXPECT_THAT(ErrorFor("\x1f\x8b\x08\x00"s), HasSubstr("gunzip"));
  EXPECT_THAT(ErrorFor("\0\0\x0d\x01\0\0\0\0"s),
              HasSubstr("not unsigned bytes"));
  EXPECT_THAT(ErrorFor("\0\0\x08\x03"s + std::string(12, '\xff')),
              HasSubstr("but 0 follow"));
}

} // namespace
} // namespace polly
