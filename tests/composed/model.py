"""What a random kernel is made of, and how a reference to an array is written in C."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal

# No size or counter is above LARGEST, and no offset above SHIFT. The entries of a table are below ENTRIES.
LARGEST = 72
SHIFT = 3
ENTRIES = 32
# But a kernel without static arrays may get one size of up to LONG, for which its local rows have room.
LONG = 300
ROW = LONG + SHIFT
SIZES = ("n", "m", "p")
BYTES = {"unsigned char": 1, "unsigned short": 2, "int": 4, "unsigned": 4, "long": 8, "float": 4, "double": 8}

Storage = Literal["parameter", "static", "global", "local"]


class Role(IntEnum):
    """What an array holds. driver.c has the same numbers."""

    DATA = 0
    # Subscripts, bounds and divisors.
    TABLE = 1
    # Entries up to a negative one. No kernel writes it.
    LIST = 2


@dataclass(frozen=True)
class Number:
    """An integer expression whose value lies between 0 and `most`."""

    text: str
    most: int

    def __mul__(self, other: "Number") -> "Number":
        factors = [text for text in (self.text, other.text) if text != "1"]
        return Number(" * ".join(factors) or "1", self.most * other.most)


def constant(value: int) -> Number:
    return Number(str(value), value)


@dataclass(eq=False)
class Array:
    name: str
    type: str
    role: Role
    storage: Storage
    restrict: bool
    strides: list[Number]
    # Enough for each reference, if the kernel declares the array.
    length: int = 1
    written: bool = False
    # Only what the kernel has written may be read, since the array may be a local one.
    scratch: bool = False


@dataclass(eq=False)
class Loop:
    counter: str
    # The counter stays below this size, unless memory bounds the loop.
    size: str
    is_bounded_by_size: bool = True
    start: str = "0"
    # Negative if the loop counts down.
    step: int = 1
    # What references add: declarations before the loop and at the top of its body, and the steps of pointers.
    before: list[str] = field(default_factory=list)
    top: list[str] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)

    @property
    def is_whole(self) -> bool:
        return self.is_bounded_by_size and self.start == "0" and self.step == 1


@dataclass(frozen=True)
class Term:
    """A part of a subscript. It has a loop if its value is that loop's counter."""

    value: Number
    stride: Number
    loop: Loop | None = None

    @property
    def text(self) -> str:
        return (self.value * self.stride).text


def counter_term(loop: Loop, stride: Number) -> Term:
    return Term(Number(loop.counter, LARGEST), stride, loop)


def sum_of(terms: list[Term]) -> str:
    return " + ".join(term.text for term in terms) or "0"


@dataclass(frozen=True)
class Element:
    array: Array
    terms: list[Term]


@dataclass
class Scope:
    """What a statement may use."""

    # Whether NaN and infinity have their meaning in this function.
    precise: bool
    loops: list[Loop] = field(default_factory=list)
    # Scratch rows, each with the size up to which it has been filled.
    rows: list[tuple[Array, str]] = field(default_factory=list)
    # Elements that may be read, and those of them that were written to be read and have not been.
    known: list[Element] = field(default_factory=list)
    unread: list[Element] = field(default_factory=list)


@dataclass(frozen=True)
class Kernel:
    seed: int
    features: list[str]
    source: str
    # Those that the driver provides, in its order.
    arrays: list[Array]
    local_bytes: int
    depth: int
    # The sizes that may be LONG.
    long_sizes: list[str]
    # Whether data passes through code that is compiled without NaN and infinity.
    needs_finite: bool
