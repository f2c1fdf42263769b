"""What the text of a compiled program says of its instructions."""

import linecache
import math
import re
from pathlib import Path

from polly_jit._report import Verdict
from polly_jit.jax._transposes import ELEMENTS, Transpose

_INSTRUCTION = re.compile(r"^ +(?:ROOT )?%(\S+) (= .*? ([\w-]+)\(([^)]*)\).*)", re.MULTILINE)
_INTEGER = re.compile(r"%(\S+) = [su](32|64)\[\] constant\((-?\d+)\)")
_ARRAY = re.compile(r"= (\w+)\[([\d,]*)\](?:\{([\d,]*)\})? (\w+)\((?:.*dimensions=\{([\d,]*)\})?")


def _numbers(text: str | None) -> list[int]:
    return [int(own) for own in re.findall(r"\d+", text or "")]


def _may_make_denormals(text: str) -> bool:
    """From constants, or from bits. Those of a random number get the exponent of 1 by an `or`."""
    smallest = {"f32": 1.1754943e-38, "c64": 1.1754943e-38, "f64": 2.225e-308, "c128": 2.225e-308}
    has_tiny = any(
        abs(float(number)) < smallest.get(kind, 0)
        for kind, literal in re.findall(r"= (\w+)\[\S* constant\((.*)", text)
        for number in re.findall(r"[\d.]+e-\d+", literal)
    )
    has_one = re.search(r"constant\((1065353216|4607182418800017408)\)", text)
    sources = re.findall(r"= f\d+\S* bitcast-convert\(%([a-z]+)", text)
    return has_tiny or "bf16[" in text or any(own != "or" or not has_one for own in sources)


class Hlo:
    def __init__(self, text: str) -> None:
        self._instructions = {name: rest for name, *rest in _INSTRUCTION.findall(text)}
        self._computations = dict(re.findall(r"^%(\S+) \(.*\{\n((?: .*\n)+)", text, re.MULTILINE))
        self._integers = {name: f"i{bits} {value}" for name, bits, value in _INTEGER.findall(text)}
        self.may_make_denormals = _may_make_denormals(text)
        files = dict(re.findall(r'^(\d+) "(.*)"$', text.partition("\nFunctionNames\n")[0], re.MULTILINE))
        locations = re.findall(r"^(\d+) \{file_name_id=(\d+) \S+ line=(\d+)", text, re.MULTILINE)
        lines = {number: (files[file], int(line)) for number, file, line in locations}
        frames = re.findall(r"^(\d+) \{file_location_id=(\d+)", text, re.MULTILINE)
        self._frames = {number: lines[location] for number, location in frames}

    def constant_operands(self, name: str) -> list[str | None]:
        """For each operand, its value as IR if it is a constant integer."""
        return [self._integers.get(own) for own in re.findall(r"%([^\s,]+)", self._instructions[name][2])]

    def as_transpose(self, name: str, *, is_copy: bool) -> Transpose | None:
        """If the instruction only changes the order of an array's dimensions, or adds some."""
        line = self._instructions[name][0]
        callee = re.search(r"calls=%([^\s,]+)", line)
        lines = self._computations[callee[1]].splitlines() if callee else []
        lines = [line.replace(" copy(", " parameter(")] if is_copy else lines
        chain = [found.groups() for line in lines if (found := _ARRAY.search(line))]
        kinds = [own[3] for own in chain]
        if (
            len(chain) != len(lines)
            or kinds[:1] != ["parameter"]
            or not set(kinds[1:]) <= {"transpose", "copy", "broadcast"}
        ):
            return None
        sizes, minor_first = _numbers(chain[0][1]), _numbers(chain[0][2])
        dimensions = [
            (size, math.prod(sizes[inner] for inner in minor_first[: minor_first.index(d)]))
            for d, size in enumerate(sizes)
        ]
        for _, shape, _, kind, order in chain:
            if kind == "transpose":
                dimensions = [dimensions[d] for d in _numbers(order)]
            elif kind == "broadcast":
                known = dict(zip(_numbers(order), dimensions, strict=True))
                dimensions = [known.get(d, (size, 0)) for d, size in enumerate(_numbers(shape))]
        if not dimensions or [size for size, _ in dimensions] != _numbers(chain[-1][1]):
            return None
        dimensions = [dimensions[d] for d in reversed(_numbers(chain[-1][2]))]
        element = ELEMENTS.get(chain[0][0])
        sizes, strides = [size for size, _ in dimensions], [stride for _, stride in dimensions]
        return Transpose(element, sizes, strides) if element and all(sizes) else None

    def verdict(self, name: str, is_optimized: bool, summary: str, advice: str = "") -> Verdict:
        """On an instruction, with the line of Python that it comes from."""
        frame = re.search(r"stack_frame_id=(\d+)", self._instructions.get(name, [""])[0])
        if not frame:
            return Verdict("a step that XLA adds", is_optimized, summary, advice=advice)
        file, line = self._frames[frame[1]]
        source = linecache.getline(file, line).strip()
        return Verdict(f"{Path(file).name}:{line}", is_optimized, summary, line, source, advice=advice)
