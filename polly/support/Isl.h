//===- Isl.h - Owning handles for isl's C interface -------------*- C++ -*-===//
//
// isl reports an error, an exhausted budget included, by returning null. Null
// handles pass through every call, and a predicate on one proves nothing. Each
// stage ends by asking its Budget whether an error occurred.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_SUPPORT_ISL_H
#define POLLY_SUPPORT_ISL_H

#include "isl/aff.h"
#include "isl/constraint.h"
#include "isl/ctx.h"
#include "isl/id.h"
#include "isl/local_space.h"
#include "isl/map.h"
#include "isl/schedule.h"
#include "isl/schedule_node.h"
#include "isl/set.h"
#include "isl/space.h"
#include "isl/union_map.h"
#include "isl/union_set.h"
#include "isl/val.h"
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace polly::isl {

template <typename T> struct Traits;

/// One reference to an isl object, or null.
template <typename T> class Handle {
public:
  Handle() = default;
  explicit Handle(T *Owned) : Object(Owned) {}
  Handle(const Handle &Other) : Object(Other.copy()) {}
  Handle(Handle &&Other) noexcept : Object(std::exchange(Other.Object, {})) {}
  Handle &operator=(Handle Other) noexcept {
    std::swap(Object, Other.Object);
    return *this;
  }
  ~Handle() { Traits<T>::free(Object); }

  T *get() const { return Object; }
  T *copy() const { return Traits<T>::copy(Object); }
  T *release() { return std::exchange(Object, {}); }
  explicit operator bool() const { return Object != nullptr; }

private:
  T *Object = nullptr;
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define POLLY_ISL_HANDLE(Name, Type)                                           \
  template <> struct Traits<isl_##Type> {                                      \
    static isl_##Type *copy(isl_##Type *P) { return isl_##Type##_copy(P); }    \
    static void free(isl_##Type *P) { isl_##Type##_free(P); }                  \
  };                                                                           \
  using Name = Handle<isl_##Type>
// NOLINTEND(bugprone-macro-parentheses)
POLLY_ISL_HANDLE(Aff, aff);
POLLY_ISL_HANDLE(BasicMap, basic_map);
POLLY_ISL_HANDLE(BasicSet, basic_set);
POLLY_ISL_HANDLE(Constraint, constraint);
POLLY_ISL_HANDLE(Id, id);
POLLY_ISL_HANDLE(LocalSpace, local_space);
POLLY_ISL_HANDLE(Map, map);
POLLY_ISL_HANDLE(MultiAff, multi_aff);
POLLY_ISL_HANDLE(MultiUnionPwAff, multi_union_pw_aff);
POLLY_ISL_HANDLE(PwAff, pw_aff);
POLLY_ISL_HANDLE(PwMultiAff, pw_multi_aff);
POLLY_ISL_HANDLE(Tree, schedule);
POLLY_ISL_HANDLE(ScheduleConstraints, schedule_constraints);
POLLY_ISL_HANDLE(TreeNode, schedule_node);
POLLY_ISL_HANDLE(Set, set);
POLLY_ISL_HANDLE(Space, space);
POLLY_ISL_HANDLE(UnionMap, union_map);
POLLY_ISL_HANDLE(UnionPwAff, union_pw_aff);
POLLY_ISL_HANDLE(UnionSet, union_set);
POLLY_ISL_HANDLE(Val, val);
#undef POLLY_ISL_HANDLE

namespace detail {
template <typename T> T *give(const Handle<T> &H) { return H.copy(); }
template <typename T> T *give(Handle<T> &&H) { return H.release(); }
template <typename T> T give(const T &Plain) { return Plain; }
template <typename T> T *lend(const Handle<T> &H) { return H.get(); }
template <typename T> T lend(const T &Plain) { return Plain; }
template <typename T> Handle<T> adopt(T *Owned) { return Handle<T>(Owned); }
template <typename T> T adopt(T Plain) { return Plain; }
} // namespace detail

/// Calls an isl function whose object arguments are all __isl_take.
template <typename Function, typename... Arguments>
auto take(Function Call, Arguments &&...Values) {
  return detail::adopt(Call(detail::give(std::forward<Arguments>(Values))...));
}

/// Calls an isl function whose object arguments are all __isl_keep.
template <typename Function, typename... Arguments>
auto keep(Function Call, const Arguments &...Values) {
  return detail::adopt(Call(detail::lend(Values)...));
}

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

std::string toString(const Set &S);
std::string toString(const Map &M);
std::string toString(const PwAff &F);

} // namespace polly::isl

#endif
