//===- IslHandle.h - Owning handles for isl's C interface -------*- C++ -*-===//
//
// A file that includes this header calls Polly's own copy of isl, whose symbols
// are renamed. Keep it apart from files that use another isl.
//
// isl reports an error by returning null, and null handles pass through every
// call.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_ISLHANDLE_H
#define POLLY_ISLHANDLE_H

#include "polly_isl_names.h"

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
#include <string>
#include <utility>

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
POLLY_ISL_HANDLE(MultiUnionPwAff, multi_union_pw_aff);
POLLY_ISL_HANDLE(Point, point);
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

std::string toString(const Set &S);
std::string toString(const Map &M);
std::string toString(const PwAff &F);
std::string toString(const UnionMap &M);
std::string toString(const Tree &T);

} // namespace polly::isl

#endif
