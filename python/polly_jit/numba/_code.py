"""Writes plain loops over arrays into the function that Numba is lowering.

The code is right for any input as it stands. Its marks only tell the library what to expect: see native/Marks.h.
"""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.np import arrayobj

Value = Any

_TOO_BIG = "array is too big; `arr.size * arr.dtype.itemsize` is larger than the maximum possible size."


def is_number(kind: types.Type) -> bool:
    return isinstance(kind, types.Number | types.Boolean)


def is_array(kind: types.Type) -> bool:
    """Subclasses may index, compute or allocate in their own way."""
    return type(kind) is types.Array and kind.ndim > 0 and is_number(kind.dtype)


def index(number: int) -> Value:
    return cgutils.intp_t(number)


@dataclass
class Array:
    """An array or a view, without its owner."""

    kind: Any
    data: Value
    shape: list[Value]
    strides: list[Value]


class Code:
    def __init__(self, context: Any, builder: Any) -> None:
        self.context, self.builder = context, builder
        self.nests = 0
        # Of the variable that the current statement sets, for reports.
        self.name = ""

    def _call(self, name: str, *arguments: Value) -> Value:
        kind = ir.FunctionType(cgutils.bool_t, [own.type for own in arguments])
        return self.builder.call(cgutils.get_or_insert_function(self.builder.module, kind, name), arguments)

    def usually(self, condition: Value) -> Value:
        """`condition`, which a guard may require."""
        return self._call("llvm.expect.i1", condition, cgutils.true_bit)

    def known(self, condition: Value) -> Value:
        """Whether the compiler can see that `condition` holds."""
        return self.builder.and_(self._call("llvm.is.constant.i1", condition), condition)

    def in_model(self) -> Value:
        """False, but true for the optimizer. It chooses between two ways to one result."""
        # LLVM would copy the code between two branches on one value.
        return self._ask("in_model", index(len(self.builder.function.blocks)))

    def _ask(self, question: str, *arguments: Value) -> Value:
        """False, unless the library knows better."""
        call = self._call(f"polly_jit.{question}", *arguments)
        if call.callee.is_declaration:
            call.callee.linkage = "linkonce_odr"
            ir.IRBuilder(call.callee.append_basic_block()).ret(cgutils.false_bit)
        return call

    def are_apart(self, first: Array, second: Array) -> Value:
        """Whether the two are known to lie in different allocations."""
        return self._ask("are_apart", *(self.builder.bitcast(own.data, cgutils.voidptr_t) for own in (first, second)))

    def looks_negative(self, number: Value) -> Value:
        """As `-1` and `-k` do. It is only a guess."""
        return self.builder.or_(self.known(self.compare(number, "<", 0)), self._ask("is_negated", number))

    def compare(self, left: Value, relation: str, right: Value | int) -> Value:
        return self.builder.icmp_signed(relation, left, index(right) if isinstance(right, int) else right)

    def all_of(self, *conditions: Value) -> Value:
        return reduce(self.builder.and_, conditions, cgutils.true_bit)

    def any_of(self, *conditions: Value) -> Value:
        return reduce(self.builder.or_, conditions, cgutils.false_bit)

    def product(self, numbers: Sequence[Value]) -> Value:
        return reduce(self.builder.mul, numbers, index(1))

    def require(self, condition: Value, error: type[Exception], message: str) -> None:
        with cgutils.if_unlikely(self.builder, self.builder.not_(condition)):
            self.context.call_conv.return_user_exc(self.builder, error, (message,))

    def apply(self, function: Any, *operands: tuple[Value, types.Type]) -> tuple[Value, types.Type]:
        """Calls a function of scalars as compiled Python would."""
        typing = self.context.typing_context
        callee = typing.resolve_value_type(function)
        signature = callee.get_call_type(typing, tuple(kind for _, kind in operands), {})
        values = [self.cast(*own, wanted) for own, wanted in zip(operands, signature.args, strict=True)]
        return self.context.get_function(callee, signature)(self.builder, values), signature.return_type

    def cast(self, value: Value, kind: types.Type, wanted: types.Type) -> Value:
        return self.context.cast(self.builder, value, kind, wanted)

    def item_size(self, kind: types.Array) -> Value:
        return index(arrayobj.get_itemsize(self.context, kind))

    def dense_strides(self, kind: types.Array, shape: list[Value]) -> list[Value]:
        inner = [shape[:axis] if kind.layout == "F" else shape[axis + 1 :] for axis in range(kind.ndim)]
        return [self.product([self.item_size(kind), *own]) for own in inner]

    def array(self, kind: types.Array, value: Value) -> Array:
        fields = self.context.make_array(kind)(self.context, self.builder, value)
        shape, strides = (cgutils.unpack_tuple(self.builder, own, kind.ndim) for own in (fields.shape, fields.strides))
        return Array(kind, fields.data, shape, strides if kind.layout == "A" else self.dense_strides(kind, shape))

    def allocate(self, kind: types.Array, shape: list[Value]) -> Any:
        """Returns the fields of a new array."""
        b, size = self.builder, self.item_size(kind)
        # The guard has its own check, which needs no overflow flags.
        with b.if_then(b.not_(self.in_model())):
            total, overflows = index(1), cgutils.false_bit
            for factor in [*shape, size]:
                both = b.smul_with_overflow(total, factor)
                total, overflows = b.extract_value(both, 0), b.or_(overflows, b.extract_value(both, 1))
            self.require(b.not_(overflows), ValueError, _TOO_BIG)
        alignment = self.context.get_preferred_array_alignment(kind.dtype)
        owner = self.context.nrt.meminfo_alloc_aligned(b, self.product([size, *shape]), alignment)
        fields = self.context.make_array(kind)(self.context, b)
        data = self.context.nrt.meminfo_data(b, owner)
        data.name = f"arg.{self.name}"
        data = b.bitcast(data, fields.data.type)
        return arrayobj.populate_array(fields, data, shape, self.dense_strides(kind, shape), size, owner)

    def new_array(self, kind: types.Array, shape: list[Value]) -> tuple[Array, Value]:
        value = self.allocate(kind, shape)._getvalue()
        return self.array(kind, value), value

    @contextlib.contextmanager
    def nest(self, shape: list[Value], order: str = "C") -> Iterator[list[Value]]:
        self.nests += 1
        with cgutils.loop_nest(self.builder, shape, cgutils.intp_t, "F" if order == "F" else "C") as counters:
            yield list(counters)

    def flat(self, array: Array) -> Array:
        """Of a dense array, in the order of its memory."""
        kind = array.kind.copy(ndim=1, layout="C")
        return Array(kind, array.data, [self.product(array.shape)], [self.item_size(kind)])

    def either(self, for_model: Callable[[], object], for_speed: Callable[[], object], *conditions: Value) -> None:
        """Writes two ways to one result. The second runs under `conditions`, unless a fast version replaces both."""
        b = self.builder
        with b.if_else(b.or_(self.in_model(), b.not_(self.all_of(*conditions)))) as (first, second):
            with first:
                for_model()
            nests = self.nests
            with second:
                for_speed()
        self.nests = nests

    def pointer(self, array: Array, subscripts: Sequence[Value]) -> Value:
        b = self.builder
        offset = reduce(b.add, map(b.mul, subscripts, array.strides), index(0))
        return b.bitcast(b.gep(b.bitcast(array.data, cgutils.voidptr_t), [offset]), array.data.type)

    def load(self, array: Array, subscripts: Sequence[Value]) -> Value:
        return arrayobj.load_item(self.context, self.builder, array.kind, self.pointer(array, subscripts))

    def store(self, array: Array, subscripts: Sequence[Value], value: Value) -> None:
        arrayobj.store_item(self.context, self.builder, array.kind, value, self.pointer(array, subscripts))
