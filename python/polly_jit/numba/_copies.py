"""New arrays, copies, and assignments to slices."""

import enum
from collections.abc import Callable
from functools import reduce
from typing import Any

from numba.core import cgutils, types
from numba.core.callconv import RETCODE_USEREXC
from numba.np import arrayobj

from polly_jit._patches import patched
from polly_jit.numba._code import Array, Code, Value, index, is_array, is_number
from polly_jit.numba._elementwise import Operand, are_alike, map_elements

# A branch on a mask is mispredicted often if it changes so many times in its first elements.
_MANY_CHANGES, _SAMPLE = 12, 256


class Origin(enum.Enum):
    """Of the array on the right side of an assignment."""

    ANY = enum.auto()
    # Nothing else can name it.
    TEMPORARY = enum.auto()
    # As in `a[i] += x`, which stores the view back to where it came from.
    TARGET = enum.auto()


def _fill(code: Code, target: Array, element: Callable[[list[Value]], Value], order: str = "") -> None:
    with code.nest(target.shape, order or target.kind.layout) as counters:
        code.store(target, counters, element(counters))


def create(code: Code, result: Any, model: Operand, fill: Operand | None, *, is_like: bool) -> Value:
    """`model` is an array if `is_like`, and otherwise a shape."""
    b = code.builder
    if (is_like and not is_array(model[1])) or (fill and not is_number(fill[1])):
        return None
    shape = code.array(model[1], model[0]).shape if is_like else arrayobj._parse_shape(code.context, b, *model[::-1])
    target, value = code.new_array(result, shape)
    if fill:
        element = code.cast(*fill, result.dtype)
        code.either(
            lambda: _fill(code, target, lambda _: element), lambda: _fill(code, code.flat(target), lambda _: element)
        )
    return value


def count_up(code: Code, result: Any, stop: Operand) -> Value:
    """`np.arange(n)`."""
    if not (isinstance(stop[1], types.Integer) and stop[1].signed):
        return None
    b, count = code.builder, code.cast(*stop, types.intp)
    target, value = code.new_array(result, [b.select(code.compare(count, ">", 0), count, index(0))])
    _fill(code, target, lambda at: code.cast(at[0], types.intp, result.dtype))
    return value


def copy(code: Code, result: Any, a: Operand, dtype: Operand | None = None) -> Value:
    """Also `astype`."""
    if not is_array(a[1]):
        return None
    b, source = code.builder, code.array(a[1], a[0])
    target, value = code.new_array(result, source.shape)

    def convert(to: Array, origin: Array) -> None:
        with code.nest(to.shape, origin.kind.layout if origin.kind.layout == to.kind.layout else "C") as at:
            code.store(to, at, code.cast(code.load(origin, at), origin.kind.dtype, to.kind.dtype))

    def at_once() -> None:
        if source.kind.dtype == result.dtype:
            cgutils.raw_memcpy(b, target.data, source.data, code.product(source.shape), code.item_size(result))
        else:
            convert(code.flat(target), code.flat(source))

    if source.kind.layout == result.layout:
        code.either(lambda: convert(target, source), at_once)
    else:
        convert(target, source)
    return value


def _check_shapes(code: Code, source: list[Value], target: list[Value]) -> None:
    b, padded = code.builder, [index(1)] * len(source) + target
    pairs = zip(reversed(source), reversed(padded), strict=False)
    fits = code.all_of(*(b.or_(are_alike(code, own, size), code.compare(own, "==", 1)) for own, size in pairs))
    with cgutils.if_unlikely(b, b.not_(fits)):
        kinds = [types.UniTuple(types.int64, len(shape)) for shape in (source, target)]
        shapes = [(code.context.make_tuple(b, *pair), pair[0]) for pair in zip(kinds, (source, target), strict=True)]
        # A constant status lets LLVM see that each caller fails too.
        convention = type(code.context.call_conv)
        propagate = convention.return_status_propagate

        def fail(own: Any, builder: Any, status: Any) -> None:
            propagate(own, builder, status._replace(code=RETCODE_USEREXC) if builder is b else status)

        with patched(convention, "return_status_propagate", fail):
            code.apply(arrayobj.raise_with_shape_context, *shapes)
        b.unreachable()


def _byte_range(code: Code, array: Array) -> tuple[Value, Value]:
    b, start = code.builder, code.builder.ptrtoint(array.data, cgutils.intp_t)
    reaches = [b.mul(b.sub(size, index(1)), stride) for size, stride in zip(array.shape, array.strides, strict=True)]
    first, last = (
        reduce(b.add, (b.select(code.compare(own, side, 0), own, index(0)) for own in reaches), start) for side in "<>"
    )
    return first, b.add(last, code.item_size(array.kind))


def _assign_array(code: Code, target: Array, source: Array, order: str, *, is_temporary: bool) -> None:
    b = code.builder

    def copy_from(array: Array) -> None:
        kinds = array.kind.dtype, target.kind.dtype
        map_elements(code, lambda element: code.cast(element, *kinds), [array], target, order)

    _check_shapes(code, source.shape, target.shape)
    if is_temporary:
        copy_from(source)
        return
    (first, end), (other_first, other_end) = _byte_range(code, source), _byte_range(code, target)
    overlaps = b.and_(b.icmp_unsigned("<", first, other_end), b.icmp_unsigned("<", other_first, end))
    # The optimizer sees the way that is always right, and drops the temporary where it can.
    is_direct = b.or_(code.are_apart(target, source), b.not_(b.or_(code.in_model(), overlaps)))
    with b.if_else(is_direct) as (directly, by_temporary):
        with directly:
            copy_from(source)
        with by_temporary:
            kind = source.kind.copy(layout="C", readonly=False)
            temporary, value = code.new_array(kind, source.shape)
            _fill(code, temporary, lambda at: code.load(source, at))
            copy_from(temporary)
            code.context.nrt.decref(b, kind, value)


def assign(code: Code, signature: Any, values: list[Value], kinds: Any, parts: Any, *, origin: Origin) -> bool:
    """`array[parts] = value`. Returns False if it is left to Numba."""
    (kind, _, source), (array, _, value) = signature.args, values
    context, b = code.context, code.builder
    if not is_array(kind) or not (source == kind.dtype or is_array(source)):
        return False
    # Inside `try`, Numba goes on after shapes that differ.
    if is_array(source) and getattr(b, "_in_try_block", None):
        return False
    if is_number(source) and kind.ndim == len(kinds) == 1 and _is_mask(kinds[0]):
        target, mask = code.array(kind, array), code.array(kinds[0], parts[0])
        with code.nest(mask.shape) as at, b.if_then(code.load(mask, at)):
            code.store(target, at, value)
        return True
    if not all(isinstance(own, types.Integer | types.SliceType | types.EllipsisType) for own in kinds):
        return False
    if origin is Origin.TARGET and is_array(source):
        return True
    fields = context.make_array(kind)(context, b, array)
    data, shape, strides = arrayobj.basic_indexing(context, b, kind, fields, kinds, parts)
    target = Array(kind.copy(ndim=len(shape), layout="A"), data, shape, strides)
    order = "F" if kind.layout == "F" else "C"
    if is_array(source):
        _assign_array(code, target, code.array(source, value), order, is_temporary=origin is Origin.TEMPORARY)
    else:
        _fill(code, target, lambda _: value, order)
    return True


def _is_mask(kind: Any) -> bool:
    return is_array(kind) and kind.ndim == 1 and kind.dtype == types.boolean


def compress(code: Code, signature: Any, values: list[Value], with_branches: Callable[[], Value]) -> Value:
    """`array[mask]`. Numba's code branches on the mask, so it is for masks with long runs."""
    kind, mask_kind = signature.args
    if not (is_array(kind) and kind.ndim == 1 and _is_mask(mask_kind)):
        return with_branches()
    b, source, mask = code.builder, code.array(kind, values[0]), code.array(mask_kind, values[1])
    count, result = (
        cgutils.alloca_once(b, own) for own in (cgutils.intp_t, code.context.get_value_type(signature.return_type))
    )

    def count_where(size: Value, test: Callable[[Value], Value]) -> Value:
        b.store(index(0), count)
        with code.nest([size]) as (at,):
            flag = test(at)
            b.store(b.add(b.load(count), b.zext(flag, cgutils.intp_t)), count)
        return b.load(count)

    # It is stored in any case, and overwritten unless it is chosen.
    def take(target: Array, at: Value) -> Value:
        code.store(target, [b.load(count)], code.load(source, [at]))
        return code.load(mask, [at])

    pairs = b.sub(mask.shape[0], index(1))
    sample = b.select(code.compare(pairs, "<", _SAMPLE), pairs, index(_SAMPLE))
    changes = count_where(sample, lambda at: b.xor(code.load(mask, [at]), code.load(mask, [b.add(at, index(1))])))
    # Numba lets a mask be longer than its array.
    is_longer = code.compare(mask.shape[0], ">", source.shape[0])
    with b.if_else(b.or_(code.compare(changes, "<", _MANY_CHANGES), is_longer)) as (predictable, erratic):
        with predictable:
            b.store(with_branches(), result)
        with erratic:
            chosen = count_where(mask.shape[0], lambda at: code.load(mask, [at]))
            fields = code.allocate(signature.return_type, [b.add(chosen, index(1))])
            fields.shape, fields.nitems = cgutils.pack_array(b, [chosen]), chosen
            target = code.array(signature.return_type, fields._getvalue())
            count_where(mask.shape[0], lambda at: take(target, at))
            b.store(fields._getvalue(), result)
    return b.load(result)
