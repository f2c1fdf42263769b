//===- Evaluator.h - Integers and pointers as polynomials -------*- C++ -*-===//
//
// Addition and multiplication commute with wrapping, so a polynomial over the
// unbounded integers gives the bits of a value exactly. Only where bits are
// interpreted, in comparisons, extensions and divisions, does an obligation
// arise. Evaluation has no effect on the guard: whoever puts a result into the
// model must first meet the obligations that come with it.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_EXTRACT_EVALUATOR_H
#define POLLY_EXTRACT_EVALUATOR_H

#include "polly/extract/Invariants.h"
#include "polly/extract/Symbols.h"
#include <deque>
#include <set>

namespace llvm {
class BinaryOperator;
class GEPOperator;
class ICmpInst;
class PHINode;
} // namespace llvm

namespace polly {

struct Obligation {
  enum class Kind : uint8_t {
    /// At must be fit to run ahead of the region.
    Hoist,
    /// Value must be within Min and Max wherever At runs.
    Range,
    /// Holds must be true.
    Fact,
    /// The model depends on the parameter Unlocks, and on its range.
    Use,
    /// The same, for a parameter that is safe to compute before any check.
    EarlyUse,
  };
  Kind K = Kind::Range;
  llvm::Instruction *At = nullptr;
  Polynomial Value;
  std::optional<int64_t> Min, Max;
  Expr Holds;
  /// A parameter that may be computed only after this is met.
  unsigned Unlocks = NoIndex;
};

/// Numbers of obligations.
using Obligations = std::set<unsigned>;

struct Symbolic {
  /// An integer, or a byte offset from Base.
  Polynomial Value;
  /// An invariant pointer, or an allocation that the region makes.
  llvm::Value *Base = nullptr;
  /// If set, Value counts from the pointer that RowLoad reads, Row bytes from
  /// Base.
  llvm::LoadInst *RowLoad = nullptr;
  Polynomial Row;
  /// If set, it takes the place of Base in the odd iterations of SwapLoop.
  llvm::Value *OddBase = nullptr;
  const llvm::Loop *SwapLoop = nullptr;
  /// Whether Value is known to be what the bits mean, taken that way.
  bool IsSigned = false, IsUnsigned = false;
  Obligations Needs;
};

struct Condition {
  isl::Set Holds;
  Obligations Needs;
};

/// `Difference >= 0`, `== 0` or `!= 0`.
struct Comparison {
  enum class Kind : uint8_t { NonNegative, Zero, NonZero };
  Kind K = Kind::NonNegative;
  Polynomial Difference;
};

struct LoopCounter {
  unsigned Number = 0;
  unsigned Symbol = 0;
  /// The value in the first iteration. It follows the loop's own induction
  /// variable where it can, so that subscripts stay as they were written.
  Polynomial First;
  Obligations Needs;
};

struct LoopBound {
  /// The loop goes on after an iteration in which all of these are at least 0.
  std::vector<Polynomial> Limits;
  Obligations Needs;
};

class Evaluator {
public:
  Evaluator(Extraction &X, Symbols &Names) : X(X), Names(Names), Fixed(X) {}

  /// \p V as seen from the body of \p Scope.
  std::optional<Symbolic> evaluate(llvm::Value *V, const llvm::Loop *Scope);
  /// The iterations of \p Scope in which the boolean \p V is true.
  std::optional<Condition> condition(llvm::Value *V, const llvm::Loop *Scope);
  /// Adds comparisons that together say that \p V is \p Truth, where \p V is
  /// used by \p At. Returns false if it is no such conjunction.
  bool conjuncts(llvm::Value *V, bool Truth, llvm::Instruction *At,
                 std::vector<Comparison> &Found, Obligations &Needs);

  const LoopCounter &counterOf(const llvm::Loop *L);
  std::optional<LoopBound> boundOf(const llvm::Loop *L);
  /// The iterations of \p Scope that are the odd ones of \p L.
  isl::Set oddIterations(const llvm::Loop *L, const llvm::Loop *Scope);

  Symbolic asSigned(Symbolic S, unsigned Bits, llvm::Instruction *At);
  Symbolic asUnsigned(Symbolic S, unsigned Bits, llvm::Instruction *At);
  /// \p S divided by \p Divisor, which must be positive and leave no remainder.
  std::optional<Symbolic> divideExactly(Symbolic S, const Polynomial &Divisor,
                                        llvm::Instruction *At);

  const Obligation &obligation(unsigned Number) const { return All[Number]; }
  Invariants &invariants() { return Fixed; }

private:
  struct Step {
    Symbolic Amount;
    bool KeepsSigned = true, KeepsUnsigned = true;
  };

  unsigned addObligation(Obligation O);
  unsigned needRange(const Polynomial &Value, std::optional<int64_t> Min,
                     std::optional<int64_t> Max, llvm::Instruction *At);
  void needHoists(llvm::Value *V, Obligations &Needs);
  Symbolic quotient(Symbolic S, const Polynomial &Divisor,
                    llvm::Instruction *At);

  std::optional<Symbolic> evaluateOnce(llvm::Value *V);
  std::optional<Symbolic> opaque(llvm::Value *V);
  Obligations needsOfInput(llvm::Value *V, const Expr &Parameter);
  std::optional<Symbolic> operand(llvm::Instruction &I, unsigned Number);
  std::optional<Symbolic> integerOperand(llvm::Instruction &I, unsigned Number);
  std::optional<Symbolic> instruction(llvm::Instruction &I);
  std::optional<Symbolic> address(llvm::GEPOperator &GEP);
  std::optional<Symbolic> rowPointer(llvm::LoadInst &Load);
  std::optional<Symbolic> conversion(llvm::Instruction &I);
  std::optional<Symbolic> arithmetic(llvm::BinaryOperator &I);
  std::optional<Symbolic> division(llvm::BinaryOperator &I);
  std::optional<Symbolic> mask(llvm::BinaryOperator &I);
  std::optional<Symbolic> extreme(Symbolic A, const Symbolic &B, bool IsMax,
                                  llvm::Instruction *At);
  std::optional<Symbolic> choice(const Condition &If, Symbolic Then,
                                 const Symbolic &Else, const llvm::Loop *Scope);
  std::optional<Symbolic> floorOf(Symbolic S, int64_t Divisor, bool Truncate);
  std::optional<Symbolic> difference(Symbolic A, const Symbolic &B);

  std::optional<Symbolic> recurrence(llvm::PHINode &Phi, const llvm::Loop *L);
  std::optional<Symbolic> swapped(llvm::PHINode &Phi, const llvm::Loop *L);
  std::optional<Step> stepTo(llvm::Value *V, const llvm::PHINode &Phi,
                             const llvm::Loop *L, unsigned Distance);
  std::optional<Symbolic> lastCounter(const llvm::Loop *L);
  std::optional<Polynomial> limitFor(const Comparison &C, const llvm::Loop *L,
                                     Obligations &Needs);

  /// With \p MayWrap, `i - 1 < n` is false at 0, rather than ruled out.
  bool compare(llvm::ICmpInst &Compare, bool Truth, const llvm::Loop *Scope,
               std::vector<Comparison> &Found, Obligations &Needs,
               bool MayWrap = false);
  std::optional<Condition> conditionOnce(llvm::Value *V,
                                         const llvm::Loop *Scope);

  Extraction &X;
  Symbols &Names;
  Invariants Fixed;
  std::deque<Obligation> All;
  llvm::DenseMap<llvm::Instruction *, Obligations> Hoists;
  llvm::DenseMap<llvm::Value *, std::optional<Symbolic>> Values;
  llvm::DenseMap<std::pair<llvm::Value *, const llvm::Loop *>,
                 std::optional<Condition>>
      Conditions;
  std::map<const llvm::Loop *, LoopCounter> Counters;
  std::map<const llvm::Loop *, std::optional<LoopBound>> Bounds;
  unsigned Nesting = 0;
};

void merge(Obligations &Into, const Obligations &More);

} // namespace polly

#endif
