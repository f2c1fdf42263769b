"""Each construct that is not affine as written is optimized in several spellings, and the fast version runs."""

import unittest

from nests import COLUMNS, ROWS, STEPS, NestTest

# `x` is `c`, but only the running program can tell.
ALIAS = "const double *volatile hidden = c; const double *x = hidden;"


class ConstructsTest(NestTest):
    def expect_each(self, plan: str, bodies: list[str], sizes: tuple[int, int, int], **options: str) -> None:
        for body in bodies:
            with self.subTest(body):
                self.assertRegex(self.build(body, **options), f"in f: optimized: .*{plan}")
                self.assertTrue(self.runs_fast(*sizes))

    def test_neighbours_that_wrap_around(self) -> None:
        neighbours = ["(j + 1) % m", "(j + m - 1) % m", "((unsigned long)j + 2) % m", "(j - 1) & (m - 1)"]
        bodies = [f"{ROWS} {COLUMNS} c[i * m + j] = a[i * m + ({j})] + a[(i + 1) % n * m + j];" for j in neighbours]
        self.expect_each("vectors", bodies, (100, 512, 1))

    def test_a_mask_that_is_no_remainder_runs_the_original(self) -> None:
        self.build(f"{ROWS} {COLUMNS} c[i * m + j] = a[i * m + ((j - 1) & (m - 1))] + a[i * m + j];")
        self.assertFalse(self.runs_fast(100, 500, 1))

    def test_a_counter_that_is_split_by_division(self) -> None:
        splits = [
            "long i = q / m, j = q % m;",
            "long i = q / m, j = q - i * m;",
            "long i = (unsigned long)q / m, j = (unsigned long)q % m;",
        ]
        loop = "for (long q = 0; q < n * m; q++)"
        bodies = [f"{loop} {{ {split} {STEPS} c[i * m + j] += b[k * n * m + i * m + j]; }}" for split in splits]
        self.expect_each("vectors", bodies, (40, 50, 100))

    def test_a_subscript_that_data_selects(self) -> None:
        choices = [
            "long up = b[j] > 1 ? j : j + 2;",
            "long up; if (b[j] > 1) up = j; else up = j + 2;",
            "long up = j + 2; if (b[j] > 1) up = j;",
        ]
        value = "c[i * m + j] = (a[i * m + up] + 1) / (a[i * m + j + 1] + 2) / (b[j] + 3);"
        self.expect_each("vectors", [f"{ROWS} {COLUMNS} {{ {choice} {value} }}" for choice in choices], (100, 500, 1))

    def test_costly_work_runs_only_if_a_lane_needs_it(self) -> None:
        for step in (
            "if (d > 1) sum += 1 / sqrt(d) / (d + 1) / (d + 2);",
            "if (d <= 1) continue; sum -= d / (d + 1) / (d + 2) / sqrt(d);",
            "sum = d > 1 ? sum + sqrt(d) / (d + 3) / (d + 1) / (d + 2) : sum;",
        ):
            with self.subTest(step):
                body = f"{ROWS} {{ double sum = 0; {COLUMNS} {{ double d = a[i] - b[j]; {step} }} c[i] = sum; }}"
                listing = self.build(body, "-polly-process-unprofitable", "-polly-print-after=vectorize")
                self.assertRegex(listing, r"skip .*\n(.*\n){0,9}.*compute <4 x double> FDiv")
                self.assertTrue(self.runs_fast(300, 300, 1))

    def test_an_inner_loop_that_data_ends(self) -> None:
        step = "x = 0.5 * (x + (a[i] + 2) / x);"
        for loop in (
            f"while (fabs(x * x - a[i] - 2) > 1e-9) {step}",
            f"for (long k = 0; k < (long)(9 * b[i]); k++) {step}",
            f"{STEPS} {{ {step} if (x < b[i]) break; }}",
            f"for (long k = i; (long)(9 * b[k]) != 0; k++) {step}",
            f"if (b[i] > 1) {STEPS} {step}",
            f"do {{ {STEPS} {step} }} while (x > a[i] + 2);",
        ):
            with self.subTest(loop):
                report = self.build(f"{ROWS} {{ double x = 900; {loop} c[i] = x; }}", "-polly-adaptive=false")
                self.assertRegex(report, "in f: optimized: .*vectors")
                self.assertTrue(self.runs_fast(1003, 1, 5))

    def test_an_inner_loop_may_read_what_earlier_iterations_wrote(self) -> None:
        loop = "for (const double *q = row; q < row + (long)(9 * a[i]); q++) x = x / (*q + 2) + 1;"
        body = (
            f"{ROWS} {{ const double *row = c + i + (long)(b[i] * m) - m + 8; double x = b[i]; {loop} c[i + 9] = x; }}"
        )
        self.assertRegex(self.build(body, "-polly-process-unprofitable"), "in f: optimized: .*(vectors|jam)")
        for reach in (0, 3, 8):
            self.assertTrue(self.runs_fast(1003, reach, 1))

    def test_a_sum_may_run_over_what_earlier_iterations_wrote(self) -> None:
        for term in ("x[first + k]", "x[first + 30 - k] * b[k]", "x[first + 2 * k]"):
            loop = f"double s = 1; for (long k = 0; k < (long)(9 * a[i]); k++) s += {term};"
            body = f"{ALIAS} {ROWS} {{ long first = i + (long)(b[i] * m); {loop} c[i + p] = s / 32; }}"
            with self.subTest(term):
                listing = self.build(body, "-polly-process-unprofitable", "-polly-print-after=vectorize")
                self.assertIn("checkrange", listing)
                for reach, distance in ((0, 0), (1, 20), (3, 40), (1, 2000)):
                    self.assertTrue(self.runs_fast(1003, reach, distance))

    def test_nested_sums_may_run_over_what_earlier_iterations_wrote(self) -> None:
        inner = "for (long k = i - r; k < i + (long)(3 * b[i + r]); k++) s += x[k + 8];"
        outer = "for (long r = 0; r < (long)(3 * a[i]); r++)"
        body = f"{ALIAS} {ROWS} {{ double s = 1; {outer} {inner} c[i + p] = s / 32; }}"
        report = self.build(body, "-polly-process-unprofitable", "-polly-print-scops")
        self.assertIn("in f: optimized: unroll-and-jam", report)
        for distance in (8, 9, 12, 2000):
            self.assertTrue(self.runs_fast(1003, 1, distance))

    def test_lanes_take_turns_where_they_meet(self) -> None:
        term = "(a[i] + 1) / (b[i] + 2) / (a[i] + 3)"
        bodies = [
            f"{ROWS} c[(unsigned char)(9 * b[i])] += {term};",
            f"double s = 0; {ROWS} s += {term}; c[0] = s;",
            f"double s = 0; {ROWS} c[i] = s += {term};",
            f"{ROWS} c[i + 2] = c[i] + {term};",
        ]
        self.expect_each("vectors", bodies, (1003, 1, 1))

    def test_a_contraction_that_feeds_an_arg_min(self) -> None:
        distance = f"double d = 0; {STEPS} d += (a[i * p + k] - b[j * p + k]) * (a[i * p + k] - b[j * p + k]);"
        picks = [
            "if (d < least) least = d, best = j;",
            "best = d <= least ? j : best; least = d <= least ? d : least;",
            "if (!(d >= least)) { best = j; least = d; }",
        ]
        bodies = [
            f"{ROWS} {{ double least = 1e9; long best = 0; {COLUMNS} {{ {distance} {pick} }} c[best] += least; }}"
            for pick in picks
        ]
        self.expect_each("packed", bodies, (200, 200, 50))

    def test_three_buffers_that_rotate(self) -> None:
        turns = ["double *t = x; x = y; y = z; z = t;", "double *t = z; z = y; y = x; x = t;"]
        value = "0.4 * (y[i * m + j - 1] + y[(i + 2) * m + j]) - x[(i + 1) * m + j]"
        sweep = f"{ROWS} for (long j = 1; j < m; j++) z[(i + 1) * m + j] = {value};"
        start = "double *x = (double *)a, *y = (double *)b, *z = c;"
        self.expect_each("skewing", [f"{start} {STEPS} {{ {sweep} {turn} }}" for turn in turns], (600, 600, 12))

    def test_time_levels_in_one_array(self) -> None:
        def sweep(element: str, old: str, new: str) -> str:
            left, below, here = (
                element.format(*place) for place in ((old, "i", "j - 1"), (old, "i + 1", "j"), (new, "i", "j"))
            )
            loops = "for (long i = 0; i + 1 < n; i++) for (long j = 1; j < m; j++)"
            return f"{loops} {here} = 0.4 * ({left} + {below}) + a[j];"

        first, last = "c[(({0}) * n + {1}) * m + {2}]", "c[(({1}) * m + {2}) * 2 + ({0})]"
        bodies = [f"{STEPS} {sweep(element, 'k % 2', '(k + 1) % 2')}" for element in (first, last)]
        bodies += [f"{STEPS} {sweep(first, 'k % 3', '(k + 1) % 3')}", f"{STEPS} {sweep(first, 'k & 1', '1 - (k & 1)')}"]
        for new in ("1 - old", "!old", "(old + 1) % 3"):
            bodies.append(f"int old = 0; {STEPS} {{ int new = {new}; {sweep(first, 'old', 'new')} old = new; }}")
        for body in bodies:
            self.expect("skewing", body, (200, 600, 37), (9, 7, 1), (3, 300, 2))

    def test_a_subscript_that_cycles_in_space_is_no_level(self) -> None:
        for left, right in (("(i % 3) * p + k", "k * m + j"), ("i * p + k", "(k & 1) * m + j")):
            self.expect("kernel", f"{ROWS} {COLUMNS} {STEPS} c[i * m + j] += a[{left}] * b[{right}];", (70, 70, 70))
        self.expect("", f"{ROWS} for (long j = i & 1 ? p : 0; j < m; j++) c[j * n + i] += a[j];", (70, 70, 9))
        bits = "unsigned _BitInt(2) q = k, r = i; if ((unsigned _BitInt(2))~q < r)"
        self.build(
            f"{STEPS} {ROWS} {COLUMNS} {{ {bits} c[i * m + j] += a[i * m + j]; }}", "-polly-process-unprofitable"
        )
        # Its counters wrap, so the original runs.
        self.assertFalse(self.runs_fast(9, 70, 9))

    def test_a_negative_offset_under_a_shift(self) -> None:
        nest = "int w = n; for (int i = 1; i < w; i++) for (int j = 1; j < (int)m; j++)"
        self.expect(
            "", f"{nest} c[2 * (j * w + i)] = a[2 * ((j - 1) * w + i - 1) + 1] + a[2 * ((j + 1) * w + i)];", (70, 90, 1)
        )

    def test_sums_in_a_local_array_live_in_the_output(self) -> None:
        for local in ("double s[8];", "const int rows = 8; double s[rows];", "long rows = 8; double s[rows];"):
            each = "for (int r = 0; r < 8; r++)"
            body = (
                f"{ROWS} {COLUMNS} {{ {local} {each} s[r] = 1;"
                f"{STEPS} {each} s[r] += a[(8 * i + r) * p + k] * b[j * p + k];"
                f"{each} c[(8 * i + r) * m + j] = s[r]; }}"
            )
            with self.subTest(local):
                self.assertIn("packed", self.build(body, "-polly-scratch-limit=1"))
                self.assertTrue(self.runs_fast(20, 2000, 40))

    def test_the_weights_of_a_padded_window_are_shared(self) -> None:
        tests = [
            "r >= 0 && r < 40 && q >= 0 && q < m",
            "!(r < 0 || q < 0 || r > 39 || q >= m)",
            "(unsigned long)r < 40 && (unsigned long)q < m",
        ]
        bodies = [
            f"""{ROWS} for (long y = 0; y < 20; y++) for (long x = 0; x < m / 2; x++) {{
              double sum = 0;
              for (long z = 0; z < 8; z++) for (long dy = 0; dy < p; dy++) for (long dx = 0; dx < p; dx++) {{
                long r = y * {step} + dy - 1, q = x * {step} + dx - 1;
                if ({test}) sum += a[(z * 40 + r) * m + q] * b[((i * 8 + z) * p + dy) * p + dx];
              }}
              c[(i * 20 + y) * m + x] = sum;
            }}"""
            for test, step in zip(tests, ["2", "(p - 1)", "1"], strict=True)
        ]
        self.expect_each("packed", bodies[:2], (64, 100, 3))
        # With a step of one, masked loads need no packing. The filters still share them.
        self.expect_each("unroll-and-jam by 8, vectors", bodies[2:], (64, 100, 3))
        self.assertFalse(self.runs_fast(64, 100, 35))

    def test_a_sum_into_a_sum_of_counters(self) -> None:
        sums = ["c[i + j] += a[i] * b[j];", "c[j + i + 3] -= b[j] * a[2 * i];", "(c + i)[j] += a[i] * b[m - j] + 1;"]
        self.expect_each("vectors", [f"{ROWS} {COLUMNS} {step}" for step in sums], (3000, 2500, 1))

    def test_lines_with_helpers_and_scratch_run_in_lanes(self) -> None:
        grids = ["(i * m + j)", "(j * n + i)", "((n - 1 - i) * m + j)"]
        bodies = [
            f"""double *w = (double *)b;
            {ROWS} {{
              for (int r = 0; r < 8; r++) w[r] = 1;
              {COLUMNS} {{
                for (int r = 0; r < 8; r++) w[8 * j + 8 + r] = a[{at}] + r;
                eliminate(w + 8 * j + 8, w + 8 * j, a[{at}]);
                eliminate(w + 8 * j + 8, w + 8 * j, 0.5);
              }}
              for (long j = m - 1; j >= 0; j--) c[{at}] += w[8 * j + 11];
            }}"""
            for at in grids
        ]
        steps = "".join(
            f"row[{r % 8}] = (row[{(r + 1) % 8}] - weight * above[{r % 8}]) * 0.125 + above[{(r + 3) % 8}] * 0.25;"
            for r in range(90)
        )
        helper = f"void eliminate(double *row, const double *above, double weight) {{ {steps} }}"
        self.expect_each("vectors of 4", bodies, (37, 50, 1), before=helper)
        # A line that starts from what the one before left behind.
        self.build(bodies[0].replace("+ r] = a", "+ r] += a"), before=helper)
        self.assertFalse(self.runs_fast(37, 50, 1))
        # Lines that overlap.
        self.build(bodies[0].replace("c[(i * m + j)]", "c[i * p + j]"), before=helper)
        self.assertTrue(self.runs_fast(37, 50, 50))
        self.assertFalse(self.runs_fast(37, 50, 49))


if __name__ == "__main__":
    unittest.main()
