#include "tests/BackendTest.h"
#include "gmock/gmock.h"

namespace backend {
namespace {

using testing::HasSubstr;
using testing::Not;

struct Product {
  int64_t Rows, Columns, Depth;
  bool TransposeA = false, TransposeB = false;
  int64_t Batch = 1;
};

template <typename T>
std::vector<T> reference(const Product &P, const std::vector<T> &A,
                         const std::vector<T> &B) {
  std::vector<T> Result;
  for (int64_t N = 0; N < P.Batch; ++N) {
    for (int64_t I = 0; I < P.Rows; ++I) {
      for (int64_t J = 0; J < P.Columns; ++J) {
        T Sum = 0;
        for (int64_t K = 0; K < P.Depth; ++K) {
          T X = A[N * P.Rows * P.Depth +
                  (P.TransposeA ? K * P.Rows + I : I * P.Depth + K)];
          T Y = B[N * P.Columns * P.Depth +
                  (P.TransposeB ? J * P.Depth + K : K * P.Columns + J)];
          Sum = apply(Opcode::Add, Sum, apply(Opcode::Multiply, X, Y));
        }
        Result.push_back(Sum);
      }
    }
  }
  return Result;
}

template <typename T>
Outcome multiply(const Product &P, const std::vector<T> &A,
                 const std::vector<T> &B, const Flags &Given) {
  int Batched = P.Batch > 1;
  auto Operand = [&](const std::vector<T> &Values, int64_t Other,
                     bool IsDepthFirst) {
    Dimensions Sizes(Batched, P.Batch);
    Sizes.push_back(IsDepthFirst ? P.Depth : Other);
    Sizes.push_back(IsDepthFirst ? Other : P.Depth);
    return Literal::of(Sizes, Values);
  };
  Literal Left = Operand(A, P.Rows, P.TransposeA),
          Right = Operand(B, P.Columns, !P.TransposeB);
  Computation C;
  Tensor First = C.parameter(Left.shape());
  C.dot(First, C.parameter(Right.shape()), Batched + !P.TransposeA,
        Batched + P.TransposeB, Batched);
  Outcome Seen = run(C, {Left, Right}, Given);
  EXPECT_TRUE(holds(Seen, reference(P, A, B)))
      << P.Rows << " x " << P.Columns << " x " << P.Depth;
  return Seen;
}

template <typename T> Outcome multiply(const Product &P, const Flags &Given) {
  return multiply(P, randomValues<T>(P.Batch * P.Rows * P.Depth, 1),
                  randomValues<T>(P.Batch * P.Columns * P.Depth, 2), Given);
}

void expectKernel(const Outcome &Seen) {
  EXPECT_EQ(Seen.FastRuns, 1U) << Seen.Remarks;
  EXPECT_THAT(Seen.Remarks, HasSubstr("packed"));
}

template <typename T> class Matmul : public testing::Test {};
using Types = testing::Types<float, double, int8_t, int16_t, int32_t, int64_t>;
TYPED_TEST_SUITE(Matmul, Types, );

TYPED_TEST(Matmul, PrimeSizesInEveryLayout) {
  for (bool TransposeA : {false, true})
    for (bool TransposeB : {false, true})
      expectKernel(
          multiply<TypeParam>({53, 131, 67, TransposeA, TransposeB}, always()));
}

TYPED_TEST(Matmul, SeveralBlocksEachWay) {
  expectKernel(multiply<TypeParam>(
      {331, 263, 101}, always({"-polly-target-1st-cache-level-size=2048",
                               "-polly-target-2nd-cache-level-size=2048"})));
}

TEST(Matmul, SeveralBlocksOfTheRealCaches) {
  expectKernel(multiply<double>({97, 401, 601}, always()));
}

TEST(Matmul, Batched) {
  expectKernel(multiply<float>({83, 139, 101, false, true, 3}, always()));
}

TYPED_TEST(Matmul, ByDefaultSmallAndLargeProductsRunFast) {
  for (Product P : {Product{53, 131, 67}, Product{331, 263, 401}})
    EXPECT_EQ(multiply<TypeParam>(P, {"-polly"}).FastRuns, 1U);
}

TEST(Matmul, SizesOfZeroAndOne) {
  for (int64_t Rows : {0, 1, 7})
    for (int64_t Columns : {0, 1, 19})
      for (int64_t Depth : {0, 1, 5}) {
        Outcome Seen = multiply<double>({Rows, Columns, Depth}, always());
        EXPECT_GE(Seen.FastRuns, Rows * Columns * Depth > 5 ? 1U : 0U)
            << Seen.Remarks;
      }
}

TEST(Matmul, EveryVectorWidth) {
  for (const char *Bits : {"64", "128", "256", "512"})
    for (const char *Registers : {"8", "32"})
      expectKernel(multiply<float>(
          {43, 101, 47},
          always(
              {std::string("-polly-target-vector-register-bitwidth=") + Bits,
               std::string("-polly-target-vector-registers=") + Registers})));
}

TEST(Matmul, OnThreadsOfBothRuntimes) {
  for (const char *Runtime :
       {"-polly-omp-backend=LLVM", "-polly-omp-backend=GNU"})
    for (Product P : {Product{211, 53, 59}, Product{37, 401, 59}}) {
      Outcome Seen = multiply<double>(
          P, always({"-polly-parallel", "-polly-num-threads=3", Runtime}));
      expectKernel(Seen);
      EXPECT_THAT(Seen.Remarks, HasSubstr("threads"));
    }
}

template <typename T> void multiplySpecialValues() {
  Product P{41, 43, 37};
  std::vector<T> A = randomValues<T>(P.Rows * P.Depth, 1),
                 B = randomValues<T>(P.Depth * P.Columns, 2);
  std::vector<T> Special = specialValues<T>();
  for (size_t Number = 0; Number < Special.size(); ++Number) {
    A[(3 * Number + 1) * P.Depth + Number] = Special[Number];
    B[(P.Depth - 1 - Number) * P.Columns + P.Columns - 1 - 2 * Number] =
        Special[Number];
  }
  // Zero times infinity may not be skipped, and a row of zeros has signs to
  // keep.
  std::fill_n(A.begin(), P.Depth, T(-0.0));
  expectKernel(multiply(P, A, B, always()));
  multiply(P, A, B, {"-polly"});
}

TEST(Matmul, SpecialValues) {
  multiplySpecialValues<float>();
  multiplySpecialValues<double>();
}

TEST(Matmul, FlagsDecide) {
  EXPECT_EQ(multiply<float>({64, 64, 64}, {}).FastRuns, 0U);
  Outcome Unpacked = multiply<float>(
      {64, 64, 64}, {"-polly", "-polly-pattern-matching-based-opts=false"});
  EXPECT_EQ(Unpacked.FastRuns, 1U);
  EXPECT_THAT(Unpacked.Remarks, Not(HasSubstr("packed")));
  Outcome Tiny = multiply<float>({3, 3, 3}, {"-polly"});
  EXPECT_EQ(Tiny.FastRuns, 0U);
  EXPECT_THAT(Tiny.Remarks, HasSubstr("left alone"));
}

TEST(Matmul, MismatchedShapesAreAnError) {
  Computation C;
  Tensor A = C.parameter({ElementType::F32, {2, 3}});
  C.dot(A, A);
  EXPECT_THAT(std::string(Executable::compile(C, {}).status().message()),
              HasSubstr("f32[2,3] by f32[2,3]"));
}

} // namespace
} // namespace backend
