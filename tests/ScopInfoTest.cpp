// The analysis API, as another compiler uses it.

#include "polly/ScopInfo.h"
#include "examples/Program.h"
#include "tests/ColumnSums.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include <fstream>

namespace polly {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char *Others = R"(
declare void @unknown()
define void @three(i64 %m, ptr %out) {
entry:
  br label %first
first:
  %a = phi i64 [ 0, %entry ], [ %a.next, %first ]
  %to.a = getelementptr double, ptr %out, i64 %a
  store double 1.0, ptr %to.a
  %a.next = add nsw i64 %a, 1
  %more.a = icmp slt i64 %a.next, %m
  br i1 %more.a, label %first, label %second
second:
  %b = phi i64 [ 0, %first ], [ %b.next, %second ]
  %to.b = getelementptr double, ptr %out, i64 %b
  store double 2.0, ptr %to.b
  %b.next = add nsw i64 %b, 1
  %more.b = icmp slt i64 %b.next, %m
  br i1 %more.b, label %second, label %third
third:
  call void @unknown()
  br label %third
})";

class ScopInfoTest : public testing::Test {
protected:
  static std::string saved(const std::string &IR) {
    std::string Path = testing::TempDir() + "input.ll";
    std::ofstream(Path) << IR;
    return Path;
  }

  std::string text() const {
    std::string Text;
    llvm::raw_string_ostream(Text) << Input.module();
    return Text;
  }

  std::vector<llvm::Loop *> nestsOf(llvm::Function &F) {
    llvm::LoopInfo &LI = FAM.getResult<llvm::LoopAnalysis>(F);
    return {LI.rbegin(), LI.rend()};
  }

  /// Stmt0 clears a sum, Stmt1 adds to it, and Stmt2 stores it.
  static isl::UnionMap withSumsAt(const ScopContext &Context,
                                  const std::string &Time) {
    std::string Text = "{ Stmt0[j] -> [0, j, 0]; Stmt1[j, i] -> " + Time +
                       "; Stmt2[j] -> [2, j, 0] }";
    return isl::UnionMap(
        isl_union_map_read_from_str(Context.isl(), Text.c_str()));
  }

  examples::Program Input{saved(std::string(ColumnSums) + Others)};
  llvm::FunctionAnalysisManager &FAM = Input.analyses();
  llvm::Function &Sums = Input.function("sums"),
                 &Three = Input.function("three");
};

TEST_F(ScopInfoTest, TheAnalysisGivesRegionsAndRefusalsAndChangesNothing) {
  std::string Before = text();
  const ScopInfo &Found = FAM.getResult<ScopInfoAnalysis>(Three);
  EXPECT_EQ(text(), Before);
  std::vector<llvm::Loop *> Nests = nestsOf(Three);
  ASSERT_EQ(Found.Regions.size(), 1U);
  EXPECT_THAT(Found.Regions[0].loops(), ElementsAre(Nests[0], Nests[1]));
  ASSERT_EQ(Found.Refusals.size(), 1U);
  EXPECT_EQ(Found.Refusals[0].Nest, Nests[2]);
  EXPECT_EQ(Found.Refusals[0].Why.Kind, ReasonKind::OpaqueCall);
  EXPECT_TRUE(Nests[2]->contains(Found.Refusals[0].Why.Cause));
}

TEST_F(ScopInfoTest, TheCallerChoosesTheRegion) {
  std::vector<llvm::Loop *> Nests = nestsOf(Three);
  Options Apart;
  Apart.MergeNests = false;
  ScopContext Context(Apart);
  EXPECT_EQ(Context.model(Three, FAM).Regions.size(), 2U);
  EXPECT_EQ(Context.model({Nests[0], Nests[1]}, FAM)->model().Statements.size(),
            2U);
  EXPECT_EQ(Context.model({Nests[1], Nests[0]}, FAM).reason().Kind,
            ReasonKind::IrregularControlFlow);

  llvm::Loop *Outer = nestsOf(Sums)[0];
  Result<ScopRegion> Inner = Context.model(Outer->getSubLoops()[0], FAM);
  ASSERT_TRUE(Inner);
  EXPECT_THAT(
      Inner->model().Parameters,
      testing::Contains(testing::Field(&ScopParameter::CounterOf, Outer)));
}

TEST_F(ScopInfoTest, AModelLinksToTheIR) {
  const ScopModel &M =
      FAM.getResult<ScopInfoAnalysis>(Sums).Regions.at(0).model();
  EXPECT_EQ(M.Parameters.at(0).Value, Sums.getArg(0));
  EXPECT_THAT(M.Assumptions, testing::Contains(testing::Field(
                                 &ScopAssumption::Kind, "overlap")));
  const ScopStatement &Add = M.Statements.at(1);
  llvm::Loop *Inner = nestsOf(Sums)[0]->getSubLoops()[0];
  EXPECT_EQ(Add.Dimensions.at(1).Loop, Inner);
  EXPECT_EQ(Add.Dimensions[1].InductionVariable->getName(), "i");
  ASSERT_EQ(Add.Instructions.size(), 2U);
  EXPECT_TRUE(llvm::isa<llvm::LoadInst>(Add.Instructions[0]) &&
              Inner->contains(Add.Instructions[1]));
  EXPECT_EQ(Add.Operations[Add.Operations.back().Operands[0]].Opcode, "fadd");
}

TEST_F(ScopInfoTest, RegionsShareWhatTheCallerNames) {
  ScopContext Context;
  Context.name(*Sums.getArg(2), "shared");
  Context.name(*Three.getArg(1), "shared");
  Result<ScopRegion> First = Context.model(nestsOf(Sums)[0], FAM),
                     Second = Context.model(nestsOf(Three)[0], FAM);
  auto Written = [](const ScopRegion &R) {
    return isl::take(isl_map_range,
                     R.model().Statements.back().Accesses.back().Relation);
  };
  EXPECT_EQ(isl::keep(isl_set_is_equal, Written(*First), Written(*Second)),
            isl_bool_true);
  EXPECT_NE(First->model().Parameters[0].Name,
            Second->model().Parameters[0].Name);
  EXPECT_EQ(Second->model().Statements[0].Name, "Stmt3");
}

TEST_F(ScopInfoTest, AnIllegalScheduleComesWithAnExample) {
  ScopContext Context;
  Result<ScopRegion> R = Context.model(nestsOf(Sums)[0], FAM);
  EXPECT_FALSE(R->dependences()->empty());
  EXPECT_TRUE(R->check(R->schedule()));
  ScheduleViolation Broken = R->check(withSumsAt(Context, "[1, -i, j]"))
                                 .Violation.value_or(ScheduleViolation());
  EXPECT_EQ(Broken.Source, 1U);
  EXPECT_THAT(Broken.SourceInstance, ElementsAre(0, 0));
  EXPECT_THAT(Broken.TargetInstance, ElementsAre(0, 1));
  EXPECT_EQ(Broken.Parameters["n"], 2);
  std::string Before = text();
  EXPECT_TRUE(R->generateCode(withSumsAt(Context, "[1, -i, j]"), FAM));
  EXPECT_EQ(text(), Before);
}

TEST_F(ScopInfoTest, ALegalScheduleBecomesCode) {
  Options Counting;
  Counting.CountFastRuns = true;
  ScopContext Context(Counting);
  Result<ScopRegion> R = Context.model(nestsOf(Sums)[0], FAM);
  ASSERT_EQ(R->generateCode(withSumsAt(Context, "[1, i, j]"), FAM),
            std::nullopt);
  EXPECT_TRUE(R->generateCode(R->schedule(), FAM));
  Three.deleteBody();
  std::unique_ptr<Jit> Code = *Jit::create({});
  ASSERT_EQ(Code->addModule(Input.module()), absl::OkStatus());
  expectSums(*Code, 50);
  EXPECT_EQ(Code->fastRuns(), 1U);
}

TEST_F(ScopInfoTest, AStatementThatSharesATemporaryIsNotReplaced) {
  std::optional<Reason> Why =
      FAM.getResult<ScopInfoAnalysis>(Sums).Regions.at(0).replaceByCall("add",
                                                                        FAM, 1);
  EXPECT_THAT(Why ? Why->Message : "", HasSubstr("only the whole region"));
}

} // namespace
} // namespace polly
