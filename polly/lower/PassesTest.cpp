#include "polly/loopir/Interpreter.h"
#include "polly/loopir/Printer.h"
#include "polly/lower/CarryCells.h"
#include "polly/lower/ContractStorage.h"
#include "polly/lower/HintLoops.h"
#include "polly/lower/HoistInvariants.h"
#include "polly/lower/InsertTraces.h"
#include "polly/lower/PackContractions.h"
#include "polly/lower/Parallelize.h"
#include "polly/lower/PlaceBuffers.h"
#include "polly/lower/PromoteSums.h"
#include "polly/lower/SplitGroups.h"
#include "polly/lower/Transpose.h"
#include "polly/lower/UnrollAndJam.h"
#include "polly/lower/Vectorize.h"
#include "polly/lower/VersionStrides.h"
#include "polly/testing/TextProgram.h"
#include "llvm/ADT/StringExtras.h"
#include "gmock/gmock.h"

namespace polly {
namespace {

using namespace loopir;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr const char *Arrays =
    "params(n)\narray a[8*n, 8]\narray b[8*n, 8]\narray c[8*n, 8]\n";

/// The text that \p Pass makes of \p Text, once both have run alike.
std::string after(llvm::function_ref<void(Program &)> Pass,
                  const std::string &Text) {
  Program Before = programOf(Arrays + Text), After = Before;
  Pass(After);
  std::string Printed = print(After);
  expectSameEffect(Before, programOf(Printed), {{0}, {1}, {4}, {9}, {21}});
  return Printed;
}

void split(Program &P) { splitGroups(P, /*HasMasks=*/false); }
void widen(Program &P) { vectorize(P, /*HasGathers=*/false); }

/// `To = To + From`.
std::string add(const std::string &To, const std::string &From) {
  return "do Add() {\n%0 = load double " + To + "\n%1 = load double " + From +
         "\n%2 = compute double FAdd #0 of(%0, %1)\nstore double " + To +
         " of(%2)\n}\n";
}

std::string copy(const std::string &To, const std::string &From) {
  return "do Copy() {\n%0 = load double " + From + "\nstore double " + To +
         " of(%0)\n}\n";
}

std::string inside(const std::string &Head, const std::string &Body) {
  return Head + " {\n" + Body + "}\n";
}

TEST(InsertTraces, EachInstanceAndAccessPrintsALine) {
  Options Opts;
  Opts.TraceStatements = Opts.TraceAccesses = true;
  EXPECT_THAT(after([&](Program &P) { insertTraces(P, Opts); },
                    inside("for i = 0 to n - 1", copy("a[i, 0]", "b[0, i]"))),
              AllOf(HasSubstr("trace i1 \"Copy\"\n"),
                    HasSubstr("\"  load b\" at(0, i) of(%1)"),
                    HasSubstr("\"  store a\" at(i, 0) of(%1)")));
}

TEST(ContractStorage, ARowServesAllRows) {
  auto Contract = [](Program &P) {
    const For &Rows = *P.Body.front().as<For>();
    Layout Row{nullptr,
               {{Rows.Counter, 0, 0}, {std::nullopt, 0, 8}},
               exprOf(P.Parameters[0]) * 8,
               false,
               Rows.Counter};
    contractStorage(P, {{BufferId(3), Row}});
  };
  EXPECT_THAT(after(Contract,
                    "local t[]\n" +
                        inside("for i = 0 to n - 1",
                               inside("for j = 0 to n - 1",
                                      copy("t[i, j]", "a[i, j]")) +
                                   inside("for j = 0 to n - 1",
                                          add("b[i, j]", "t[i, n - 1 - j]")))),
              AllOf(HasSubstr("{\n  allocate t bytes 8*n in scratch"),
                    HasSubstr("store double t[0, j]")));
}

TEST(HintLoops, OnlyInnermostLoopsAreLeftToLLVM) {
  std::string Nest =
      inside("for i = 0 to n - 1",
             inside("for j = 0 to 3", add("a[i, 0]", "b[i, 0]")) +
                 inside("for k = 0 to n - 1", add("c[i, k]", "b[i, k]")));
  Permissions Allowed;
  auto Hint = [&](Program &P) { hintLoops(P, Allowed, false); };
  EXPECT_THAT(after(Hint, Nest),
              AllOf(HasSubstr("for i = 0 to n - 1 {"),
                    HasSubstr("to 3 hint unroll"),
                    HasSubstr("for k = 0 to n - 1 hint vectorize")));
  Allowed.Vectors = false;
  EXPECT_THAT(after(Hint, Nest), Not(HasSubstr("hint")));
}

TEST(Parallelize, EachIterationHasOneWorker) {
  std::string Nest =
      inside("for i = 1 to n - 1 parallel",
             inside("for j = 0 to i", add("a[i, j]", "b[j, i]")));
  Options Opts;
  auto Share = [&](Program &P) { parallelize(P, Opts); };
  EXPECT_THAT(after(Share, Nest),
              AllOf(HasSubstr(">= 65536"), Not(HasSubstr("parallel"))));
  Opts.ForceParallel = true;
  EXPECT_THAT(after(Share, Nest), HasSubstr("launch worker of workers when 1"));
  Opts.ChunkSize = 2;
  EXPECT_THAT(after(Share, Nest), HasSubstr("step 2*workers"));
  Opts.Sharing = Scheduling::Dynamic;
  EXPECT_THAT(after(Share, Nest), HasSubstr("claim first to last"));
}

TEST(SplitGroups, GroupsComeBeforeWhatIsLeft) {
  std::string Body = add("a[0, j]", "b[0, j]");
  EXPECT_THAT(
      after(split, inside("for j = 0 to n - 1 group 4 x 2 slot s", Body)),
      AllOf(HasSubstr("step 8"), HasSubstr("jam copy below 4"),
            HasSubstr("vector lane below 2"), HasSubstr("step 2")));
  EXPECT_THAT(after(split, inside("for j = 0 to n - 1 group 1 x 4 slot s",
                                  inside("if j >= 1", Body)) +
                               inside("interior 1 to n - 1", Body)),
              HasSubstr("for side = 0 to 1"));
}

TEST(SplitGroups, WithMasksTheLastVectorNeedNotBeFull) {
  auto Lowered = [](const std::string &Body) {
    return after(
        [](Program &P) {
          splitGroups(P, /*HasMasks=*/true);
          widen(P);
        },
        inside("for j = 0 to n - 1 group 2 x 4 slot s", Body));
  };
  EXPECT_THAT(Lowered(copy("a[0, j]", "b[0, j]")),
              Not(HasSubstr("load double")));
  EXPECT_THAT(Lowered(copy("a[0, j]", "b[j, 0]")), HasSubstr("store double"));
  EXPECT_THAT(Lowered(add("a[0, j]", "b[0, j]")), HasSubstr("load double"));
}

TEST(SplitGroups, LanesThatTakeTurnsSeeTheBoundsOfAnInnerGroup) {
  std::string Inner = inside("for i = 0 to n - 2 group 2 x 1 slot t",
                             inside("if i >= j", add("a[i, j]", "b[i, j]")));
  EXPECT_THAT(
      after(split, inside("for j = 0 to n - 1 group 1 x 4 slot s", Inner)),
      HasSubstr("for lane = 0 to 3"));
}

/// Four rows in lanes. Each runs \p Fill for a row of scratch, and then reads
/// that backwards.
std::string throughScratch(const std::string &Fill) {
  std::string Row = "for j = 0 to n - 1";
  return "local w[8*n, 8]\n" +
         inside("for i = 0 to n - 1 group 1 x 4 slot s",
                "allocate w bytes 32*n in scratch\n" +
                    inside("if i == 0", add("b[0, 0]", "a[0, 0]")) +
                    inside(Row, Fill) +
                    inside(Row, copy("c[i, j]", "w[s, n - 1 - j]")));
}

TEST(SplitGroups, LanesStayTogetherAroundAPartForOneOfThem) {
  std::string Short = copy("w[s, j]", "a[i, j]"), Long = Short;
  for (int Count = 0; Count < 100; ++Count)
    Long += add("w[s, j]", "a[i, j]");
  std::string Last = inside("if i == n - 1", add("b[j, 1]", "w[s, j]"));
  auto Together = ContainsRegex("vector lane below 4 .\n *do Copy");
  auto Padded = HasSubstr("let ahead");
  for (const std::string &Fill :
       {Short + Last, inside("if n >= 1", Short + Last),
        inside("jam copy below 1", Short + Last)})
    EXPECT_THAT(after(split, throughScratch(Fill)),
                AllOf(Together, Not(Padded)));
  EXPECT_THAT(after(split, throughScratch(Long + Last)),
              AllOf(Together, Padded));
  EXPECT_THAT(after(split, throughScratch("let q = i\n" + Long + Last)),
              AllOf(Not(Together), Not(Padded)));
}

std::string inLanes(const std::string &Body) {
  return inside("for j = 0 to n - 4 step 4",
                inside("vector lane below 4", Body));
}

TEST(Vectorize, WhatIsTheSameInAllLanesStaysScalar) {
  EXPECT_THAT(after(widen, inLanes(add("a[0, j + lane]", "b[0, 0]"))),
              AllOf(HasSubstr("load <4 x double> a[0, j] by 8"),
                    HasSubstr("load double b[0, 0]"),
                    HasSubstr("broadcast <4 x double>"),
                    Not(HasSubstr("vector lane"))));
}

TEST(Vectorize, AnAccessKeepsItsStride) {
  EXPECT_THAT(
      after(widen, inLanes(copy("a[j + lane, 0]", "b[0, n - 1 - j - lane]"))),
      AllOf(HasSubstr("by -8"), HasSubstr("by 8*n")));
  EXPECT_THAT(after(widen, inLanes(copy("a[0, j + lane]",
                                        "b[0, floor(j + lane / 3)]"))),
              HasSubstr("assemble <4 x double>"));
}

TEST(Vectorize, AConditionBecomesAMask) {
  EXPECT_THAT(after(widen, inLanes(R"(do Masked() {
      %0 = index i1 j + lane >= 2 && n >= 5
      %1 = load double b[0, j + lane - 2] when %0
      %2 = load double c[j + lane, 0] when %0
      %3 = compute double FAdd #0 of(%1, %2)
      store double a[0, j + lane] of(%3) when %0 })")),
              AllOf(HasSubstr("ramp <4 x i64>"), HasSubstr("extract i1 3"),
                    HasSubstr("store <4 x double>")));
}

TEST(UnrollAndJam, CopiesMoveIntoTheInnermostLoop) {
  EXPECT_THAT(
      after(unrollAndJam,
            inside("for i = 0 to n - 2 step 2",
                   inside("jam copy below 2",
                          inside("for k = 0 to n - 1",
                                 add("a[i + copy, 0]", "b[i + copy, k]"))))),
      AllOf(HasSubstr("b[i, k]"), HasSubstr("b[i + 1, k]"),
            Not(HasSubstr("jam"))));
}

TEST(PromoteSums, SumsInTwoRowsLeaveTheLoop) {
  auto Nest = [](const std::string &Body) {
    return inside("for i = 0 to n - 2 step 2",
                  inside("for k = 0 to i - 1", Body));
  };
  std::string First = add("a[i, 0]", "b[i, k]");
  EXPECT_THAT(after(promoteSums,
                    Nest(First + add("a[i + 1, 0]", "b[i + 1, k]") + First)),
              AllOf(HasSubstr("allocate sums bytes 16"),
                    HasSubstr("store double sums[8]")));
  // One that moves, one that may be the same, and one under a condition.
  for (const std::string &Second :
       {add("a[i + 1, 0]", "a[k, 0]"), add("a[0, 0]", "b[i, k]"),
        inside("if k >= 3", add("a[i + 1, 0]", "b[i, k]"))})
    EXPECT_THAT(after(promoteSums, Nest(First + Second)),
                Not(HasSubstr("sums")));
}

std::string product(const std::string &Faces, const std::string &RowFaces,
                    const std::string &Flags = "") {
  return "if n >= 1 { contract rows(i = 0 to n - 1) columns(j = 0 to n - 1) "
         "reduction(k = 0 to n - 1) " +
         Faces + Flags + R"( {
    do Stmt0(i, j, k) {
      %0 = load double c[i, j]
      %1 = load double a[i, k]
      %2 = load double b[k, j]
      %3 = compute double FMul #0 of(%1, %2)
      %4 = compute double FAdd #1 of(%0, %3)
      store double c[i, j] of(%4)
    }
    accumulators(%0) lanes 2 depth 5
    rows operands(%1) )" +
         RowFaces + R"( tile 3 block 2 bytes 240
    columns operands(%2) tile 4 block 2 bytes 320 } })";
}

TEST(PackContractions, AProductBecomesOrdinaryLoops) {
  EXPECT_THAT(after(packContractions, product("", "")),
              AllOf(HasSubstr("allocate row_panels bytes 240 in scratch"),
                    HasSubstr("outline tile"), HasSubstr("jam copy below 3"),
                    Not(HasSubstr("contract"))));
}

TEST(PackContractions, ATriangleTakesMaskedSteps) {
  EXPECT_THAT(after(packContractions, product("faces(i - k)", "faces(i - k)")),
              HasSubstr("for border"));
  EXPECT_THAT(
      after(packContractions, product("faces(i - j) output(i - j)", "")),
      Not(HasSubstr("for border")));
}

TEST(PackContractions, WorkersShareTheTiles) {
  Options Opts;
  Opts.ForceParallel = true;
  auto Lower = [&](Program &P) {
    parallelize(P, Opts);
    packContractions(P);
    placeBuffers(P, ScratchKind::Heap);
  };
  EXPECT_THAT(after(Lower, product("", "", "parallel")),
              HasSubstr("bytes 576*max_workers"));
}

TEST(PackContractions, TheSplitStaysEvenFor2To64Workers) {
  Options Opts;
  Opts.ForceParallel = true;
  // With one step, a tile stands for all of its work. There are 48 x 36.
  std::string Text = product("", "", "parallel");
  Text.replace(Text.find("k = 0 to n - 1"), strlen("k = 0 to n - 1"),
               "k = 0 to 0");
  Program P = programOf(Arrays + Text);
  parallelize(P, Opts);
  packContractions(P);
  constexpr int64_t Size = 144;
  for (int64_t Workers : {2, 3, 4, 7, 8, 12, 16, 24, 31, 32, 48, 61, 64}) {
    Execution Done = llvm::cantFail(interpret(P, {Size}, Workers));
    int64_t Total = 0, Most = 0;
    for (auto [Worker, Count] : Done.Shares["Stmt0"]) {
      Total += Count;
      Most = std::max(Most, Count);
    }
    EXPECT_EQ(Total, Size * Size);
    EXPECT_LE(5 * Most * Workers, 6 * Total) << Workers;
  }
}

TEST(Transpose, RowsInLanesAreLoadedAndStoredWhole) {
  auto Rows = [](const std::string &Body, const std::string &Lanes = "4") {
    return inside("for i = 0 to n - " + Lanes + " step " + Lanes,
                  inside("vector lane below " + Lanes,
                         inside("for j = 2 to n - 1", Body)));
  };
  for (const std::string &Body :
       {add("a[i + lane, j]", "a[i + lane, j - 2]"),
        add("a[i + lane, n - 1 - j]", "a[i + lane, n - j]"),
        copy("a[j, i + lane]", "b[i + lane, j]") +
            add("c[i + lane, j]", "b[i + lane, j - 1]")})
    for (const char *Lanes : {"2", "4", "8"})
      EXPECT_THAT(after(transposeInRegisters, Rows(Body, Lanes)),
                  HasSubstr("shuffle"));
  EXPECT_THAT(after(transposeInRegisters,
                    Rows(copy("a[j, i + lane]", "b[i + lane, j]"), "6")),
              HasSubstr("shuffle <2 x"));
  // The element at the start of the row may be one that is in a register.
  EXPECT_THAT(after(transposeInRegisters,
                    Rows(add("a[i + lane, j]", "a[i + lane, 3]"))),
              Not(HasSubstr("shuffle")));
}

TEST(VersionStrides, LikelyStridesGetLoopsOfTheirOwn) {
  auto Specialize = [](Program &P) {
    P.Likely = {{P.Parameters[0], 2}, {P.Parameters[0], 1}};
    versionStrides(P);
  };
  EXPECT_THAT(after(Specialize,
                    inside("for i = 0 to 7 step 4",
                           "do Copy() {\n%0 = load <4 x double> a[i, 0] by "
                           "8*n\nstore <4 x double> b[0, i] by 8 of(%0)\n}\n")),
              AllOf(HasSubstr("a[i, 0] by 16"), HasSubstr("a[i, 0] by 8\n"),
                    HasSubstr("by 8*n")));
}

TEST(Vectorize, IntegersAreSummedAcrossTheLanes) {
  std::string Sum = add("c[0, 0]", "a[0, i + lane]");
  Sum.replace(Sum.find("FAdd #0"), strlen("FAdd #0"), "Add #0 reorderable");
  EXPECT_THAT(after(widen, inside("for i = 0 to n - 4 step 4",
                                  inside("vector lane below 4", Sum))),
              HasSubstr("= sum "));
}

TEST(Vectorize, ASumTakesItsLanesOneAfterAnother) {
  EXPECT_THAT(
      after(widen, inside("for i = 0 to n - 4 step 4",
                          inside("vector lane below 4",
                                 add("c[0, 0]", "a[0, i + lane]")))),
      AllOf(HasSubstr("load double a[0, i + 3]"), Not(HasSubstr("<4 x"))));
}

/// A sum that goes on until it and \p Limit say otherwise.
std::string sumUntil(const std::string &Limit, const std::string &Term) {
  return R"(do Until() {
      %0 = load double )" +
         Limit + R"(
      %1 = load double c[0, j + lane]
      repeat i1
      %3 = carried double of(%0)
      %4 = carried double of(%1)
      %5 = compute i1 FCmp #0 of(%3, %0)
      while i1 of(%5)
      %7 = compute double FMul #1 of(%3, %3)
      %8 = load double )" +
         Term + R"(
      %9 = compute double FAdd #2 of(%4, %8)
      again i1 of(%7, %9)
      %11 = after double of(%4)
      store double c[0, j + lane] of(%11) })";
}

std::string raggedSum() { return sumUntil("a[0, j + lane]", "b[0, j + lane]"); }

TEST(Vectorize, ALoopRunsUntilItsLastLaneIsDone) {
  EXPECT_THAT(after(widen, inLanes(raggedSum())),
              AllOf(HasSubstr("trips shortest"), HasSubstr("trips longestrest"),
                    HasSubstr("carried <4 x i1>"),
                    HasSubstr("b[0, j] by 8 when"), HasSubstr("any ")));
}

TEST(Vectorize, ALoopThatAllLanesShareHasNoMask) {
  EXPECT_THAT(after(widen, inLanes(sumUntil("a[0, 0]", "b[0, j + lane]"))),
              AllOf(HasSubstr("carried double"),
                    HasSubstr("carried <4 x double>"), Not(HasSubstr("when"))));
}

TEST(Vectorize, JammedLoopsRunTogetherAndThenAlone) {
  EXPECT_THAT(
      after(widen, inside("for j = 0 to n - 4 step 4",
                          inside("vector scalar lane below 4", raggedSum()))),
      AllOf(HasSubstr("trips shortest"), HasSubstr("trips rest"),
            Not(HasSubstr("<4 x"))));
}

TEST(Vectorize, ALoopThatStartsFromTheTailRunsInIt) {
  EXPECT_THAT(
      after(widen, inLanes(R"(do Late() {
      %0 = load double c[0, 0]
      %1 = load double a[0, j + lane]
      %2 = compute double FDiv #0 of(%1, %1)
      repeat i1
      %4 = carried double of(%0)
      %5 = carried double of(%2)
      %6 = compute i1 FCmp #1 of(%4, %5)
      while i1 of(%6)
      %8 = compute double FMul #2 of(%4, %5)
      again i1 of(%8, %4)
      %10 = after double of(%4)
      store double c[0, 0] of(%10) })")),
      AllOf(HasSubstr("<4 x double> FDiv"), Not(HasSubstr("carried <4"))));
}

/// A loop that updates an element of c, before its test or after it.
std::string updateUntil(const std::string &Place, bool InHead) {
  std::string Store = "store double c" + Place + " of(%4)\n";
  return "do Update() {\n%0 = load double a" + Place +
         "\nrepeat i1\n%2 = carried double of(%0)\n%3 = load double c" + Place +
         "\n%4 = compute double FAdd #0 of(%2, %3)\n"
         "%5 = compute i1 FCmp #1 of(%2, %0)\n" +
         (InHead ? Store + "while i1 of(%5)\n" : "while i1 of(%5)\n" + Store) +
         "again i1 of(%4) }";
}

TEST(Vectorize, ALaneThatIsDoneStoresNothing) {
  for (bool InHead : {false, true}) {
    std::string Text =
        after(widen, inLanes(updateUntil("[0, j + lane]", InHead)));
    EXPECT_THAT(Text, testing::ContainsRegex("store <4 x double>[^\n]* when"));
    EXPECT_EQ(llvm::StringRef(Text).contains("trips shortest"), !InHead);
  }
}

TEST(CarryCells, OneStoreFollowsTheLoop) {
  for (bool InHead : {false, true})
    EXPECT_THAT(
        after(carryCells,
              inside("for j = 0 to n - 1", updateUntil("[0, j]", InHead))),
        testing::ContainsRegex("after i1[^\n]*\n *store double[^\n]* when"));
}

TEST(Vectorize, EachCallKeepsItsRank) {
  for (std::string Argument : {"a[0, j + lane]", "a[0, 0]", "a[0, j]"})
    for (std::string Rank : {"j + lane", "-j - lane"})
      for (std::string When : {"", " when %2"})
        EXPECT_THAT(
            after(
                widen,
                inLanes(llvm::join_items(
                    "", "do Call() {\n%0 = load double ", Argument,
                    "\n%1 = load double b[0, j + lane]\n%2 = compute i1 FCmp "
                    "#0 of(%1, %1)\n%3 = compute double ErrnoCall #1 rank(0, ",
                    Rank, ", 1) of(%0)", When,
                    "\nstore double c[0, j + lane] of(%3) }"))),
            HasSubstr("rank("));
}

TEST(Vectorize, LanesTakeTurnsAtAScatter) {
  EXPECT_THAT(after(widen, inLanes(R"(do Scatter() {
      %0 = load double a[0, j + lane]
      %1 = compute double FDiv #0 of(%0, %0)
      %2 = load double c[0, 0] indirect ordered of(%0)
      %3 = compute double FAdd #1 of(%2, %1)
      store double c[0, 0] indirect ordered of(%3, %0) })")),
              AllOf(HasSubstr("<4 x double> FDiv"), HasSubstr("double FAdd"),
                    Not(HasSubstr("<4 x double> FAdd"))));
}

TEST(Vectorize, AGroupWhoseLoadMeetsAStoreRunsInOrder) {
  auto Lower = [](Program &P) {
    split(P);
    widen(P);
  };
  EXPECT_THAT(after(Lower, "hazards(c bytes 0 to 8*n)\n" +
                               inside("for j = 0 to 199 group 1 x 4 slot s",
                                      R"(do Chase() {
      %0 = load double a[0, j]
      %1 = load double b[0, 0] indirect aliasing possible of(%0)
      %2 = compute double FDiv #0 of(%0, %1)
      store double c[0, j] of(%2) })")),
              AllOf(HasSubstr("attempt"), HasSubstr("aliasing checked"),
                    HasSubstr("<4 x double> FDiv")));
}

TEST(Vectorize, ALoadThatSteersNothingIsCheckedAfterItsLoop) {
  auto Lowered = [](const std::string &Tested) {
    return after(
        [](Program &P) {
          split(P);
          widen(P);
        },
        "hazards(c bytes 0 to 8*n)\n" +
            inside("for j = 0 to n - 1 group 2 x 1 slot s", R"(do Walk() {
      %0 = load double a[0, j]
      repeat i1
      %2 = carried double of(%0)
      %3 = carried double of(%0)
      %4 = compute i1 FCmp #0 of()" + Tested + R"(, %0)
      while i1 of(%4)
      %6 = load double b[0, 0] indirect aliasing linear of(%2)
      %7 = compute double FAdd #1 of(%3, %6)
      %8 = compute double FAdd #2 of(%2, %0)
      again i1 of(%8, %7)
      %10 = after double of(%3)
      store double c[0, j] of(%10) })"));
  };
  EXPECT_THAT(Lowered("%2"), AllOf(HasSubstr("checkrange"),
                                   Not(HasSubstr("aliasing checked"))));
  EXPECT_THAT(Lowered("%3"), AllOf(Not(HasSubstr("checkrange")),
                                   HasSubstr("aliasing checked")));
}

TEST(HoistInvariants, ALoadLeavesItsLoopButKeepsItsCondition) {
  std::string Printed = after(hoistInvariants, inLanes(raggedSum()));
  EXPECT_LT(Printed.find("b[0, j + lane] when"), Printed.find("repeat"))
      << Printed;
}

TEST(Vectorize, DivisionsThatASelectDropsGetABranch) {
  auto Text = [](const std::string &Second) {
    return inside(
        "for i = 0 to n - 1",
        "do Divide() {\n%0 = load double a[0, i]\n%1 = load double b[0, i]\n"
        "%2 = compute i1 FCmp #0 of(%0, %1)\n%3 = compute double FDiv #1 "
        "of(%0, %1)\n"
        "%4 = compute double " +
            Second +
            " #2 of(%3, %1)\n%5 = select double of(%2, %4, %0)\n"
            "store double c[0, i] of(%5)\n}\n");
  };
  EXPECT_THAT(after(widen, Text("FDiv")), HasSubstr("skip "));
  EXPECT_THAT(after(widen, Text("FAdd")), Not(HasSubstr("skip ")));
}

TEST(PlaceBuffers, AllScratchComesFromOneBlock) {
  std::string Text =
      "local s[8]\nlocal t[8]\nlocal u[8]\nallocate s bytes 8 in stack\n"
      "allocate t bytes 8*n in scratch\nallocate u bytes 8*n in scratch\n" +
      inside("for i = 0 to n - 1", copy("s[0]", "a[0, i]") +
                                       copy("t[i]", "s[0]") +
                                       copy("u[i]", "b[0, i]")) +
      inside("for i = 0 to n - 1",
             add("c[0, i]", "t[i]") + add("c[0, i]", "u[i]"));
  EXPECT_THAT(
      after([](Program &P) { placeBuffers(P, ScratchKind::Heap); }, Text),
      AllOf(HasSubstr("allocate s bytes 8 in registers"),
            HasSubstr("view t = scratch_memory[0]"),
            HasSubstr("view u = scratch_memory[64*")));
}

} // namespace
} // namespace polly
