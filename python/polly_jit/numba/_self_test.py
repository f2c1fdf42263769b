"""Decides whether the hooks work with a version of Numba that they were not tested with."""

from typing import Any

import numba
import numpy as np

from polly_jit._native import NativeError
from polly_jit._patches import patched
from polly_jit.numba._hooks import Hooks, Trace


def _sample(a: Any, b: Any, c: Any) -> Any:
    for i in range(c.shape[0]):
        for j in range(c.shape[1]):
            for k in range(a.shape[1]):
                c[i, j] += a[i, k] * b[k, j]
    c[1:-1] += 2 * (a[:-2] - b[2:])
    return np.sum(c * a)


def self_test(hooks: Hooks) -> None:
    # Small integers add up exactly in any order.
    a, b = np.arange(2 * 80 * 80.0).reshape(2, 80, 80) % 7
    expected = a @ b
    expected[1:-1] += 2 * (a[:-2] - b[2:])
    c, trace = np.zeros_like(a), Trace()
    with patched(hooks, "trace", trace), patched(hooks, "flags", ""):
        total = numba.njit(_sample)(a, b, c)
    if not np.array_equal(c, expected) or total != np.sum(expected * a):
        raise NativeError("a sample function gave a wrong result")
    if all(nest["obstacles"] for nest in trace.nests):
        raise NativeError("a sample function was not optimized")
