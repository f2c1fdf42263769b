"""polly_jit.report() covers the whole process, in Python's terms."""

import inspect
import re
import unittest
from typing import Any

import numba
import numpy as np
from numba.experimental import jitclass

import polly_jit
import polly_jit.numba
from comparing import random

# Numba's and LLVM's values, symbols and generated files.
COMPILERS_NAME = re.compile(
    r"NRT_|\$|<string>|_ZN|abi:|__|\barg\.|sroa|(?<![\w\]])\.\d+\b|\b(t|i|p|array)\d+\b|polly_temporary"
)


def column_sums(a: Any, out: Any) -> None:
    for j in range(a.shape[1]):
        out[j] = 0
        for i in range(a.shape[0]):
            out[j] += a[i, j]


def nearest(points: Any, sites: Any) -> Any:
    out = np.empty(len(points))
    for i in numba.prange(len(points)):
        out[i] = ((sites - points[i]) ** 2).sum(axis=1).min()
    return out


def chained(order: Any, rounds: int) -> Any:
    out = np.ones((len(order), 2))
    for _ in range(rounds):
        for i in range(len(order)):
            out[order[i], 0] += out[int(out[i, 1]), 0] / out[i, 1]
    return out


class Grid:
    def __init__(self, values: Any) -> None:
        self.values = values

    def scale(self) -> None:
        for j in range(self.values.shape[1]):
            for i in range(self.values.shape[0]):
                self.values[i, j] *= 2


def place_of(function: Any, offset: int) -> str:
    return f"report_test.py:{inspect.getsourcelines(function)[1] + offset}"


class ReportTest(unittest.TestCase):
    def test_all_kinds_of_functions_are_ranked_by_time(self) -> None:
        self.addCleanup(polly_jit.numba.disable)
        polly_jit.numba.enable(counters=True)
        numba.guvectorize("f8[:, :], f8[:]", "(n,m)->(m)")(column_sums)(random(2, 30, 30))
        jitclass([("values", numba.float64[:, ::1])])(Grid)(random(30, 30)).scale()
        (parallel := numba.njit(parallel=True)(nearest))(random(20, 3), random(20, 3))
        (slow := numba.njit(chained))(np.arange(1000), 20000)
        report = polly_jit.report()
        places = [verdict.place for verdict in report.verdicts]
        self.assertIn(places[0], (place_of(chained, 2), place_of(chained, 3)))
        self.assertLessEqual({place_of(column_sums, 1), place_of(Grid.scale, 1)}, set(places))
        self.assertTrue({place_of(nearest, 2), place_of(nearest, 3)} & set(places))
        self.assertLessEqual(len(str(report).splitlines()), 32)
        for text in (report, polly_jit.numba.report(parallel), polly_jit.numba.report(slow)):
            self.assertNotRegex(str(text), COMPILERS_NAME)


if __name__ == "__main__":
    unittest.main()
