"""polly_jit.jax computes what JAX does, in jaxlib's own runtime."""

import dataclasses
import functools
import os
import re
import subprocess
import sys
import tempfile
import unittest
import warnings
from pathlib import Path
from typing import Any
from unittest import mock

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import serialize_executable

import polly_jit.jax
from polly_jit import PollyWarning, _native
from polly_jit.jax._literals import for_llvm_22
from random_scans import bits_of, random_scan, random_wide_loop

A = np.random.default_rng(0).integers(0, 9, (150, 150)).astype(np.float32)
N = A.astype(np.int32)


def min_plus(a: Any, b: Any) -> Any:
    return (a[:, :, None] + b[None]).min(axis=1)


class JaxTest(unittest.TestCase):
    def setUp(self) -> None:
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("error", PollyWarning)
        _native.warn_once.cache_clear()
        self.addCleanup(self.uninstall)
        self.addCleanup(polly_jit.jax.disable)

    def uninstall(self) -> None:
        polly_jit.jax._INSTALLED.close()
        polly_jit.jax._install.cache_clear()

    def compare(self, function: Any, *arguments: Any, **options: Any) -> str:
        ours = polly_jit.jax.jit(function, **options)
        for scale in (1, 2, 3):
            scaled = jax.tree.map(lambda leaf, scale=scale: leaf * scale, arguments)
            jax.tree.map(np.testing.assert_array_equal, ours(*scaled), jax.jit(function)(*scaled))
        return str(polly_jit.jax.report(ours))

    def test_optimized_kernels_run_in_jaxlib(self) -> None:
        for function, arguments in (
            (min_plus, (A, A.T)),
            (min_plus, (N, N)),
            (lambda x, y: jnp.abs(x[:, None] - y[None] * 0.5).sum(-1), (A, A)),
            (lambda both: {"sums": ((both[0][:, None] - both[1][None]) ** 2).sum(-1), "same": both[0]}, ([A, A],)),
        ):
            with self.subTest(function):
                self.assertRegex(
                    self.compare(function, *arguments, reorder=True), "(?s)runs optimized kernels.*vectors"
                )

    def test_jaxs_own_program_stays_where_nothing_gains(self) -> None:
        self.assertIn("no kernel was optimized", self.compare(jnp.matmul, A, A))
        options = {"xla_cpu_max_isa": "AVX"}
        self.assertIn("you have set xla_cpu_max_isa", self.compare(min_plus, N, N, compiler_options=options))
        self.assertIn("its arrays are small", self.compare(min_plus, N[:9, :9], N[:9, :9]))

    def test_enable_serves_plain_jit_under_transformations(self) -> None:
        def loss(w: Any, x: Any) -> Any:
            return (w[jnp.abs(x[:, None] - x[None]).argmax(-1)] ** 2).sum()

        arguments = A[0] / 7, np.stack([A, A.T])
        expected = jax.jit(jax.vmap(jax.grad(loss), (None, 0)))(*arguments)
        self.assertTrue(polly_jit.jax.enable())
        before = len(polly_jit.report().verdicts)
        np.testing.assert_array_equal(jax.jit(jax.vmap(jax.grad(loss), (None, 0)))(*arguments), expected)
        self.assertTrue(any(own.is_optimized for own in polly_jit.report().verdicts[before:]))

    def test_an_optimized_program_can_be_saved(self) -> None:
        polly_jit.jax.enable(reorder=True)
        holed = np.where(A == 0, np.nan, A)
        saved = serialize_executable.serialize(jax.jit(lambda a: min_plus(a, A)).lower(A).compile())
        self.assertTrue(np.isnan(serialize_executable.deserialize_and_load(*saved)(holed)).any())

    def test_jit_takes_the_arguments_of_jaxs(self) -> None:
        class Model(tuple[()]):
            closest = polly_jit.jax.jit(lambda _, a, scale: min_plus(a, a * scale), static_argnames=("_", "scale"))

        np.testing.assert_array_equal(Model().closest(N, scale=3), min_plus(N, N * 3))
        self.assertIn("runs optimized kernels", str(polly_jit.jax.report(Model.closest)))
        ours, donated = polly_jit.jax.jit(donate_argnums=0)(lambda a: min_plus(a, a)), jnp.array(N)
        np.testing.assert_array_equal(ours(donated), min_plus(N, N))
        self.assertTrue(donated.is_deleted())
        self.assertEqual(ours.lower(N).out_info.shape, N.shape)

    def test_a_program_runs_once_for_each_call(self) -> None:
        count = jax.new_ref(jnp.zeros_like(N))

        def add(a: Any) -> None:
            count[...] += min_plus(a, a)

        ours = polly_jit.jax.jit(add)
        ours(N)
        np.testing.assert_array_equal(count[...], min_plus(N, N))
        self.assertIn("runs optimized kernels", str(polly_jit.jax.report(ours)))

    def test_by_default_exact_functions_gain(self) -> None:
        for function, arguments in (
            (min_plus, (N, N)),
            (lambda x, y: (jnp.abs(x[:, None] - y[None]) < 2).sum(-1), (np.tile(A, (3, 3)),) * 2),
            (lambda x, y: jnp.abs(x[:, None] - y[None]).argmin(-1), (A, A)),
        ):
            with self.subTest(function):
                self.assertRegex(self.compare(function, *arguments), "runs (optimized kernels|plain loops)")

    def test_by_default_later_inputs_get_jaxs_bits(self) -> None:
        random = np.random.default_rng(0)
        plain = random.random(A.shape, np.float32)
        odd = np.where(plain < 0.01, random.choice(np.float32([np.nan, -np.nan, np.inf, 1e-40]), A.shape), plain)
        zeros = random.choice(np.float32([0, -0.0]), A.shape)
        for function in (
            lambda a: min_plus(a, a),
            lambda a: ((a[:, None] - a[None]) ** 2).sum(-1),
            lambda a: a.T * a + a[::-1] * a,
            lambda a: a.cumsum(0),
            lambda a: jnp.abs(a[:, None] - a[None]).argmin(-1),
            lambda a: (a[:, None, :64] - a[None, :, :64]).transpose(2, 1, 0),
            lambda a: (min_plus(N, N + (a > 0)), a.sum(0)),
            lambda a: jax.lax.reduce((a[:, None] < a[None]).astype(int), 0, lambda x, y: x * y + y + x * 3, [2]),
            lambda a: jax.lax.reduce((a[:, None] < a[None]).astype(int), 5, jax.lax.add, [2]),
        ):
            ours = polly_jit.jax.jit(function)
            for values in (np.zeros_like(A), plain, odd, zeros):
                found, expected = (jax.tree.leaves(own(values)) for own in (ours, jax.jit(function)))
                self.assertEqual(*([hash(np.asarray(leaf).tobytes()) for leaf in own] for own in (found, expected)))

    def test_later_calls_follow_jaxs_configuration(self) -> None:
        traces, scale = [], 1

        def function(a: Any, key: Any) -> Any:
            traces.append(isinstance(a, jax.core.Tracer))
            return min_plus(a, a + a[0]).astype(float) * scale, jax.random.bits(key, (4,))

        def outcome(jitted: Any) -> object:
            traces.clear()
            try:
                results = jitted(N, key)
            except (ValueError, FloatingPointError) as error:
                return type(error)
            return [(own.dtype, hash(np.asarray(own).tobytes())) for own in results], list(traces)

        key = jax.random.key(1)
        ours, own = polly_jit.jax.jit(lambda *both: function(*both), reorder=True), jax.jit(function)
        self.assertEqual(outcome(ours), outcome(own))
        self.assertIn("runs optimized kernels", str(polly_jit.jax.report(ours)))
        for context in (
            jax.enable_x64(True),
            jax.threefry_partitionable(False),
            jax.disable_jit(),
            jax.numpy_rank_promotion("raise"),
            jax.debug_nans(True),
        ):
            with context:
                self.assertEqual(outcome(ours), outcome(own))
        scale = 2
        self.assertEqual(outcome(ours), outcome(own))
        jax.clear_caches()
        self.assertEqual(outcome(ours), outcome(own))

    def test_reorder_stays_with_its_function(self) -> None:
        # JAX's library skips a NaN, and XLA's loops do not.
        ours, holed = polly_jit.jax.jit(min_plus, reorder=True), np.where(A == 0, np.nan, A)
        ours(A, b=A)
        self.assertTrue(np.isnan(ours(holed, b=A)).any())
        with jax.debug_nans(True), self.assertRaises(FloatingPointError):
            ours(holed, b=A)
        self.assertFalse(np.isnan(jax.jit(min_plus)(holed, b=A)).any())

    def test_the_persistent_cache_leaves_the_optimizer_on(self) -> None:
        # With `reorder`, a NaN reaches the minimum.
        script = (
            "import sys, jax, numpy as np, polly_jit.jax\n"
            "f = polly_jit.jax.jit(lambda a: (a[:, :, None] + a[None]).min(1))\n"
            "print(f(np.ones((150, 150), np.int32)).sum(), polly_jit.jax.report(f).verdicts[0].is_optimized)\n"
            "sys.argv[1] == 'on' and polly_jit.jax.enable(reorder=True)\n"
            "a = np.where(np.eye(150), np.nan, 1)\n"
            "print(np.isnan(jax.jit(f.__wrapped__)(a)).any())"
        )
        environment = os.environ | {
            "JAX_COMPILATION_CACHE_DIR": self.enterContext(tempfile.TemporaryDirectory()),
            "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
            "JAX_PERSISTENT_CACHE_MIN_ENTRY_SIZE_BYTES": "-1",
        }
        for state, expected in (("on", True), ("on", True), ("off", False)):
            printed = subprocess.check_output([sys.executable, "-c", script, state], env=environment, text=True)
            self.assertEqual(printed, f"45000 True\n{expected}\n")

    def test_math_functions_keep_xlas_bits(self) -> None:
        numbers = np.random.default_rng(1).normal(size=(2, 300, 700)) * np.logspace(-4, 2.5, 700)
        numbers[0, 0, :6] = np.nan, np.inf, -np.inf, 0, 1e-40, 1e-310
        for function in (jnp.exp, jnp.tanh, jnp.log, jnp.sin, jnp.cos, lambda x: jnp.abs(x) ** 0.37):
            for kind in (np.float32, np.float64):
                with self.subTest(function=function, kind=kind), jax.enable_x64():
                    x, y = numbers.astype(kind)

                    def transposed(a: Any, b: Any, function: Any = function) -> Any:
                        return function(a.T - b.T[:1])

                    ours = polly_jit.jax.jit(transposed, flags="-polly-process-unprofitable")
                    self.assertEqual(np.array(ours(x, y)).tobytes(), np.array(jax.jit(transposed)(x, y)).tobytes())
                    self.assertIn("runs optimized kernels", str(polly_jit.jax.report(ours)))

    def test_a_sum_that_could_fuse_with_exp_needs_reorder(self) -> None:
        def shifted(a: Any) -> Any:
            return jnp.exp(a[:, :, None] - a[None, :, :9]) - 1.5

        flags = "-polly-process-unprofitable"
        self.assertIn("XLA's compiler decides the bits", self.compare(shifted, A, flags=flags))
        self.assertIn("runs optimized kernels", self.compare(shifted, A, flags=flags, reorder=True))

    def test_a_loop_over_time_is_one_kernel_with_jaxs_bits(self) -> None:
        def variance(own: Any, x: Any) -> Any:
            return (0.1 + 0.8 * own + 0.1 * x * x,) * 2

        def spring(own: Any, x: Any) -> Any:
            return own + 0.01 * jnp.stack([own[1], x - own[0]]), own[0]

        def collatz(own: Any) -> Any:
            return jnp.where(own[0] % 2, 3 * own[0] + 1, own[0] // 2), own[1] + 1

        for function, arguments in (
            (lambda xs: jax.lax.scan(variance, 1.0, xs), A.ravel() / 7),
            (lambda xs: jax.lax.scan(spring, jnp.ones(2), xs, reverse=True), A.ravel() / 7),
            (lambda xs: jax.lax.fori_loop(0, 900, lambda i, own: own * 31 + xs[i], 0), N.ravel()),
            (lambda start: jax.lax.while_loop(lambda own: own[0] > 1, collatz, (start, 0)), np.int32(27)),
            (lambda start: jax.lax.while_loop(lambda own: own < 1000, lambda own: own * 2 + 1, start), np.int32(1)),
            (lambda xs: jax.lax.scan(lambda own, x: (jnp.float32(2), x**own), xs[0], xs), np.linspace(0.1, 9, 20000)),
            (lambda xs: jax.lax.scan(lambda own, x: (jnp.float32(0), x - own), xs[0], xs), np.float32([1e-40] * 300)),
        ):
            with self.subTest(function):
                self.assertRegex(self.compare(function, arguments), "(?s)runs optimized kernels.*a whole loop")

    def test_a_short_loop_stays_jaxs(self) -> None:
        self.assertIn("arrays are small", self.compare(lambda xs: jax.lax.scan(lambda s, x: (s + x, s), 0.0, xs), A[0]))

    def test_random_loops_over_time_keep_jaxs_bits(self) -> None:
        seeds, flags = range(int(os.environ.get("POLLY_FUNCTIONS", "30"))), "-polly-adaptive=false"
        for generate, outcome in ((random_scan, "a whole loop"), (random_wide_loop, "as one kernel")):
            optimized = 0
            for seed in seeds:
                source, function, calls = generate(seed)
                ours, own = polly_jit.jax.jit(function, flags=flags), jax.jit(function)
                for arguments in calls:
                    self.assertEqual(bits_of(ours(*arguments)), bits_of(own(*arguments)), f"seed {seed}: {source}")
                optimized += outcome in str(polly_jit.jax.report(ours))
            self.assertGreater(optimized, len(seeds) // 4)

    def test_the_steps_of_a_wide_loop_are_optimized_together(self) -> None:
        def heat(u: Any) -> Any:
            return jax.lax.fori_loop(0, 300, lambda _, u: u + 0.1 * (jnp.roll(u, 1) - 2 * u + jnp.roll(u, -1)), u)

        def smooth(row: Any) -> Any:
            return jax.lax.scan(lambda own, x: (0.9 * own + 0.1 * x,) * 2, 0.0, row, reverse=True)[1]

        def root(a: Any) -> Any:
            return jax.lax.while_loop(lambda x: abs(x * x - a) > 1e-3, lambda x: (x + a / x) / 2, a)

        def around(u: Any) -> Any:
            return jnp.sort(heat(jnp.sort(u))) + u

        def large_arena(*arguments: Any, run: Any = _native.run) -> Any:
            return dataclasses.replace(run(*arguments), arena_bytes=32 << 20)

        values = A.ravel() / 7 + 1
        for function, argument in (
            (heat, values[:1000]),
            (jax.vmap(smooth), values[:20000].reshape(50, 400)),
            (around, values[:1000]),
        ):
            with self.subTest(function):
                self.assertRegex(self.compare(function, argument), r"jax_test.py:\d+: optimized: .*one kernel.*vectors")
        self.assertIn("one kernel", self.compare(jax.vmap(root), values[:3000]))
        donating = polly_jit.jax.jit(heat, donate_argnums=0)
        for _ in range(3):
            np.testing.assert_array_equal(donating(jnp.array(values[:1000])), jax.jit(heat)(values[:1000]))
        # With several cores, XLA shares these transpositions among threads.
        self.assertIn("one kernel", self.compare(jax.vmap(smooth), np.resize(values, (515, 1031))))
        with mock.patch.object(_native, "run", large_arena):
            self.assertIn("fresh pages", self.compare(lambda u: heat(u) + 1, values[:1000]))

    def test_xlas_kernels_run_for_an_input_with_denormals_and_for_the_third_call(self) -> None:
        def decay(u: Any) -> Any:
            return jax.lax.fori_loop(0, 300, lambda _, u: jnp.where(u > 0.5, 0.99 * u, u), u)

        run, values = _native.run, A.ravel()[:1000]

        def spoiled(host: str, modules: list[bytes], flags: str) -> Any:
            """With no fast version, the result shows which one ran."""
            return run(host, [re.sub(rb"call void @polly_jit.merged.*", b"", own) for own in modules], flags)

        with mock.patch.object(_native, "run", spoiled):
            ours = polly_jit.jax.jit(decay)
            self.assertNotEqual(bits_of(ours(values)), bits_of(jax.jit(decay)(values)))
        tiny = np.where(values == 3, np.float32(1e-40), values)
        self.assertEqual(bits_of(ours(tiny)), bits_of(jax.jit(decay)(tiny)))
        self.assertEqual(bits_of(ours(values)), bits_of(jax.jit(decay)(values)))
        with mock.patch.object(_native, "run", spoiled):
            fixed = polly_jit.jax.jit(decay, flags="-polly-adaptive=false")
            for _ in range(4):
                self.assertNotEqual(bits_of(fixed(values)), bits_of(jax.jit(decay)(values)))

    def test_what_one_kernel_knows_changes_no_rounding_in_another(self) -> None:
        def nested(step: Any) -> Any:
            def row(_: None, x: Any) -> Any:
                return None, jax.lax.fori_loop(1, 3, lambda k, a: a + step(x, k.astype(jnp.float32)), x * 0)

            return lambda xs: jax.lax.scan(row, None, xs)[1]

        values = np.random.default_rng(0).uniform(0.1, 2, (300, 1000)).astype(np.float32)
        for step in (
            lambda x, k: x**k,
            lambda x, k: x * jnp.sin(0.37 * k),
            lambda x, k: jnp.where(x > 1, x, 1e-40) * k,
            lambda x, k: jnp.nextafter(0 * x, x) * k,
        ):
            with self.subTest(step):
                self.assertIn("as one kernel", self.compare(nested(step), values))

    def test_deeply_nested_loops_are_merged(self) -> None:
        def nest(depth: int, u: Any) -> Any:
            return jax.lax.fori_loop(0, 2, lambda _, u: nest(depth - 1, u), u) if depth else u * 3 + 1

        self.assertIn("as one kernel", self.compare(lambda u: nest(18, u), N.ravel()[:300]))

    def test_a_loop_that_stays_xlas_says_why(self) -> None:
        row = A[:4].ravel()
        cases = [
            (lambda u: jnp.sort(-u), 300, row, "'sort'"),
            (lambda us: [u * 3 + k for k, u in enumerate(us)], 300, [row[:80]] * 160, "more than 150 steps"),
            (lambda u: u / u.sum(), 3, A.ravel()[:17000], "few or long|kind"),
        ]
        if len(os.sched_getaffinity(0)) > 1:
            cases += [(jnp.sin, 3, np.tile(A, (9, 9)), "among threads")]
        for step, trips, argument, reason in cases:
            with self.subTest(reason):
                loop = functools.partial(jax.lax.fori_loop, 0, trips, lambda _, u, step=step: step(u))
                report = self.compare(lambda u, loop=loop: loop(u), argument)
                self.assertRegex(report, f"left alone: the loop stays XLA's, since .*({reason}).*\n +report = self")

    def test_transformations_effects_and_errors_are_jaxs(self) -> None:
        ours = polly_jit.jax.jit(lambda a: min_plus(a, a).sum())
        np.testing.assert_array_equal(jax.grad(ours)(A[:9, :9]), jax.grad(lambda a: min_plus(a, a).sum())(A[:9, :9]))
        calls: list[object] = []
        jax.block_until_ready(polly_jit.jax.jit(lambda a: jax.debug.callback(calls.append, min_plus(a, a)))(A))
        jax.effects_barrier()
        self.assertEqual(len(calls), 1)

        def noted(a: Any) -> Any:
            calls.append(a)
            return a

        jax.block_until_ready(polly_jit.jax.jit(lambda a: jax.pure_callback(noted, a, min_plus(a, a)))(N))
        self.assertEqual(len(calls), 2)
        # Only what it closes over is traced.
        slope = jax.grad(lambda x: polly_jit.jax.jit(lambda a: x * min_plus(a, a).sum())(N))(1.0)
        self.assertEqual(slope, min_plus(N, N).sum())
        with self.assertRaisesRegex((TypeError, ValueError), "broadcast"):
            polly_jit.jax.jit(min_plus)(A, A[:7])
        with self.assertRaisesRegex(ValueError, "cannot be used with JAX"):
            polly_jit.jax.jit(min_plus, flags="-polly-parallel")

    def test_another_version_must_pass_the_self_test(self) -> None:
        stock = jax._src.compiler.compile_or_get_cached
        with mock.patch.object(jax, "__version__", "0.99.0"):
            self.assertIn("runs optimized kernels", self.compare(min_plus, N, N))
            self.uninstall()
            with (
                mock.patch("polly_jit.jax._kernels.Executable", side_effect=KeyError("gone")),
                warnings.catch_warnings(record=True, action="always") as caught,
            ):
                self.assertIn("fails the self-test", self.compare(min_plus, N, N))
                self.assertFalse(polly_jit.jax.enable())
            self.assertIs(jax._src.compiler.compile_or_get_cached, stock)
            (warning,) = caught
            self.assertRegex(str(warning.message), "jax 0.99.0.*gone")

    def test_the_readmes_example(self) -> None:
        example = Path("README.md").read_text().split("```python\n")[2].partition("```")[0]
        self.assertIn("optimized: ", subprocess.check_output([sys.executable, "-c", example], text=True))

    def test_literals_keep_their_bits(self) -> None:
        for new, old in (
            ("fmul float %a, 3.000000e-01", "fmul float %a, 0x3FD3333340000000"),
            ("float 7.038531e-26", "float 0x3AB5C87FA0000000"),
            ("float f0xBEAAAAAB, double f0x3FD5555555555555", "float 0xBFD5555560000000, double 0x3FD5555555555555"),
            ("float -nan(0x7FFFFF)", "float 0xFFFFFFFFE0000000"),
            ("half 8.999020e-01", "half 0xH3B33"),
            ("phi float [ +inf, %b ]", "phi float [ 0x7FF0000000000000, %b ]"),
            ('double 1.000000e-01, %float.1 = "float +inf"', 'double 1.000000e-01, %float.1 = "float +inf"'),
        ):
            self.assertEqual(for_llvm_22(new), old)


if __name__ == "__main__":
    unittest.main(verbosity=2)
