"""Random functions in array style, and arguments that agree, overlap, broadcast or do not fit."""

import functools
import random
import re
import warnings
from typing import Any

import numba
import numpy as np

_SIZE = 24
# The first six select all but two elements, so that shapes often agree.
_PARTS = [
    "1:-1",
    ":-2",
    "2:",
    "k:k+n-2",
    "1-n:-1",
    ":n-2",
    "i",
    "-i",
    "i+1",
    "i:i+5",
    ":i",
    "-i:",
    "::2",
    "::-1",
    "k::k",
]
_REDUCTIONS = ["sum", "prod", "mean", "var", "std", "min", "max", "argmin", "argmax"]
_NAN_REDUCTIONS = ["nansum", "nanmean", "nanvar", "nanstd"]
_HELPER = "def helper(x):\n    y = np.zeros_like(x)\n    y[1:] = x[:-1] * 0.5\n    return y\n"


class _Writer(random.Random):
    def begin(self) -> None:
        self.names: list[str] = []
        self.variety = self.choice([6, 6, 9, len(_PARTS)])

    def index(self, dimensions: int) -> str:
        count = self.choice([dimensions] * 5 + [1])
        return ", ".join(self.choice(_PARTS[: self.variety]) for _ in range(count))

    def view(self) -> str:
        return f"{self.choice('aabbc')}[{self.index(2)}]"

    def array(self, depth: int) -> str:
        if depth == 0:
            row = f"v[{self.index(1)}]"
            return self.choice([self.view()] * 5 + [row, f"{row}[:, None]", *self.names * 3])
        x, y = self.array(depth - 1), self.value(self.randrange(depth))
        return self.choice(
            [f"({x} {self.choice('+-*/')} {y})"] * 8
            + [f"np.abs({x})", f"-{x}", f"({x}) ** 2", f"np.maximum({x}, {y})", f"np.exp(-np.abs({x}))"]
            + [f"np.where({x} > 1, {self.array(0)}, {y})", f"({x}).copy()", f"({x}).astype(np.float32)"]
            + [f"({x}).sum(axis={self.choice([0, 1, -1])})", f"np.full_like({x}, s)", f"helper({x})"]
            + [f"(np.ones(n - 2) * {x})", "v[v > 1]"]
        )

    def scalar(self, depth: int) -> str:
        if depth == 0:
            return self.choice(["s", "k", "2", "0.5"])
        x = self.array(depth - 1)
        return self.choice(
            [f"({x}).{self.choice(_REDUCTIONS)}()", f"np.{self.choice(_REDUCTIONS + _NAN_REDUCTIONS)}({x})"]
        )

    def value(self, depth: int) -> str:
        return self.choice([self.array] * 3 + [self.scalar])(depth)

    def statement(self) -> str:
        target, value, kind = self.view(), self.value(self.randrange(3)), self.randrange(10)
        if kind < 3:
            made = self.array(self.randint(1, 2))
            self.names.append(f"t{len(self.names)}")
            return f"{self.names[-1]} = {made}"
        others = [f"s += {self.scalar(2)}"] * 3 + ["a, b = b, a", f"w = {target}; w += {value}", "v[v < 0.7] = s"]
        others += ["v = v * 0.5 + 1", f"if s > 1: {target} = {value}"]
        return self.choice([f"{target} = {value}"] * 5 + [f"{target} {self.choice('+-*')}= {value}"] * 3 + others)

    def function(self) -> str:
        self.begin()
        lines = [self.statement() for _ in range(self.randint(1, 5))]
        if self.random() < 0.6:
            lines, self.names = ["for i in range(1, 4):", *(f"    {line}" for line in lines)], []
        lines = ["n, i = len(c), 3", *lines, f"return s, {self.array(self.randrange(3))}"]
        return "def f(a, b, c, v, k, s):\n" + "".join(f"    {line}\n" for line in lines)


def _arguments(form: int, case: int) -> tuple[Any, ...]:
    """All cases of a form have the same types."""
    memory = np.random.default_rng(1).random((4, _SIZE, 2 * _SIZE)) + 0.5
    if case == 4:
        memory[:, 5, 4] = memory[:, 0, 6] = np.nan
    layout = [np.ascontiguousarray, np.asfortranarray, lambda x: x][form % 3]
    a, b, c, (v, *_) = (layout(own[:, ::2]) for own in memory.astype([np.float64, np.float32][form // 3]))
    cases = [(a, b, c, v, 1), (a, a, c, v, 2), (a, layout(b[:-1]), c, v, -1), (a, b, b, v[:3], 3), (a, b, c, v, 1)]
    return *cases[case], 0.5


def _fits(function: Any, arguments: tuple[Any, ...]) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            function(*arguments)
    except (ValueError, IndexError, TypeError):
        return False
    return True


def _define(source: str, decorate: Any) -> Any:
    names = {"np": np}
    exec(_HELPER + source, names)
    names["helper"] = decorate(names["helper"])
    return names["f"]


def function_for(seed: int) -> tuple[str, Any, list[Any]]:
    """The source, a maker of the function, and makers of arguments. NumPy accepts the first."""
    writer = _Writer(seed)
    form = writer.choice([0, 0, 0, 1, 2, 3, 5])
    while not _fits(plain := _define(source := writer.function(), lambda own: own), _arguments(form, 0)):
        pass
    # Numba checks neither the shapes of an update nor an index, and reads past the smaller array.
    is_unchecked = re.search(r"[]w] [-+*]= |v\[-?i(\+1)?]", source)
    cases = [case for case in range(5) if not is_unchecked or _fits(plain, _arguments(form, case))]
    return source, lambda: _define(source, numba.njit), [functools.partial(_arguments, form, case) for case in cases]
