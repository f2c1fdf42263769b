"""The elements that `array[index]` selects, as LLVM values that are affine in the sizes."""

from dataclasses import dataclass
from functools import reduce
from typing import Any

from numba.core import cgutils, types

from polly_jit.numba._statements import Operand, parts_of

Value = Any


@dataclass
class Span:
    """The part of one of the array's dimensions: `start:stop:step`, or only `start`."""

    start: Value
    stop: Value
    step: Value | None


@dataclass
class Axis:
    count: Value
    # In bytes.
    stride: Value


class View:
    """Numba clamps a slice to its array. This adds to `conditions` that there is nothing to clamp."""

    def __init__(self, lower: Any, operand: Operand, conditions: list[Value]) -> None:
        self.context, self.builder = lower.context, lower.builder
        self.name = operand.variable.name
        self.kind = lower.typeof(self.name)
        array = self.context.make_array(self.kind)(self.context, self.builder, lower.loadvar(self.name))
        self.item_size = self.constant(self.context.get_abi_sizeof(self.context.get_data_type(self.kind.dtype)))
        self.base = array.data
        self.whole = self.dimensions_of(array)
        self.spans: list[Span] = []
        # None is an axis that `np.newaxis` added.
        self.axes: list[Axis | None] = []
        self.offset = self.constant(0)
        if operand.index is not None:
            kind, index = lower.typeof(operand.index.name), lower.loadvar(operand.index.name)
            is_tuple = isinstance(kind, types.BaseTuple)
            for place, part in enumerate(parts_of(kind)):
                self.select(part, self.builder.extract_value(index, place) if is_tuple else index, conditions)
        for axis in self.whole[len(self.spans) :]:
            self.spans.append(Span(self.constant(0), axis.count, self.constant(1)))
            self.axes.append(axis)

    def constant(self, number: int) -> Value:
        return self.context.get_constant(types.intp, number)

    def dimensions_of(self, array: Any) -> list[Axis]:
        shape = cgutils.unpack_tuple(self.builder, array.shape)
        if self.kind.layout == "A":
            return list(map(Axis, shape, cgutils.unpack_tuple(self.builder, array.strides)))
        order = -1 if self.kind.layout == "C" else 1
        axes, stride = [], self.item_size
        for count in shape[::order]:
            axes.append(Axis(count, stride))
            stride = self.builder.mul(stride, count)
        return axes[::order]

    def select(self, kind: types.Type, part: Value, conditions: list[Value]) -> None:
        if isinstance(kind, types.NoneType):
            self.axes.append(None)
            return
        b, axis, zero, one = self.builder, self.whole[len(self.spans)], self.constant(0), self.constant(1)

        def from_start(index: Value) -> Value:
            return b.select(b.icmp_signed("<", index, zero), b.add(index, axis.count), index)

        if isinstance(kind, types.Integer):
            start = self.context.cast(b, part, kind, types.intp)
            start = from_start(start) if kind.signed else start
            self.spans.append(Span(start, b.add(start, one), None))
        else:
            given = self.context.make_helper(b, kind, part)
            start, step = from_start(given.start), one
            is_open = b.icmp_signed("==", given.stop, self.constant(types.intp.maxval))
            stop = b.select(is_open, axis.count, from_start(given.stop))
            conditions += [b.icmp_signed("<=", *pair) for pair in ((zero, start), (start, stop), (stop, axis.count))]
            count = b.sub(stop, start)
            if kind.has_step:
                conditions.append(rises := b.icmp_signed(">", given.step, zero))
                step = b.select(rises, given.step, one)
                count = b.udiv(b.add(count, b.sub(step, one)), step)
            self.spans.append(Span(start, stop, step))
            self.axes.append(Axis(count, b.mul(axis.stride, step)))
        self.offset = b.add(self.offset, b.mul(start, axis.stride))

    def pointer(self, counters: list[Value]) -> Value:
        """The last counters select the element, as in broadcasting."""
        offset = self.offset
        for axis, counter in zip(reversed(self.axes), reversed(counters), strict=False):
            if axis:
                offset = self.builder.add(offset, self.builder.mul(counter, axis.stride))
        bytes_at = self.builder.bitcast(self.base, cgutils.voidptr_t)
        return self.builder.bitcast(self.builder.gep(bytes_at, [offset]), self.base.type)

    def byte_range(self, *, whole: bool) -> tuple[Value, Value]:
        b, zero = self.builder, self.constant(0)
        first = last = b.add(b.ptrtoint(self.base, zero.type), zero if whole else self.offset)
        for axis in self.whole if whole else [axis for axis in self.axes if axis]:
            reach = b.mul(b.sub(axis.count, self.constant(1)), axis.stride)
            falls = b.icmp_signed("<", reach, zero)
            first, last = b.add(first, b.select(falls, reach, zero)), b.add(last, b.select(falls, zero, reach))
        return first, b.add(last, self.item_size)

    def has_distinct_elements(self) -> Value:
        """Only strides that were set by hand can make two elements one."""
        b = self.builder
        if self.kind.layout != "A":
            return cgutils.true_bit
        orders = []
        for axes in (self.whole[::-1], self.whole):
            nests, size = cgutils.true_bit, self.item_size
            for axis in axes:
                nests = b.and_(nests, b.icmp_signed(">=", axis.stride, size))
                size = b.add(size, b.mul(axis.stride, b.sub(axis.count, self.constant(1))))
            orders.append(nests)
        return b.or_(*orders)

    def may_be_read_while_storing(self, target: "View", *, whole: bool) -> Value:
        """Whether a store to `target` changes no element of this but the one that was just read."""
        b = self.builder
        if self.name != target.name:
            (first, end), (other_first, other_end) = self.byte_range(whole=whole), target.byte_range(whole=whole)
            return b.or_(b.icmp_unsigned("<=", end, other_first), b.icmp_unsigned("<=", other_end, first))
        pairs = list(zip(self.spans, target.spans, strict=True))
        cases = [b.icmp_signed("<=", x.stop, y.start) for pair in pairs for x, y in (pair, pair[::-1])]
        if self.form() == target.form():
            equal = [(x.start, y.start) for x, y in pairs] + [(x.step, y.step) for x, y in pairs if x.step]
            cases.append(reduce(b.and_, (b.icmp_signed("==", *pair) for pair in equal)))
        return b.and_(reduce(b.or_, cases), self.has_distinct_elements())

    def form(self) -> tuple[list[bool], list[bool]]:
        return [span.step is None for span in self.spans], [axis is None for axis in self.axes]
