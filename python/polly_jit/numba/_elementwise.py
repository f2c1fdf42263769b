"""Operations on each element, with NumPy's broadcasting."""

from collections.abc import Callable
from typing import Any

from numba.core import cgutils, errors, types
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


def map_elements(code: Code, function: Callable[..., Value], sources: list[Array], target: Array, order: str) -> None:
    """Stores `function` of the sources' elements. LLVM gives up on a loop in which several of them may be broadcast."""
    b = code.builder
    axes = [list(zip(reversed(own.shape), reversed(target.shape), strict=False)) for own in sources]

    def nest(moves: Callable[[Value, Value], Value]) -> None:
        flags = [[b.and_(b.not_(_is_unit(code, own)), moves(own, size)) for own, size in pairs] for pairs in axes]
        with code.nest(target.shape, order) as counters:
            elements = []
            for source, own in zip(sources, flags, strict=True):
                subscripts = [b.select(*pair, index(0)) for pair in zip(own, reversed(counters), strict=False)]
                elements.append(code.load(source, [index(0)] * (len(source.shape) - len(own)) + subscripts[::-1]))
            code.store(target, counters, function(*elements))

    def any_shapes() -> None:
        nest(lambda own, size: b.or_(b.and_(code.in_model(), are_alike(code, own, size)), code.compare(own, ">", 1)))

    def one_line() -> None:
        with code.nest(code.flat(target).shape) as at:
            code.store(code.flat(target), at, function(*(code.load(code.flat(own), at) for own in sources)))

    sizes = [pair for pairs in axes for pair in pairs]
    if all((own.kind.layout, own.kind.ndim) == (order, target.kind.ndim) for own in [*sources, target]):
        code.either(any_shapes, one_line, *(code.compare(own, "==", size) for own, size in sizes))
    else:
        plain = (b.or_(_is_unit(code, own), code.compare(own, "==", size)) for own, size in sizes)
        # LLVM sees from the other nest's tests that an axis has one element.
        is_long = code.compare(target.shape[0 if order == "F" else -1], ">", 1)
        code.either(any_shapes, lambda: nest(lambda *_: cgutils.true_bit), is_long, *plain)


def _shapes_of(code: Code, operands: list[Operand]) -> list[list[Value]]:
    return [code.array(kind, value).shape if is_array(kind) else [] for value, kind in operands]


def _map(code: Code, function: Callable[..., Value], operands: list[Operand], target: Array, order: str) -> None:
    def of_arrays(*elements: Value) -> Value:
        rest = iter(elements)
        return function(*(next(rest) if is_array(kind) else own for own, kind in operands))

    map_elements(code, of_arrays, [code.array(kind, own) for own, kind in operands if is_array(kind)], target, order)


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
