"""Times Numba functions with and without polly_jit, and checks that their results have the same bits."""

import argparse
import ast
import inspect
import statistics
import sys
import time
from typing import Any

import numba
import numba_functions
import numpy as np

import polly_jit.numba


def arguments_of(function: Any) -> list[Any]:
    random = np.random.default_rng(0)
    return [random.random(own) + 0.5 if isinstance(own, tuple) else own for own in ast.literal_eval(function.__doc__)]


def run(jitted: Any) -> tuple[float, bytes]:
    arguments = arguments_of(jitted.py_func)
    start = time.perf_counter()
    result = jitted(*arguments)
    seconds = time.perf_counter() - start
    return seconds, b"".join(own.tobytes() for own in [result, *arguments] if isinstance(own, np.ndarray))


def first_call(function: Any, *, is_on: bool) -> tuple[Any, float]:
    polly_jit.numba.disable()
    if is_on:
        polly_jit.numba.enable()
    jitted = numba.njit(function)
    return jitted, run(jitted)[0]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", help="parts of the functions' names")
    parser.add_argument("--report", action="store_true", help="print the verdicts too")
    options = parser.parse_args()
    polly_jit.numba.enable()
    gains, costs, failed = [], [], False
    print(f"{'':24}{'Numba':>10}{'speed-up':>10}{'first call':>12}{'ours':>8}")
    for name, function in vars(numba_functions).items():
        if not inspect.isfunction(function) or function.__module__ != numba_functions.__name__:
            continue
        if options.patterns and not any(pattern in name for pattern in options.patterns):
            continue
        # Numba keeps the helpers that it compiles, which only the first to need them would pay for.
        first_call(function, is_on=True)
        (plain, plain_first), (ours, our_first) = (first_call(function, is_on=own) for own in (False, True))
        runs = [(run(plain), run(ours)) for _ in range(5)]
        before, after = (min(pair[side][0] for pair in runs) for side in (0, 1))
        is_wrong = any(old[1] != new[1] for old, new in runs)
        failed |= is_wrong
        gains.append(before / after)
        costs.append(our_first / plain_first)
        figures = f"{before * 1000:7.1f} ms{gains[-1]:9.2f}x{plain_first:10.2f} s{costs[-1]:7.2f}x"
        print(f"{name:24}{figures}{'  WRONG' if is_wrong else ''}", flush=True)
        if options.report:
            print(polly_jit.numba.report(ours))
    if not gains:
        sys.exit(f"no function has any of {options.patterns} in its name")
    print(f"{len(gains)} functions: {statistics.geometric_mean(gains):.2f}x, at worst {min(gains):.2f}x; ", end="")
    print(f"first calls {statistics.geometric_mean(costs):.2f}x, at worst {max(costs):.2f}x")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
