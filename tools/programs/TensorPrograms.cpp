#include "tools/backend/Executable.h"
#include "tools/programs/Program.h"
#include <chrono>
#include <random>

using namespace backend;

namespace programs {

double secondsFor(const std::function<void()> &Work) {
  auto Start = std::chrono::steady_clock::now();
  Work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - Start)
      .count();
}

template <typename T>
static Literal randomValues(const Shape &Own, std::minstd_rand &Random) {
  std::vector<T> Values(Own.elements());
  for (T &Value : Values)
    Value = static_cast<T>((static_cast<double>(Random() % 2001) - 1000) /
                           (isFloat(Own.Type) ? 997 : 10));
  return Literal::of(Own.Sizes, Values);
}

static Literal randomLiteral(const Shape &Own, unsigned Seed) {
  constexpr Literal (*ByType[])(const Shape &, std::minstd_rand &) = {
      randomValues<int8_t>,  randomValues<int16_t>, randomValues<int32_t>,
      randomValues<int64_t>, randomValues<float>,   randomValues<double>};
  std::minstd_rand Random(Seed + 1);
  return ByType[static_cast<unsigned>(Own.Type)](Own, Random);
}

/// Runs \p C on random parameters, and takes the best time of a few runs.
static absl::StatusOr<Measurement> measure(const Computation &C,
                                           const polly::JitConfig &Config) {
  constexpr unsigned MostRuns = 5;
  constexpr double EnoughSeconds = 1;
  Measurement Taken;
  absl::StatusOr<Executable> Code;
  Taken.CompileSeconds =
      secondsFor([&] { Code = Executable::compile(C, Config); });
  if (!Code.ok())
    return Code.status();
  for (Tensor Number = 0; Number < C.nodes().size(); ++Number)
    if (C.nodes()[Number].Map == Opcode::Parameter)
      Code->set(Number, randomLiteral(C.nodes()[Number].Result, Number))
          .IgnoreError();
  double Spent = 0;
  for (unsigned Run = 0; Run < MostRuns && Spent < EnoughSeconds; ++Run) {
    double Seconds = secondsFor([&] { Code->run(); });
    Taken.RunSeconds = Run == 0 ? Seconds : std::min(Taken.RunSeconds, Seconds);
    Spent += Seconds;
  }
  Taken.Operations = C.operationCount();
  const Literal &Result = Code->get(C.nodes().size() - 1);
  Taken.Result.assign(static_cast<const char *>(Result.data()), Result.bytes());
  return Taken;
}

Program matmul(ElementType Type, int64_t Size) {
  Shape Square{Type, {Size, Size}};
  Computation C;
  Tensor A = C.parameter(Square);
  C.dot(A, C.parameter(Square));
  return {"matmul: " + Square.str() + " x " + Square.str() +
              ", as a plain triple loop",
          [C](const polly::JitConfig &Config) { return measure(C, Config); }};
}

Program elementwise(ElementType Type, int64_t Size) {
  Shape Square{Type, {Size, Size}};
  Computation C;
  Tensor X = C.parameter(Square), Y = C.parameter(Square);
  Tensor Scale = C.parameter({Type, {Size}}),
         Bias = C.parameter({Type, {Size}});
  Tensor Zero = C.scalar(Type, 0);
  Tensor Sum = C.binary(Opcode::Add, X, C.transpose(Y, {1, 0}));
  Tensor Scaled = C.binary(Opcode::Multiply, Sum, Scale, {0});
  C.binary(Opcode::Max, C.binary(Opcode::Add, Scaled, Bias), Zero);
  return {"elementwise: max((x + transpose(y)) * column + row, 0) on " +
              Square.str(),
          [C](const polly::JitConfig &Config) { return measure(C, Config); }};
}

} // namespace programs
