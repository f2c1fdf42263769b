"""Which programs and kernels give the same bits however they are compiled.

Integers are exact. So is each operation on floats, but XLA lets LLVM reorder a sum, fuse a product into a sum, and swap
two operands, which decides whose NaN is passed on. Its library for reductions also takes minima in another way than its
loops do: it skips NaNs, and ignores the sign of zero.
"""

import re
from collections.abc import Iterator
from typing import Any

import jax.numpy as jnp
from jax.extend.core import Literal, jaxprs_in_params

_MOVES_OR_COMPARES = {
    *("broadcast_in_dim", "concatenate", "copy", "pad", "reshape", "rev", "squeeze", "transpose"),
    *("dynamic_slice", "dynamic_update_slice", "gather", "slice", "split", "convert_element_type"),
    *("abs", "eq", "ge", "gt", "le", "lt", "ne", "is_finite"),
    # Their bodies are checked.
    *("cond", "jit", "scan", "while"),
}
# The user's operation need not be associative.
_CUSTOM_REDUCTIONS = {"reduce", "reduce_window"}

_FLOAT = r"\b(?:half|bfloat|float|double)\b"
# Without fast-math flags, on a type that the processor has.
_PLAIN = re.compile(r"= f(add|sub|mul|div) (?:<\d+ x )?(?:float|double)>? (.*)")
_OTHER = re.compile(
    rf"= (f(?:add|sub|mul|div|rem|neg|pext|ptrunc)|atomicrmw)\b|\bcall [^@]*{_FLOAT}[^@]*@(?!llvm.fabs)"
)
# None of these takes in a product. Only that of exp ends with one.
_MATH = re.compile(r"\bcall (?:float|double) @(?:llvm\.|xla\.)?(exp|log|tanh|sin|cos|tan|pow|atan2|erf)[.(]")
_CHOICE = re.compile(rf"= select [^%]*(%[\w.]+), [^%]*{_FLOAT}")
_DEFINITION = re.compile(r"(%[\w.]+) = (\w+)")


def _step(name: str, *, has_constant: bool) -> str:
    return name if name in ("sub", "div") or (name in ("add", "mul") and has_constant) else "inexact"


def _are_exact(steps: set[str]) -> bool:
    return steps <= {"add", "sub"} or steps <= {"mul", "div"}


def _steps_of(jaxpr: Any) -> Iterator[str]:
    for equation in jaxpr.eqns:
        name = equation.primitive.name
        kinds = {getattr(own.aval, "dtype", bool) for own in [*equation.invars, *equation.outvars]}
        floats = {str(kind) for kind in kinds if jnp.issubdtype(kind, jnp.inexact)}
        # XLA widens a narrow float for the length of a kernel.
        if name in _CUSTOM_REDUCTIONS or floats not in (set(), {"float32"}, {"float64"}):
            yield "inexact"
        elif floats and name not in _MOVES_OR_COMPARES:
            yield _step(name, has_constant=any(isinstance(own, Literal) for own in equation.invars))
        for inner in jaxprs_in_params(equation.params):
            yield from _steps_of(inner)


def is_exact_program(jaxpr: Any) -> bool:
    """Whether XLA may cut it into other kernels."""
    return _are_exact(set(_steps_of(jaxpr)))


def is_exact_kernel(text: str) -> bool:
    """Whether another LLVM may compile this IR."""
    steps, compares_floats, has_exp = set(), "= fcmp " in text, False
    operations: dict[str, str] = {}
    for line in text.splitlines():
        operations.update(_DEFINITION.findall(line))
        if plain := _PLAIN.search(line):
            if has_exp and plain[1] in ("add", "sub"):
                return False
            steps.add(_step(plain[1], has_constant=plain[2].count("%") < 2))
        elif choice := _CHOICE.search(line):
            # A choice by one comparison may become a minimum, which drops denormals. That of `argmin` joins two.
            if compares_floats and operations.get(choice[1]) != "or":
                return False
        elif call := _MATH.search(line):
            has_exp |= call[1] == "exp"
        elif _OTHER.search(line):
            return False
    # With more functions than the kernel and its body, the order of the lines says nothing.
    if has_exp and steps & {"add", "sub"} and text.count("\ndefine ") > 2:
        return False
    return _are_exact(steps)
