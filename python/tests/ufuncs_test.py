"""The loop around a ufunc's kernel is a part of its nest."""

import unittest
from typing import Any

import numba
import numpy as np

import polly_jit.numba
from comparing import COUNTED, ComparingTest, fast_runs, random


def moving_mean(a: Any, window: int, out: Any) -> None:
    total, count = 0.0, 0
    for i in range(len(a)):
        if a[i] == a[i]:
            total, count = total + a[i], count + 1
        if i >= window and a[i - window] == a[i - window]:
            total, count = total - a[i - window], count - 1
        out[i] = total / count if count > 0 else -1


class UfuncsTest(ComparingTest):
    def both(self, make: Any) -> tuple[Any, Any]:
        plain = make()
        polly_jit.numba.enable(f"{COUNTED} -polly-process-unprofitable -polly-adaptive=false")
        self.addCleanup(polly_jit.numba.disable)
        ours = make()
        polly_jit.numba.disable()
        return plain, ours

    def test_rows_run_side_by_side_and_warn_of_nothing_new(self) -> None:
        values = random(203, 300)
        values[values < 5] = np.nan
        for target in ("cpu", "parallel"):
            with self.subTest(target), np.errstate(all="raise"):
                plain, ours = self.both(
                    lambda own=target: numba.guvectorize("f8[:], i8, f8[:]", "(n),()->(n)", target=own)(moving_mean)
                )
                before = fast_runs()
                self.assertEqual(ours(values, 2).tobytes(), plain(values, 2).tobytes())
                self.assertGreater(fast_runs(), before)
                for arguments in ((values, np.arange(203) % 7), (values.T, 3), (values[:1], 3), (values[:0], 3)):
                    self.assertEqual(ours(*arguments).tobytes(), plain(*arguments).tobytes())

    def test_a_value_that_a_condition_skips_raises_no_flag(self) -> None:
        def guarded(a: Any, out: Any) -> None:
            total = 0.0
            for value in a:
                if 0 < value < 50:
                    total += np.sqrt(value) + np.sin(value) * value * value + int(value)
            out[0] = total

        values = np.ones((40, 40))
        values[9, :4] = np.nan, np.inf, 1e300, -1
        plain, ours = self.both(lambda: numba.guvectorize("f8[:], f8[:]", "(n)->()")(guarded))
        with np.errstate(invalid="ignore"):
            expected = plain(values)
        before = fast_runs()
        with np.errstate(all="raise"):
            self.assertEqual(ours(values).tobytes(), expected.tobytes())
        self.assertGreater(fast_runs(), before)

    def test_the_elements_of_a_ufunc_iterate_side_by_side(self) -> None:
        def escape(a: float, b: float) -> int:
            x, y, steps = 0.0, 0.0, 0
            while steps < 100 and x * x + y * y < 4:
                x, y, steps = x * x - y * y + a, 2 * x * y + b, steps + 1
            return steps

        x, y = random(2, 1001) / 9
        for options in (
            {"ftylist_or_function": "f8(f8, f8)"},
            {},
            {"ftylist_or_function": "f8(f8, f8)", "target": "parallel"},
        ):
            with self.subTest(options), np.errstate(all="raise"):

                def make(options: Any = options) -> Any:
                    ufunc = numba.vectorize(**options)(escape)
                    ufunc(x, y)
                    return ufunc

                plain, ours = self.both(make)
                before = fast_runs()
                self.assertEqual(ours(x, y).tobytes(), plain(x, y).tobytes())
                self.assertGreater(fast_runs(), before)
                self.assertEqual(ours(x[::3], 0.3).tobytes(), plain(x[::3], 0.3).tobytes())
                self.assertEqual(ours(x, own := y.copy(), out=own).tobytes(), plain(x, y).astype(float).tobytes())
                # Numba's own threads race in the `accumulate` of a parallel ufunc.
                if options == {"ftylist_or_function": "f8(f8, f8)"}:
                    self.assertEqual(ours.accumulate(x / 9).tobytes(), plain.accumulate(x / 9).tobytes())

    def test_a_parallel_ufunc_covers_each_element(self) -> None:
        plain, ours = self.both(lambda: numba.vectorize("f8(f8, f8)", target="parallel")(lambda x, y: x * y + 1))
        for size in (0, 1, 2, 3, 1001):
            x = random(2 * size)[::2]
            self.assertEqual(ours(x, 2.0).tobytes(), plain(x, 2.0).tobytes())

    def test_reduce_reads_what_it_has_written(self) -> None:
        def add(x: int, y: int, out: Any) -> None:
            out[0] = x + y

        ours = self.both(lambda: numba.guvectorize("i8, i8, i8[:]", "(),()->()")(add))[1]
        self.assertEqual(ours.reduce(np.arange(1, 11)), 55)

    def test_math_functions_raise_numpys_errors(self) -> None:
        def logarithms(x: Any, out: Any) -> None:
            for i in range(len(x)):
                out[i] = np.log(x[i])

        ours = self.both(lambda: numba.guvectorize("f8[:], f8[:]", "(n)->(n)")(logarithms))[1]
        with np.errstate(all="raise"):
            ours(np.full((50, 500), np.nan))
            self.assertRaisesRegex(FloatingPointError, "divide", ours, np.zeros((50, 500)))


if __name__ == "__main__":
    unittest.main()
