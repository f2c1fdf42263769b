"""Gives a loop that XLA emits as one kernel its own copies of small buffers.

XLA passes the counter, the carry and each temporary as pointers that may overlap, so each step goes through memory.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from polly_jit._native import NativeError

_LARGEST_BUFFER, _MOST_BYTES = 4096, 32768

_KERNEL = re.compile(r"^define [^@]*(@\S+)\(.* (#\d+) \{$", re.MULTILINE)
_ARGUMENT = re.compile(r"%arg(\d+) = load ptr, .*!dereferenceable (!\d+)")
_TABLE_ENTRY = re.compile(r"ptr %buffer_table, i64 (\d+)\n  (%\S+) = load ptr")
_TUPLE_ELEMENT = re.compile(r"x ptr\], ptr (%\S+), i64 0, i64 (\d+)\n  store ptr (\S+),")


@dataclass(frozen=True)
class Buffer:
    argument: int
    size: int
    is_result: bool


def is_loop(kernel: str) -> bool:
    return "call void @while" in kernel.partition("\n}\n")[0]


def _state_of(kernel: str) -> Iterator[tuple[int, int | None, bool]]:
    """For each element of the loop's tuple: its place, its argument, and whether an operation of the body writes it."""
    entry, *functions = kernel.split("\ndefine ")[1:]
    name = entry.partition("call void ")[2].partition("(")[0]
    own_tuple = int(_TABLE_ENTRY.findall(next(own for own in functions if f" {name}(" in own))[0][0])
    if "x ptr], ptr" not in kernel:
        # The state is one array, and no tuple.
        yield 0, own_tuple, True
    for function in functions:
        arguments = {value: int(number) for number, value in _TABLE_ENTRY.findall(function)}
        for target, place, value in _TUPLE_ELEMENT.findall(function):
            if arguments.get(target) == own_tuple:
                # The result of an operation has that operation's name.
                yield int(place), arguments.get(value), not value[1:].isdigit()


def small_buffers(kernel: str) -> list[Buffer]:
    """`kernel` is the IR that XLA emits, before its passes."""
    state = set(_state_of(kernel))
    is_written = {argument: is_result for _, argument, is_result in state}
    # An inner loop may use the room of the tuple for its own.
    if not state or None in is_written or len({place for place, _, _ in state}) != len(state):
        raise NativeError("its results cannot be told from its temporaries")
    numbers = dict(re.findall(r"^(!\d+) = !\{i64 (\d+)\}", kernel, re.MULTILINE))
    sizes = sorted((int(numbers[node]), int(argument)) for argument, node in _ARGUMENT.findall(kernel))
    used = {int(number) for number, _ in _TABLE_ENTRY.findall(kernel)}
    found, total = [], 0
    for size, argument in sizes:
        if argument in used and is_written.get(argument, True) and size <= min(_LARGEST_BUFFER, _MOST_BYTES - total):
            found.append(Buffer(argument, size, argument in is_written))
            total += size
    return found


def _copy(target: str, source: str, size: int) -> str:
    return f"call void @llvm.memcpy.p0.p0.i64(ptr {target}, ptr {source}, i64 {size}, i1 false)"


def with_copies(kernel: str, buffers: list[Buffer], *, is_final: bool) -> str:
    """Wraps the kernel, which then finds the copies among its arguments. If it `is_final`, XLA's passes have run."""
    head = _KERNEL.search(kernel)
    if not head:
        raise NativeError("it has no entry point")
    # The frame ends with a pointer to pairs of an address and a size.
    count = max(map(int, re.findall(r"%arg(\d+)\b", kernel) + [own.argument for own in buffers])) + 1
    before = [
        "%frame = alloca [4 x ptr]",
        f"%table = alloca [{2 * count} x ptr]",
        *(f"%copy{own.argument} = alloca [{own.size} x i8], align 64" for own in buffers),
        _copy("%frame", "%given", 24),
        "%given.end = getelementptr ptr, ptr %given, i64 3",
        "%given.table = load ptr, ptr %given.end",
        _copy("%table", "%given.table", 16 * count),
        "%frame.end = getelementptr ptr, ptr %frame, i64 3",
        "store ptr %table, ptr %frame.end",
    ]
    after = []
    for own in buffers:
        entry, original, copy = (f"%{name}{own.argument}" for name in ("entry", "original", "copy"))
        before += [
            f"{entry} = getelementptr ptr, ptr %table, i64 {2 * own.argument}",
            f"{original} = load ptr, ptr {entry}",
            f"store ptr {copy}, ptr {entry}",
            _copy(copy, original, own.size),
        ]
        after += [_copy(original, copy, own.size)] if own.is_result else []
    body = "\n  ".join([*before, "%error = call ptr @polly_jit.loop(ptr %frame) alwaysinline", *after])
    kernel = kernel.replace(head[0], f"define internal ptr @polly_jit.loop(ptr %0) {head[2]} {{")
    kind = "final" if is_final else "free"
    return (
        f'{kernel}\ndefine ptr {head[1]}(ptr %given) {head[2]} "xla-loop"="{kind}" {{\n  {body}\n  ret ptr %error\n}}\n'
    )
