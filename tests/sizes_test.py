"""A plan runs at the sizes and strides for which it pays, and the original at the others."""

import re
import unittest

from harness import POLLY_OPT
from nests import COLUMNS, ROWS, STEPS, NestTest

FORCE = "-polly-process-unprofitable"
PAIRS = f"{ROWS} {COLUMNS} {{ double dot = 0; {STEPS} dot += a[i * p + k] * b[j * p + k]; c[i] += dot * dot; }}"


class SizesTest(NestTest):
    def build(self, body: str, *flags: str, element: str = "double", before: str = "", cpu: str = "") -> str:
        """Without trials, each call runs what the estimate prefers."""
        return super().build(body, "-polly-adaptive=false", *flags, element=element, before=before, cpu=cpu)

    def test_a_product_has_a_second_version_and_a_tiny_one_runs_the_original(self) -> None:
        for body in (
            f"{ROWS} {STEPS} {COLUMNS} c[i * m + j] += a[i * p + k] * b[k * m + j];",
            f"{STEPS} {ROWS} {COLUMNS} c[i * m + j] -= a[k * n + i] * b[k * m + j];",
            f"{ROWS} {STEPS} {{ double x = a[i * p + k]; {COLUMNS} c[i * m + j] += x * b[k * m + j]; }}",
        ):
            with self.subTest(body):
                self.assertRegex(self.build(body, element="float"), "a packed .* a second version")
                self.assertTrue(self.runs_fast(100, 100, 100))
                self.assertTrue(self.runs_fast(600, 600, 600))
                self.assertFalse(self.runs_fast(2, 8, 2))

    def test_tiles_in_time_leave_short_rows_alone(self) -> None:
        self.assertIn(
            "skewing",
            self.build(
                f"double *d = (double *)b; {STEPS} {{"
                f"{ROWS} {COLUMNS} c[i * m + j] = d[i * m + j] + d[(i + 1) * m + j];"
                f"{ROWS} {COLUMNS} d[i * m + j] = c[i * m + j] * 0.4; }}"
            ),
        )
        self.assertTrue(self.runs_fast(600, 600, 5))
        self.assertFalse(self.runs_fast(40, 6, 50))

    def test_a_sliding_window_is_not_taken_for_a_long_loop(self) -> None:
        for window in (
            "for (long k = i; k < i + p; k++)",
            "for (long k = i + 1; k <= i + p; k++)",
            "for (int k = i; k < (int)i + 3; k++)",
            "for (long k = i, end = i + p; k != end; k++)",
        ):
            with self.subTest(window):
                body = f"{ROWS} {window} {COLUMNS} c[i * m + j] += a[k - i] * b[k * m + j];"
                self.assertNotIn("packed", self.build(body, FORCE))
                self.assertTrue(self.runs_fast(4000, 19, 3))

    def test_an_interchange_runs_only_where_the_source_has_the_wrong_order(self) -> None:
        loops = "for (long i = 0; i < p; i++) for (long j = 0; j < p; j++)"
        element = "*(double *)((char *){} + i * n + j * m)"
        body = f"{loops} {element.format('c')} = {element.format('a')} * *(double *)((char *)b + j * m);"
        self.assertIn("interchange", self.build(body))
        self.assertTrue(self.runs_fast(8, 4800, 600))
        self.assertFalse(self.runs_fast(4800, 8, 600))

    def test_many_streams_are_not_multiplied(self) -> None:
        terms = " + ".join(f"a[({plane} * n + i) * m + j] * a[({plane} * n + i + 1) * m + j]" for plane in range(6))
        self.assertNotIn("unroll-and-jam", self.build(f"{ROWS} {COLUMNS} c[i * m + j] = {terms};"))

    def test_expanded_scalars_take_a_strip_and_stay_within_the_limit(self) -> None:
        # All pairs would take 8 MB, and a strip of them takes 3 MB.
        self.assertRegex(self.build(PAIRS, "-polly-scratch-limit=4", FORCE), "tiles of 384.*packed")
        self.assertTrue(self.runs_fast(1000, 1000, 40))
        self.assertFalse(self.runs_fast(400, 2000, 40))

    def test_a_strip_is_no_larger_than_the_call(self) -> None:
        # A strip of 384 rows would take 12 MB.
        self.assertIn("tiles of 384", self.build(PAIRS, "-polly-scratch-limit=4", FORCE))
        self.assertTrue(self.runs_fast(16, 4000, 40))

    def test_a_strip_that_starts_before_its_scratch_is_used_stays_inside_it(self) -> None:
        inner = "for (long j = 0; j < p; j++)"
        scores = f"{inner} {{ double s = 0; {STEPS} s += a[i * p + k] * b[j * p + k]; t[j] = s * s; }}"
        mix = f"for (long k = 1; k < p; k++) {{ double s = 0; {inner} s += t[j] * b[j * p + k]; c[i * p + k] = s; }}"
        body = f"double t[1024]; {ROWS} {{ c[i * p] += 1; if (i >= m) {{ {scores} {mix} }} }}"
        self.assertIn("tiles of 384", self.build(body, FORCE))
        for first in (20, 100, 370):
            self.assertTrue(self.runs_fast(380, first, 90))

    def test_a_profile_gives_the_sizes_to_plan_for(self) -> None:
        source = self.write(
            "p.c", f"void f(long n, long m, double *a, double *c) {{ {COLUMNS} {ROWS} c[j] += a[i * m + j]; }}"
        )
        text = self.read(self.emit_ir(source)).replace("!dbg !", '!prof !{!"function_entry_count", i64 1000} !dbg !', 1)
        weights = 'br i1 \\1, !prof !{!"branch_weights", i32 37000, i32 1000}'
        self.write("p.ll", re.sub(r"br i1 (.*)", weights, text))
        trace = self.call(POLLY_OPT, "-O3", "-polly", "-polly-debug-only=versions", "p.ll", "-disable-output")
        self.assertRegex(trace.stdout + trace.stderr, r"a large call, \w = 3[678], \w = 3[678]:")

    def test_other_loops_still_know_that_global_buffers_differ(self) -> None:
        for added, body in {
            "@f.polly.fast": f"{COLUMNS} {ROWS} c[j] += a[i * m + j];",
            "@polly.scratch.unmap": f"{ROWS} {COLUMNS} {STEPS} c[i * m + j] += a[i * p + k] * a[k * m + j];",
        }.items():
            with self.subTest(body):
                source = self.write(
                    "globals.c",
                    f"""#include <stdlib.h>
                    static double *a, *c;
                    void start(long n) {{ a = malloc(n), c = malloc(n); }}
                    void f(long n, long m, long p) {{ {body} }}
                    void other(long m) {{ {COLUMNS} a[j] += c[j]; }}""",
                )
                text = self.call(POLLY_OPT, "-O3", "-polly", "-S", self.emit_ir(source)).stdout
                other = text.partition("@other(")[2].partition("\n}")[0]
                self.assertIn(added, text)
                self.assertIn("x double>", other)
                self.assertNotIn("memcheck", other)

    def test_a_near_tie_with_an_unpacked_plan_goes_to_the_packed_one(self) -> None:
        batches = "for (long h = 0; h < q; h++)"
        source = self.write(
            "backward.c",
            f"""void f(long n, long m, long p, long q, float *dx, float *dw, float *dy, float *x, float *w) {{
              {batches} {ROWS} {STEPS} {COLUMNS} dx[(h * n + i) * m + j] += w[k * m + j] * dy[(h * n + i) * p + k];
              {STEPS} {batches} {ROWS} {COLUMNS} dw[k * m + j] += x[(h * n + i) * m + j] * dy[(h * n + i) * p + k];
            }}""",
        )
        flags = ["-O3", "-mcpu=znver3", "-polly", "-polly-report", "-disable-output"]
        self.assertRegex(
            self.call(POLLY_OPT, *flags, self.emit_ir(source, "-march=znver3")).stderr, "a packed .* kernel"
        )

    def test_the_report_gives_the_scratch_memory(self) -> None:
        self.assertRegex(self.build(PAIRS), r"scratch bytes: up to 3072\*.*m")


if __name__ == "__main__":
    unittest.main()
