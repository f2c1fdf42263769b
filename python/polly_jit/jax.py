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

from polly_jit import _native
from polly_jit._report import Report, Verdict

TESTED_VERSIONS = {"jax": "0.10", "jaxlib": "0.10"}

# A smaller gain may be noise.
_CLEAR_GAIN = 1.15
_TIMING_SECONDS, _MOST_ROUNDS = 0.3, 20

_compiling = threading.RLock()


@dataclass
class _Choice:
    # None for JAX's own.
    program: Any
    report: Report


def _race(programs: list[Any], run: Callable[[Any], Any]) -> list[float]:
    """The best time of each, in turns."""
    best, end = [math.inf] * len(programs), time.perf_counter() + _TIMING_SECONDS
    for rounds in range(1, _MOST_ROUNDS + 1):
        for place, program in enumerate(programs):
            start = time.perf_counter()
            jax.block_until_ready(run(program))
            best[place] = min(best[place], time.perf_counter() - start)
        if rounds >= 3 and time.perf_counter() > end:
            break
    return best


def _on_host(leaf: Any) -> Any:
    return np.asarray(jax.random.key_data(leaf) if jax.dtypes.issubdtype(leaf.dtype, jax.dtypes.prng_key) else leaf)


def _agree(found: Any, expected: Any, *, reorder: bool) -> bool:
    """Whether they have the same bits, or with `reorder` differ by no more than sums in another order should."""
    for own, other in zip(jax.tree.leaves(found), jax.tree.leaves(expected), strict=True):
        own, other = _on_host(own), _on_host(other)
        if not reorder or other.dtype.kind not in "fc":
            if own.tobytes() != other.tobytes():
                return False
            continue
        tolerance = 64 * np.finfo(other.dtype).eps * np.abs(other[np.isfinite(other)]).max(initial=0)
        if not np.allclose(own, other, rtol=0, atol=tolerance, equal_nan=True):
            return False
    return True


def _choose(name: str, traced: Any, run: Callable[[Any], Any], flags: str, *, reorder: bool) -> _Choice:
    from polly_jit import _exact, _xla

    lowered = traced.lower()
    default = lowered.compile()
    if [device.platform for device in default.runtime_executable().local_devices()] != ["cpu"]:
        return _Choice(None, Report(f"{name} runs as JAX compiles it, since it is not on one CPU device"))
    if lowered._lowering.compile_args["host_callbacks"]:
        return _Choice(None, Report(f"{name} runs as JAX compiles it, since timing it would repeat its callbacks"))
    candidates = []
    verdicts: list[Verdict] = []
    is_exact = _exact.is_exact_program(traced.jaxpr)
    may_recut = reorder or is_exact
    for options in [_xla.AS_USUAL, _xla.PLAIN_LOOPS] if may_recut else [_xla.AS_USUAL]:
        verdicts = []
        program = _xla.compile_with_polly(lowered, options, flags, verdicts, reorder=reorder)
        may_gain = program is not None and (is_exact or any(own.is_optimized for own in verdicts))
        if may_gain and _agree(run(program), run(default), reorder=reorder):
            candidates.append((program, verdicts))
    if not candidates:
        why = "the results differ" if any(own.is_optimized for own in verdicts) else "no kernel was optimized"
        why += "" if may_recut else ". reorder=True would try more, at the cost of the last bits"
        return _Choice(None, Report(f"{name} runs as JAX compiles it, since {why}", verdicts))
    usual, *times = _race([default, *(program for program, _ in candidates)], run)
    program, verdicts = candidates[times.index(min(times))]
    speed = f"{usual / min(times):.2f} times as fast"
    code = "optimized kernels" if any(own.is_optimized for own in verdicts) else "plain loops"
    if usual < _CLEAR_GAIN * min(times):
        return _Choice(None, Report(f"{name} runs as JAX compiles it, since {code} are {speed}", verdicts))
    return _Choice(program, Report(f"{name} runs {code}, {speed}", verdicts))


@functools.cache
def _works() -> bool:
    if not _native.untested_versions(TESTED_VERSIONS):
        return True
    try:
        from polly_jit import _xla

        a = np.arange(96 * 96, dtype=np.int32).reshape(96, 96) % 7
        lowered = jax.jit(lambda x: (x[:, :, None] + x[None]).min(axis=1)).lower(a)
        program = _xla.compile_with_polly(lowered, _xla.PLAIN_LOOPS, "", [], reorder=False)
        if program is None or not np.array_equal(program(a), (a[:, :, None] + a[None]).min(axis=1)):
            raise _native.NativeError("a sample function was not optimized, or gave a wrong result")
    except Exception as error:
        _native.warn_of_host(TESTED_VERSIONS, error)
        return False
    return True


class Function:
    """What `jit` returns."""

    def __init__(self, function: Callable[..., Any], flags: str, *, reorder: bool) -> None:
        functools.update_wrapper(self, function, updated=())
        self._jitted, self._flags, self._reorder = jax.jit(function), flags, reorder
        self._name = getattr(function, "__name__", "the function")
        self._report: Report | None = None
        try:
            from polly_jit import _xla

            self._dispatch = _xla.dispatcher(self._jitted, self._program_for)
        except Exception as error:
            _native.warn_of_host(TESTED_VERSIONS, error)
            self._dispatch = self._jitted

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        results = self._dispatch(*arguments, **named)
        if self._report is None:
            why = "it has effects, or is traced or debugged"
            self._report = Report(f"{self._name} runs as JAX compiles it, since {why}")
        return results

    def _program_for(self, arguments: tuple[Any, ...], named: dict[str, Any]) -> Any:
        with _compiling:
            choice = self._compile(arguments, named)
        self._report = choice.report
        return choice.program

    def _compile(self, arguments: tuple[Any, ...], named: dict[str, Any]) -> _Choice:
        def run(program: Any) -> Any:
            return program(*arguments, **named)

        why = "this version of JAX fails the self-test"
        try:
            with jax.transfer_guard("allow"):
                if _works():
                    traced = self._jitted.trace(*arguments, **named)
                    return _choose(self._name, traced, run, self._flags, reorder=self._reorder)
        except Exception as error:
            why = f"{type(error).__name__}: {error}"
            _native.warn_once(f"'{self._name}' is compiled without it: {why}")
        return _Choice(None, Report(f"{self._name} runs as JAX compiles it: {why}"))


def jit(function: Callable[..., Any] | None = None, *, flags: str = "", reorder: bool = False) -> Any:
    """Like `jax.jit`, with the same bits. The first call with each set of shapes keeps the fastest of the candidates.

    With `reorder`, a candidate may compute floats in another way than JAX does, and timing decides the last bits.
    """
    _native.check_flags("xla", flags)
    if function is None:
        return functools.partial(jit, flags=flags, reorder=reorder)
    return Function(function, flags, reorder=reorder)


def report(function: Function) -> Report:
    """What runs for the latest new shapes, and the verdict on each kernel."""
    if not isinstance(function, Function):
        raise TypeError(f"report() takes a function that polly_jit.jax.jit made, not {type(function).__name__}")
    if function._report is None:
        raise ValueError(f"'{function._name}' has not been compiled yet: call it first")
    return function._report
