"""Compiles every kernel through its real front end, and compares it with plain -O3 at many sizes."""

import os
import re
import tempfile
import unittest
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import ClassVar

from cases import LLVM_BIN, Build, Case, Command, StepFailed, compile_support, find_cases

KERNELS = Path("kernels").absolute()
POLLY: Command = [Path(os.environ["POLLY_OPT"]).absolute(), "-O3", "-polly", "-polly-count-fast-runs"]
TRIALS = 14
MODELLED_FAMILIES = ("classic", "idioms", "numba", "xla", "variants", "blas")
# Loops with vectors and stack allocations, and loops whose rows each have a length of their own.
NOT_MODELLED = {"xla/transpose_tiled", "everyday/cpp_row_sizes"}
# Too many arrays, and a loop with stores under a condition on data.
NOT_MODELLED |= {"irregular/coefficient_stencil", "irregular/thresholded_product"}
TOO_SMALL = {"variants/product_shape[COUNT=100000,M=5,N=5,K=5]"}
PRODUCTS = ["classic/gemm", "classic/2mm", "idioms/flat_", "idioms/leading_dimensions", "idioms/matmul_float"]
PRODUCTS += ["idioms/global_arrays", "idioms/matmul_int"]


def run_trials(build: Build, flags: list[str], threads: int = 1) -> tuple[int, str]:
    """Returns how often a fast version ran, and the remarks."""
    build.optimize("plain", [LLVM_BIN / "opt", "-O3"])
    remarks = build.optimize("ours", [*POLLY, *flags, "-pass-remarks=polly", "-pass-remarks-missed=polly"])
    build.link("plain")
    build.link("ours")
    fast_runs = 0
    for trial in range(int(build.case.setting("trials") or TRIALS)):
        try:
            fast_runs += build.compare(
                "ours", trial, threads, build.run("plain", trial, threads, record=True)
            ).fast_runs
        except StepFailed as failure:
            raise StepFailed(f"trial {trial}: {failure}") from None
    return fast_runs, remarks


class KernelsTest(unittest.TestCase):
    scratch: ClassVar[Path]
    support: ClassVar[list[Path]]

    @classmethod
    def setUpClass(cls) -> None:
        cls.scratch = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.support = compile_support(KERNELS, cls.scratch)

    def start(
        self, cases: list[Case], flags: list[str], threads: int = 1, *, preoptimize: bool = False
    ) -> list[tuple[Case, Future[tuple[int, str]]]]:
        def check(case: Case) -> tuple[int, str]:
            if missing := case.missing_front_end():
                print(f"SKIPPED {case.name}: {missing} is not installed")
                if os.environ.get("POLLY_REQUIRE_FRONT_ENDS"):
                    raise StepFailed(f"{missing} is not installed")
                raise unittest.SkipTest(f"{missing} is not installed")
            with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
                return run_trials(Build(case, Path(folder), self.support, preoptimize=preoptimize), flags, threads)

        pool = self.enterContext(ThreadPoolExecutor(max(1, (os.cpu_count() or 1) // threads)))
        return [(case, pool.submit(check, case)) for case in cases]

    def test_default_flags_keep_results_and_speed_up_what_they_change(self) -> None:
        for case, outcome in self.start(find_cases(KERNELS, []), []):
            with self.subTest(case.name):
                fast_runs, remarks = outcome.result()
                self.assertNotRegex(remarks, "bug in Polly|the schedule")
                if case.family in MODELLED_FAMILIES and "packed" in remarks and case.name not in TOO_SMALL:
                    self.assertGreater(fast_runs, 0, remarks)

    def test_every_kernel_is_modelled_and_its_fast_version_runs(self) -> None:
        for case, outcome in self.start(find_cases(KERNELS, []), ["-polly-process-unprofitable"]):
            with self.subTest(case.name):
                fast_runs, remarks = outcome.result()
                if case.family in MODELLED_FAMILIES and case.name not in NOT_MODELLED:
                    self.assertGreater(fast_runs, 0, remarks)
                    self.assertNotRegex(remarks, "no affine function|data decides|budget|has more than")
                elif case.family in ("everyday", "irregular") and case.name not in NOT_MODELLED:
                    self.assertGreater(fast_runs, 0, remarks)

    def test_threads_keep_results(self) -> None:
        cases = find_cases(KERNELS, ["classic/", "traps/inside_openmp", "traps/concurrent", "traps/errno_math"])
        cases += find_cases(
            KERNELS, ["traps/errno_al", "traps/thread_local", "traps/thread_identity[FORM=0", "traps/short_tables"]
        )
        for case, outcome in self.start(cases, ["-polly-parallel", "-polly-process-unprofitable"], 2):
            with self.subTest(case.name):
                self.assertGreater(outcome.result()[0], 0)

    def test_what_depends_on_the_thread_stays_on_it(self) -> None:
        cases = find_cases(KERNELS, ["traps/thread_identity[FORM=1", "traps/thread_identity[FORM=2"])
        self.assertEqual(len(cases), 2)
        for case, outcome in self.start(cases, ["-polly-parallel", "-polly-only-func=paint"], 2):
            with self.subTest(case.name):
                self.assertNotIn("threads", outcome.result()[1])

    def expect_kernels(self, flags: list[str], *, preoptimize: bool = False) -> None:
        for case, outcome in self.start(find_cases(KERNELS, PRODUCTS), flags, preoptimize=preoptimize):
            with self.subTest(case.name):
                fast_runs, remarks = outcome.result()
                self.assertIn("packed", remarks)
                self.assertGreater(fast_runs, 0, remarks)

    def test_products_at_the_early_position(self) -> None:
        self.expect_kernels(["-polly-position=early"])

    def test_products_before_the_vectorizer(self) -> None:
        self.expect_kernels(["-polly-position=before-vectorizer"])

    def test_products_that_were_already_optimized(self) -> None:
        self.expect_kernels([], preoptimize=True)

    def test_nests_inside_a_parallel_for_are_optimized(self) -> None:
        for _, outcome in self.start(find_cases(KERNELS, ["variants/openmp_product"]), [], 2):
            fast_runs, remarks = outcome.result()
            self.assertTrue(re.search("optimized:.*packed", remarks) and fast_runs > 0, remarks)


if __name__ == "__main__":
    unittest.main(verbosity=2)
