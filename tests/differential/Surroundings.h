//===- Surroundings.h - What is in and around the loops ---------*- C++ -*-===//

#ifndef POLLY_TESTS_DIFFERENTIAL_SURROUNDINGS_H
#define POLLY_TESTS_DIFFERENTIAL_SURROUNDINGS_H

#include "tests/differential/Generator.h"

namespace differential {

/// The declarations that these need.
std::string surroundingsPrelude();

/// Definitions of a program's own under the names of libraries.
std::string nameClashes(Dice &Random);

/// Has dice of its own, so the loops of a seed are the same with and without
/// it.
class Surroundings {
public:
  Surroundings(uint64_t Seed, bool IsWide);

  /// For the head of the function.
  std::string attributes();
  std::string prologue() const;
  /// To go before a loop. Only \p AtTopLevel may it declare something.
  std::string beforeLoop(bool AtTopLevel);
  std::string epilogue() const;
  /// \p Value, or an operation, a call or a lookup that depends on it.
  std::string operand(const std::string &Value);

  Dice Random;

private:
  /// How often an operand is changed.
  long Percent;
  bool IsWide;
  unsigned Locals = 0;
};

} // namespace differential

#endif
