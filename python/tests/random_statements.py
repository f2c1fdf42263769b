"""Random functions of array statements in a loop, and arguments that agree, overlap or do not fit."""

import functools
import random
import re
from typing import Any

import numpy as np

# The first six select six of eight elements, so that shapes often agree.
_PARTS = ["1:-1", ":-2", "2:", "k:k+6", "-7:-1", ":6", "i", "-i", "i+1", "::2", "k::k", "None"]


class _Writer(random.Random):
    def index(self, dimensions: int) -> str:
        count = self.choice([dimensions, dimensions, 1])
        return ", ".join(self.choice(_PARTS[: self.choice([6, 6, 9, 12])]) for _ in range(count))

    def view(self) -> str:
        return f"{self.choice('aabbc')}[{self.index(2)}]"

    def value(self, depth: int) -> str:
        if depth == 0:
            return self.choice([self.view()] * 6 + ["s", "k", "2", "0.5", f"v[{self.index(1)}]"])
        left, right = self.value(depth - 1), self.value(self.randrange(depth))
        others = [f"np.abs({left})", f"-{left}", f"{left} ** 2", f"np.maximum({left}, {right})"]
        return self.choice([f"({left} {self.choice('+-*/')} {right})"] * 5 + others)

    def statement(self) -> str:
        target, value = self.view(), self.value(self.randrange(3))
        others = [f"s += np.sum({value})", "a, b = b, a", f"w = {target}; w += {value}"]
        return self.choice([f"{target} = {value}"] * 3 + [f"{target} {self.choice('+-*')}= {value}"] * 2 + others)


def _arguments(case: int) -> tuple[Any, ...]:
    a, b, c, (v, *_) = np.random.default_rng(1).random((4, 8, 8)) + 0.5
    return *[(a, b, c, v, 1), (a, a, c, a[2], 2), (a, b[:7], c, v, -1), (a, b, b, v[:3], 3)][case], 0.5


def _fits(function: Any, case: int) -> bool:
    try:
        with np.errstate(all="ignore"):
            function(*_arguments(case))
    except (ValueError, IndexError):
        return False
    return True


def function_for(seed: int) -> tuple[str, Any, list[Any]]:
    """The source, the function, and makers of arguments. NumPy accepts the first."""
    writer = _Writer(seed)
    while True:
        body = "".join(f"        {writer.statement()}\n" for _ in range(writer.randint(1, 3)))
        source, names = f"def f(a, b, c, v, k, s):\n    for i in range(1, 4):\n{body}    return s\n", {"np": np}
        exec(source, names)
        if _fits(names["f"], 0):
            # Numba checks no shapes in an update, and reads past the smaller array.
            has_update = re.search(r"[]w] [-+*]= ", body)
            cases = [case for case in range(4) if not has_update or _fits(names["f"], case)]
            return source, names["f"], [functools.partial(_arguments, case) for case in cases]
