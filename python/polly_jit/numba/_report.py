"""Compiles a function again with source lines, and words the verdicts in Python's terms."""

import linecache
import re
from pathlib import Path
from typing import Any

import numba
from numba.core.compiler_lock import global_compiler_lock
from numba.core.dispatcher import Dispatcher

from polly_jit._native import Nest
from polly_jit._patches import patched
from polly_jit._report import Report, Verdict
from polly_jit.numba._hooks import Hooks, Trace

# Numba passes an array as a structure, and names its fields by their numbers.
_WORDING = (
    (r"arg\.(\w+)\.5\.(\d+)", r"\1.shape[\2]"),
    (r"arg\.(\w+)\.6\.(\d+)", r"\1.strides[\2]"),
    (r"arg\.(\w+)\.2\b", r"\1.size"),
    (r"arg\.(\w+)(\.4\b)?", r"\1"),
    (r"loop '[^']*'", "a loop"),
    (r"calls 'NRT_\w+', which may have side effects", "makes or frees an array"),
    (r"calls '(_ZN|\w+::)[^']*'", "calls a function that is not inlined"),
    (r" && ", " and "),
    (r" \|\| ", " or "),
)


def _in_python(text: str) -> str:
    for pattern, replacement in _WORDING:
        text = re.sub(pattern, replacement, text)
    return text


def _verdict(file: str, line: int, is_optimized: bool, summary: str, **details: Any) -> Verdict:
    source = linecache.getline(file, line).strip()
    return Verdict(f"{Path(file).name}:{line}", is_optimized, _in_python(summary), line, source, **details)


def _verdict_on(nest: Nest) -> Verdict:
    if nest["obstacles"]:
        first = nest["obstacles"][0]
        hints = {"advice": _in_python(first["advice"]), "limit": _in_python(nest["limit"])}
        return _verdict(nest["file"], nest["line"], False, first["message"], **hints)
    shown = [check for check in nest["guard"] if check["kind"] in ("work", "overlap", "side-exit")]
    conditions = tuple(_in_python(check["meaning"]) for check in shown)
    return _verdict(nest["file"], nest["line"], True, ", ".join(nest["transformations"]), conditions=conditions)


def make_report(hooks: Hooks, function: Any) -> Report:
    if not isinstance(function, Dispatcher):
        raise TypeError(f"report() takes a function that @njit or @jit made, not {type(function).__name__}")
    name, trace = function.py_func.__qualname__, Trace()
    if not function.signatures:
        raise ValueError(f"'{name}' has not been compiled yet: call it first")
    with global_compiler_lock, patched(hooks, "trace", trace):
        twin = numba.jit(locals=function.locals, **function.targetoptions)(function.py_func)
        for signature in function.signatures:
            twin.compile(signature)
    verdicts = [_verdict_on(nest) for nest in trace.nests if nest.get("line")]
    return Report(
        name if verdicts else f"{name} has no loops", sorted(dict.fromkeys(verdicts), key=lambda verdict: verdict.line)
    )
