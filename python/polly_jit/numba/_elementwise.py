"""Operations on each element, with NumPy's broadcasting."""

from collections.abc import Callable
from typing import Any

from numba.core import errors, types
from numba.np import npyimpl

from polly_jit.numba._code import Array, Code, Value, index, is_array, is_number

Operand = tuple[Value, Any]


def _is_unit(code: Code, size: Value) -> Value:
    return code.known(code.compare(size, "==", 1))


def are_alike(code: Code, first: Value, second: Value) -> Value:
    """Whether two sizes are equal. They usually are, unless one is known to be 1."""
    equal = code.compare(first, "==", second)
    is_plain = code.any_of(_is_unit(code, first), _is_unit(code, second))
    return code.builder.select(is_plain, equal, code.usually(equal))


def _broadcast(code: Code, shapes: list[list[Value]], message: Callable[[int], str]) -> list[Value]:
    """`message` words the error for the operand with the given number."""
    b = code.builder
    sizes: list[Value] = [None] * max(map(len, shapes))
    for number, shape in enumerate(shapes):
        fits = []
        for axis, size in enumerate(shape, len(sizes) - len(shape)):
            if (earlier := sizes[axis]) is not None:
                are_equal, grows = are_alike(code, earlier, size), code.compare(earlier, "==", 1)
                fits.append(code.any_of(are_equal, grows, code.compare(size, "==", 1)))
                usual = b.select(are_equal, earlier, b.select(grows, size, earlier))
                size = b.select(_is_unit(code, earlier), size, b.select(_is_unit(code, size), earlier, usual))
            sizes[axis] = size
        if fits:
            code.require(code.all_of(*fits), ValueError, message(number))
    return sizes


def reader(code: Code, array: Array, shape: list[Value]) -> Callable[[list[Value]], Value]:
    """Returns a function that loads the element for the counters of a nest over `shape`."""
    b, extra = code.builder, len(array.shape) - len(shape)
    moves = [
        b.and_(b.not_(_is_unit(code, own)), b.or_(are_alike(code, own, size), code.compare(own, ">", 1)))
        for own, size in zip(reversed(array.shape), reversed(shape), strict=False)
    ]

    def read(counters: list[Value]) -> Value:
        subscripts = [b.select(*pair, index(0)) for pair in zip(moves, reversed(counters), strict=False)]
        return code.load(array, [index(0)] * extra + subscripts[::-1])

    return read


def _shapes_of(code: Code, operands: list[Operand]) -> list[list[Value]]:
    return [code.array(kind, value).shape if is_array(kind) else [] for value, kind in operands]


def _map(code: Code, function: Callable[..., Value], operands: list[Operand], target: Array, order: str) -> None:
    readers = [reader(code, code.array(kind, own), target.shape) if is_array(kind) else None for own, kind in operands]
    with code.nest(target.shape, order) as counters:
        elements = [read(counters) if read else own for read, (own, _) in zip(readers, operands, strict=True)]
        code.store(target, counters, function(*elements))


def _element_type(kind: Any) -> Any:
    return kind.dtype if is_array(kind) else kind


def ufunc(code: Code, signature: Any, values: list[Value], function: Any, kernel_class: Any) -> Value | None:
    """For ufuncs, operators and array expressions. None if it is left to Numba."""
    result, operands = signature.return_type, list(zip(values, signature.args, strict=False))
    inputs, outputs = operands[: function.nin], operands[function.nin :]
    if not is_array(result) or len(inputs) < function.nin or any(kind != result for _, kind in outputs):
        return None
    if not all(is_number(kind) or (is_array(kind) and kind.ndim <= result.ndim) for _, kind in inputs):
        return None
    if outputs:
        value = outputs[0][0]
        code.context.nrt.incref(code.builder, result, value)
    else:
        place = errors.loc_info.get("loc")
        where = f'\nFile "{place.filename}", line {place.line}, ' if place else ""
        shapes = _shapes_of(code, inputs)
        shape = _broadcast(code, shapes, lambda number: f"unable to broadcast argument {number} to output array{where}")
        value = code.new_array(result, shape)[1]
    scalars = npyimpl._ufunc_loop_sig([result.dtype], [_element_type(kind) for _, kind in inputs])
    layouts = [kind.layout for _, kind in inputs if is_array(kind)]
    # Operands that overlap the output make Numba's order visible.
    order = "F" if layouts.count("F") > layouts.count("C") else "C"
    _map(code, kernel_class(code.context, code.builder, scalars).generate, inputs, code.array(result, value), order)
    return value


def where(code: Code, result: Any, condition: Operand, x: Operand | None = None, y: Operand | None = None) -> Value:
    if not (x and y and is_array(condition[1]) and all(is_number(kind) or is_array(kind) for _, kind in (x, y))):
        return None
    operands = [condition, x, y]
    test, *kinds = (_element_type(kind) for _, kind in operands)
    common = code.context.typing_context.unify_types(*map(types.unliteral, kinds))

    def choose(flag: Value, *choices: Value) -> Value:
        both = [code.cast(*pair, common) for pair in zip(choices, kinds, strict=True)]
        return code.cast(code.builder.select(code.apply(bool, (flag, test))[0], *both), common, result.dtype)

    message = "shape mismatch: objects cannot be broadcast to a single shape"
    target, value = code.new_array(result, _broadcast(code, _shapes_of(code, operands), lambda _: message))
    _map(code, choose, operands, target, result.layout)
    return value
