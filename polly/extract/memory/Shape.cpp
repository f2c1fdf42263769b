#include "polly/extract/memory/Shape.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include <cmath>
#include <numeric>
#include <set>

using namespace llvm;

namespace polly {

/// \p P without its constant factor, and with the sign of a stride. That of
/// `upper - lower + 1` shows only in its use, and is \p Direction.
static Polynomial primitivePart(const Polynomial &P, int64_t Direction = 1) {
  bool IsNegative = P.terms().begin()->second < 0;
  bool IsDifference = any_of(P.terms(), [&](const auto &Term) {
    return Term.first.size() == P.degree() && (Term.second < 0) != IsNegative;
  });
  int64_t Sign = IsNegative ? -1 : 1;
  return P.divideExactly((IsDifference ? Direction : Sign) * P.content())
      .value_or(P);
}

/// The factors of the varying symbols, simplest first.
static std::optional<std::vector<Polynomial>>
strideCandidates(ArrayRef<Polynomial> Offsets, const Symbols &Names) {
  std::set<Polynomial> Found;
  for (const Polynomial &Offset : Offsets) {
    for (const auto &[Product, Coefficient] : Offset.terms()) {
      for (unsigned Symbol : Product) {
        if (Names.depthOf(Monomial{Symbol}) == 0)
          continue;
        Polynomial Factor = Offset.coefficientOf(Symbol);
        if (!Names.isInvariant(Factor))
          return std::nullopt;
        if (Factor.isConstant())
          continue;
        // In `i*n + i % 2`, the i of the remainder is no part of the stride.
        double Drift = Names.driftOf(Offset, Symbol);
        if (std::abs(Drift) < INT32_MAX &&
            std::fmod(static_cast<double>(Factor.constant()) + Drift,
                      static_cast<double>(
                          (Factor - Factor.constant()).content())) == 0)
          Factor = Factor + static_cast<int64_t>(Drift);
        Found.insert(primitivePart(Factor, Names.directionOf(Symbol)));
      }
    }
  }
  std::vector<Polynomial> Candidates(Found.begin(), Found.end());
  sort(Candidates, [](const Polynomial &A, const Polynomial &B) {
    return std::tuple(A.degree(), A.terms().size(), A) <
           std::tuple(B.degree(), B.terms().size(), B);
  });
  return Candidates;
}

std::optional<Shape> findShape(ArrayRef<Polynomial> Offsets, int64_t Granule,
                               Symbols &Names) {
  std::optional<std::vector<Polynomial>> Candidates =
      strideCandidates(Offsets, Names);
  if (!Candidates)
    return std::nullopt;
  Shape S;
  for (const Polynomial &Candidate : *Candidates) {
    // The step along a diagonal is a sum of strides, and no new one.
    Polynomial Rest = Candidate;
    for (const Polynomial &Stride : S.Strides)
      Rest = Rest.divide(Stride, 0).second;
    if (Rest.isConstant())
      continue;
    bool IsNew = *Rest.terms().begin() == *Candidate.terms().begin();
    S.Strides.insert(S.Strides.begin(),
                     IsNew ? Candidate : primitivePart(Rest));
  }

  for (Polynomial Rest : Offsets) {
    std::vector<Polynomial> &Subscripts = S.Subscripts.emplace_back();
    for (const Polynomial &Stride : S.Strides) {
      auto [Quotient, Remainder] = Rest.divide(Stride, 1);
      Subscripts.push_back(Quotient);
      Rest = Remainder;
    }
    std::optional<Polynomial> Last = Names.linearize(Rest);
    if (!Last)
      return std::nullopt;
    Subscripts.push_back(*Last);
  }
  S.Strides.emplace_back(1);

  for (unsigned D = 0; D < S.Strides.size(); ++D) {
    int64_t Common = D + 1 == S.Strides.size() ? Granule : 0;
    for (const std::vector<Polynomial> &Subscripts : S.Subscripts)
      Common = std::gcd(Common, Subscripts[D].content());
    if (Common <= 1)
      continue;
    S.Strides[D] = S.Strides[D] * Common;
    for (std::vector<Polynomial> &Subscripts : S.Subscripts)
      Subscripts[D] = Subscripts[D].divide(Common, 1).first;
  }
  return S;
}

void settleRowEnds(
    Shape &S, const Symbols &Names,
    function_ref<bool(const Polynomial &, unsigned)> IsNegative) {
  for (unsigned D = S.Strides.size(); D-- > 1;) {
    std::optional<Polynomial> Row =
        S.Strides[D - 1].divideExactly(S.Strides[D]);
    if (!Row || Row->degree() > 1)
      continue;
    for (auto [Access, Subscripts] : enumerate(S.Subscripts)) {
      if (Names.boundsOf(Subscripts[D]).Min >= 0 ||
          !IsNegative(Subscripts[D], Access))
        continue;
      Subscripts[D] = Subscripts[D] + *Row;
      Subscripts[D - 1] = Subscripts[D - 1] - 1;
    }
  }
}

static int64_t nearestMultiple(int64_t Value, int64_t Of) {
  return divideFloorSigned(Value + Of / 2, Of);
}

/// Splits the subscripts of dimension \p D into rows of \p Length.
static bool splitDimension(Shape &S, unsigned D, int64_t Length,
                           const Symbols &Names, RangeOracle RangeOf) {
  // A short row that a run-time size must fit into is a bad guess.
  constexpr int64_t ShortestAssumedRow = 16;
  std::vector<Polynomial> Rows;
  // What moves along the rows, in the accesses that also change rows and in
  // those that do not. Only the latter may walk the array as a whole.
  std::set<Polynomial> InRows, InOneRow;
  int64_t Lowest = INT64_MAX, Highest = INT64_MIN;
  for (const auto &[Access, Subscripts] : enumerate(S.Subscripts)) {
    Polynomial Row;
    for (const auto &[Product, Coefficient] : Subscripts[D].terms())
      if (!Product.empty() && std::abs(Coefficient) >= Length - 1)
        Row = Row + Polynomial::term(Product,
                                     Length > 2
                                         ? nearestMultiple(Coefficient, Length)
                                         : Coefficient / Length);
    Polynomial Column = Subscripts[D] - Row * Length;
    ExprRange Range = RangeOf(Column, Access);
    int64_t Carry = nearestMultiple(Column.constant(), Length);
    if (Range.Min.isConstant() && Range.Max.isConstant()) {
      Carry = divideFloorSigned(divideFloorSigned(Range.Min.value(), 2) +
                                    divideCeilSigned(Range.Max.value(), 2),
                                Length);
      Lowest = std::min(Lowest, Range.Min.value() - Carry * Length);
      Highest = std::max(Highest, Range.Max.value() - Carry * Length);
    } else if (Length < ShortestAssumedRow) {
      return false;
    } else {
      (Names.isInvariant(Row) ? InOneRow : InRows)
          .insert(Column - Column.constant());
    }
    Rows.push_back(Row + Carry);
  }
  if ((Highest > Lowest && Highest - Lowest >= Length) ||
      !includes(InRows, InOneRow))
    return false;
  S.Strides.insert(S.Strides.begin() + D, S.Strides[D] * Length);
  for (auto [Subscripts, Row] : zip(S.Subscripts, Rows)) {
    Subscripts[D] = Subscripts[D] - Row * Length;
    Subscripts.insert(Subscripts.begin() + D, Row);
  }
  return true;
}

void splitConstantStrides(Shape &S, const Symbols &Names, RangeOracle RangeOf) {
  constexpr unsigned MaxDimensions = 8;
  // Each split leaves the rows at D, where they may split again.
  unsigned D = S.Strides.size() - 1;
  for (bool Split = true; Split && S.Strides.size() < MaxDimensions;) {
    std::set<int64_t> Lengths;
    for (const std::vector<Polynomial> &Subscripts : S.Subscripts)
      for (const auto &[Product, Coefficient] : Subscripts[D].terms())
        if (Names.depthOf(Product) > 0 && std::abs(Coefficient) > 1 &&
            std::abs(Coefficient) < ParameterLimit)
          Lengths.insert(std::abs(Coefficient));
    Split = any_of(Lengths, [&](int64_t Length) {
      return splitDimension(S, D, Length, Names, RangeOf);
    });
  }
}

} // namespace polly
