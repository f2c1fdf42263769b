"""A division that may raise does not stop a nest, and its exception leaves what Numba's does."""

import math
import unittest
import warnings
from typing import Any

import numpy as np

from comparing import ComparingTest, random


def forces(x: Any, softening: float, out: Any) -> None:
    for i in range(len(out)):
        total = 0.0
        for j in range(len(x)):
            d = x[j] - (i + 0.5)
            square = d * d + softening
            total += d / (square * math.sqrt(square))
        out[i] = total


def forces_in_place(x: Any, softening: float, out: Any) -> None:
    for i in range(len(out)):
        for j in range(len(x)):
            d = x[j] - (i + 0.5)
            square = d * d + softening
            out[i] += d / (square * math.sqrt(square))


def canberra(a: Any, b: Any) -> Any:
    out = np.empty((len(a), len(b)))
    for i in range(len(a)):
        for j in range(len(b)):
            total = 0.0
            for k in range(a.shape[1]):
                total += abs(a[i, k] - b[j, k]) / (a[i, k] + b[j, k])
            out[i, j] = total
    return out


def eliminate(m: Any) -> None:
    for p in range(len(m) - 1):
        if m[p, p] > 1e9:
            break
        for r in range(p + 1, len(m)):
            m[r, p] /= m[p, p]
            for c in range(p + 1, len(m)):
                m[r, c] -= m[r, p] * m[p, c]


def changed(array: Any, place: Any, value: float) -> Any:
    array[place] = value
    return array


class DivisionsTest(ComparingTest):
    def test_the_rows_before_the_exception_are_stored_and_no_others(self) -> None:
        for function in (forces, forces_in_place):
            with self.subTest(function.__name__):
                for row in (0, 5, 299):
                    self.expect_fast(function, lambda row=row: (changed(random(500), 77, row + 0.5), 0.0, random(300)))
                self.expect_fast(function, lambda: (random(500), 0.1, random(300)))

    def test_a_new_array_needs_no_such_care(self) -> None:
        self.expect_fast(canberra, lambda: (random(100, 64), random(101, 64)))
        self.expect_fast(canberra, lambda: (changed(random(100, 64), (9, 3), -2), changed(random(101, 64), (50, 3), 2)))

    def test_a_divisor_that_the_nest_has_written(self) -> None:
        self.expect_fast(eliminate, lambda: (random(300, 300) + 3000 * np.eye(300),))
        self.expect_fast(eliminate, lambda: (changed(random(300, 300), np.s_[:, 40], 0),))

    def test_the_first_exception_wins(self) -> None:
        def checked(x: Any, limit: int, out: Any) -> None:
            for i in range(len(out)):
                if i > limit:
                    out[0] = -1
                    raise ValueError("too many")
                total = 0.0
                for j in range(len(x)):
                    total += math.sqrt(x[j]) / (x[j] - i)
                out[i] = total

        self.compare(checked, *(lambda n=n: (changed(random(500), 7, 20), n, random(99)) for n in (19, 20, 50, 99)))

    def test_nothing_runs_on_that_could_fault_or_hang(self) -> None:
        def bins(x: Any, counts: Any) -> None:
            for i in range(len(x)):
                for j in range(len(x)):
                    counts[int(1 / abs(x[i] - x[j] + 0.5))] += 1

        def remainders(x: Any, n: Any) -> None:
            for i in range(len(x)):
                x[i] = x[i] / n[i] + i % n[i]

        def halves(x: Any, n: Any) -> None:
            for i in range(len(x)):
                x[i], k = 1 / n[i], n[i]
                while k % 2 == 0:
                    k //= 2
                x[i] *= k

        def first_few(x: Any, _: Any) -> Any:
            few = np.zeros(8)
            for i in range(len(x)):
                few[i] = math.exp(1 / (x[i] * x[i] - 1))
            return few

        def until_it_fails(u: Any, _: Any) -> None:
            for t in range(10**15):
                for i in range(u.shape[1]):
                    u[1 - t % 2, i] = math.exp(1 / (u[t % 2, i] ** 2 - 1))

        for function, make in (
            (bins, lambda: (np.array([0, 3, 3.5]), np.zeros(9))),
            (remainders, lambda: (random(99), np.arange(-50, 49))),
            (halves, lambda: (random(99), np.arange(-50, 49))),
            (first_few, lambda: (changed(random(4_000_000), 5, 1), 0)),
            (until_it_fails, lambda: (np.ones((2, 99)), 0)),
        ):
            # With counters, Numba keeps our code even if nothing gains.
            with self.subTest(function.__name__), warnings.catch_warnings(action="ignore"):
                self.compare(function, make, flags="-polly-process-unprofitable -polly-codegen-perf-monitoring")


if __name__ == "__main__":
    unittest.main()
