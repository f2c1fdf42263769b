//===- ColumnSums.h - The nest that the library's tests run -----*- C++ -*-===//

#ifndef POLLY_TESTS_COLUMNSUMS_H
#define POLLY_TESTS_COLUMNSUMS_H

#include "polly/jit/Jit.h"
#include "gmock/gmock.h"

namespace polly {

constexpr const char *ColumnSums = R"(
define void @sums(i64 %n, ptr %table, ptr %sums) {
entry:
  br label %column
column:
  %j = phi i64 [ 0, %entry ], [ %j.next, %store ]
  %more.columns = icmp slt i64 %j, %n
  br i1 %more.columns, label %row, label %done
row:
  %i = phi i64 [ 0, %column ], [ %i.next, %add ]
  %sum = phi double [ 0.0, %column ], [ %sum.next, %add ]
  %more.rows = icmp slt i64 %i, %n
  br i1 %more.rows, label %add, label %store
add:
  %start = mul i64 %i, %n
  %index = add i64 %start, %j
  %from = getelementptr double, ptr %table, i64 %index
  %value = load double, ptr %from
  %sum.next = fadd double %sum, %value
  %i.next = add i64 %i, 1
  br label %row
store:
  %to = getelementptr double, ptr %sums, i64 %j
  store double %sum, ptr %to
  %j.next = add i64 %j, 1
  br label %column
done:
  ret void
})";

/// Sums a table of ones, into its own first row if \p Overlap.
inline void expectSums(Jit &Code, int64_t Size, bool Overlap = false) {
  std::vector<double> Table(Size * Size, 1), Separate(Size);
  double *Sums = Overlap ? Table.data() : Separate.data();
  reinterpret_cast<void (*)(int64_t, double *, double *)>(*Code.lookup("sums"))(
      Size, Table.data(), Sums);
  EXPECT_THAT(std::vector(Sums, Sums + Size), testing::Each(Size));
}

struct Call {
  uint64_t FastRuns = 0;
  std::string Verdict;
};

inline Call sumColumns(std::vector<std::string> Flags, int64_t Size,
                       bool Overlap = false,
                       const std::string &IR = ColumnSums) {
  Call Seen;
  JitConfig Config;
  Config.ClOpts = std::move(Flags);
  Config.ClOpts.emplace_back("-polly-count-fast-runs");
  Config.OnRemark = [&](const JitRemark &Remark) {
    Seen.Verdict += Remark.Name;
  };
  std::unique_ptr<Jit> Code = *Jit::create(Config);
  EXPECT_EQ(Code->addIR(IR), absl::OkStatus());
  expectSums(*Code, Size, Overlap);
  Seen.FastRuns = Code->fastRuns();
  return Seen;
}

} // namespace polly

#endif
