"""Puts other object files and thunks into an executable that XLA has serialized."""

import weakref
from dataclasses import dataclass
from typing import Any

from polly_jit.jax._wire import as_field, every, integer, part, read_varint, replaced

# The fields of xla.cpu.CompilationResultProto.
_BUFFERS, _THUNKS, _SYMBOLS, _OBJECTS = 2, 6, 7, 8
# The fields of xla.BufferAllocationProto.
_IS_THREAD_LOCAL, _IS_PARAMETER, _IS_OUTPUT, _IS_CONSTANT = 3, 5, 7, 12
_ALIGNMENT = 64


class Executable:
    """It is a header with its length in front, and then a message whose first field is the result of compiling."""

    def __init__(self, program: Any) -> None:
        self._client, serialized = program.client, program.serialize()
        size, start = read_varint(serialized, 0)
        self._header, self._message = serialized[: start + size], serialized[start + size :]
        self._result = part(self._message, 1)
        self._objects = every(self._result, _OBJECTS)
        self.thunks: list[bytes] = every(self._result, _THUNKS, 1)
        # Such as tokens. They name thunks by their places.
        self.has_resources = bool(every(self._result, _THUNKS, 2))
        self._allocations = every(self._result, _BUFFERS, 3)
        self.outputs = {integer(own, 1) for own in self._allocations if integer(own, _IS_OUTPUT)}
        kinds = (_IS_THREAD_LOCAL, _IS_PARAMETER, _IS_OUTPUT, _IS_CONSTANT)
        rooms = [own for own in self._allocations if not any(integer(own, kind) for kind in kinds)]
        # The allocation of all temporaries.
        self.temporary = integer(rooms[0], 1) if rooms else None

    def end_of(self, allocation: int) -> int:
        """The first aligned offset behind what it holds."""
        return -(-integer(self._allocations[allocation], 2) // _ALIGNMENT) * _ALIGNMENT

    def enlarge(self, allocation: int, size: int) -> None:
        self._allocations[allocation] = replaced(self._allocations[allocation], 2, [max(self.end_of(allocation), size)])

    def replace_object(self, old: bytes, new: bytes) -> None:
        place = [part(own, 1) for own in self._objects].index(old)
        self._objects[place] = replaced(self._objects[place], 1, [new])

    def add_kernel(self, symbol: str, code: bytes) -> None:
        self._objects.append(as_field(code, 1) + as_field(symbol.encode(), 2))
        self._result += as_field(as_field(1, 1) + as_field(symbol.encode(), 2), _SYMBOLS)

    def load(self, devices: Any, options: Any) -> Any:
        sequence = replaced(part(self._result, _THUNKS), 1, self.thunks)
        result = replaced(replaced(self._result, _OBJECTS, self._objects), _THUNKS, [sequence])
        result = replaced(result, _BUFFERS, [replaced(part(result, _BUFFERS), 3, self._allocations)])
        image = _Image(self._header + replaced(self._message, 1, [result]))
        loaded = self._client.deserialize_executable(image.serialized, devices, options)
        loaded.keep_alive(image)
        _images[id(loaded)] = image
        return loaded


@dataclass
class _Image:
    serialized: bytes


# By the identity of a loaded program. XLA would serialize it again without its object files.
_images: weakref.WeakValueDictionary[int, _Image] = weakref.WeakValueDictionary()


def serialize(original: Any, *arguments: Any) -> Any:
    """A hook for a function whose last argument is a program."""
    image = _images.get(id(arguments[-1]))
    return image.serialized if image else original(*arguments)
