"""Reductions as plain nests, with Numba's types, order and errors. Each returns None if it is left to Numba."""

import operator
from collections.abc import Callable
from typing import Any

from numba.core import cgutils, types

from polly_jit.numba._code import Array, Code, Value, index
from polly_jit.numba._elementwise import Operand

_DOUBLE = types.float64
# It takes an element and the state, and returns the next state.
Step = Callable[..., list[Value]]


def _fold(
    code: Code, a: Array, start: list[Value], step: Step, order: str = "", search: Step | None = None
) -> list[Value]:
    """By default in nditer's order. `search` may stand for `step`, and ends once the state's last part is true."""
    b, order = code.builder, order or a.kind.layout
    cells = [cgutils.alloca_once_value(b, own) for own in start]

    def take(element: Value, step: Step) -> None:
        for cell, value in zip(cells, step(element, *map(b.load, cells)), strict=True):
            b.store(value, cell)

    def by_rows() -> None:
        with code.nest(a.shape, order) as at:
            take(code.load(a, at), step)

    def at_once() -> None:
        line = a if len(a.shape) == 1 else code.flat(a)
        with cgutils.for_range(b, line.shape[0]) as loop:
            take(code.load(line, [loop.index]), search or step)
            with b.if_then(b.load(cells[-1]) if search else cgutils.false_bit, likely=False):
                loop.do_break()

    if search if len(a.shape) == 1 else order == a.kind.layout != "A":
        code.either(by_rows, at_once)
    else:
        by_rows()
    return list(map(b.load, cells))


def _constant(code: Code, kind: types.Type, number: float) -> Value:
    return code.context.get_constant(kind, number)


def _is_nan(code: Code, value: Value) -> Value:
    return code.builder.fcmp_unordered("uno", value, value)


def _adder(code: Code, a: Array, kind: types.Type) -> Callable[[Value, Value], list[Value]]:
    return lambda v, sum_: [code.apply(operator.add, (sum_, kind), (code.cast(v, a.kind.dtype, kind), kind))[0]]


def total(code: Code, result: Any, a: Array, axis: Operand | None = None) -> Value:
    along = None if axis is None else getattr(axis[1], "literal_value", a.kind.ndim)
    if along is not None and not -a.kind.ndim <= along < a.kind.ndim:
        return None
    kind = getattr(result, "dtype", result)
    zero, add = _constant(code, kind, 0), _adder(code, a, kind)
    if along is None or a.kind.ndim == 1:
        return _fold(code, a, [zero], add, "C")[0]
    along %= a.kind.ndim

    def others(items: list[Value]) -> list[Value]:
        return [own for axis, own in enumerate(items) if axis != along]

    target, value = code.new_array(result, others(a.shape))
    with code.nest(target.shape) as at:
        if along == a.kind.ndim - 1:
            row = Array(a.kind, code.pointer(a, at), a.shape[-1:], a.strides[-1:])
            code.store(target, at, _fold(code, row, [zero], add)[0])
            return value
        code.store(target, at, zero)
    with code.nest(a.shape) as at:
        code.store(target, others(at), add(code.load(a, at), code.load(target, others(at)))[0])
    return value


def product(code: Code, result: Any, a: Array) -> Value:
    if not isinstance(result, types.Float):
        return None
    return _fold(code, a, [_constant(code, result, 1)], lambda v, so_far: [code.builder.fmul(so_far, v)])[0]


def _quotient(code: Code, value: Value, kind: types.Type, count: Value) -> Value:
    return code.builder.fdiv(code.cast(value, kind, _DOUBLE), code.cast(count, types.intp, _DOUBLE))


def mean(code: Code, result: Any, a: Array) -> Value:
    if not isinstance(result, types.Float):
        return None
    b, size = code.builder, code.product(a.shape)
    sum_ = _fold(code, a, [_constant(code, result, 0)], _adder(code, a, result))[0]
    value = code.cast(_quotient(code, sum_, result, size), _DOUBLE, result)
    return b.select(code.compare(size, "==", 0), _constant(code, result, float("nan")), value)


def variance(code: Code, _: Any, a: Array) -> Value:
    if not isinstance(kind := a.kind.dtype, types.Float):
        return None
    b, centre = code.builder, mean(code, kind, a)

    def step(v: Value, squares: Value) -> list[Value]:
        distance = b.fsub(v, centre)
        return [b.fadd(squares, code.cast(b.fmul(distance, distance), kind, _DOUBLE))]

    if code.context.error_model.raise_on_fp_zero_division:
        code.require(_has_elements(code, a), ZeroDivisionError, "division by zero")
    return _quotient(code, _fold(code, a, [_constant(code, _DOUBLE, 0)], step)[0], _DOUBLE, code.product(a.shape))


def _has_elements(code: Code, a: Array) -> Value:
    return code.all_of(*(code.compare(size, ">", 0) for size in a.shape))


def root_of(reduction: Callable[[Code, Any, Array], Value]) -> Callable[[Code, Any, Array], Value]:
    def root(code: Code, result: Any, a: Array) -> Value:
        square = reduction(code, result, a)
        return square and code.apply(operator.pow, (square, _DOUBLE), (_constant(code, _DOUBLE, 0.5), _DOUBLE))[0]

    return root


def _sum_of_numbers(code: Code, a: Array, kind: types.Type, term: Callable[[Value], Value]) -> list[Value]:
    """The sum of a term for each element that is no NaN, and their count."""
    b = code.builder

    def step(v: Value, sum_: Value, count: Value) -> list[Value]:
        is_nan, more = _is_nan(code, v), b.fadd(sum_, term(code.cast(v, a.kind.dtype, kind)))
        return [b.select(is_nan, sum_, more), b.add(count, b.zext(b.not_(is_nan), count.type))]

    return _fold(code, a, [_constant(code, kind, 0), index(0)], step)


def nan_total(code: Code, result: Any, a: Array) -> Value:
    return _sum_of_numbers(code, a, result, lambda v: v)[0] if isinstance(result, types.Float) else None


def nan_mean(code: Code, _: Any, a: Array) -> Value:
    if not isinstance(a.kind.dtype, types.Float):
        return None
    sum_, count = _sum_of_numbers(code, a, _DOUBLE, lambda v: v)
    return _quotient(code, sum_, _DOUBLE, count)


def nan_variance(code: Code, result: Any, a: Array) -> Value:
    if (centre := nan_mean(code, result, a)) is None:
        return None
    b = code.builder
    squares, count = _sum_of_numbers(code, a, _DOUBLE, lambda v: b.fmul(distance := b.fsub(v, centre), distance))
    value = _quotient(code, squares, _DOUBLE, count)
    return b.select(code.compare(count, "==", 0), _constant(code, _DOUBLE, float("nan")), value)


def extreme(name: str) -> Callable[[Code, Any, Array], Value]:
    """`name` is min, max, argmin or argmax. The first NaN wins."""
    is_place, relation = name.startswith("arg"), operator.lt if name.endswith("min") else operator.gt
    error = f"zero-size array to reduction operation {name}imum which has no identity"

    def find(code: Code, _: Any, a: Array) -> Value:
        b, kind = code.builder, a.kind.dtype
        if not isinstance(kind, types.Float | types.Integer):
            return None

        def search(v: Value, best: Value, winner: Value, _: Value, place: Value, __: Value) -> list[Value]:
            wins, answer = code.apply(relation, (v, kind), (best, kind))[0], place if is_place else v
            is_nan = _is_nan(code, v) if isinstance(kind, types.Float) else cgutils.false_bit
            return [b.select(wins, v, best), b.select(wins, answer, winner), answer, b.add(place, index(1)), is_nan]

        # No chain of dependences has more than one step.
        def step(v: Value, *state: Value) -> list[Value]:
            (best, winner, answer, place, is_nan), (nan, _, has_nan) = search(v, *state), state[2:]
            return [best, winner, b.select(has_nan, nan, answer), place, b.or_(has_nan, is_nan)]

        message = f"attempt to get {name} of an empty sequence" if is_place else error
        code.require(_has_elements(code, a), ValueError, message)
        first = code.load(a, [])
        start = [first, *[index(0) if is_place else first] * 2, index(0), cgutils.false_bit]
        best, winner, nan, _, has_nan = _fold(code, a, start, step, "C" if is_place else "", search)
        return b.select(has_nan, nan, winner if is_place else best)

    return find
