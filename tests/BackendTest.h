//===- BackendTest.h - What the tests through the backend share -*- C++ -*-===//

#ifndef POLLY_TESTS_BACKENDTEST_H
#define POLLY_TESTS_BACKENDTEST_H

#include "tools/backend/Executable.h"
#include "gtest/gtest.h"
#include <cmath>
#include <limits>
#include <random>

namespace backend {

using Flags = std::vector<std::string>;

/// Every nest gets a fast version, whatever its size.
inline Flags always(Flags More = {}) {
  More.insert(More.begin(), {"-polly", "-polly-process-unprofitable"});
  return More;
}

template <typename T>
std::vector<T> randomValues(int64_t Count, unsigned Seed) {
  std::minstd_rand Random(Seed);
  std::vector<T> Values(Count);
  for (T &Value : Values)
    Value = static_cast<T>((static_cast<double>(Random() % 2001) - 1000) /
                           (std::is_integral_v<T> ? 9 : 331));
  return Values;
}

template <typename T> std::vector<T> specialValues() {
  using Limits = std::numeric_limits<T>;
  return {Limits::quiet_NaN(),
          Limits::infinity(),
          -Limits::infinity(),
          T(-0.0),
          T(0),
          Limits::denorm_min(),
          Limits::max(),
          T(-1.5)};
}

/// The reference for one operation: integers wrap, and nothing is fused.
template <typename T> T apply(Opcode Op, T X, T Y) {
  using Wide = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
  auto A = static_cast<Wide>(+X), B = static_cast<Wide>(+Y);
  volatile T Rounded = 0;
  if (Op == Opcode::Max || Op == Opcode::Min) {
    if (std::isnan(X) || std::isnan(Y))
      return std::isnan(X) ? X : Y;
    bool IsLess = X < Y || (X == Y && std::signbit(X));
    return IsLess == (Op == Opcode::Max) ? Y : X;
  }
  Rounded = static_cast<T>(Op == Opcode::Add        ? A + B
                           : Op == Opcode::Subtract ? A - B
                           : Op == Opcode::Multiply ? A * B
                                                    : A / B);
  return Rounded;
}

struct Outcome {
  Literal Result;
  uint64_t FastRuns = 0;
  std::string Remarks;
};

/// Runs \p C, whose first nodes are its parameters and whose last is its
/// result.
inline Outcome run(const Computation &C, const std::vector<Literal> &Arguments,
                   Flags Given) {
  Outcome Seen;
  polly::JitConfig Config;
  Config.ClOpts = std::move(Given);
  Config.ClOpts.emplace_back("-polly-count-fast-runs");
  Config.OnRemark = [&](const polly::JitRemark &Remark) {
    Seen.Remarks += Remark.Message + "\n";
  };
  absl::StatusOr<Executable> Code = Executable::compile(C, Config);
  if (!Code.ok()) {
    ADD_FAILURE() << Code.status();
    return Seen;
  }
  for (Tensor Number = 0; Number < Arguments.size(); ++Number)
    EXPECT_EQ(Code->set(Number, Arguments[Number]), absl::OkStatus());
  Code->run();
  Seen.Result = Code->get(C.nodes().size() - 1);
  Seen.FastRuns = Code->jit().fastRuns();
  return Seen;
}

/// Bit for bit, except that all NaNs are alike.
template <typename T>
testing::AssertionResult holds(const Outcome &Seen,
                               const std::vector<T> &Expected) {
  if (Seen.Result.bytes() != Expected.size() * sizeof(T) ||
      Seen.Result.shape().Type != elementTypeOf<T>())
    return testing::AssertionFailure()
           << "the result is " << Seen.Result.shape().str();
  std::vector<T> Actual = Seen.Result.values<T>();
  for (size_t Place = 0; Place < Actual.size(); ++Place) {
    T A = Actual[Place], E = Expected[Place];
    if (!(std::isnan(A) && std::isnan(E)) &&
        (A != E || std::signbit(A) != std::signbit(E)))
      return testing::AssertionFailure()
             << "element " << Place << " is " << +A << ", not " << +E << "\n"
             << Seen.Remarks;
  }
  return testing::AssertionSuccess();
}

} // namespace backend

#endif
