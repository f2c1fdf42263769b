//===- Reason.h - Why a nest was left alone ---------------------*- C++ -*-===//

#ifndef POLLY_REASON_H
#define POLLY_REASON_H

#include <cstdint>
#include <string>
#include <utility>
#include <variant>

namespace llvm {
class Instruction;
} // namespace llvm

namespace polly {

#define POLLY_REASONS(X)                                                       \
  X(SingleLoop)                                                                \
  X(OptimizationDisabled)                                                      \
  X(IrregularControlFlow)                                                      \
  X(NonAffineBound)                                                            \
  X(DataDependentExit)                                                         \
  X(DataDependentLoop)                                                         \
  X(UnsupportedInstruction)                                                    \
  X(UnsupportedType)                                                           \
  X(OpaqueCall)                                                                \
  X(OrderedMemoryAccess)                                                       \
  X(UnknownBase)                                                               \
  X(UnboundedAccess)                                                           \
  X(ImpossibleAssumption)                                                      \
  X(LimitExceeded)                                                             \
  X(BudgetExhausted)                                                           \
  X(Unprofitable)                                                              \
  X(IllegalSchedule)                                                           \
  X(InvalidCode)                                                               \
  X(Excluded)                                                                  \
  X(Stopped)                                                                   \
  X(BadInput)

enum class ReasonKind : uint8_t {
#define POLLY_ENUMERATOR(Name) Name,
  POLLY_REASONS(POLLY_ENUMERATOR)
#undef POLLY_ENUMERATOR
};

/// The enumerator's own name, which remarks use as theirs.
const char *nameOf(ReasonKind Kind);

/// What a user could change, in one clause.
const char *adviceFor(ReasonKind Kind);

struct Reason {
  ReasonKind Kind;
  /// One clause for the user, in lower case and without a full stop.
  std::string Message;
  /// The source line of the cause, or 0.
  unsigned Line = 0;
  /// The instruction in the way, if there is one.
  const llvm::Instruction *Cause = nullptr;
};

/// The reason for a stage that ran out of the isl budget that \p Flag sets.
Reason outOfBudget(const std::string &Stage, const char *Flag);

/// What a stage returns: its product, or why there is none.
template <typename T> class [[nodiscard]] Result {
public:
  Result(T Value) : State(std::move(Value)) {}
  Result(Reason Why) : State(std::move(Why)) {}

  explicit operator bool() const { return State.index() == 0; }
  T &operator*() { return *std::get_if<T>(&State); }
  T *operator->() { return std::get_if<T>(&State); }
  const T &operator*() const { return *std::get_if<T>(&State); }
  const T *operator->() const { return std::get_if<T>(&State); }
  const Reason &reason() const { return *std::get_if<Reason>(&State); }

private:
  std::variant<T, Reason> State;
};

} // namespace polly

#endif
