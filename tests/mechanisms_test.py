"""Gates, wavefronts, recurrences that run ahead, and fields: each in several spellings, and the fast version runs."""

import unittest

from nests import COLUMNS, ROWS, STEPS, NestTest

TABLE = "for (long i = 1; i < n; i++) for (long j = 1; j < m; j++)"
HERE, LEFT, UP, DIAGONAL = "c[i * m + j]", "c[i * m + j - 1]", "c[(i - 1) * m + j]", "c[(i - 1) * m + j - 1]"
FORCED = ("-polly-process-unprofitable", "-polly-adaptive=false")


class MechanismsTest(NestTest):
    def expect(self, plan: str, body: str, *sizes: tuple[int, int, int], element: str = "double") -> None:
        with self.subTest(body):
            self.assertRegex(self.build(body, *FORCED, element=element), f"in f: optimized: .*{plan}")
            for each in sizes:
                self.assertTrue(self.runs_fast(*each), each)

    def test_a_loop_that_data_seldom_skips_joins_a_packed_kernel(self) -> None:
        update = f"{COLUMNS} c[i * m + j] += x * b[k * m + j];"
        for gate in ("if (x != 0)", "if (fabs(x) > 1e-9)", "if (x < 0.1) continue;"):
            body = f"{ROWS} {STEPS} {{ double x = a[i * p + k]; {gate} {update} }}"
            self.expect("kernel", body, (101, 130, 99))

    def test_a_loop_that_data_mostly_skips_runs_as_written(self) -> None:
        self.build(f"{ROWS} {STEPS} if (a[i * p + k] > 5) {COLUMNS} c[i * m + j] += a[i * p + k] * b[k * m + j];")
        self.assertFalse(self.runs_fast(200, 200, 200))

    def test_a_recurrence_in_two_dimensions_runs_as_a_wavefront(self) -> None:
        for value in (
            f"0.3 * ({LEFT} + {UP} + {DIAGONAL}) + a[i * m + j]",
            f"({LEFT} < {UP} ? {LEFT} : {UP}) + fabs(a[i] - b[j])",
            f"({LEFT} + {UP} + a[j]) / 3",
        ):
            for element in ("double", "float"):
                self.expect("wavefront", f"{TABLE} {HERE} = {value};", (67, 301, 1), (18, 40, 1), element=element)

    def test_a_cheap_recurrence_runs_ahead(self) -> None:
        for step in ("state = state * 1664525 + 1013904223", "state ^= state << 13, state ^= state >> 17"):
            sample = "double x = state >> 8; c[j] = x / (x + 1) / (a[j] + 2) / (b[j] + 3);"
            body = f"unsigned state = p; {COLUMNS} {{ {step}; {sample} }}"
            self.expect("vectors", body, (1, 1001, 7), (1, 64, 1))

    def test_the_channels_of_a_pixel_move_together(self) -> None:
        for kind, channels in (("unsigned char", 4), ("short", 2), ("float", 4)):
            each = f"for (int v = 0; v < {channels}; v++)"
            body = f"""const {kind} *in = (const {kind} *)a;
            {ROWS} {COLUMNS} {{
              float sum[4] = {{0}};
              for (long k = 0; k < (long)(b[j] * 3); k++) {each} sum[v] += 0.5f * in[{channels} * (i * m + j + k) + v];
              {each} c[{channels} * (i * m + j) + v] = sum[v];
            }}"""
            self.expect("vectors", body, (37, 50, 1), element="float")


if __name__ == "__main__":
    unittest.main()
