"""Runs a function under Numba alone and with polly_jit, and compares all that it leaves behind."""

import ctypes
import re
import unittest
import warnings
from typing import Any

import numba
import numpy as np
from numba.core.registry import cpu_target

import polly_jit.numba
from polly_jit import PollyWarning, _native

COUNTED = "-polly-count-fast-runs"


def random(*shape: int, kind: Any = np.float64) -> Any:
    return (np.random.default_rng(sum(shape)).random(shape) * 8 + 1).astype(kind)


def fast_runs() -> int:
    address = cpu_target.target_context.codegen()._engine.get_global_value_address("polly_fast_runs")
    return ctypes.c_int64.from_address(address).value if address else 0


def _state(value: Any) -> object:
    if isinstance(value, tuple | numba.typed.List):
        return list(map(_state, value))
    if not isinstance(value, np.ndarray | float):
        return value
    owner = np.asarray(value.base if isinstance(getattr(value, "base", None), np.ndarray) else value)
    # The compiler decides which NaN comes out.
    contents = np.where(owner == owner, owner, np.nan if owner.dtype.kind in "fc" else 0)
    return np.shape(value), np.asarray(value).flags.c_contiguous, owner.dtype, hash(contents.tobytes())


def outcome(jitted: Any, arguments: tuple[Any, ...]) -> object:
    try:
        result = jitted(*arguments)
    except (ValueError, IndexError, ZeroDivisionError, AssertionError, MemoryError) as error:
        # Numba's own message for shapes names a file of Numba's, and ours names the user's.
        result = re.sub(r'File ".*?", line \d+', "", repr(error))
    return _state((result, *arguments))


class ComparingTest(unittest.TestCase):
    def setUp(self) -> None:
        self.addCleanup(polly_jit.numba.disable)
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("error", PollyWarning)
        _native.warn_once.cache_clear()

    def compare(self, function: Any, *makers: Any, flags: str = COUNTED, **options: Any) -> Any:
        """Each maker gives the arguments of one call. Returns our version."""
        polly_jit.numba.disable()
        plain = numba.njit(**options)(function)
        expected = [outcome(plain, make()) for make in makers]
        self.assertTrue(polly_jit.numba.enable(flags))
        ours = numba.njit(**options)(function)
        for number, make in enumerate(makers):
            self.assertEqual(outcome(ours, make()), expected[number], f"call {number}")
        return ours

    def expect_fast(self, function: Any, make: Any, **options: Any) -> Any:
        ours = self.compare(function, make, **options)
        before = fast_runs()
        outcome(ours, make())
        self.assertGreater(fast_runs(), before)
        return ours
