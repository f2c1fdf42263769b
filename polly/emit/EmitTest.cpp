#include "polly/emit/Statements.h"

#include "polly/testing/TextProgram.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/TargetSelect.h"
#include "gmock/gmock.h"

using namespace llvm;

namespace polly {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Emits a program over the arrays a and b of i32, and runs it. Computation 0
/// adds two of them.
class Emit : public testing::Test {
protected:
  void run(const std::string &Body, int64_t Size) {
    // The first instruction fixes the numbers of the types.
    loopir::Program P =
        programOf("params(n)\narray a[4]\narray b[4]\nlocal t[4]\n"
                  "do Types() { %0 = zero i32 }\n" +
                  Body);
    auto Context = std::make_unique<LLVMContext>();
    auto M = std::make_unique<Module>("test", *Context);
    Type *Pointer = PointerType::get(*Context, 0),
         *Int32 = Type::getInt32Ty(*Context);
    Function *F = Function::Create(
        FunctionType::get(Type::getVoidTy(*Context),
                          {Type::getInt64Ty(*Context), Pointer, Pointer},
                          false),
        Function::ExternalLinkage, "f", *M);
    Builder Out(*F);
    Out.SetInsertPoint(BasicBlock::Create(*Context, "", F));
    Scop S;
    S.Types = P.Types;
    S.Arrays.resize(2);
    Binding IR;
    IR.Types = {Out.getInt1Ty(), Int32};
    IR.Computations = {Out.Insert(
        BinaryOperator::CreateAdd(Out.getInt32(0), Out.getInt32(0)))};
    Options Opts;
    Emitter E(Out, S, IR, Opts, "f");
    E.Variables[0] = F->getArg(0);
    E.Bases = {F->getArg(1), F->getArg(2)};
    ThreadPool Threads(Out, Opts, /*HasClock=*/false);
    emitStatements(E, Threads, P, nullptr);
    Out.CreateRetVoid();
    ASSERT_FALSE(verifyModule(*M, &errs()));
    raw_string_ostream(Text) << *M;
    Functions = Out.Functions.size();

    InitializeNativeTarget();
    InitializeNativeTargetAsmPrinter();
    std::unique_ptr<orc::LLJIT> Jit = cantFail(orc::LLJITBuilder().create());
    cantFail(Jit->addIRModule({std::move(M), std::move(Context)}));
    cantFail(Jit->lookup("f"))
        .toPtr<void(int64_t, int32_t *, int32_t *)>()(Size, A.data(), B.data());
  }

  std::vector<int32_t> A = std::vector<int32_t>(8), B{1, 2, 3, 4, 5, 6, 7, 8};
  std::string Text;
  size_t Functions = 0;
};

TEST_F(Emit, ALoopRunsFromItsFirstValueToItsLast) {
  run("for i = 1 to n step 3 hint unroll4 { do S() { %0 = index i32 floor(i - "
      "6 / 4)\n store i32 a[i] of(%0) } }",
      7);
  EXPECT_THAT(A, ElementsAre(0, -2, 0, 0, -1, 0, 0, 0));
  EXPECT_THAT(Text, HasSubstr("!\"llvm.loop.unroll.count\", i32 4"));
}

TEST_F(Emit, LanesFollowTheirStrides) {
  run(R"(do S() { %0 = load <4 x i32> b[7] by -4
                  %1 = load <4 x i32> b[0] by 4*n
                  %2 = compute <4 x i32> Add #0 of(%0, %1)
                  store <4 x i32> a[1] by 8 of(%2) })",
      2);
  EXPECT_THAT(A, ElementsAre(0, 9, 0, 10, 0, 11, 0, 12));
  EXPECT_THAT(Text, HasSubstr("!alias.scope"));
}

TEST_F(Emit, AMaskedLaneIsNotStoredAndLoadsZero) {
  A.assign(8, -1);
  run(R"(do S() { %0 = ramp <4 x i64> n by -1
                  %1 = nonnegative <4 x i1> of(%0)
                  %2 = load <4 x i32> b[0] by 4 when %1
                  store <4 x i32> a[0] by 4 of(%2)
                  store <4 x i32> a[7] by -4 of(%2) when %1 })",
      1);
  EXPECT_THAT(A, ElementsAre(1, 2, 0, 0, -1, -1, 2, 1));
}

TEST_F(Emit, AViewStartsWhereItsConditionSays) {
  run(R"(for i = 0 to 1 { view t = a[2] when i == n else b[4]
                          do S() { %0 = index i32 40 + i
 store i32 t[1] of(%0) } })",
      1);
  EXPECT_EQ(A[3], 41);
  EXPECT_EQ(B[5], 40);
}

TEST_F(Emit, EqualOutlinesShareOneFunction) {
  std::string Double = R"(outline twice { allocate t bytes 4 in stack
      do S() { %0 = load i32 b[n]
 store i32 t[0] of(%0)
 %1 = load i32 t[0]
               %2 = compute i32 Add #0 of(%0, %1)
 store i32 b[n] of(%2) } })";
  run(Double + Double, 2);
  EXPECT_EQ(B[2], 12);
  EXPECT_EQ(Functions, 1U);
}

} // namespace
} // namespace polly
