"""The optimizer itself, in a library with an LLVM of its own."""

import ctypes
import functools
import importlib
import json
import warnings
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

LIBRARY = Path(__file__).with_name("libpolly_jit.so")

# What optimized code may call.
RUNTIME_SYMBOLS = (
    "PollyJitParallelFor",
    "PollyJitWorkerCount",
    *(f"pollyGpu{step}" for step in ("Begin", "Mirror", "Upload", "Launch", "Download", "Wait", "End")),
)

Nest = dict[str, Any]


class PollyWarning(UserWarning):
    """The optimizer is off, or a flag has no effect."""


class NativeError(Exception):
    """The library refused its input."""


@dataclass(frozen=True)
class Outcome:
    code: bytes
    # As in the JSON report.
    nests: list[Nest]
    notices: list[str]
    # What a merged kernel needs for its arrays.
    arena_bytes: int = 0
    # What the flags say of `-polly-adaptive`.
    is_adaptive: bool = True

    @property
    def is_optimized(self) -> bool:
        return any(not nest["obstacles"] for nest in self.nests)


class _Bytes(ctypes.Structure):
    _fields_ = (("data", ctypes.POINTER(ctypes.c_char)), ("size", ctypes.c_size_t))


class _Result(ctypes.Structure):
    _fields_ = (("parts", _Bytes * 3), ("arena_bytes", ctypes.c_uint64), ("is_adaptive", ctypes.c_bool))


@functools.cache
def _library() -> ctypes.CDLL:
    return ctypes.CDLL(str(LIBRARY))


def address_of(symbol: str) -> int:
    return ctypes.cast(_library()[symbol], ctypes.c_void_p).value or 0


def limit_workers(most: int, ask: object) -> None:
    """`ask` is None, or a C function that returns the limit for the calling thread."""
    _library().PollyJitLimitWorkers(most, ask)


@functools.cache
def build_id() -> int:
    """Changes with any file of the package."""
    with LIBRARY.open("rb") as library:
        # Its first page has the linker's hash of it.
        checksum = zlib.crc32(library.read(4096))
    for path in sorted(LIBRARY.parent.rglob("*.py")):
        checksum = zlib.crc32(path.read_bytes(), checksum)
    return checksum


@functools.cache
def warn_once(message: str) -> None:
    warnings.warn(f"polly_jit: {message}", PollyWarning, stacklevel=2)


def untested_versions(tested: dict[str, str]) -> list[str]:
    found = {name: importlib.import_module(name).__version__ for name in tested}
    return [f"{name} {version}" for name, version in found.items() if not version.startswith(tested[name] + ".")]


def warn_of_host(tested: dict[str, str], error: Exception) -> None:
    host = " and ".join(untested_versions(tested)) or "this installation"
    known = " and ".join(f"{name} {version}" for name, version in tested.items())
    cause = str(error).strip().partition("\n")[0]
    warn_once(f"it stays off, since it fails with {host} ({type(error).__name__}: {cause}). It is tested with {known}")


def run(host: str, modules: Sequence[bytes], flags: str, processor: str = "", features: str = "") -> Outcome:
    given = [_Bytes(ctypes.cast(ctypes.c_char_p(own), ctypes.POINTER(ctypes.c_char)), len(own)) for own in modules]
    result = _Result()
    _library().PollyJitRun(
        host.encode(),
        (_Bytes * len(modules))(*given),
        ctypes.c_size_t(len(modules)),
        processor.encode(),
        features.encode(),
        flags.encode(),
        ctypes.byref(result),
    )
    code, text, error = (ctypes.string_at(part.data, part.size) for part in result.parts)
    report = json.loads(text or b"{}")
    if problem := error.decode(errors="replace") or "\n".join(report.get("errors", [])):
        raise NativeError(problem.strip())
    return Outcome(code, report.get("nests", []), report.get("notices", []), result.arena_bytes, result.is_adaptive)


def check_flags(host: str, flags: str) -> None:
    if not isinstance(flags, str):
        raise TypeError(f"the flags must be one string, such as '-polly-tiling=false', not {type(flags).__name__}")
    try:
        run(host, [], flags)
    except NativeError as error:
        raise ValueError(str(error)) from None
