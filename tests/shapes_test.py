"""Rows in lanes, stepped windows, small extents, colours and borders: each in several spellings."""

import unittest

from nests import COLUMNS, ROWS, STEPS, NestTest

LISTING = "-polly-print-ast"


class ShapesTest(NestTest):
    def test_a_recurrence_along_rows_is_transposed_in_registers(self) -> None:
        for element, body in (
            ("double", "for (long j = 1; j < m; j++) c[i * m + j] = (a[i * m + j] - c[i * m + j - 1]) / 3;"),
            ("float", "for (long j = m - 3; j >= 0; j--) c[i * m + j] = a[i * m + j] + c[i * m + j + 1] * 0.5f;"),
            ("float", f"{{ double s = 0; {COLUMNS} c[i * m + j] = s = s * 0.25f + a[i * m + j]; }}"),
            ("float", f"{COLUMNS} c[i] += a[i * m + j] * b[j];"),
        ):
            with self.subTest(body):
                self.assertIn("transposed", self.build(f"{ROWS} {body}", LISTING, element=element))
                self.assertTrue(self.runs_fast(301, 203, 0))

    def test_a_window_has_versions_for_the_usual_steps(self) -> None:
        for element, start, update in (
            ("float", "0", "if (v > r) r = v;"),
            ("float", "0", "r += v;"),
            ("float", "1", "r += v * b[dy * m + dx];"),
        ):
            with self.subTest(update):
                report = self.build(
                    f"{ROWS} for (long x = 0; x < n; x++) {{ double r = {start};"
                    "for (long dy = 0; dy < m; dy++) for (long dx = 0; dx < m; dx++) {"
                    f"double v = a[(i * p + dy) * (4 * n) + x * p + dx]; {update} }} c[i * n + x] = r; }}",
                    LISTING,
                    element=element,
                )
                self.assertIn("if (p == 2)", report)
                for step in (1, 2, 3):
                    self.assertTrue(self.runs_fast(107, 3, step))

    def test_sums_over_a_few_channels_have_versions(self) -> None:
        for body in (
            f"{ROWS} {COLUMNS} {STEPS} c[k] += a[(i * m + j) * p + k];",
            f"{ROWS} {STEPS} c[k] += a[i * p + k] * b[i];",
            f"{ROWS} {{ const double *pixel = a + i * p; {STEPS} c[k] = c[k] * 0.5 + pixel[k]; }}",
        ):
            with self.subTest(body):
                self.assertIn("versions for small values of 'p'", self.build(body))
                for channels in (1, 2, 3, 4):
                    self.assertTrue(self.runs_fast(200, 100, channels))
                self.runs_fast(200, 100, 5)

    def test_red_black_sweeps_get_tiles_in_time(self) -> None:
        update = "c[i * m + j] = 0.25 * (c[i * m + j - 1] + c[(i - 1) * m + j] + c[(i + 1) * m + j]) + a[i * m + j];"
        for columns in (
            "for (long j = 1 + (i + colour) % 2; j < m - 1; j += 2)",
            "for (long j = 1 + ((i + colour) & 1); j < m - 1; j += 2)",
            "for (long j = 1; j < m - 1; j++) if ((i + j) % 2 == colour)",
        ):
            with self.subTest(columns):
                sweep = f"for (long colour = 0; colour < 2; colour++) for (long i = 1; i < n - 1; i++) {columns}"
                self.assertIn("skewing", self.build(f"{STEPS} {sweep} {update}"))
                # By default they wait for larger arrays than a test has.
                self.build(f"{STEPS} {sweep} {update}", "-polly-process-unprofitable")
                self.assertTrue(self.runs_fast(600, 601, 40))

    def test_red_black_sweeps_may_have_padded_rows(self) -> None:
        for pitch in ("(m + 3)", "(m - 1)"):
            self.expect(
                "skewing",
                f"{STEPS} for (long colour = 0; colour < 2; colour++) for (long i = 1; i < n - 1; i++)"
                "for (long j = 1 + (i + colour) % 2; j < m - 2; j += 2)"
                f"c[i * {pitch} + j] = 0.25 * (c[i * {pitch} + j - 1] + c[(i - 1) * {pitch} + j]) + a[i * m + j];",
                (300, 301, 40),
            )

    def test_a_narrow_index_may_be_negative_where_a_test_skips_it(self) -> None:
        self.expect(
            "",
            "volatile int sizes[] = {m, p}; int w = sizes[0], step = sizes[1], pad = sizes[1];"
            "for (long f = 0; f < 8; f++) for (long y = 0; y < n; y++)"
            "for (long x = 0; x < n; x++) for (long dy = 0; dy < w / 8; dy++) for (long dx = 0; dx < w / 8; dx++) {"
            "int row = y * step + dy - pad, col = x * step + dx - pad;"
            "if (row >= 0 && row < w && col >= 0 && col < w)"
            "c[(f * n + y) * n + x] += a[row * w + col] * b[(f * 9 + dy) * 9 + dx]; }",
            (20, 40, 2),
        )

    def test_the_tiles_of_a_tile_get_no_code_for_a_rest(self) -> None:
        listing = self.build(
            "for (long k = 0; k < n; k++) for (long i = k + 1; i < n; i++) { c[i * n + k] /= c[k * n + k] + 9;"
            "for (long j = k + 1; j < n; j++) c[i * n + j] -= c[i * n + k] * c[k * n + j] + a[j]; }",
            LISTING,
        )
        self.assertIn("k_tile_ + 11", listing)
        self.assertNotIn("min(k_tile_ + 11, k_tile + 95)", listing)
        self.assertTrue(self.runs_fast(301, 0, 0))

    def test_a_row_that_all_rows_read_is_overwritten_last(self) -> None:
        for row in (0, 1, 2):
            with self.subTest(row):
                report = self.build(
                    f"double *t = (double *)b; {ROWS} {COLUMNS} t[i * m + j] = c[{row} * m + j] + c[i * m + j] + 1;"
                    f"for (long i = 0; i < n - 1; i++) {COLUMNS} c[i * m + j] = t[(i + 1) * m + j] - t[i * m + j] * 3;"
                )
                self.assertIn("tiles of", report)
                self.assertTrue(self.runs_fast(600, 600, 0))

    def test_a_short_sum_of_bytes_runs_in_one_vector(self) -> None:
        for term in ("abs(u - v)", "abs(v - u)", "u - v < 0 ? v - u : u - v"):
            with self.subTest(term):
                report = self.build(
                    "const unsigned char *x = (const void *)a, *y = (const void *)b;"
                    f"{ROWS} {{ int s = 0; {COLUMNS} for (long k = 0; k < 16; k++) {{"
                    f"int u = x[j * p + k], v = y[j * p + 100 * i + k]; s += {term}; }} c[i] = s; }}",
                    "-polly-process-unprofitable",
                    before="#include <stdlib.h>",
                )
                self.assertIn("vectors of 16", report)
                self.assertTrue(self.runs_fast(50, 30, 77))


if __name__ == "__main__":
    unittest.main(verbosity=2)
