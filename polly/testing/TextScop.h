//===- TextScop.h - Models from text, for tests without IR ------*- C++ -*-===//

#ifndef POLLY_TESTING_TEXTSCOP_H
#define POLLY_TESTING_TEXTSCOP_H

#include "polly/model/Schedule.h"

namespace polly {

/// A model with the sizes p0, p1 and p2, and row-major arrays of doubles.
class TextScop {
public:
  TextScop();

  /// Adds a statement inside \p Loops, such as "i,j", with the constraints
  /// \p Domain. Statements that start with the same names share those loops. It
  /// stores, to the first of \p Accesses, the second plus the product of the
  /// rest. An array whose name starts with `t` is a temporary.
  TextScop &add(const std::string &Loops, const std::string &Domain,
                const std::vector<std::string> &Accesses);

  /// A function of the counters of statement \p Number.
  isl::PwAff function(unsigned Number, const std::string &Text) const;
  isl::Set parameters(const std::string &Constraints) const;

  /// A loop with the same \p Position for all statements under \p Body.
  ScheduleNode loop(const std::string &Position, ScheduleNode Body,
                    int64_t Step = 1);
  ScheduleNode leaf(unsigned Number) const;

  isl::Context Isl;
  Scop Model;
  unsigned NextVariable = 3;

private:
  Access parseAccess(const std::string &Text, const Statement &Into);

  std::vector<std::string> Counters;
};

} // namespace polly

#endif
