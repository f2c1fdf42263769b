"""What a program's StableHLO says of where its time goes."""

import math
from typing import Any

from jax.extend.mlir import ir

# Of elements. A kernel over fewer takes microseconds.
_SMALL = 1 << 14
# A library reads each element of a broadcast from memory, and a loop may keep it in a register.
_MUCH_REUSE = 8
# Fewer steps of a small body take microseconds.
_MANY_STEPS = 256


def operations_of(module: Any) -> list[Any]:
    found = []
    module.operation.walk(lambda own: found.append(own) or ir.WalkResult.ADVANCE)  # type: ignore[func-returns-value]
    return found


def _largest(values: Any) -> int:
    return max((math.prod(getattr(own.type, "shape", ())) for own in values), default=0)


def is_small(operations: list[Any]) -> bool:
    return all(_largest([*own.operands, *own.results]) < _SMALL for own in operations)


def _most_steps(loop: Any) -> float:
    """A `scan` counts from 0 to a constant."""
    test = list(loop.regions[0].blocks[0].operations)[-1].operands[0].owner
    if getattr(test, "name", "") != "stablehlo.compare" or "LT" not in str(test.attributes["comparison_direction"]):
        return math.inf
    end = test.operands[1].owner
    is_known = getattr(end, "name", "") == "stablehlo.constant" and isinstance(
        end.result.type.element_type, ir.IntegerType
    )
    return max(int(end.attributes["value"][0]), 1) if is_known else math.inf


def may_loop_long(operations: list[Any]) -> bool:
    return math.prod(_most_steps(own) for own in operations if own.name == "stablehlo.while") >= _MANY_STEPS


def mostly_reduces_broadcasts(operations: list[Any]) -> bool:
    """As in distances between all pairs: it reduces far more elements than it takes, and calls no library for more."""
    if any(own.name in ("stablehlo.dot_general", "stablehlo.convolution") for own in operations):
        return False
    main = next(own.opview for own in operations if own.name == "func.func" and own.opview.name.value == "main")
    inputs = [*main.arguments, *(own.results[0] for own in operations if own.name == "stablehlo.constant")]
    reduced = _largest(own.operands[0] for own in operations if own.name == "stablehlo.reduce")
    return reduced >= max(_SMALL, _MUCH_REUSE * _largest(inputs))
