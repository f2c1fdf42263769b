"""Which programs and kernels give the same bits however they are compiled.

Integers are exact. So is each operation on floats, but XLA lets LLVM reorder a sum, fuse a product into a sum, and swap
two operands, which decides whose NaN is passed on. Its library for reductions also takes minima in another way than its
loops do: it skips NaNs, and ignores the sign of zero.
"""

import re
from collections.abc import Iterator
from typing import Any

_MOVES_OR_COMPARES = {
    *("broadcast_in_dim", "concatenate", "constant", "pad", "reshape", "reverse", "transpose"),
    *("dynamic_slice", "dynamic_update_slice", "gather", "slice", "convert"),
    *("abs", "compare", "is_finite", "return"),
    # Their bodies are checked.
    *("call", "case", "while"),
}
_ARITHMETIC = {"add": "add", "subtract": "sub", "multiply": "mul", "divide": "div"}
# A tree of partial results takes the initial value several times. So that must be neutral, unless repeats do nothing.
_NEUTRAL, _IDEMPOTENT = {"add": 0, "xor": 0, "multiply": 1}, {"minimum", "maximum", "and", "or"}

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


def _name_of(operation: Any) -> str:
    return str(getattr(operation, "operation", operation).name).rpartition(".")[2]


def _is_constant(value: Any) -> bool:
    name = _name_of(value.owner) if hasattr(value.owner, "operands") else ""
    if name == "broadcast_in_dim":
        return _is_constant(value.owner.operands[0])
    # An array of constants may hold a NaN.
    return name == "constant" and not value.type.shape


def _is_associative(reduction: Any) -> bool:
    block = reduction.regions[0].blocks[0]
    first, *rest = block.operations
    if len(rest) != 1 or set(first.operands) != set(block.arguments):
        return False
    start = reduction.operands[-1]
    while _is_constant(start) and start.owner.operands:
        start = start.owner.operands[0]
    is_neutral = _is_constant(start) and start.owner.attributes["value"][0] == _NEUTRAL.get(_name_of(first))
    return bool(is_neutral) or _name_of(first) in _IDEMPOTENT


def _steps_of(operations: list[Any]) -> Iterator[str]:
    for own in operations:
        name = _name_of(own)
        kinds = {str(getattr(value.type, "element_type", "i1")) for value in [*own.operands, *own.results]}
        floats = {kind for kind in kinds if not kind.startswith(("i", "ui"))}
        # XLA widens a narrow float for the length of a kernel.
        if floats not in (set(), {"f32"}, {"f64"}) or (
            name in ("reduce", "reduce_window") and not _is_associative(own)
        ):
            yield "inexact"
        elif floats and name not in _MOVES_OR_COMPARES:
            yield _step(_ARITHMETIC.get(name, name), has_constant=any(map(_is_constant, own.operands)))


def is_exact_program(operations: list[Any]) -> bool:
    """Whether XLA may cut this StableHLO into other kernels."""
    return _are_exact(set(_steps_of(operations)))


def has_floats(text: str) -> bool:
    return bool(re.search(_FLOAT, text))


def has_vectors(text: str) -> bool:
    return bool(re.search(r"<\d+ x ", text))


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
