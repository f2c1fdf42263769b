"""The steps that XLA's runtime takes, which it calls thunks. The fields are those of xla.cpu.ThunkProto."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from polly_jit.jax._wire import as_field, every, integer, part, read_varint

_WHILE, _KERNEL, _COPY = 10, 11, 12
# By xla.PrimitiveType: real and complex numbers.
_FLOAT_BITS = {11: 32, 12: 64, 15: 32, 18: 64}


@dataclass(frozen=True, order=True)
class Slice:
    """A buffer. XLA gives one room to several that are not needed at the same time."""

    allocation: int
    offset: int
    size: int
    shape: bytes = field(compare=False, default=b"")

    @property
    def float_bits(self) -> int:
        return _FLOAT_BITS.get(integer(self.shape, 2), 0)

    def overlaps(self, other: "Slice") -> bool:
        ends = self.offset + self.size, other.offset + other.size
        return self.allocation == other.allocation and max(self.offset, other.offset) < min(ends)

    def covers(self, other: "Slice") -> bool:
        return self.overlaps(other) and 0 <= other.offset - self.offset <= self.size - other.size

    def encoded(self) -> bytes:
        fields = enumerate((self.offset, self.size, self.allocation), 1)
        return b"".join(as_field(value, number) for number, value in fields if value)


@dataclass(eq=False)
class Step:
    """A kernel, or a copy that keeps the layout."""

    # Of the HLO instruction.
    name: str
    arguments: list[Slice]
    results: list[Slice]
    symbol: str
    # The arguments that it may write.
    updated: list[Slice] = field(default_factory=list)
    is_copy: bool = False
    # Along three axes.
    workgroups: list[int] = field(default_factory=lambda: [1, 1, 1])

    @property
    def has_threads(self) -> bool:
        return max(self.workgroups) > 1


@dataclass(eq=False)
class While:
    name: str
    test: "list[Step | While]"
    body: "list[Step | While]"
    flag: Slice
    # Or 0 if data decides.
    trips: int


Thunks = list[Step | While]


def _slice(encoding: bytes, shape: bytes = b"") -> Slice:
    return Slice(integer(encoding, 3), integer(encoding, 1), integer(encoding, 2), shape)


def _read_kernel(name: str, kernel: bytes) -> Step:
    arguments, results = ([_slice(part(own, 1), part(own, 2)) for own in every(kernel, kind)] for kind in (5, 6))
    packed, place, invariant = part(kernel, 3), 0, set()
    while place < len(packed):
        number, place = read_varint(packed, place)
        invariant.add(number)
    updated = [own for number, own in enumerate(arguments) if number not in invariant]
    groups = [integer(kernel, 2, axis) for axis in (1, 2, 3)]
    return Step(name, arguments, results, part(kernel, 1).decode(), updated, workgroups=groups)


def name_of(thunk: bytes) -> str:
    return part(thunk, 2, 1).decode()


def is_while(thunk: bytes) -> bool:
    return bool(part(thunk, _WHILE))


def read_thunk(thunk: bytes) -> Step | While | str:
    """A string says why it cannot be a part of a kernel."""
    if kernel := part(thunk, _KERNEL):
        return _read_kernel(name_of(thunk), kernel)
    if copy := part(thunk, _COPY):
        source, target = (_slice(part(copy, side, 2), part(copy, side, 1)) for side in (1, 2))
        step = Step(name_of(thunk), [source], [target], f"polly_jit.{name_of(thunk)}", is_copy=True)
        return step if source.shape == target.shape else "a copy in it changes a layout"
    if loop := part(thunk, _WHILE):
        test, body = ([read_thunk(own) for own in every(loop, side, 1)] for side in (1, 2))
        obstacle = next((own for own in test + body if isinstance(own, str)), None)
        test_steps, body_steps = ([own for own in side if not isinstance(own, str)] for side in (test, body))
        if any(own.has_threads for own in steps_in(test_steps + body_steps)):
            return "XLA shares a step of it among threads"
        return obstacle or While(name_of(thunk), test_steps, body_steps, _slice(part(loop, 4)), integer(loop, 3, 1))
    return f"it has a step of the kind '{part(thunk, 1).decode()}', which XLA's runtime does itself"


def steps_in(thunks: Thunks) -> Iterator[Step]:
    for own in thunks:
        yield from steps_in(own.test + own.body) if isinstance(own, While) else [own]


def kernel_thunk(symbol: str, arguments: list[Slice], results: list[Slice]) -> bytes:
    """No result may overlap an argument."""
    kernel = as_field(symbol.encode(), 1) + as_field(b"".join(as_field(1, axis) for axis in (1, 2, 3)), 2)
    kernel += b"".join(as_field(number, 3) for number in range(len(arguments)))
    for kind, slices in ((5, arguments), (6, results)):
        kernel += b"".join(as_field(as_field(own.encoded(), 1) + as_field(own.shape, 2), kind) for own in slices)
    return as_field(b"kernel", 1) + as_field(symbol.encode(), 2, 1) + as_field(kernel, _KERNEL)
