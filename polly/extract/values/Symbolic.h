//===- Symbolic.h - Arithmetic on values as polynomials ---------*- C++ -*-===//
//
// Addition and multiplication commute with wrapping, so a polynomial over the
// unbounded integers gives the bits of a value exactly. Only where bits are
// interpreted, in comparisons, extensions and divisions, does an obligation
// arise.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_EXTRACT_VALUES_SYMBOLIC_H
#define POLLY_EXTRACT_VALUES_SYMBOLIC_H

#include "polly/extract/values/Obligations.h"
#include "polly/extract/values/Symbols.h"

namespace polly {

struct Symbolic {
  /// An integer, or a byte offset from Base.
  Polynomial Value;
  /// An invariant pointer, or an allocation that the region makes.
  llvm::Value *Base = nullptr;
  /// If set, Value counts from the pointer that RowLoad reads, Row bytes from
  /// Base.
  llvm::LoadInst *RowLoad = nullptr;
  Polynomial Row;
  /// If SwapLoop is set, its iterations take turns with Base and these.
  llvm::SmallVector<llvm::Value *, 2> LaterBases;
  const llvm::Loop *SwapLoop = nullptr;
  /// Whether Value is known to be what the bits mean, taken that way.
  bool IsSigned = false, IsUnsigned = false;
  Obligations Needs;
};

struct Condition {
  isl::Set Holds;
  Obligations Needs;
};

/// A value whose bits mean \p Value as a signed integer.
Symbolic exactly(Polynomial Value, bool IsUnsigned);

/// The operations that interpret bits. \p At is where their obligations hold.
/// That of \p If, if it is plainly the same everywhere.
std::optional<bool> outcomeOf(const Condition &If);

class SymbolicMath {
public:
  SymbolicMath(Extraction &X, Symbols &Names, Invariants &Fixed,
               ObligationList &Owed)
      : X(X), Names(Names), Fixed(Fixed), Owed(Owed) {}

  Symbolic asSigned(Symbolic S, unsigned Bits, llvm::Instruction *At);
  Symbolic asUnsigned(Symbolic S, unsigned Bits, llvm::Instruction *At);
  /// \p S divided by \p Divisor, which must be positive and leave no remainder.
  std::optional<Symbolic> divideExactly(Symbolic S, const Polynomial &Divisor,
                                        llvm::Instruction *At);
  Symbolic quotient(Symbolic S, const Polynomial &Divisor,
                    llvm::Instruction *At);
  std::optional<Symbolic> extreme(Symbolic A, const Symbolic &B, bool IsMax,
                                  llvm::Instruction *At);
  std::optional<Symbolic> choice(const Condition &If, Symbolic Then,
                                 const Symbolic &Else, const llvm::Loop *Scope,
                                 bool MayBeStride = false);
  std::optional<Symbolic> floorOf(Symbolic S, int64_t Divisor, bool Truncate);
  std::optional<Symbolic> difference(Symbolic A, const Symbolic &B);

private:
  Extraction &X;
  Symbols &Names;
  Invariants &Fixed;
  ObligationList &Owed;
};

} // namespace polly

#endif
