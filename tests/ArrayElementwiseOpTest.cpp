#include "tests/BackendTest.h"
#include "gmock/gmock.h"

namespace backend {
namespace {

using testing::HasSubstr;

/// The result of \p Element for each place of a matrix.
template <typename T, typename Function>
std::vector<T> tabulate(int64_t Rows, int64_t Columns, Function Element) {
  std::vector<T> Result;
  for (int64_t I = 0; I < Rows; ++I)
    for (int64_t J = 0; J < Columns; ++J)
      Result.push_back(Element(I, J));
  return Result;
}

template <typename T>
void expectFast(const Outcome &Seen, const std::vector<T> &Expected) {
  EXPECT_TRUE(holds(Seen, Expected));
  EXPECT_GE(Seen.FastRuns, 1U) << Seen.Remarks;
}

Outcome combine(Opcode Op, const Literal &A, const Literal &B,
                const std::vector<int> &Broadcast = {}) {
  Computation C;
  Tensor First = C.parameter(A.shape());
  C.binary(Op, First, C.parameter(B.shape()), Broadcast);
  return run(C, {A, B}, always());
}

template <typename T> std::vector<Opcode> binaryOpcodes() {
  std::vector<Opcode> All{Opcode::Add, Opcode::Subtract, Opcode::Multiply,
                          Opcode::Max, Opcode::Min};
  if (std::is_floating_point_v<T>)
    All.push_back(Opcode::Divide);
  return All;
}

constexpr int64_t Rows = 37, Columns = 101;

template <typename T> class Elementwise : public testing::Test {
protected:
  std::vector<T> X = randomValues<T>(Rows * Columns, 1),
                 Y = randomValues<T>(Rows * Columns, 2);
  Literal Matrix = Literal::of({Rows, Columns}, X);
};
using Types = testing::Types<float, double, int8_t, int32_t, int64_t>;
TYPED_TEST_SUITE(Elementwise, Types, );

TYPED_TEST(Elementwise, EachOperation) {
  for (Opcode Op : binaryOpcodes<TypeParam>())
    expectFast(combine(Op, this->Matrix, Literal::of({Rows, Columns}, this->Y)),
               tabulate<TypeParam>(Rows, Columns, [&](int64_t I, int64_t J) {
                 return apply(Op, this->X[I * Columns + J],
                              this->Y[I * Columns + J]);
               }));
}

TYPED_TEST(Elementwise, Broadcasts) {
  auto Expect = [&](const Dimensions &Sizes, const std::vector<int> &Broadcast,
                    int64_t RowStep, int64_t ColumnStep) {
    expectFast(combine(Opcode::Subtract, this->Matrix,
                       Literal::of(Sizes, this->Y), Broadcast),
               tabulate<TypeParam>(Rows, Columns, [&](int64_t I, int64_t J) {
                 return apply(Opcode::Subtract, this->X[I * Columns + J],
                              this->Y[I * RowStep + J * ColumnStep]);
               }));
  };
  Expect({}, {}, 0, 0);
  Expect({Columns}, {}, 0, 1);
  Expect({Rows}, {0}, 1, 0);
  Expect({Rows, 1}, {}, 1, 0);
  expectFast(combine(Opcode::Multiply, Literal::of({Rows, 1}, this->X),
                     Literal::of({1, Columns}, this->Y)),
             tabulate<TypeParam>(Rows, Columns, [&](int64_t I, int64_t J) {
               return apply(Opcode::Multiply, this->X[I], this->Y[J]);
             }));
}

TYPED_TEST(Elementwise, ChainWithATranspose) {
  Literal Other = Literal::of({Columns, Rows}, this->Y);
  Computation C;
  Tensor A = C.parameter(this->Matrix.shape()), B = C.parameter(Other.shape());
  C.binary(
      Opcode::Max,
      C.unary(Opcode::Negate, C.binary(Opcode::Add, A, C.transpose(B, {1, 0}))),
      A);
  std::vector<TypeParam> Expected =
      tabulate<TypeParam>(Rows, Columns, [&](int64_t I, int64_t J) {
        TypeParam Own = this->X[I * Columns + J];
        return apply(Opcode::Max,
                     static_cast<TypeParam>(
                         -apply(Opcode::Add, Own, this->Y[J * Rows + I])),
                     Own);
      });
  expectFast(run(C, {this->Matrix, Other}, always()), Expected);
  Outcome Tiled =
      run(C, {this->Matrix, Other}, always({"-polly-tile-sizes=5:23"}));
  expectFast(Tiled, Expected);
  EXPECT_THAT(Tiled.Remarks, HasSubstr("tiles of 23"));
}

TYPED_TEST(Elementwise, ReductionsKeepTheirOrder) {
  for (int Over : {0, 1}) {
    Computation C;
    C.reduce(Opcode::Add, C.parameter(this->Matrix.shape()), {Over});
    std::vector<TypeParam> Sums(Over == 0 ? Columns : Rows);
    for (int64_t Place = 0; Place < Rows * Columns; ++Place) {
      TypeParam &Sum = Sums[Over == 0 ? Place % Columns : Place / Columns];
      Sum = apply(Opcode::Add, Sum, this->X[Place]);
    }
    expectFast(run(C, {this->Matrix}, always()), Sums);
  }
}

TEST(Elementwise, SmallAndEmptySizes) {
  for (int64_t Height : {0, 1, 2, 13})
    for (int64_t Width : {0, 1, 7, 64}) {
      std::vector<float> X = randomValues<float>(Height * Width, 1),
                         Y = randomValues<float>(Width, 2);
      Outcome Seen = combine(Opcode::Add, Literal::of({Height, Width}, X),
                             Literal::of({Width}, Y));
      EXPECT_TRUE(
          holds(Seen, tabulate<float>(Height, Width, [&](int64_t I, int64_t J) {
                  return X[I * Width + J] + Y[J];
                })));
      EXPECT_GE(Seen.FastRuns, Height * Width > 1 ? 1U : 0U) << Seen.Remarks;
    }
}

template <typename T> void combineSpecialValues() {
  std::vector<T> Special = specialValues<T>();
  auto Count = static_cast<int64_t>(Special.size());
  for (Opcode Op : binaryOpcodes<T>())
    expectFast(combine(Op, Literal::of({Count, 1}, Special),
                       Literal::of({1, Count}, Special)),
               tabulate<T>(Count, Count, [&](int64_t I, int64_t J) {
                 return apply(Op, Special[I], Special[J]);
               }));
}

TEST(Elementwise, EveryPairOfSpecialValues) {
  combineSpecialValues<float>();
  combineSpecialValues<double>();
}

TEST(Elementwise, TransposeOfThreeDimensionsWithDefaultFlags) {
  constexpr int64_t Planes = 3, Height = 307, Width = 401;
  std::vector<double> X = randomValues<double>(Planes * Height * Width, 1);
  Literal Cube = Literal::of({Planes, Height, Width}, X);
  Computation C;
  C.transpose(C.parameter(Cube.shape()), {2, 0, 1});
  expectFast(
      run(C, {Cube}, {"-polly"}),
      tabulate<double>(Width, Planes * Height,
                       [&](int64_t I, int64_t J) { return X[J * Width + I]; }));
}

TEST(Elementwise, MismatchedShapesAreAnError) {
  Computation C;
  Tensor A = C.parameter({ElementType::F32, {2, 3}});
  C.binary(Opcode::Add, A, C.parameter({ElementType::F32, {2}}));
  EXPECT_THAT(std::string(Executable::compile(C, {}).status().message()),
              HasSubstr("f32[2,3] with f32[2]"));
}

} // namespace
} // namespace backend
