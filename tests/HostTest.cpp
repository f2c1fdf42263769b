// The library as its hosts see it: registration, flags, the JIT and its errors.

#include "polly/RegisterPasses.h"
#include "polly/extract/PassSetup.h"
#include "polly/jit/Jit.h"
#include "tests/ColumnSums.h"
#include "tools/programs/Idx.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/PassRegistry.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/SourceMgr.h"
#include "gmock/gmock.h"
#include <thread>

namespace polly {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string
optimized(const std::function<void(llvm::PassBuilder &)> &Register) {
  llvm::LLVMContext Context;
  llvm::SMDiagnostic Problem;
  std::unique_ptr<llvm::Module> M =
      llvm::parseAssemblyString(ColumnSums, Problem, Context);
  polly::PassSetup Setup(Context);
  Register(Setup.PB);
  Setup.complete();
  Setup.PB.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O3)
      .run(*M, Setup.Modules);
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

TEST(Jit, TheGuardSendsSmallAndOverlappingCallsToTheOriginal) {
  EXPECT_EQ(sumColumns({"-polly"}, 301).FastRuns, 1U);
  EXPECT_EQ(sumColumns({"-polly"}, 5).FastRuns, 0U);
  EXPECT_EQ(sumColumns({"-polly"}, 301, /*Overlap=*/true).FastRuns, 0U);
}

TEST(Jit, ReportsReachTheHostAndErrorsAreValues) {
  Report Seen;
  JitConfig Config;
  Config.ClOpts = {"-polly", "-polly-enable-mse", "-polly-notices=false"};
  Config.OnReport = [&](const Report &R) { Seen = R; };
  ASSERT_EQ((*Jit::create(Config))->addIR(ColumnSums), absl::OkStatus());
  ASSERT_EQ(Seen.Nests.size(), 1U);
  EXPECT_THAT(Seen.Nests[0].VectorLoops, testing::ElementsAre("j"));
  EXPECT_THAT(toText(Seen), HasSubstr("'sums' does not overlap 'table'"));
  EXPECT_THAT(Seen.Notices, testing::ElementsAre(
                                HasSubstr("-polly-enable-mse has no effect")));

  Config.ClOpts = {"-polly", "-polly-dump-after-file=/no/such/folder"};
  EXPECT_THAT(std::string((*Jit::create(Config))->addIR(ColumnSums).message()),
              HasSubstr("cannot write"));
}

TEST(Jit, CountersArePrintedWhenItEnds) {
  testing::internal::CaptureStderr();
  sumColumns({"-polly", "-polly-codegen-perf-monitoring"}, 301);
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              HasSubstr("fast version: 1 calls"));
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
