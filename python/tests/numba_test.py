"""polly_jit.numba computes what Numba does, raises what it raises, and runs its fast versions."""

import inspect
import os
import signal
import subprocess
import sys
import tempfile
import textwrap
import threading
import unittest
import warnings
from pathlib import Path
from typing import Any
from unittest import mock

import numba
import numba_functions
import numpy as np
from numba.core import cgutils, codegen, lowering
from numba.extending import intrinsic

import polly_jit.numba
from comparing import COUNTED, ComparingTest, fast_runs, random
from polly_jit import PollyWarning, _native


def product(a: Any, b: Any, c: Any) -> None:
    for i in numba.prange(c.shape[0]):
        for j in range(c.shape[1]):
            for k in range(a.shape[1]):
                c[i, j] += a[i, k] * b[k, j]


def matrices() -> tuple[Any, ...]:
    return random(70, 90), random(90, 80), random(70, 80)


class NumbaTest(ComparingTest):
    def test_math_functions_run_in_vectors_with_numbas_bits(self) -> None:
        def waves(x: Any, out: Any) -> None:
            for i in range(x.size):
                out[i] = np.exp(-x[i]) * np.sin(x[i]) + np.cos(x[i]) * np.log(x[i]) + np.tanh(x[i]) + x[i] ** 1.7

        for kind in (np.float32, np.float64):
            # Without trials, the guard lets the call through only if the check has passed.
            flags = f"{COUNTED} -polly-adaptive=false"
            ours = self.compare(waves, lambda kind=kind: (random(50000, kind=kind), np.zeros(50000, kind)), flags=flags)
            before = fast_runs()
            ours(random(50000, kind=kind), np.zeros(50000, kind))
            self.assertEqual(fast_runs(), before + 1)
            listed = str(polly_jit.numba.report(ours)).partition("math in vectors (")[2].partition(")")[0]
            self.assertCountEqual(listed.split(", "), ["exp", "log", "pow", "sincos", "tanh"])

    def test_one_loop_or_expression_with_math_needs_no_flag(self) -> None:
        def fill(x: Any) -> None:
            for i in range(x.size):
                x[i] = np.exp(-x[i])

        for function in (fill, lambda x: np.tanh(x) * np.log1p(x) + np.arctan2(x, 1 - x)):
            ours = self.compare(function, lambda: (random(5000),), flags="")
            self.assertIn("polly.math.", ours.inspect_llvm(ours.signatures[0]))

    def folder_with(self, kernels: str) -> Path:
        """It has the module `kernels`, with a jitted `product`."""
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        start = f"import numba\nfrom typing import Any\n{inspect.getsource(product)}\nproduct = numba.njit(product)\n"
        (folder / "kernels.py").write_text(start + textwrap.dedent(kernels))
        return folder

    @staticmethod
    def printed_by(script: str, folder: Path, **variables: str) -> list[str]:
        command = [sys.executable, "-Wignore", "-c", "import os, numba, numpy as np\n" + textwrap.dedent(script)]
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)), **variables}
        return subprocess.check_output(command, cwd=folder, env=environment, text=True, timeout=300).split()

    def test_a_product_under_each_option(self) -> None:
        settings: list[dict[str, object]] = [{}, {"parallel": True}, {"boundscheck": True}, {"error_model": "numpy"}]
        for options in settings:
            with self.subTest(options):
                self.expect_fast(product, matrices, **options)
        self.expect_fast(product, lambda: tuple(map(np.floor, matrices())), fastmath=True)

    def test_a_product_in_each_layout(self) -> None:
        self.expect_fast(product, lambda: tuple(map(np.asfortranarray, matrices())))
        self.expect_fast(product, lambda: (random(140, 90)[::2], random(90, 240)[:, ::3], random(70, 90)[:, 5:85]))
        self.compare(product, lambda: (random(70, 90)[::-1], random(80, 90).T[::-1], random(70, 80)[:, ::-1]))
        self.compare(product, lambda: (same := random(80, 80), same, same))

    def test_threads_need_no_openmp(self) -> None:
        ours = self.compare(product, lambda: (random(200, 200),) * 2 + (random(200, 200),), flags="-polly-parallel")
        code = ours.inspect_llvm(ours.signatures[0])
        self.assertIn("PollyJitParallelFor", code)
        self.assertNotRegex(code, "kmpc|GOMP")

    def test_generalized_ufuncs_and_stencils(self) -> None:
        def results() -> list[bytes]:
            batched = numba.guvectorize("void(f8[:, :], f8[:, :], f8[:, :])", "(m,k),(k,n)->(m,n)")(product)
            blur = numba.stencil(lambda a: 0.25 * (a[0, 1] + a[1, 0] + a[0, -1] + a[-1, 0]))
            sums = batched(random(3, 70, 90), random(3, 90, 80), np.zeros((3, 70, 80)))
            return [sums.tobytes(), numba.njit(lambda a: blur(a))(random(300, 200)).tobytes()]

        expected = results()
        polly_jit.numba.enable(COUNTED)
        outcomes, run = [], _native.run

        def record(*arguments: Any) -> _native.Outcome:
            outcomes.append(run(*arguments))
            return outcomes[-1]

        with mock.patch.object(_native, "run", record):
            self.assertEqual(results(), expected)
        self.assertTrue(outcomes[0].is_optimized)
        self.assertGreaterEqual(len(outcomes), 2)

    def test_exceptions_come_with_the_same_partial_results(self) -> None:
        self.compare(product, lambda: (random(70, 90), random(89, 80), random(70, 80)), boundscheck=True)

        def with_zero() -> tuple[Any, ...]:
            weights = random(300)
            weights[150] = 0
            return random(300, 200), weights, random(200)

        self.compare(numba_functions.weighted_means, with_zero)
        self.expect_fast(numba_functions.weighted_means, lambda: (random(300, 200), random(300), random(200)))

    def test_what_a_callee_needs_is_linked(self) -> None:
        @intrinsic  # type: ignore[misc]
        def seven(_: Any) -> Any:
            def read(context: Any, builder: Any, *_: Any) -> Any:
                variable = cgutils.add_global_variable(builder.module, cgutils.intp_t, f"seven{id(builder)}")
                variable.initializer = cgutils.intp_t(7)
                return builder.load(variable)

            return numba.intp(), read

        def result() -> bytes:
            inner = numba.njit(lambda w, x: np.sort((w @ x).ravel())[3] + len(str(len(x))) + seven())
            middle = numba.njit(lambda w, x: inner(w, x) * x)

            def relax(w: Any, x: Any) -> Any:
                for _ in range(3):
                    x += 0.01 * middle(w, x)
                return x

            return bytes(numba.njit(relax)(random(8, 8), random(8, 8)).data)

        expected = result()
        polly_jit.numba.enable()
        self.assertEqual(result(), expected)

    def test_an_interrupt_during_a_compile_is_raised(self) -> None:
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        compile_natively = _native._library().PollyJitRun

        def interrupted(*arguments: Any) -> None:
            threading.Timer(0.005, signal.pthread_kill, (threading.get_ident(), signal.SIGINT)).start()
            # In case the signal comes late.
            for _ in range(50):
                compile_natively(*arguments)

        polly_jit.numba.enable()
        jitted = numba.njit(product)
        with mock.patch.object(_native._library(), "PollyJitRun", interrupted), self.assertRaises(KeyboardInterrupt):
            jitted(*matrices())
        jitted(*matrices())

    def test_threads_are_as_many_as_numba_allows_and_as_can_start(self) -> None:
        script = """
            import ctypes, kernels, polly_jit.numba
            # On a busy machine, the program would leave a team that is late.
            polly_jit.numba.enable("-polly-parallel -polly-adaptive=false")
            def run():
                a, c, before = np.ones((400, 400)), np.zeros((400, 400)), len(os.listdir("/proc/self/task"))
                kernels.product(a, a, c)
                assert (c == 400).all()
                print(len(os.listdir("/proc/self/task")) - before, flush=True)
            run()
            # A child starts with no threads.
            if not os.fork():
                numba.set_num_threads(1)
                run()
                numba.set_num_threads(2)
                run()
                numba.set_num_threads(4)
                # No room for another stack.
                settings, libc = ctypes.create_string_buffer(256), ctypes.CDLL(None)
                libc.pthread_attr_init(settings)
                libc.pthread_attr_setstacksize(settings, ctypes.c_size_t(1 << 60))
                assert libc.pthread_setattr_default_np(settings) == 0
                run()
                os._exit(0)
            assert os.wait()[1] == 0
        """
        printed = self.printed_by(
            script, self.folder_with(""), NUMBA_NUM_THREADS="4", NUMBA_THREADING_LAYER="workqueue"
        )
        self.assertEqual(printed, ["3", "0", "1", "0"])

    def test_our_code_is_never_cached_under_numbas_own_key(self) -> None:
        folder = self.folder_with("""
            @numba.njit(cache=True)
            def stored(a, c):
                product(a, a, c)
            def total(a, c):
                stored(a, c)
                return c.sum()
            def into(a, c):
                c[:] = 0
                stored(a, c)
            def unrelated(x):
                return x + 1
        """)
        use = """
            a, c = np.ones((200, 200)), np.zeros((200, 200))
            total, unrelated = (numba.njit(cache=True)(own) for own in (kernels.total, kernels.unrelated))
            into = numba.guvectorize("f8[:, ::1], f8[:, ::1]", "(n,n)->(n,n)", cache=True)(kernels.into)
            print(total(a, c), into(a).sum(), unrelated(1))
            print(len(total.stats.cache_hits), len(unrelated.stats.cache_hits))
        """
        start = """
            import kernels, polly_jit.numba
            polly_jit.numba.enable("-polly-parallel")
            kernels.stored(*np.ones((2, 200, 200)))
            print(len(kernels.stored.stats.cache_hits))
            polly_jit.numba.disable()
        """
        results = ["8000000.0", "8000000.0", "2", "0"]
        # The callee is compiled, and then comes from the cache.
        for hits in ("0", "1"):
            self.assertEqual(self.printed_by(start + use, folder), [hits, *results, hits])
        self.assertEqual(self.printed_by("\n            import kernels" + use, folder), [*results, "1"])

    def test_helpers_views_and_powers_are_seen_through(self) -> None:
        # A helper that Numba has already optimized by itself is of no use.
        polly_jit.numba.enable(COUNTED)
        numba_functions._dot(random(3), random(3))
        self.expect_fast(numba_functions.similarities, lambda: (random(70, 40), random(90, 40), random(70, 90)))
        self.expect_fast(numba_functions.distances, lambda: (random(70, 40), random(90, 40)))
        self.expect_fast(numba_functions.array_distances, lambda: (random(70, 40), random(90, 40), random(70, 90)))
        self.expect_fast(numba_functions.array_diffusion, lambda: (random(200000), random(200000), 40))

    def test_a_statement_that_reads_what_it_overwrites(self) -> None:
        def shifts(a: Any, k: int) -> None:
            a[1:] = a[:-1] + 1
            a[k:] += a[:-k]
            a[:] = a[::-1]
            view = a[2:]
            view[:] = a[:-2] * 2

        self.compare(shifts, *(lambda k=k: (random(50), k) for k in (1, 7, 25, 30)), flags="")

    def test_a_function_that_gains_nothing_is_as_numba_makes_it(self) -> None:
        def body(jitted: Any) -> int:
            return len(jitted.inspect_llvm(jitted.signatures[0]).partition("\n}")[0].splitlines())

        def sort_rows(m: Any) -> None:
            for i in range(m.shape[0]):
                for j in range(1, m.shape[1]):
                    while j > 0 and m[i, j - 1] > m[i, j]:
                        m[i, j - 1], m[i, j], j = m[i, j], m[i, j - 1], j - 1

        plain = numba.njit("void(f8[:, ::1])")(sort_rows)
        polly_jit.numba.enable()
        self.assertEqual(body(numba.njit("void(f8[:, ::1])")(sort_rows)), body(plain))

    def test_a_nest_that_is_left_alone_beside_a_fused_statement_is_still_unrolled(self) -> None:
        def eliminate(m: Any) -> None:
            n = m.shape[0]
            for p in range(n - 1):
                weight = np.sum(m[p, p + 1 : n])
                if weight <= 0:
                    break
                for r in range(p + 1, n):
                    m[r, p] /= weight
                    for c in range(p + 1, n):
                        m[r, c] += m[r, p] * m[p, c]

        def products(jitted: Any) -> int:
            return str(jitted.inspect_llvm(jitted.signatures[0])).count("= fmul ")

        # How often depends on the processor.
        self.assertGreater(products(numba.njit("void(f8[:, ::1])")(eliminate)), 1)
        self.assertGreater(products(self.compare(eliminate, lambda: (random(40, 40),))), 1)

    def test_the_report_has_pythons_lines_and_names(self) -> None:
        # A long test of sizes is not printed, and its length depends on the target.
        target = "-polly-target-vector-register-bitwidth=256 -polly-target-vector-registers=16"
        target += " -polly-target-2nd-cache-level-size=1048576"
        report = polly_jit.numba.report(self.compare(product, matrices, flags=target))
        self.assertIn(f"numba_test.py:{inspect.getsourcelines(product)[1] + 1}: optimized: a packed", str(report))
        self.assertIn("for i in numba.prange(c.shape[0]):", str(report))
        self.assertRegex(str(report), "'[ac]' does not overlap '[ac]'")
        self.assertIn("c.shape[0] &gt;=", report._repr_html_())
        self.assertIn("&#x27; does not overlap &#x27;", report._repr_html_())
        with self.assertRaisesRegex(ValueError, "call it first"):
            polly_jit.numba.report(numba.njit(product))
        with self.assertRaisesRegex(TypeError, "@njit"):
            polly_jit.numba.report(product)

    def test_flags_act_or_say_that_they_do_not(self) -> None:
        with self.assertRaisesRegex(ValueError, "-polly-tiling"):
            polly_jit.numba.enable("-polly-tilling")
        with self.assertWarnsRegex(PollyWarning, "no effect without -polly-parallel"):
            self.compare(product, matrices, flags="-polly-num-threads=2")

    def test_another_version_must_pass_the_self_test(self) -> None:
        def attributes() -> list[object]:
            return [dict(vars(owner)) for owner in (lowering.Lower, codegen.JITCodeLibrary, codegen.JITCPUCodegen)]

        before = attributes()
        with mock.patch.object(numba, "__version__", "0.99.0"):
            self.assertTrue(polly_jit.numba.enable())
            with (
                mock.patch("polly_jit.numba._lowering.begin", side_effect=AttributeError("gone")),
                warnings.catch_warnings(record=True) as seen,
            ):
                warnings.simplefilter("always")
                self.assertEqual([polly_jit.numba.enable(), polly_jit.numba.enable()], [False, False])
        self.assertEqual(len(seen), 1)
        self.assertRegex(str(seen[0].message), "numba 0.99.0.*gone")
        self.assertEqual(attributes(), before)

    def test_a_nest_is_optimized_once_its_advice_is_followed(self) -> None:
        def quotients(a: Any, out: Any) -> None:
            for j in range(a.shape[1]):
                for i in range(a.shape[0]):
                    x = a[i, j]
                    while abs(x * x - a[i, j]) > 1e-9:
                        x = 0.5 * (x + a[i, j] / x)
                    out[j] += x

        def total(a: Any, out: Any) -> None:
            s = 0.0
            for j in range(a.shape[1]):
                for i in range(a.shape[0]):
                    s += a[i, j]
            out[0] = s

        def arguments() -> tuple[Any, ...]:
            return random(90, 80).round(), random(80)

        for function, option, value in [(quotients, "error_model", "numpy"), (total, "fastmath", {"reassoc"})]:
            with self.subTest(option):
                first = polly_jit.numba.report(self.compare(function, arguments)).verdicts[0]
                self.assertIn(f"pass {option}={value!r} to the decorator", first.advice)
                self.expect_fast(function, arguments, **{option: value})

    def test_a_function_for_a_gpu_is_right_with_or_without_one(self) -> None:
        for runtime, kind in [("libcudart", "PTX"), ("libopencl", "SPIR-V")]:
            ours = self.expect_fast(
                product, matrices, flags=f"{COUNTED} -polly-target=gpu -polly-gpu-runtime={runtime}"
            )
            self.assertIn(f"{kind} kernel", polly_jit.numba.report(ours).verdicts[0].summary)

    def test_the_readmes_example(self) -> None:
        example = Path("README.md").read_text().partition("```python\n")[2].partition("```")[0]
        self.assertIn("optimized: a packed", subprocess.check_output([sys.executable, "-c", example], text=True))

    def test_a_cached_function_does_not_outlive_its_flags(self) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "cached.py").write_text(
            "import sys, numba, numpy as np, polly_jit.numba\nfrom typing import Any\n"
            "if sys.argv[1] == 'next': polly_jit._native.build_id = lambda: 1\n"
            "if sys.argv[1] != 'off': polly_jit.numba.enable(sys.argv[2])\n"
            f"@numba.njit(cache=True)\n{inspect.getsource(product)}\n"
            "a, c = np.ones((200, 200)), np.zeros((200, 200))\nproduct(a, a, c)\n"
            "print(len(product.stats.cache_hits), c.sum())\n"
        )
        settings = [("on", ""), ("off", ""), ("on", "-polly-parallel"), ("next", "")]
        for hits in (0, 1):
            for setting in settings:
                command = [sys.executable, "cached.py", *setting]
                environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
                printed = subprocess.check_output(command, cwd=folder, env=environment, text=True)
                self.assertEqual(printed, f"{hits} 8000000.0\n", setting)


if __name__ == "__main__":
    unittest.main(verbosity=2)
