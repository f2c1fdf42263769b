"""The wire format of protocol buffers. jaxlib has no Python classes for those of XLA's executables."""

from collections.abc import Iterator, Sequence
from typing import Any

_VARINT, _FIXED64, _BYTES, _FIXED32 = 0, 1, 2, 5


def read_varint(data: bytes, place: int) -> tuple[int, int]:
    value = shift = 0
    while data[place] & 0x80:
        value, shift, place = value | (data[place] & 0x7F) << shift, shift + 7, place + 1
    return value | data[place] << shift, place + 1


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _varint(value >> 7)


def as_field(value: bytes | int, *path: int) -> bytes:
    """`path` has the numbers of the fields around the value, the outermost first."""
    if isinstance(value, int):
        value, path = _varint(path[-1] << 3 | _VARINT) + _varint(value), path[:-1]
    for number in reversed(path):
        value = _varint(number << 3 | _BYTES) + _varint(len(value)) + value
    return value


def _fields(message: bytes) -> Iterator[tuple[int, Any, bytes]]:
    """The number of each field, its value and its encoding."""
    place = 0
    while place < len(message):
        start, value = place, None
        key, place = read_varint(message, place)
        if key & 7 in (_VARINT, _BYTES):
            value, place = read_varint(message, place)
        else:
            place += {_FIXED64: 8, _FIXED32: 4}[key & 7]
        if key & 7 == _BYTES and value is not None:
            place += value
            yield key >> 3, message[place - value : place], message[start:place]
        else:
            yield key >> 3, value, message[start:place]


def every(message: bytes, *path: int) -> list[Any]:
    found = [message]
    for wanted in path:
        found = [value for own in found for number, value, _ in _fields(own) if number == wanted]
    return found


def part(message: bytes, *path: int) -> bytes:
    return b"".join(every(message, *path))


def integer(message: bytes, *path: int) -> int:
    return int(sum(every(message, *path)))


def replaced(message: bytes, number: int, values: Sequence[bytes | int]) -> bytes:
    others = [encoding for own, _, encoding in _fields(message) if own != number]
    return b"".join(others + [as_field(value, number) for value in values])
