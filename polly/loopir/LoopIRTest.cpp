#include "polly/loopir/Interpreter.h"
#include "polly/loopir/Listing.h"
#include "polly/loopir/Parser.h"
#include "polly/loopir/Printer.h"
#include "polly/loopir/Verifier.h"
#include "polly/testing/TextProgram.h"
#include "gmock/gmock.h"

namespace polly::loopir {
namespace {

using testing::HasSubstr;

constexpr const char *Buffers =
    "params(n, most)\narray a[8]\nlocal t[8]\nworkers most\n";

/// What the parser, the verifier or a run at size 4 finds wrong with \p Body.
std::string problemWith(const std::string &Body) {
  llvm::Expected<Program> P = parse(Buffers + Body);
  if (!P)
    return toString(P.takeError());
  if (std::string Problem = verify(*P); !Problem.empty())
    return Problem;
  return toString(interpret(*P, {4}).takeError());
}

TEST(LoopIR, TextReadsBackAsItWasPrinted) {
  std::string Text = R"(params(n)
array a[8*n, 8]
rows b[16, 4] at 8
for i = 0 to n - 1 step 2 hint unroll {
  let last = min(i + 7, n - 1)
  if last >= 3 && i == 0 {
    do Stmt0(i) {
      %0 = load <4 x double> a[i, last] by 8 align 8
      %1 = compute <4 x double> FAdd #2 of(%0, %0)
      store <4 x double> a[floor(i / 2), 0] by -8 of(%1)
    }
  }
}
)";
  EXPECT_EQ(print(programOf(Text)), Text);
  EXPECT_THAT(listProgram(programOf(Text)),
              HasSubstr("for (i = 0; i <= n - 1; i += 2) {"));
}

TEST(LoopIR, ASyntaxErrorNamesItsLine) {
  EXPECT_THAT(problemWith("for i = 0 to m {}"),
              HasSubstr("line 5: expected a variable, not 'm'"));
  EXPECT_THAT(problemWith("do S() {\n%0 = load double c[0] }"),
              HasSubstr("line 6: expected a buffer"));
  EXPECT_THAT(problemWith("if n >= 1 {"), HasSubstr("not the end"));
  EXPECT_THAT(problemWith("let x = " + std::string(5000, '(')),
              HasSubstr("a simpler expression"));
}

TEST(LoopIR, TheVerifierFindsEachBrokenRule) {
  EXPECT_THAT(problemWith("do S() { %0 = load double t[0] }"),
              HasSubstr("has no memory here"));
  EXPECT_THAT(problemWith("claim x to y below n {}"),
              HasSubstr("outside a launch"));
  EXPECT_THAT(problemWith("vector x below 2 { vector y below 2 {} }"),
              HasSubstr("vectors are nested"));
  for (const char *Wrong :
       {"jam x below 2 { for i = 0 to x {} }",
        "do S() { %0 = load double a[0, 1] }",
        "do S() { %0 = load float a[0]\n store double a[0] of(%0) }",
        "do S() { %0 = load double a[0]\n store double a[0] of(%0) when %0 }",
        "do S() { %0 = load double a[0]\n store <2 x double> a[0] of(%0) }"})
    EXPECT_NE(verify(llvm::cantFail(parse(Buffers + std::string(Wrong)))), "")
        << Wrong;
}

TEST(LoopIR, TheInterpreterFindsWhatAScheduleCheckCannot) {
  std::string Room = "allocate t bytes 16 in stack\n";
  EXPECT_THAT(problemWith(Room + "do S() { %0 = load double t[1] }"),
              HasSubstr("never written"));
  EXPECT_THAT(
      problemWith(Room +
                  "do S() { %0 = zero double\n store double t[2] of(%0) }"),
      HasSubstr("is outside 't'"));
  auto Stores = [](const std::string &Place) {
    return "launch w of ws when 1 { do S() { %0 = zero double\n store double " +
           Place + " of(%0) } }";
  };
  EXPECT_THAT(problemWith(Stores("a[0]")), HasSubstr("two workers touch"));
  EXPECT_EQ(problemWith(Stores("a[w]")), "");
}

TEST(LoopIR, AnotherOrderOfASumGivesAnotherValue) {
  auto SumOver = [](const std::string &Element) {
    Program P = programOf(
        "params(n)\narray a[8]\narray s[8]\nfor i = 0 to n - 1 { do S(i) {\n"
        "%0 = load double s[0]\n%1 = load double a[" +
        Element +
        "]\n%2 = compute double FAdd #0 of(%0, %1)\nstore double s[0] of(%2) } "
        "}");
    return llvm::cantFail(interpret(P, {4})).Written;
  };
  EXPECT_EQ(SumOver("i"), SumOver("2*i - i"));
  EXPECT_NE(SumOver("i"), SumOver("n - 1 - i"));
}

} // namespace
} // namespace polly::loopir
