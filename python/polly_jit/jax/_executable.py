"""Puts other object files into an executable that XLA has serialized.

jaxlib has no Python classes for that protocol buffer, so this works on its wire format: only the lengths of the fields
around an object change.
"""

import weakref
from dataclasses import dataclass
from typing import Any

_VARINT, _FIXED64, _BYTES, _FIXED32 = 0, 1, 2, 5


def _read_varint(data: bytes, place: int) -> tuple[int, int]:
    value = shift = 0
    while data[place] & 0x80:
        value, shift, place = value | (data[place] & 0x7F) << shift, shift + 7, place + 1
    return value | data[place] << shift, place + 1


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _varint(value >> 7)


def as_field(value: bytes, *path: int) -> bytes:
    """`path` has the numbers of the fields around the value, the outermost first."""
    for number in reversed(path):
        value = _varint(number << 3 | _BYTES) + _varint(len(value)) + value
    return value


def _replace_field(message: bytes, old: bytes, new: bytes) -> bytes:
    target, place = message.index(old), 0
    while place <= target:
        key, place = _read_varint(message, place)
        if key & 7 == _VARINT:
            place = _read_varint(message, place)[1]
        elif key & 7 != _BYTES:
            place += {_FIXED64: 8, _FIXED32: 4}[key & 7]
        else:
            size, start = _read_varint(message, place)
            if start + size > target:
                value = message[start : start + size]
                value = new if value == old else _replace_field(value, old, new)
                return message[:place] + _varint(len(value)) + value + message[start + size :]
            place = start + size
    raise ValueError("an object file is no field of the executable")


def _replace_objects(executable: bytes, objects: dict[bytes, bytes]) -> bytes:
    """The executable is a header with its length in front, and then one message."""
    size, start = _read_varint(executable, 0)
    header, message = executable[: start + size], executable[start + size :]
    for old, new in objects.items():
        message = _replace_field(message, old, new)
    return header + message


@dataclass
class _Image:
    serialized: bytes


# By the identity of a loaded program. XLA would serialize it again without its object files.
_images: weakref.WeakValueDictionary[int, _Image] = weakref.WeakValueDictionary()


def with_objects(program: Any, objects: dict[bytes, bytes], devices: Any, options: Any) -> Any:
    """`objects` maps XLA's object files to ours."""
    image = _Image(_replace_objects(program.serialize(), objects))
    loaded = program.client.deserialize_executable(image.serialized, devices, options)
    loaded.keep_alive(image)
    _images[id(loaded)] = image
    return loaded


def serialize(original: Any, *arguments: Any) -> Any:
    """A hook for a function whose last argument is a program."""
    image = _images.get(id(arguments[-1]))
    return image.serialized if image else original(*arguments)
