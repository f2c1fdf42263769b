"""Views whose ends and strides are affine, as long as no slice reaches past its array."""

import itertools
from typing import Any

from numba.core import cgutils, types
from numba.cpython import slicing

from polly_jit._patches import patched
from polly_jit.numba._code import Code, Value, index


def _clamp(code: Code, given: Any, size: Value) -> None:
    """Sets the ends as Python does, and notes the length."""
    b, step = code.builder, given.step
    falls, last = code.compare(step, "<", 0), b.sub(size, index(1))

    def exact(end: Value) -> Value:
        inside = b.select(code.compare(end, ">=", size), b.select(falls, last, size), end)
        return b.select(code.compare(end, "<", 0), b.sext(falls, size.type), inside)

    def usual(end: Value) -> tuple[Value, Value]:
        wraps = code.looks_negative(end)
        return b.select(wraps, b.add(end, size), end), b.or_(b.not_(wraps), code.compare(end, "<", 0))

    (start, start_holds), (stop, stop_holds) = usual(given.start), usual(given.stop)
    is_open = code.known(code.compare(given.stop, "==", types.intp.maxval))
    is_reversal = code.known(
        code.all_of(
            falls, code.compare(given.start, "==", types.intp.maxval), code.compare(given.stop, "==", types.intp.minval)
        )
    )
    given.start, given.stop = (exact(slicing.fix_index(b, end, size)) for end in (given.start, given.stop))
    length = _own_length(b, given)
    stop = b.select(is_open, size, stop)
    ordered = (code.compare(low, "<=", high) for low, high in itertools.pairwise([index(0), start, stop, size]))
    fits = code.all_of(start_holds, stop_holds, *ordered)
    is_usual = b.select(code.known(code.compare(step, ">", 0)), code.usually(fits), is_reversal)
    span, stride = b.select(is_reversal, size, b.sub(stop, start)), b.select(falls, b.neg(step), step)
    given.start = b.select(is_usual, b.select(is_reversal, last, start), given.start)
    given._length = b.select(is_usual, b.udiv(b.add(span, b.sub(stride, index(1))), stride), length)


_own_length = slicing.get_slice_length


def basic_indexing(code: Code, original: Any, kind: types.Array, fields: Any, *rest: Any, **named: Any) -> Any:
    """Returns the data, the shape and the strides of a view."""
    context, b = code.context, code.builder
    if kind.layout != "A":
        fields = context.make_array(kind)(context, b, fields._getvalue())
        fields.strides = cgutils.pack_array(b, code.array(kind, fields._getvalue()).strides)
    with (
        patched(slicing, "fix_slice", lambda _, given, size: _clamp(code, given, size)),
        patched(slicing, "get_slice_length", lambda _, given: given._length),
    ):
        return original(context, b, kind, fields, *rest, **named)
