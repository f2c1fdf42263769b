"""Writes a copy or a transposition as plain loops. XLA uses `memcpy`, or tiles in vectors, which hide the shape."""

import math
from dataclasses import dataclass

# The types of IR, by their names in HLO.
ELEMENTS = {"f32": "float", "f64": "double", "pred": "i8"} | {
    f"{sign}{bits}": f"i{bits}" for sign in "su" for bits in (8, 16, 32, 64)
}


@dataclass(frozen=True)
class Transpose:
    element: str
    # For each dimension of the result as it lies in memory, the outermost first.
    sizes: list[int]
    # In elements of the operand.
    strides: list[int]


def as_plain_loops(symbol: str, transpose: Transpose) -> str:
    code = ["%end = getelementptr ptr, ptr %frame, i64 3", "%table = load ptr, ptr %end", "%in0 = load ptr, ptr %table"]
    code += ["%second = getelementptr ptr, ptr %table, i64 2", "%out0 = load ptr, ptr %second"]
    element, sizes, depth = transpose.element, transpose.sizes, len(transpose.sizes)
    code += ["br label %loop0"]
    for d, stride in enumerate(transpose.strides):
        code += [f"loop{d}:", f"%i{d} = phi i64 [0, %{f'loop{d - 1}' if d else 'entry'}], [%next{d}, %latch{d}]"]
        for side, step in (("in", stride), ("out", math.prod(sizes[d + 1 :]))):
            code += [f"%{side}{d + 1} = getelementptr inbounds [{step} x {element}], ptr %{side}{d}, i64 %i{d}"]
        code += [f"br label %loop{d + 1}"]
    code += [f"loop{depth}:", f"%x = load {element}, ptr %in{depth}", f"store {element} %x, ptr %out{depth}"]
    for d, size in reversed(list(enumerate(sizes))):
        code += [f"br label %latch{d}", f"latch{d}:", f"%next{d} = add nuw nsw i64 %i{d}, 1"]
        code += [f"%more{d} = icmp ult i64 %next{d}, {size}", f"br i1 %more{d}, label %loop{d}, label %done{d}"]
        code += [f"done{d}:"]
    return "\n  ".join([f'define ptr @"{symbol}"(ptr %frame) {{', "entry:", *code, "ret ptr null\n}\n"])
