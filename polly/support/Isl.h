//===- Isl.h - Budgets, and short forms of isl calls ------------*- C++ -*-===//
//
// isl reports an error, an exhausted budget included, by returning null. Null
// handles pass through every call, and a predicate on one proves nothing. Each
// stage ends by asking its Budget whether an error occurred.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_SUPPORT_ISL_H
#define POLLY_SUPPORT_ISL_H

#include "polly/IslHandle.h"
#include "polly/Reason.h"
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace polly::isl {

/// Owns an isl context. It serves one thread, and outlives its handles.
class Context {
public:
  Context();
  Context(const Context &) = delete;
  Context &operator=(const Context &) = delete;
  ~Context();
  isl_ctx *get() const { return Ctx; }

private:
  isl_ctx *Ctx;
};

/// Limits the isl operations of one stage. Budgets do not nest.
class Budget {
public:
  Budget(isl_ctx *Ctx, unsigned long Operations);
  Budget(const Budget &) = delete;
  Budget &operator=(const Budget &) = delete;
  ~Budget();

private:
  isl_ctx *Ctx;
};

/// Whether an isl call has failed since the current Budget began.
bool failed(isl_ctx *Ctx);

/// Why \p Stage failed: a number did not fit, or the budget that \p Flag sets
/// ran out.
Reason whyFailed(isl_ctx *Ctx, const std::string &Stage, const char *Flag);

Set operator&(Set A, Set B);
Set operator|(Set A, Set B);
Set operator-(Set A, Set B);
Map operator&(Map A, Map B);
PwAff operator+(PwAff A, PwAff B);
PwAff operator-(PwAff A, PwAff B);
PwAff operator+(PwAff A, int64_t B);
PwAff operator*(PwAff A, int64_t B);

/// These are false when isl fails.
bool provenEmpty(const Set &S);
bool provenEmpty(const Map &M);
bool provenSubset(const Set &Inner, const Set &Outer);
bool plainlyUniverse(const Set &S);
bool plainlyEqual(const PwAff &A, const PwAff &B);
/// One conjunction of affine constraints, without divisions.
bool isPolyhedron(const Set &S);

unsigned dimensionCount(const Set &S);
Set universeOf(const Set &S);
Set emptyOf(const Set &S);
Set coalesce(Set S);
/// The parameter values for which \p S has an element.
Set parametersOf(Set S);
Set restrictParameters(Set S, Set Parameters);
Set atLeast(PwAff A, PwAff B);
Set equal(PwAff A, PwAff B);

/// Functions on the whole space of \p Domain.
PwAff constantOn(const Set &Domain, int64_t Value);
PwAff dimensionOn(const Set &Domain, unsigned Position);
PwAff variableOn(const Set &Domain, unsigned Variable);
/// A simple one that agrees with \p F on \p Domain.
PwAff extended(const PwAff &F, const Set &Domain);

/// isl parameters stand for numbered variables.
Id variableId(isl_ctx *Ctx, unsigned Variable);
unsigned variableOf(const char *ParameterName);
bool involvesVariable(const Set &S, unsigned Variable);
Set eliminateVariable(Set S, unsigned Variable);

/// The value, if it is an integer that fits.
std::optional<int64_t> toInteger(const Val &V);
/// The extremes of \p F on \p Domain over all parameter values, if finite.
std::optional<int64_t> constantMaximum(const Set &Domain, const PwAff &F);
std::optional<int64_t> constantMinimum(const Set &Domain, const PwAff &F);

std::vector<BasicSet> disjunctsOf(const Set &S);
std::vector<Constraint> constraintsOf(const BasicSet &S);
std::vector<std::pair<Set, Aff>> piecesOf(const PwAff &F);
Set setOf(Constraint C);

/// These name the tuples of a copy.
Set named(Set S, const std::string &Name);
Map named(Map M, isl_dim_type Side, const std::string &Name);

/// The coordinates of \p P of one kind. Those that do not fit are 0.
std::vector<int64_t> coordinatesOf(const Point &P, isl_dim_type Kind);

} // namespace polly::isl

#endif
