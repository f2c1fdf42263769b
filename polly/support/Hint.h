//===- Hint.h - What is likely, but not proven ------------------*- C++ -*-===//

#ifndef POLLY_SUPPORT_HINT_H
#define POLLY_SUPPORT_HINT_H

#include <utility>

namespace polly {

/// A guess. It may steer the cost model, or choose what is tried and then
/// checked. It never justifies a transformation, so it does not convert to a
/// plain \p T: those are proven, by an analysis or by a check in the guard.
template <typename T> class Hint {
public:
  Hint(T Guess = {}) : Guess(std::move(Guess)) {}

  const T &guess() const { return Guess; }

private:
  T Guess;
};

} // namespace polly

#endif
