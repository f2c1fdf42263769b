"""Functions in array style compute and raise what they do in Numba, and their temporaries go."""

import os
import unittest
from typing import Any

import numba
import numba_functions
import numpy as np
from numba.core.runtime import _nrt_python, rtsys

import polly_jit.numba
import random_functions
from comparing import COUNTED, ComparingTest, fast_runs, outcome, random

FORCED = f"{COUNTED} -polly-process-unprofitable"


def leaked_by(jitted: Any, arguments: tuple[Any, ...]) -> int:
    _nrt_python.memsys_enable_stats()
    before = rtsys.get_allocation_stats()
    outcome(jitted, arguments)
    after = rtsys.get_allocation_stats()
    return int(after.alloc - before.alloc - after.free + before.free)


class ArraysTest(ComparingTest):
    def expect_fused(self, function: Any, *makers: Any, flags: str = FORCED) -> None:
        """All nests must share one fast version, which the first call runs."""
        ours = self.compare(function, *makers, flags=f"{flags} -polly-adaptive=false")
        before = fast_runs()
        self.assertEqual(leaked_by(ours, makers[0]()), 0)
        self.assertEqual(fast_runs(), before + 1)
        self.assertNotIn("left alone", str(polly_jit.numba.report(ours)))

    def test_one_statement_of_a_loop_falls_back(self) -> None:
        def steps(a: Any, b: Any, c: Any, k: int) -> None:
            for _ in range(3):
                a[k : k + 6] = b[2:] * 0.5
                c[1:-1] = 2

        self.compare(
            steps,
            lambda: (random(8, 8), random(8, 8), random(9, 8), 1),
            lambda: (same := random(8, 8), same, random(9, 8), 1),
            lambda: (random(8, 8), random(8, 8), random(9, 8), 3),
            lambda: (random(8, 8), random(8, 8), random(1, 8), 1),
        )

    def test_a_statement_that_raises_leaves_its_target(self) -> None:
        def inverse_squares(out: Any, r: Any) -> None:
            out += r**-2

        def quotients(out: Any, r: Any) -> None:
            for _ in range(2):
                out[1:] = (r[1:] + 1) / r[1:]

        def total(out: Any, r: Any) -> None:
            out[0] = np.sum(1 / r)

        for function, kind in ((inverse_squares, float), (quotients, complex), (total, complex)):
            with self.subTest(function.__name__):
                rows = np.array([[2, 3, 4, 5, 6], [2, 1, 3, 0, 4]], kind)
                makers: Any = [lambda row=row: (np.full_like(row, 7), row.copy()) for row in rows]
                ours = self.compare(function, *makers)
                self.assertRaises(ZeroDivisionError, ours, *makers[1]())

    def test_slices_in_a_time_loop(self) -> None:
        self.expect_fused(
            numba_functions.array_diffusion,
            lambda: (random(500), random(500), 3),
            lambda: (random(500), random(499), 3),
            lambda: (random(500), random(3), 3),
            lambda: (same := random(500), same, 3),
            lambda: ((both := random(600))[:500], both[100:], 3),
            *(lambda size=size: (random(size), random(size), 2) for size in range(4)),
            lambda: (random(1000)[::2], random(500)[::-1], 3),
            lambda: (np.lib.stride_tricks.as_strided(random(5), (50,), (0,)), random(50), 3),
            lambda: (random(50, kind=np.int16), random(50, kind=np.float32), 3),
        )

    def test_spellings_of_array_statements(self) -> None:
        def rows(a: Any, b: Any, k: int) -> None:
            for i in range(1, len(a)):
                a[i] = np.sqrt(a[i - 1] * b[-i]) + k

        def columns(a: Any, b: Any, k: int) -> None:
            for j in range(a.shape[1]):
                a[k:, j] -= b[:-k, j] * 2

        def steps(a: Any, b: Any, k: int) -> None:
            a[::k, 1::2] = -b[::k, :-1:2]

        def broadcasts(a: Any, b: Any, k: int) -> None:
            a[:] = (b > b[k]) * b[:, k][:, None] - b[None, 0]

        def updates(a: Any, b: Any, k: int) -> None:
            for _ in range(3):
                a *= b / k + a**2
                a += 1

        def totals(a: Any, b: Any, k: int) -> None:
            for i in range(len(a)):
                a[i, 0] = (a[i, k:] * b[i, k:]).sum() + np.sum(b[i] > 4) + np.sum(b[i])

        for function in (rows, columns, steps, broadcasts, updates, totals):
            with self.subTest(function.__name__):
                self.expect_fused(
                    function,
                    *(lambda k=k: (random(20, 30), random(20, 30) + 1, k) for k in (2, 1, -1, 19)),
                    lambda: (same := random(20, 30), same, 2),
                    lambda: (random(20, 30), random(21, 31), 2),
                    lambda: (random(20, 30, kind=np.float32).T, random(30, 20, kind=np.int8), 2),
                )

    def test_temporaries_between_statements_are_fused_away(self) -> None:
        def forces(x: Any, y: Any) -> Any:
            dx, dy = x[None, :] - x[:, None], y[None, :] - y[:, None]
            pull = 1 / np.sqrt(dx**2 + dy**2 + 0.01)
            return (pull * dx).sum(axis=1), (pull * dy).sum(axis=1)

        def weights(x: Any, y: Any) -> Any:
            e = np.exp(x[:, None] * y)
            return np.where(e > 9, e, 0.5) / e.sum(axis=1)[:, None]

        for function in (forces, weights):
            with self.subTest(function.__name__):
                sizes = [(300, 300), (1, 300), (300, 1), (300, 299), (0, 0)]
                self.expect_fused(
                    function, *(lambda n=n, m=m: (random(n), random(m) + 1) for n, m in sizes), flags=COUNTED
                )

    def test_new_arrays_in_each_step_are_local_buffers(self) -> None:
        def halves(u: Any) -> Any:
            rate = np.zeros_like(u)
            rate[1:-1] = u[2:] - u[:-2]
            return rate

        helper = self.compare(halves, lambda: (random(50),))

        def steps(u: Any, count: int) -> None:
            for _ in range(count):
                old = u.copy()
                u[1:-1] += 0.1 * helper(old * old)[1:-1]

        self.expect_fused(steps, *(lambda size=size: (random(size), 5) for size in (5000, 2, 1, 0)))

    def test_reductions_of_moving_slices(self) -> None:
        for name in ("sum", "prod", "mean", "var", "std", "min", "argmax", "nansum", "nanmean", "nanvar", "nanstd"):
            reduce = getattr(np, name)

            def windows(x: Any, width: int, out: Any) -> None:
                for i in range(x.shape[1] - width + 1):
                    out[i] = reduce(x[1:, i : i + width])  # noqa: B023

            def with_holes(width: int) -> tuple[Any, ...]:
                x = random(3, 200, kind=np.float32)
                return np.where(x < 1.3, np.float32("nan"), x), width, np.zeros(300)

            with self.subTest(name):
                self.expect_fused(windows, *(lambda width=width: with_holes(width) for width in (5, 1, 0, -2)))

    def test_reductions_keep_numbas_types_and_order(self) -> None:
        def reductions(x: Any) -> Any:
            return x.sum(), x.sum(0), np.sum(x, axis=-1), x.mean(), x.max(), x.argmin(), np.nansum(x), x.prod()

        for kind in (np.float32, np.int8, np.uint64, np.bool_):
            with self.subTest(kind):
                self.compare(reductions, lambda kind=kind: (np.asfortranarray(random(9, 4, 30, kind=kind)),))

    def test_the_first_nan_is_the_minimum(self) -> None:
        polly_jit.numba.enable()
        x = np.array([1, np.nan, 0, -np.nan])
        least = numba.njit(lambda x: np.full(1, x.min()))
        self.assertEqual([least(own).tobytes() for own in (x, x[2:])], [x[1].tobytes(), x[3].tobytes()])

    def test_sizes_that_cannot_be_allocated(self) -> None:
        def made(n: int, m: int) -> Any:
            return np.zeros((n, m)) + np.ones(m)

        self.compare(made, *(lambda own=own: own for own in [(3, 4), (-1, 4), (4, -1), (2**40, 2**40), (2**40, 2**10)]))

    def test_masks_select_and_assign(self) -> None:
        def masked(x: Any, limit: float) -> Any:
            chosen = x[x > limit]
            x[x < limit] = chosen.size
            return chosen

        self.compare(masked, *(lambda limit=limit: (random(100), limit) for limit in (0.0, 5.0, 9.0)))

    def test_a_mask_may_be_longer_than_its_array(self) -> None:
        self.compare(lambda x, mask: x[mask], lambda: (random(400), np.r_[random(400) > 5, np.zeros(1 << 25, bool)]))

    def test_an_exception_leaks_no_more_than_in_numba(self) -> None:
        def late(a: Any, b: Any, c: Any) -> Any:
            first = (a * 2).sum()
            return (b + c) * first + b[::-1]

        def caught(a: Any, b: Any, c: Any) -> Any:
            t = a * 2
            try:
                t = t + b + c
            except Exception:
                t += 1
            return t

        for function in (late, caught):
            with self.subTest(function.__name__):
                arguments = random(50), random(50), random(49)
                ours = self.compare(function, lambda own=arguments: own)
                polly_jit.numba.disable()
                outcome(plain := numba.njit(function), arguments)
                self.assertLessEqual(leaked_by(ours, arguments), leaked_by(plain, arguments))

    def test_errors_inside_try_and_under_numpys_model(self) -> None:
        def assigned(a: Any, b: Any) -> int:
            try:
                a[:] = b
            except Exception:
                return -1
            return 0

        self.compare(assigned, lambda: (random(5), random(1)), lambda: (np.zeros(5), np.zeros(3)))
        for model in ("python", "numpy"):
            self.compare(lambda x: (x.mean(), x.std()), lambda: (random(0),), lambda: (random(9),), error_model=model)

    def test_an_allocation_that_moves_up_is_checked_and_freed_once(self) -> None:
        def late(a: Any, n: int, limit: float) -> Any:
            total = (a * a).sum()
            if total > 0:
                t = np.full(n, total)
                if t.sum() < limit:
                    return t
            for i in range(len(a)):
                if a[i] != a[i]:
                    raise ValueError("no number")
            raise ValueError("no solution")

        def negative(a: Any, n: int) -> Any:
            return (a * a).sum(), np.zeros(n)

        ours = self.compare(late, lambda: (random(9), 3, 1e9), lambda: (random(9), 3, 0.0))
        self.assertEqual(leaked_by(ours, (random(9), 3, 0.0)), 0)
        self.compare(negative, *(lambda n=n: (random(9), n) for n in range(-20, 2)))

    def test_an_argument_may_still_count_from_the_end(self) -> None:
        def columns(a: Any, first: int, out: Any) -> None:
            for j in range(len(out)):
                for i in range(first, len(a)):
                    out[j] += a[i, j] * a[first, j]

        self.expect_fast(columns, lambda: (random(300, 400), 2, np.zeros(400)))
        self.compare(columns, lambda: (random(300, 400), -2, np.zeros(400)))

    def test_typed_lists_of_arrays(self) -> None:
        def total(rows: Any, out: Any) -> None:
            for j in range(len(out)):
                for row in rows:
                    out[j] += row[j]

        def distances(rows: Any, count: int, out: Any) -> None:
            for i in range(count):
                for j in range(count):
                    for k in range(len(rows[i])):
                        out[i, j] += (rows[i][k] - rows[j][k]) ** 2

        def rows() -> Any:
            return numba.typed.List(random(90, 500))

        self.expect_fast(total, lambda: (rows(), np.zeros(500)))
        self.expect_fast(distances, lambda: (rows(), 90, np.zeros((90, 90))))
        self.compare(distances, lambda: (rows(), 91, np.zeros((91, 91))))
        self.compare(total, lambda: (own := rows(), own[7]))

    def test_iterators_over_rows_and_indices(self) -> None:
        def dots(a: Any, b: Any, out: Any) -> None:
            for i, (x, y) in enumerate(zip(a, b)):  # noqa: B905
                for p, q in zip(x, y):  # noqa: B905
                    out[i] += p * q

        def numbered(a: Any) -> Any:
            total = 0.0
            for (i,), value in np.ndenumerate(a):
                for (j,) in np.ndindex(a.shape):
                    total += i * value - j
            return total

        self.expect_fast(dots, lambda: (random(200, 300), random(201, 300), np.zeros(200)))
        self.compare(numbered, lambda: (random(50),), lambda: (random(0),), lambda: (random(50)[::2],))

    def test_a_chain_of_helpers_is_not_inlined_without_end(self) -> None:
        def twice(inner: Any) -> Any:
            return numba.njit(lambda x: inner(inner(x) + 1))

        polly_jit.numba.enable()
        chain = numba.njit(lambda x: x * 1)
        for _ in range(10):
            chain = twice(chain)
        self.assertEqual(list(chain(np.zeros(2))), [1023, 1023])
        self.assertLess(chain.inspect_llvm(chain.signatures[0]).count("\n"), 100000)

    def test_random_functions(self) -> None:
        compared, ran_fast = 0, 0
        first, count = (
            int(os.environ.get(f"POLLY_{name}", own)) for name, own in (("FIRST_SEED", "0"), ("FUNCTIONS", "24"))
        )
        for seed in range(first, first + 2 * count):
            if compared == count:
                break
            source, define, makers = random_functions.function_for(seed)
            with self.subTest(source, seed=seed):
                polly_jit.numba.disable()
                plain = numba.njit(define())
                try:
                    expected = [outcome(plain, make()) for make in makers]
                except (numba.core.errors.NumbaError, AttributeError):
                    # Numba itself lacks some of NumPy's forms, and its argmin of a scalar raises the second.
                    continue
                polly_jit.numba.enable(FORCED if seed % 3 else COUNTED)
                ours = numba.njit(define())
                self.assertEqual([outcome(ours, make()) for make in makers], expected)
                before = fast_runs()
                self.assertLessEqual(leaked_by(ours, makers[0]()), leaked_by(plain, makers[0]()))
                compared, ran_fast = compared + 1, ran_fast + (fast_runs() > before)
        print(f"{compared} functions were compared, and {ran_fast} ran a fast version")
        self.assertEqual(compared, count)
        self.assertGreater(ran_fast, count // 4)


if __name__ == "__main__":
    unittest.main()
