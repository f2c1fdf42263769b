"""Runs a JAX function with optimized kernels, where that is faster: use `jit` in place of `jax.jit`."""

import functools
import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import jax
import numpy as np
from jax.core import Tracer

from polly_jit import _native
from polly_jit._report import Report, Verdict

TESTED_VERSIONS = {"jax": "0.10", "jaxlib": "0.10"}

# A smaller gain may be noise.
_CLEAR_GAIN = 1.15
_TIMING_SECONDS, _MOST_ROUNDS = 0.3, 20

_compiling = threading.RLock()


@dataclass
class _Choice:
    run: Any
    report: Report


def _race(programs: list[Any], arguments: tuple[Any, ...]) -> list[float]:
    """The best time of each, in turns."""
    best, end = [math.inf] * len(programs), time.perf_counter() + _TIMING_SECONDS
    for rounds in range(1, _MOST_ROUNDS + 1):
        for place, program in enumerate(programs):
            start = time.perf_counter()
            jax.block_until_ready(program(*arguments))
            best[place] = min(best[place], time.perf_counter() - start)
        if rounds >= 3 and time.perf_counter() > end:
            break
    return best


def _agree(found: Any, expected: Any) -> bool:
    """Whether they differ by no more than sums in another order should."""
    for own, other in zip(jax.tree.leaves(found), jax.tree.leaves(expected), strict=True):
        own, other = np.asarray(own), np.asarray(other)
        if other.dtype.kind not in "fc":
            if own.tobytes() != other.tobytes():
                return False
            continue
        tolerance = 64 * np.finfo(other.dtype).eps * np.abs(other[np.isfinite(other)]).max(initial=0)
        if not np.allclose(own, other, rtol=0, atol=tolerance, equal_nan=True):
            return False
    return True


def _choose(name: str, jitted: Any, arguments: tuple[Any, ...], flags: str, *, reorder: bool) -> _Choice:
    from polly_jit import _xla

    traced = jitted.trace(*arguments)
    if traced.jaxpr.effects:
        return _Choice(jitted, Report(f"{name} runs as JAX compiles it, since timing it would repeat its effects"))
    lowered = traced.lower()
    default = lowered.compile()
    if [device.platform for device in default.runtime_executable().local_devices()] != ["cpu"]:
        return _Choice(jitted, Report(f"{name} runs as JAX compiles it, since it is not on one CPU device"))
    expected, candidates = default(*arguments), []
    verdicts: list[Verdict] = []
    for options in [_xla.AS_USUAL, _xla.PLAIN_LOOPS] if reorder else [_xla.AS_USUAL]:
        verdicts = []
        program = _xla.compile_with_polly(lowered, options, flags, verdicts)
        if program is not None and _agree(program(*arguments), expected):
            candidates.append((program, verdicts))
    if not candidates:
        why = "the results differ" if any(own.is_optimized for own in verdicts) else "no kernel was optimized"
        return _Choice(jitted, Report(f"{name} runs as JAX compiles it, since {why}", verdicts))
    usual, *times = _race([default, *(program for program, _ in candidates)], arguments)
    program, verdicts = candidates[times.index(min(times))]
    speed = f"{usual / min(times):.2f} times as fast"
    if usual < _CLEAR_GAIN * min(times):
        return _Choice(jitted, Report(f"{name} runs as JAX compiles it, since optimized kernels are {speed}", verdicts))
    return _Choice(program, Report(f"{name} runs optimized kernels, {speed}", verdicts))


@functools.cache
def _works() -> bool:
    if not _native.untested_versions(TESTED_VERSIONS):
        return True
    try:
        from polly_jit import _xla

        a = np.arange(96 * 96, dtype=np.int32).reshape(96, 96) % 7
        lowered = jax.jit(lambda x: (x[:, :, None] + x[None]).min(axis=1)).lower(a)
        program = _xla.compile_with_polly(lowered, _xla.PLAIN_LOOPS, "", [])
        if program is None or not np.array_equal(program(a), (a[:, :, None] + a[None]).min(axis=1)):
            raise _native.NativeError("a sample function was not optimized, or gave a wrong result")
    except Exception as error:
        _native.warn_of_host(TESTED_VERSIONS, error)
        return False
    return True


def _kind_of(leaf: Any) -> object:
    try:
        return leaf.aval, leaf.sharding
    except AttributeError:
        return jax.typeof(leaf)


class Function:
    """What `jit` returns."""

    def __init__(self, function: Callable[..., Any], flags: str, *, reorder: bool) -> None:
        functools.update_wrapper(self, function, updated=())
        self._jitted, self._flags, self._reorder = jax.jit(function), flags, reorder
        self._name = getattr(function, "__name__", "the function")
        self._choices: dict[object, _Choice] = {}

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        leaves, structure = jax.tree.flatten(arguments)
        # Under grad, vmap or another jit, the function is part of a larger one.
        if named or any(isinstance(leaf, Tracer) for leaf in leaves):
            return self._jitted(*arguments, **named)
        key = structure, *map(_kind_of, leaves)
        if (choice := self._choices.get(key)) is None:
            choice = self._choices[key] = self._compile(arguments)
        return choice.run(*arguments)

    def _compile(self, arguments: tuple[Any, ...]) -> _Choice:
        # The user's own errors come from here.
        self._jitted.trace(*arguments)
        with _compiling:
            why = "this version of JAX fails the self-test"
            try:
                if _works():
                    return _choose(self._name, self._jitted, arguments, self._flags, reorder=self._reorder)
            except Exception as error:
                why = f"{type(error).__name__}: {error}"
                _native.warn_once(f"'{self._name}' is compiled without it: {why}")
        return _Choice(self._jitted, Report(f"{self._name} runs as JAX compiles it: {why}"))


def jit(function: Callable[..., Any] | None = None, *, flags: str = "", reorder: bool = True) -> Any:
    """Like `jax.jit`. The first call with each set of shapes times the candidates, and keeps the fastest.

    With `reorder`, a candidate may add in another order than JAX's libraries do.
    """
    _native.check_flags("xla", flags)
    if function is None:
        return functools.partial(jit, flags=flags, reorder=reorder)
    return Function(function, flags, reorder=reorder)


def report(function: Function) -> Report:
    """What runs for the latest new shapes, and the verdict on each kernel."""
    if not isinstance(function, Function):
        raise TypeError(f"report() takes a function that polly_jit.jax.jit made, not {type(function).__name__}")
    if not function._choices:
        raise ValueError(f"'{function._name}' has not been compiled yet: call it first, with positional arguments")
    return list(function._choices.values())[-1].report
