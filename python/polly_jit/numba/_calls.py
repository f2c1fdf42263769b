"""The functions and methods of arrays that become plain loops."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
from numba.core import cgutils, ir, types

from polly_jit.numba import _copies, _elementwise, _reductions
from polly_jit.numba._code import Code, Value, is_array
from polly_jit.numba._elementwise import Operand

# It takes the code, the type of the result, and NumPy's arguments. None leaves the call to Numba.
Lowering = Callable[..., Value]


def _reduction(reduce: Callable[..., Value]) -> Lowering:
    def lower(code: Code, result: Any, a: Operand, *axis: Operand, **named: Operand) -> Value:
        if not is_array(a[1]) or not _takes(reduce, code, result, a, *axis, **named):
            return None
        return reduce(code, result, code.array(a[1], a[0]), *axis, **named)

    return lower


def _filled(number: int | None, *, is_like: bool) -> Lowering:
    def lower(code: Code, result: Any, shape: Operand, dtype: Operand | None = None) -> Value:
        fill = None if number is None else (cgutils.intp_t(number), types.intp)
        return _copies.create(code, result, shape, fill, is_like=is_like) if is_array(result) else None

    return lower


def _full(*, is_like: bool) -> Lowering:
    def lower(code: Code, result: Any, shape: Operand, fill_value: Operand, dtype: Operand | None = None) -> Value:
        return _copies.create(code, result, shape, fill_value, is_like=is_like) if is_array(result) else None

    return lower


_REDUCTIONS: dict[str, Callable[..., Value]] = {
    "sum": _reductions.total,
    "prod": _reductions.product,
    "mean": _reductions.mean,
    "var": _reductions.variance,
    "std": _reductions.root_of(_reductions.variance),
    "nansum": _reductions.nan_total,
    "nanmean": _reductions.nan_mean,
    "nanvar": _reductions.nan_variance,
    "nanstd": _reductions.root_of(_reductions.nan_variance),
    "amin": _reductions.extreme("min"),
    "amax": _reductions.extreme("max"),
    **{name: _reductions.extreme(name) for name in ("min", "max", "argmin", "argmax")},
}
_BY_NAME: dict[str, Lowering] = {
    **{name: _reduction(own) for name, own in _REDUCTIONS.items()},
    **{
        name + suffix: _filled(number, is_like=bool(suffix))
        for name, number in (("empty", None), ("zeros", 0), ("ones", 1))
        for suffix in ("", "_like")
    },
    "full": _full(is_like=False),
    "full_like": _full(is_like=True),
    "arange": _copies.count_up,
    "copy": _copies.copy,
    "astype": _copies.copy,
    "where": _elementwise.where,
}
# By Numba's keys: for a function, for a method that it overloads, and for a built-in method.
_BY_KEY = {
    key: lowering
    for name, lowering in _BY_NAME.items()
    for key in (getattr(np, name, None), (types.Array, name), f"array.{name}")
    if key
}


def _takes(function: Callable[..., Value], *arguments: object, **named: object) -> bool:
    try:
        inspect.signature(function).bind(*arguments, **named)
    except TypeError:
        return False
    return True


def lower_call(code: Code, lower: Any, callee: Any, call: ir.Expr, signature: Any) -> Value:
    """None if it is left to Numba."""
    lowering = _BY_KEY.get(callee.typing_key) if isinstance(callee, types.Function | types.BoundFunction) else None
    if not lowering or call.vararg or call.varkwarg:
        return None

    def operand(variable: ir.Var) -> Operand:
        return lower.loadvar(variable.name), lower.typeof(variable.name)

    arguments = [(lower.loadvar(call.func.name), signature.recvr)] if signature.recvr else []
    arguments += map(operand, call.args)
    named = {name: operand(variable) for name, variable in call.kws}
    if any(isinstance(kind, types.Optional) for _, kind in [*arguments, *named.values()]):
        return None
    everything = [code, signature.return_type, *arguments]
    return lowering(*everything, **named) if _takes(lowering, *everything, **named) else None
