"""Gives a kernel XLA's own versions of exp, log, log1p and tanh, which XLA adds only after it has dumped the kernel.

Each is read from what XLA makes of that function of one number. So they are those of the jaxlib that is running.
"""

import re
from collections.abc import Callable
from typing import Any

import jax
import numpy as np

from polly_jit._native import NativeError

_DECLARATION = re.compile(
    r"^declare (float|double) @(llvm\.(?:exp|log)\.f32|xla\.(?:exp|log1p|tanh)\.f(?:32|64))\(.*\n", re.MULTILINE
)
# For vectors of one lane.
_SCALAR_FORMS = [
    (r"<1 x (\w+)>", r"\1"),
    (r"splat \(\w+ ([^)]+)\)", r"\1"),
    (r"\.v1([fi]\d+)", r".\1"),
    (r"insertelement (\w+) \w+, (\w+ %[\w.]+), .*", r"bitcast \2 to \1"),
    (r"extractelement (\w+) (%[\w.]+), .*", r"bitcast \1 \2 to \1"),
    (r"%(\d+)\b", r"%v\1"),
    (r" #\d+$|, ![\w.]+ !\d+", ""),
]

OptimizedText = Callable[[Any], str]

_definitions: dict[str, str] = {}


def _definition(symbol: str, kind: str, optimized_text: OptimizedText) -> str:
    with jax.enable_x64():
        argument = jax.ShapeDtypeStruct((), np.float32 if kind == "float" else np.float64)
        text = optimized_text(jax.jit(getattr(jax.lax, symbol.split(".")[1])).lower(argument).compiler_ir())
    for pattern, replacement in _SCALAR_FORMS:
        text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
    parts = re.search(rf"(%[\w.]+) = load {kind}, .*\n((?:  %.*\n)+)  store {kind} (%[\w.]+),", text)
    if not parts or re.search(r"\bptr\b|<\d", parts[2]):
        raise NativeError(f"it calls '{symbol}', whose definition in XLA could not be read")
    head = f"define internal {kind} @polly_jit.{symbol}({kind} {parts[1]}) alwaysinline"
    return f"{head} {{\n{parts[2]}  ret {kind} {parts[3]}\n}}\n"


def with_definitions(kernel: str, optimized_text: OptimizedText) -> str:
    """`optimized_text` compiles a module of StableHLO, and returns its IR as XLA's code generator gets it."""
    for declaration in list(_DECLARATION.finditer(kernel)):
        kind, symbol = declaration.groups()
        kernel = kernel.replace(declaration[0], "").replace(f"@{symbol}(", f"@polly_jit.{symbol}(")
        if symbol not in _definitions:
            _definitions[symbol] = _definition(symbol, kind, optimized_text)
        kernel += _definitions[symbol]
    return kernel
