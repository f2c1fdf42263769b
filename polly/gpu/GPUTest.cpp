// Plans and lowers whole models for a GPU, and interprets the kernels.

#include "polly/analysis/Legality.h"
#include "polly/gpu/Lower.h"
#include "polly/gpu/Planner.h"
#include "polly/loopir/Interpreter.h"
#include "polly/loopir/Listing.h"
#include "polly/loopir/Printer.h"
#include "polly/loopir/Traversal.h"
#include "polly/lower/BuildLoops.h"
#include "polly/testing/TextProgram.h"
#include "polly/testing/TextScop.h"
#include "gmock/gmock.h"

namespace polly {
namespace {

using namespace loopir;
using testing::HasSubstr;
using Sizes = std::vector<int64_t>;

constexpr const char *Box = "0 <= i < p0 and 0 <= j < p1 and 0 <= k < p2",
                     *Square = "0 <= i < p0 and 0 <= j < p1";

Options optionsFor(GPURuntime Runtime) {
  Options Opts;
  Opts.Runtime = Runtime;
  return Opts;
}

/// The kernels for \p T, which must do what its source does at \p Checked.
Program offloaded(TextScop &T, const std::vector<Sizes> &Checked,
                  const Options &Opts = Options()) {
  for (Parameter &Size : T.Model.Parameters)
    std::tie(Size.Min, Size.Max) = std::pair(0, INT32_MAX);
  Plan AsWritten;
  AsWritten.Root = sourceOrder(T.Model, T.NextVariable);
  AsWritten.VariableCount = T.NextVariable;
  Result<Program> Source =
      buildLoops(T.Model, AsWritten, layOutTemporaries(T.Model, AsWritten));
  Result<Plan> Chosen = gpu::planForDevice(
      T.Model, computeDependences(T.Model, wholeStatements(T.Model)), Opts);
  if (!Chosen) {
    ADD_FAILURE() << Chosen.reason().Message;
    return {};
  }
  EXPECT_TRUE(checkLegality(T.Model, Chosen->Root));
  Result<gpu::DeviceProgram> Lowered =
      gpu::lowerForDevice(T.Model, *Chosen, Opts);
  if (!Lowered) {
    ADD_FAILURE() << Lowered.reason().Message;
    return {};
  }
  expectSameEffect(*Source, programOf(print(Lowered->Code)), Checked);
  return std::move(Lowered->Code);
}

Execution run(const Program &P, const Sizes &Given) {
  return llvm::cantFail(interpret(P, Given));
}

/// The transactions of \p P over the fewest that could move its bytes.
double waste(const Program &P, const Sizes &Given) {
  Execution Run = run(P, Given);
  return double(Run.Transactions) / double(Run.FewestTransactions);
}

size_t kernelsOf(const Program &P) {
  size_t Count = 0;
  forEachStmt(P.Body, [&](const Stmt &S) { Count += !!S.as<Kernel>(); });
  return Count;
}

TEST(GPU, AProductIsStagedAndCoalesces) {
  for (const char *Left : {"A[i,k]", "A[k,i]"}) {
    TextScop T;
    T.add("i,j,k", Box, {"C[i,j]", "C[i,j]", Left, "B[k,j]"});
    Program P = offloaded(T, {{3, 3, 3}, {70, 9, 17}, {5, 67, 9}},
                          optionsFor(GPURuntime::OpenCL));
    EXPECT_THAT(listProgram(P), HasSubstr("tiles of 64 x 64"));
    EXPECT_EQ(waste(P, {64, 64, 8}), 1);
  }
}

TEST(GPU, AProductOfFloatsTakesLargerTiles) {
  TextScop T;
  T.add("i,j,k", Box, {"C[i,j]", "C[i,j]", "A[i,k]", "B[k,j]"});
  T.Model.Types.back() = {"float", 4, true};
  for (Array &Own : T.Model.Arrays)
    Own.Strides = {Expr::variable(1) * 4 + Expr::variable(2) * 4, 4};
  Program P = offloaded(T, {{130, 5, 9}, {3, 131, 3}});
  EXPECT_THAT(listProgram(P), HasSubstr("tiles of 128 x 128"));
  EXPECT_EQ(waste(P, {128, 128, 8}), 1);
}

TEST(GPU, ATriangularProductTakesOnlyItsOwnSteps) {
  for (const char *Shape : {" and j <= i", " and k <= i", " and k >= j"}) {
    TextScop T;
    T.add("i,j,k", Box + std::string(Shape),
          {"C[i,j]", "C[i,j]", "A[i,k]", "B[k,j]"});
    for (GPURuntime Runtime : {GPURuntime::CUDA, GPURuntime::OpenCL})
      EXPECT_THAT(listProgram(offloaded(T, {{3, 3, 3}, {66, 19, 20}},
                                        optionsFor(Runtime))),
                  HasSubstr("a product"));
  }
}

TEST(GPU, AStencilStaysOnTheDeviceAndCoalesces) {
  TextScop T;
  T.add("t,i,j", "0 <= t < p2 and 1 <= i < p0 - 1 and 1 <= j < p1 - 1",
        {"B[i,j]", "A[i - 1,j]", "A[i + 1,j]", "A[i,j + 1]", "A[i,j - 1]"})
      .add("t,x,y", "0 <= t < p2 and 1 <= x < p0 - 1 and 1 <= y < p1 - 1",
           {"A[x,y]", "B[x,y]"});
  Program P = offloaded(T, {{3, 3, 3}, {21, 70, 2}});
  // A row that starts inside a sector takes nine of them for eight.
  EXPECT_LE(waste(P, {18, 66, 1}), 1.125);
  Execution Once = run(P, {18, 64, 1}), Often = run(P, {18, 64, 3});
  EXPECT_EQ(Once.Uploaded, 18 * 64 * 8);
  EXPECT_EQ(Often.Uploaded, Once.Uploaded);
  EXPECT_EQ(Often.Downloaded, 2 * 16 * 64 * 8);
}

TEST(GPU, ThreadsFollowTheRowsWhateverTheOrderOfTheSource) {
  TextScop T;
  T.add("j,i", Square, {"B[i,j]", "A[i,j]"});
  EXPECT_EQ(waste(offloaded(T, {{19, 70, 3}}), {16, 64, 3}), 1);
}

TEST(GPU, AChainIsOneKernelAndMovesNoTemporary) {
  TextScop T;
  T.add("i,j", Square, {"t[i,j]", "A[i,j]"})
      .add("i,j", Square, {"B[i,j]", "t[i,j]"})
      .add("x,y", "0 <= x < p0 and 0 <= y < p1", {"C[x,y]", "B[x,y]"});
  Program P = offloaded(T, {{19, 70, 3}});
  EXPECT_EQ(kernelsOf(P), 1U);
  EXPECT_EQ(run(P, {8, 32, 3}).Uploaded, 8 * 32 * 8);
}

TEST(GPU, RowsAndTranspositionsGoThroughSharedMemory) {
  using Accesses = std::vector<std::string>;
  for (const Accesses &Own : {Accesses{"Y[i]", "Y[i]", "A[i,j]", "X[j]"},
                              Accesses{"B[i,j]", "A[j,i]"}}) {
    Options Plain;
    Plain.UseSharedMemory = false;
    TextScop T;
    T.add("i,j", Square, Own);
    EXPECT_EQ(waste(offloaded(T, {{3, 3, 3}, {70, 135, 3}}), {64, 64, 3}), 1);
    EXPECT_GT(waste(offloaded(T, {{5, 5, 3}}, Plain), {64, 64, 3}), 1.9);
  }
}

TEST(GPU, RowsOfATriangleAreStagedToo) {
  TextScop T;
  T.add("i,j", "0 <= i < p0 and 0 <= j <= i", {"Y[i]", "Y[i]", "A[i,j]"});
  for (GPURuntime Runtime : {GPURuntime::CUDA, GPURuntime::OpenCL})
    EXPECT_TRUE(contains<Barrier>(
        offloaded(T, {{70, 70, 3}}, optionsFor(Runtime)).Body));
}

TEST(GPU, OnlyASumThatMayBeReorderedIsShared) {
  for (bool IsReorderable : {false, true}) {
    TextScop T;
    T.add("i,j", Square, {"Y[i]", "Y[i]", "A[i,j]"});
    Operation &Sum = T.Model.Statements[0].Operations.end()[-2];
    Sum.Code = Opcode::Add;
    Sum.IsReorderable = IsReorderable;
    Program P = offloaded(T, {{3, 3, 3}, {3, 600, 3}});
    EXPECT_EQ(listProgram(P).find("share a sum") != std::string::npos,
              IsReorderable);
    EXPECT_EQ(waste(P, {4, 256, 3}), 1);
  }
}

TEST(GPU, AFactorizationAndARecurrenceKeepALoopOnTheHost) {
  TextScop Factors, Table;
  Factors.add("k,i", "0 <= k < i < p0", {"A[i,k]", "A[i,k]", "A[k,k]"})
      .add("k,i,j", "0 <= k < i < p0 and k < j < p0",
           {"A[i,j]", "A[i,j]", "A[i,k]", "A[k,j]"});
  EXPECT_EQ(kernelsOf(offloaded(Factors, {{13, 13, 3}})), 2U);
  Table.add("i,j", "1 <= i < p0 and 1 <= j < p1",
            {"A[i,j]", "A[i - 1,j]", "A[i,j - 1]"});
  EXPECT_THAT(listProgram(offloaded(Table, {{9, 12, 3}})),
              HasSubstr("for (wavefront"));
}

TEST(GPU, ANestWithoutAParallelLoopIsRefused) {
  TextScop T;
  T.add("i", "1 <= i < p0", {"A[i]", "A[i - 1]"});
  EXPECT_FALSE(gpu::planForDevice(
      T.Model, computeDependences(T.Model, wholeStatements(T.Model)), {}));
}

/// What the interpreter says of a kernel in which threads pass values on.
std::string problemWith(const std::string &Between) {
  llvm::Expected<Execution> Run = interpret(programOf(R"(
    array out[8]
    local tile[8]
    kernel block below 2 thread t below 4 {
      allocate tile bytes 32 in shared
      do Put() { %0 = zero double
                 store double tile[t] of(%0) }
      )" + Between + R"(
      do Get() { %0 = load double tile[3 - t]
                 store double out[4*block + t] of(%0) }
    })"),
                                            {});
  return Run ? "" : toString(Run.takeError());
}

TEST(GPU, TheInterpreterFindsRacesAndMissedBarriers) {
  EXPECT_EQ(problemWith("barrier"), "");
  EXPECT_THAT(problemWith(""), HasSubstr("two workers touch"));
  EXPECT_THAT(problemWith("if t >= 1 { barrier }"),
              HasSubstr("only some threads reach a barrier"));
}

} // namespace
} // namespace polly
