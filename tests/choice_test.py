"""The running program keeps the version that it measures to be faster."""

import re
import shutil
import unittest

from harness import CLANG, INPUTS, POLLY_OPT, ToolTest

SUMS = """
void sums(long n, long m, const double *a, double *c) {
  for (long j = 0; j < m; j++)
    PRAGMA for (long i = 0; i < n; i++) c[j] += TERM;
}
"""
# About what the original takes for 64 x 512 elements.
USUAL = 100_000


class ChoiceTest(ToolTest):
    def optimize(self, *flags: str, term: str = "a[i * m + j]", options: str = "") -> str:
        name = self.emit_ir(self.write("sums.c", SUMS.replace("TERM", term)), "-DPRAGMA=", *options.split())
        text = self.call(POLLY_OPT, "-O3", "-polly", "-polly-count-fast-runs", *flags, name, "-S").stdout
        self.assertIn("@sums.polly.fast", text)
        return text

    def build_with_fake_clock(self, *flags: str) -> None:
        text = re.sub(r"(?m)^(declare i64 @)llvm.readcyclecounter.*", r"\1fake_clock()", self.optimize(*flags))
        self.write("new.ll", text.replace("llvm.readcyclecounter", "fake_clock"))
        self.call(CLANG, "-w", "new.ll", INPUTS / "fake_clock.c", "-o", "program")

    def fast_calls(self, *phases: tuple[int, int, int, int]) -> list[int]:
        """Each phase has its calls, the cycles of the original and of the fast version, and its columns."""
        return list(map(int, self.call("./program", *(str(word) for phase in phases for word in phase)).stdout.split()))

    def test_the_estimate_decides_the_first_calls(self) -> None:
        self.build_with_fake_clock()
        self.assertEqual(self.fast_calls((3, USUAL, 50 * USUAL, 512)), [3])

    def test_it_leaves_a_slow_version_within_a_few_calls(self) -> None:
        self.build_with_fake_clock()
        (fast,) = self.fast_calls((1000, USUAL, 5 * USUAL, 512))
        self.assertIn(fast, range(3, 8))

    def test_trials_cost_under_two_percent(self) -> None:
        self.build_with_fake_clock()
        for original, fast in [
            (USUAL, USUAL // 20),
            (USUAL, USUAL // 2),
            (USUAL, USUAL * 2),
            (USUAL, USUAL * 21 // 20),
        ]:
            with self.subTest(fast=fast):
                calls = 8000
                (fast_calls,) = self.fast_calls((calls, original, fast, 512))
                self.assertIn(fast_calls, range(1, calls))
                spent = fast_calls * fast + (calls - fast_calls) * original
                self.assertLess(spent, 1.02 * calls * min(original, fast))

    def test_the_choice_follows_the_data(self) -> None:
        self.build_with_fake_clock()
        good, bad = (1500, USUAL, USUAL // 2, 512), (1500, USUAL, USUAL * 2, 512)
        first, second, _, last = self.fast_calls(good, bad, good, good)
        self.assertGreater(min(first, last), 1450)
        self.assertLess(second, 300)

    def test_each_class_of_sizes_has_its_own_choice(self) -> None:
        self.build_with_fake_clock()
        slow, quick = (200, USUAL, USUAL * 4, 512), (200, 8 * USUAL, USUAL, 4096)
        _, first, second = self.fast_calls(slow, quick, slow)
        self.assertGreater(first, 195)
        self.assertLess(second, 5)

    def test_it_can_be_turned_off(self) -> None:
        self.assertNotIn("readcyclecounter", self.optimize("-polly-adaptive=false"))
        self.build_with_fake_clock("-polly-adaptive=false")
        self.assertEqual(self.fast_calls((100, USUAL, 5 * USUAL, 512)), [100])

    def test_versions_that_may_round_differently_are_chosen_by_sizes_alone(self) -> None:
        product = "a[i * m + j] * a[i]"
        for term, options, is_timed in [
            (product, "", True),
            (product, "-ffp-contract=fast", False),
            ("a[i * m + j]", "-ffp-contract=fast", True),
            ("a[i * m + j]", "-ffast-math", False),
            ("a[i * m + j]", "-ffreestanding", False),
            ("a[i * m + j]", '-UPRAGMA -DPRAGMA=_Pragma("clang/**/loop/**/vectorize(enable)")', False),
            ("__builtin_fmax(a[i * m + j], 0)", "", False),
        ]:
            with self.subTest(term=term, options=options):
                self.assertEqual("readcyclecounter" in self.optimize(term=term, options=options), is_timed)

    def test_a_program_that_forbids_the_counter_does_not_read_it(self) -> None:
        forbid = "#include <sys/prctl.h>\nvoid forbid(void) { prctl(PR_SET_TSC, PR_TSC_SIGSEGV); }"
        self.assertNotIn("readcyclecounter", self.optimize(options=f"-include {self.write('forbid.h', forbid)}"))

    def test_the_counters_say_what_was_measured_and_chosen(self) -> None:
        self.build_with_fake_clock("-polly-codegen-perf-monitoring")
        log = self.call("./program", "100", "65536", "327680", "512").stderr
        self.assertIn("measured at 32768 iterations: original 65536 cycles (chosen), version 1 327680 cycles\n", log)

    def test_threads_signals_and_forks_under_sanitizers(self) -> None:
        for sanitizer in ("thread", "address"):
            with self.subTest(sanitizer):
                option = f"-fsanitize={sanitizer}"
                self.assertIn("readcyclecounter", self.write("new.ll", self.optimize(options=option)).read_text())
                self.call(CLANG, "-w", "-O1", option, "new.ll", INPUTS / "busy_callers.c", "-o", "program")
                self.call("./program")

    @unittest.skipUnless(shutil.which("qemu-aarch64"), "there is no qemu-user")
    def test_aarch64_has_a_clock_that_a_program_may_read(self) -> None:
        target = "--target=aarch64-linux-gnu"
        self.assertIn("cntvct_el0", self.write("new.ll", self.optimize(options=target)).read_text())
        start = """
            void sums(long, long, const double *, double *);
            extern long polly_fast_runs;
            static double a[64 * 512], c[512];
            void _start(void) {
              a[0] = 1;
              for (int call = 0; call < 100; call++) sums(64, 512, a, c);
              register long status __asm__("x0") = c[0] != 100 || polly_fast_runs == 0, number __asm__("x8") = 93;
              __asm__ volatile("svc 0" : : "r"(status), "r"(number));
            }"""
        self.call(CLANG, "-w", target, "-nostdlib", "-static", "-fuse-ld=lld", "new.ll", self.write("start.c", start))
        self.call("qemu-aarch64", "./a.out")


if __name__ == "__main__":
    unittest.main()
