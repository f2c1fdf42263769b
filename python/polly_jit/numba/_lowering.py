"""Gives the operations on arrays in a user's function to this package, and all others to Numba."""

import functools
from collections.abc import Callable
from typing import Any

from numba.core import cgutils, ir, lowering, types
from numba.np import arrayobj, npyimpl

from polly_jit.numba import _calls, _copies, _elementwise, _slices
from polly_jit.numba._code import Code, Value, is_array


def begin(lower: Any) -> Code:
    """Marks the function that `lower` is about to write."""
    code = lower.builder._polly_code = Code(lower.context, lower.builder)
    if not lower.generator_info:
        lower.fnargs = [_with_size(code, *own) for own in zip(lower.fndesc.argtypes, lower.fnargs, strict=True)]
        kinds = zip(lower.fndesc.args, lower.fndesc.argtypes, strict=True)
        dense = {f"arg.{name}.4" for name, kind in kinds if is_array(kind) and kind.layout != "A"}
        # The library then knows where the data ends.
        for argument in lower.function.args:
            if argument.name in dense:
                argument.name += ".dense"
    return code


def begin_statement(lower: Any, statement: ir.Stmt) -> None:
    if code := _code_of(lower.builder):
        is_named = isinstance(statement, ir.Assign) and not statement.target.is_temp
        code.name = statement.target.unversioned_name if is_named else "polly_temporary"


def _with_size(code: Code, kind: types.Type, value: Value) -> Value:
    """The model must know that an array's size is the product of its shape."""
    if not is_array(kind):
        return value
    fields = code.context.make_array(kind)(code.context, code.builder, value)
    fields.nitems = code.product(code.array(kind, value).shape)
    return fields._getvalue()


def _code_of(builder: Any) -> Code | None:
    return getattr(builder, "_polly_code", None)


def _ufunc(original: Any, context: Any, builder: Any, *rest: Any) -> Value:
    code = _code_of(builder)
    return (code and _elementwise.ufunc(code, *rest)) or original(context, builder, *rest)


def _view(
    original: Any, context: Any, builder: Any, kind: Any, fields: Any, kinds: Any, *rest: Any, **named: Any
) -> Any:
    code = _code_of(builder)
    is_element = len(kinds) == kind.ndim and all(isinstance(own, types.Integer) for own in kinds)
    if code and is_array(kind) and not is_element:
        return _slices.basic_indexing(code, original, kind, fields, kinds, *rest, **named)
    return original(context, builder, kind, fields, kinds, *rest, **named)


def _selection(original: Any, context: Any, builder: Any, signature: Any, values: Any, *rest: Any) -> Value:
    code = None if context.enable_boundscheck else _code_of(builder)
    own = functools.partial(original, context, builder, signature, values, *rest)
    return _copies.compress(code, signature, values, own) if code else own()


def _origin(lower: Any, target: ir.Var, index: ir.Var | None, value: ir.Var) -> _copies.Origin:
    def definition(variable: ir.Var, *kinds: str) -> Any:
        # Python's stack uses each of its values once.
        made, *others = lower.func_ir._definitions.get(variable.name) or [None]
        return made if variable.is_temp and not others and isinstance(made, ir.Expr) and made.op in kinds else None

    def parts(variable: ir.Var | None) -> object:
        """Python makes the slice of `a[i:j] += x` twice, from the same ends."""
        call = variable and definition(variable, "call")
        return call.args if call and getattr(lower.typeof(call.func.name), "typing_key", None) is slice else variable

    update = definition(value, "inplace_binop")
    view = update and definition(update.lhs, "getitem", "static_getitem")
    if view and view.value == target and parts(view.index if view.op == "getitem" else view.index_var) == parts(index):
        return _copies.Origin.TARGET
    return _copies.Origin.TEMPORARY if definition(value, "arrayexpr") else _copies.Origin.ANY


def _store(original: Any, lower: Any, target: ir.Var, index: ir.Var, value: ir.Var, signature: Any) -> Any:
    lower.builder._polly_origin = _origin(lower, target, index, value)
    try:
        return original(lower, target, index, value, signature)
    finally:
        del lower.builder._polly_origin


def _assignment(original: Any, context: Any, builder: Any, *rest: Any) -> Value:
    code = None if context.enable_boundscheck else _code_of(builder)
    if code and _copies.assign(code, *rest, origin=getattr(builder, "_polly_origin", _copies.Origin.ANY)):
        return context.get_dummy_value()
    return original(context, builder, *rest)


def _advance(
    original: Any, context: Any, b: Any, dimensions: int, shape: Any, cell: Value, *rest: Any, **named: Any
) -> None:
    """Numba resets the index of `ndindex` after the last element, which hides its step."""
    if dimensions != 1 or len(rest) != 1 or rest[0] is None or named or not _code_of(b):
        original(context, b, dimensions, shape, cell, *rest, **named)
        return
    b.store(following := cgutils.increment_index(b, b.load(cell)), cell)
    b.store(b.zext(b.icmp_signed(">=", following, shape[0]), cgutils.true_byte.type), rest[0])


def _call(original: Any, lower: Any, *rest: Any) -> Value:
    code = _code_of(lower.builder)
    return (code and _calls.lower_call(code, lower, *rest)) or original(lower, *rest)


# Each hook takes what it replaces, and then the arguments of that.
HOOKS: list[tuple[object, str, Callable[..., Any]]] = [
    (npyimpl, "numpy_ufunc_kernel", _ufunc),
    (arrayobj, "basic_indexing", _view),
    (arrayobj, "fancy_getitem", _selection),
    (arrayobj, "fancy_setslice", _assignment),
    (arrayobj, "_increment_indices", _advance),
    (lowering.Lower, "lower_setitem", _store),
    (lowering.Lower, "_lower_call_normal", _call),
]
