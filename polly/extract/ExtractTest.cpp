#include "polly/extract/Extract.h"

#include "polly/extract/prepare/Region.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SourceMgr.h"
#include "gmock/gmock.h"

using namespace llvm;

namespace polly {
namespace {

class Extract : public testing::Test {
protected:
  /// Models `for i < n: for j < m: Body`, where %row is `i * m`. A side exit
  /// goes to %fail, and the body then goes on in %next.
  Result<BoundScop> model(const std::string &Body) {
    SMDiagnostic Problem;
    M = parseAssemblyString(R"(
      define void @f(ptr %a, ptr %b, i64 %n, i64 %m) {
      entry:
        br label %rows
      rows:
        %i = phi i64 [0, %entry], [%i1, %row_end]
        %row = mul nsw i64 %i, %m
        br label %columns
      columns:
        %j = phi i64 [0, %rows], [%j1, %column_end]
        %ij = add nsw i64 %row, %j
        %to = getelementptr inbounds double, ptr %a, i64 %ij
      )" + Body + R"(
        br label %column_end
      column_end:
        %j1 = add nsw i64 %j, 1
        %more_j = icmp slt i64 %j1, %m
        br i1 %more_j, label %columns, label %row_end
      row_end:
        %i1 = add nsw i64 %i, 1
        %more_i = icmp slt i64 %i1, %n
        br i1 %more_i, label %rows, label %exit
      fail:
        unreachable
      exit:
        ret void
      })",
                            Problem, Context);
    if (!M)
      return Reason{ReasonKind::BadInput, Problem.getMessage().str()};
    Function &F = *M->getFunction("f");
    DominatorTree DT(F);
    LoopInfo LI(DT);
    TargetLibraryInfoImpl Library(M->getTargetTriple());
    TargetLibraryInfo TLI(Library);
    AAResults AA(TLI);
    AssumptionCache AC(F);
    Result<Region> R = isolateRegion(LI.getTopLevelLoops(), DT, LI);
    return R ? extractScop(*R, {DT, LI, AA, AC, TLI}, Isl.get(), Options(),
                           Reader::User)
             : R.reason();
  }

  static bool checks(const Scop &S, Check::Kind Kind) {
    return any_of(S.Guard, [&](const Check &C) { return C.K == Kind; });
  }

  LLVMContext Context;
  std::unique_ptr<Module> M;
  isl::Context Isl;
};

constexpr const char *StoreZero = "store double 0.0, ptr %to\n";

TEST_F(Extract, AProductOfACounterAndASizeIsAStride) {
  Result<BoundScop> Found = model(StoreZero);
  ASSERT_TRUE(Found) << Found.reason().Message;
  const Scop &S = Found->Model;
  ASSERT_EQ(S.Statements.size(), 1U);
  const Access &Store = S.Statements[0].Accesses.at(0);
  EXPECT_EQ(S.Arrays[Store.Array].Strides[0].str(
                [&](unsigned Size) { return S.Parameters[Size].Name; }),
            "8*m");
  EXPECT_EQ(dimensionsOf(Store.Subscripts[0]), only(0));
  EXPECT_EQ(dimensionsOf(Store.Subscripts[1]), only(1));
  EXPECT_FALSE(checks(S, Check::Kind::Overlap));
}

TEST_F(Extract, TwoArraysMustNotOverlap) {
  Result<BoundScop> Found =
      model("%from = getelementptr inbounds double, ptr %b, i64 %j\n"
            "%x = load double, ptr %from\nstore double %x, ptr %to");
  ASSERT_TRUE(Found) << Found.reason().Message;
  EXPECT_TRUE(checks(Found->Model, Check::Kind::Overlap));
}

TEST_F(Extract, AnAffineBranchNarrowsTheDomain) {
  Result<BoundScop> Found = model("%below = icmp slt i64 %j, %i\nbr i1 %below, "
                                  "label %then, label %column_end\nthen:\n" +
                                  std::string(StoreZero));
  ASSERT_TRUE(Found) << Found.reason().Message;
  const isl::Set &Domain = Found->Model.Statements.at(0).Domain;
  EXPECT_FALSE(provenEmpty(Domain));
  EXPECT_TRUE(provenEmpty(
      Domain & atLeast(dimensionOn(Domain, 1), dimensionOn(Domain, 0))));
}

TEST_F(Extract, ABoundsCheckMovesIntoTheGuard) {
  Result<BoundScop> Found = model("%fits = icmp slt i64 %j, 1000\nbr i1 %fits, "
                                  "label %next, label %fail\nnext:\n" +
                                  std::string(StoreZero));
  ASSERT_TRUE(Found) << Found.reason().Message;
  EXPECT_TRUE(checks(Found->Model, Check::Kind::SideExit));
}

TEST_F(Extract, AnExitOnDataIsRefused) {
  Result<BoundScop> Found =
      model("%x = load double, ptr %to\n%fine = fcmp ogt double %x, 1.0\n"
            "br i1 %fine, label %next, label %fail\nnext:\n" +
            std::string(StoreZero));
  ASSERT_FALSE(Found);
  EXPECT_EQ(Found.reason().Kind, ReasonKind::DataDependentExit);
}

TEST_F(Extract, ANarrowCounterMustNotWrap) {
  Result<BoundScop> Found =
      model("%narrow = trunc i64 %j to i16\n%wide = sext i16 %narrow to i64\n"
            "%at = getelementptr double, ptr %b, i64 %wide\nstore double 0.0, "
            "ptr %at");
  ASSERT_TRUE(Found) << Found.reason().Message;
  EXPECT_TRUE(checks(Found->Model, Check::Kind::Overflow));
}

} // namespace
} // namespace polly
