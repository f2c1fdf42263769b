"""The verdicts on one function, which is compiled again for its advice, or on all that were compiled."""

import ctypes
import linecache
from pathlib import Path
from typing import Any

import numba
from numba.core.compiler_lock import global_compiler_lock
from numba.core.dispatcher import Dispatcher
from numba.core.registry import cpu_target

from polly_jit._native import Nest
from polly_jit._patches import patched
from polly_jit._report import Report, Verdict
from polly_jit.numba._hooks import HISTORY, Hooks, Trace
from polly_jit.numba._wording import in_python


def _seconds_at(file: str, line: int) -> float | None:
    engine = cpu_target.target_context.codegen()._engine
    address = engine.get_global_value_address(f"polly.time.{file}:{line}:0")
    return ctypes.c_int64.from_address(address).value / 1e9 if address else None


def _verdict(file: str, line: int, is_optimized: bool, summary: str, **details: Any) -> Verdict:
    source = linecache.getline(file, line).strip()
    return Verdict(
        f"{Path(file).name}:{line}", is_optimized, summary, line, source, seconds=_seconds_at(file, line), **details
    )


def _verdict_on(nest: Nest, names: set[str]) -> Verdict:
    if nest["obstacles"]:
        first = nest["obstacles"][0]
        hints = {"advice": in_python(first["advice"], names), "limit": in_python(nest["limit"], names)}
        return _verdict(nest["file"], nest["line"], False, in_python(first["message"], names), **hints)
    shown = [check for check in nest["guard"] if check["kind"] in ("work", "overlap", "side-exit")]
    conditions = tuple(dict.fromkeys(in_python(check["meaning"], names) for check in shown))
    steps = ", ".join(dict.fromkeys(in_python(step, names) for step in nest["transformations"] if "pragma" not in step))
    return _verdict(nest["file"], nest["line"], True, steps, conditions=conditions)


def _verdicts_in(trace: Trace) -> list[Verdict]:
    verdicts = [_verdict_on(nest, trace.names) for nest in trace.nests if nest.get("line")]
    places = {verdict.place for verdict in verdicts}
    alone = (
        _verdict(own.filename, own.line, False, "it is a single loop, which is left to Numba")
        for own in trace.single_loops
    )
    return list(dict.fromkeys([*verdicts, *(verdict for verdict in alone if verdict.place not in places)]))


def verdicts_so_far() -> list[Verdict]:
    with global_compiler_lock:
        return _verdicts_in(HISTORY)


def make_report(hooks: Hooks, function: Any) -> Report:
    if not isinstance(function, Dispatcher):
        kind = type(function).__name__
        raise TypeError(f"report() takes a function that @njit or @jit made, not {kind}; polly_jit.report() covers all")
    name, trace = function.py_func.__qualname__, Trace()
    if not function.signatures:
        raise ValueError(f"'{name}' has not been compiled yet: call it first")
    with global_compiler_lock, patched(hooks, "trace", trace):
        twin = numba.jit(locals=function.locals, **function.targetoptions)(function.py_func)
        for signature in function.signatures:
            twin.compile(signature)
    verdicts = sorted(_verdicts_in(trace), key=lambda verdict: verdict.line)
    return Report(name if verdicts else f"{name} has no loops", verdicts)
