"""Each transformation of affine nests takes several spellings, keeps the bits, and its fast version runs."""

import re
import unittest

from harness import CLANG
from nests import COLUMNS, FORCED, ROWS, STEPS, NestTest

INSIDE = "for (long i = 1; i < n - 1; i++) for (long j = 1; j < m - 1; j++)"
SUM = f"double s = 0; {STEPS} s += a[i * p + k] * b[k * m + j];"


class AffineTest(NestTest):
    def test_a_sliding_sum_is_reindexed(self) -> None:
        for element in ("i + j", "i - j + m", "2 * i + j", "3 * i - j + m"):
            self.expect("vectors", f"{ROWS} {COLUMNS} c[{element}] += a[i] * b[j];", (301, 97, 1), (3, 2, 1))

    def test_a_domain_is_split_at_a_pivot(self) -> None:
        paths = (
            "double via = c[i * n + k] + c[k * n + j] - a[j]; c[i * n + j] = via < c[i * n + j] ? via : c[i * n + j];"
        )
        eliminate = "if (i != k) c[i * n + j] -= a[i] * 0.01 * c[k * n + j] + b[j];"
        for update in (paths, eliminate):
            body = f"for (long k = 0; k < n; k++) {ROWS} for (long j = 0; j < n; j++) {{ {update} }}"
            self.expect("vectors", body, (61, 1, 1), (2, 1, 1))

    def test_only_loads_that_no_store_touches_are_marked_unwritten(self) -> None:
        for first, marked in (("p + 1", 2), ("p", 0)):
            rows, columns = (f"for (long {i} = {first}; {i} < {end}; {i}++)" for i, end in zip("ij", "nm", strict=True))
            body = f"{rows} {columns} c[i * m + j] -= a[j] * 0.01 * (c[i * m + p] + 1) * c[p * m + j];"
            with self.subTest(body):
                printed = self.build(body, *FORCED, "-polly-print-after=build-loops")
                self.assertEqual(printed.count(" unwritten"), marked, printed)
                for sizes in ((61, 75, 7), (2, 2, 0)):
                    self.assertTrue(self.runs_fast(*sizes))

    def test_a_load_that_skips_the_written_elements_keeps_its_place(self) -> None:
        # LLVM loads all of the table after all, and takes that for the other load too.
        row = "double v = j >= p ? table[j] : 0; c[i * 4 + j] = table[j] + v; if (j < p) table[j] = a[i * 4 + j];"
        self.build(f"{ROWS} for (long j = 0; j < 4; j++) {{ {row} }}", *FORCED, before="double table[4];", cpu="native")
        self.call(CLANG, "-O3", "-w", "new.bc", "-o", "new")
        for first in (1, 3):
            self.assertTrue(self.runs_fast(9, 1, first))

    def test_short_rows_are_joined(self) -> None:
        for update in ("c[i * m + j] = a[i * m + j] * b[j];", "c[i * m + j] += a[i * m + j] / (b[j] + 1);"):
            self.expect("joined rows", f"{ROWS} {COLUMNS} {update}", *((1001, m, 1) for m in (1, 3, 7, 100)))

    def test_the_loops_around_a_product_run_inside_its_kernel(self) -> None:
        for nest in (
            f"{ROWS} {COLUMNS} {{ {SUM} s += b[j]; c[i * m + j] = s > 30 ? s : 0; }}",
            f"{ROWS} {COLUMNS} {{ c[i * m + j] = b[j]; {STEPS} c[i * m + j] += a[i * p + k] * b[k * m + j]; }}",
        ):
            with self.subTest(nest):
                printed = self.build(nest, *FORCED, "-polly-print-after=pack")
                self.assertNotRegex(printed, "(?m)^for ")
                # The last has several blocks of steps and of columns.
                for sizes in ((1, 1, 1), (37, 53, 19), (50, 450, 800)):
                    self.assertTrue(self.runs_fast(*sizes))

    def test_an_epilogue_that_reads_other_elements_waits_for_the_kernel(self) -> None:
        product = f"{ROWS} {COLUMNS} {STEPS} c[i * m + j] += a[i * p + k] * b[k * m + j];"
        for epilogue in ("c[i * m + j] += c[(i + 1) * m + j];", "((double *)b)[i * m + j] = c[i * m + j];"):
            self.expect("kernel", f"{product} {ROWS} {COLUMNS} {epilogue}", (70, 300, 90))

    def test_a_packed_kernel_takes_two_sums(self) -> None:
        terms = "double x = a[i * p + k], y = b[k * m + j]; s += x * y; t += (x - y) * (x - y);"
        body = f"{ROWS} {COLUMNS} {{ double s = 0, t = 0; {STEPS} {{ {terms} }} c[i * m + j] = s / (t + 1); }}"
        self.expect("kernel", body, (70, 90, 110), (5, 3, 2))

    def test_columns_of_one_matrix_do_not_overlap(self) -> None:
        views = "double *volatile first = c, *volatile others = c + 1; double *v = first, *w = others;"
        nest = f"for (long j = 0; j < m - 1; j++) {ROWS} w[i * m + j] += (v[i * m] + 1) * a[j];"
        self.expect("interchange|vectors", views + nest, (200, 300, 1))

    def test_buffers_that_are_swapped_in_memory_are_tiled_in_time(self) -> None:
        before = "struct { double *now, *next; } grid;"
        start = 'grid.now = (double *)a, grid.next = c; __asm__ volatile("" ::: "memory");'
        sweep = f"{INSIDE} grid.next[i * m + j] = 0.3 * (grid.now[(i - 1) * m + j] + grid.now[(i + 1) * m + j + 1]);"
        swap = "double *old = grid.now; grid.now = grid.next; grid.next = old;"
        for step in (sweep + swap, swap + sweep):
            body = f"{start} {STEPS} {{ {step} }} grid.now[0] = 7;"
            self.expect("skewing", body, (90, 600, 37), (90, 600, 36), (3, 3, 1), before=before)

    def test_offsets_that_are_swapped_are_not_taken_for_equal(self) -> None:
        start = 'turn.now = 0, turn.next = n * m; __asm__ volatile("" ::: "memory");'
        product = f"{ROWS} {COLUMNS} {STEPS} c[turn.next + i * m + j] += a[turn.now + i * p + k] * b[k * m + j];"
        swap = "long old = turn.now; turn.now = turn.next; turn.next = old;"
        body = f"{start} for (long t = 0; t < m; t++) {{ {product} {swap} }}"
        self.expect("kernel", body, (40, 30, 20), before="struct { long now, next; } turn;")

    def test_rows_that_are_asked_for_their_length_must_be_alike(self) -> None:
        before = """struct Row { double *at; long length; } left[400], right[400];
        __attribute__((optnone)) static void link(struct Row *rows, long count, long length, const double *at) {
          for (long i = 0; i < count; i++) rows[i] = (struct Row){(double *)at + i * length, length - (i == 77)};
        }"""
        update = "c[i * m + j] += left[i].at[k] * right[k].at[j];"
        nest = f"{ROWS} {COLUMNS} for (long k = 0; k < left[i].length; k++) {update}"
        self.expect("kernel", f"link(left, n, p, a); link(right, p, m, b); {nest}", (77, 90, 60), before=before)
        self.assertFalse(self.runs_fast(78, 90, 60))

    def test_a_run_time_stride_gets_a_version_for_one(self) -> None:
        nest = f"{COLUMNS} {{ double s = 0; {ROWS} s += a[i * m * 3 + j * p] * a[i * m * 3 + j * p]; c[j] = s; }}"
        before = "long row;"
        body = f'row = m * 3; __asm__ volatile("" ::: "memory"); {nest.replace("m * 3", "row")}'
        self.assertRegex(
            self.build(body, "-polly-adaptive=false", "-polly-print-ast", before=before), r"if \(\w+ == 1\)"
        )
        self.assertTrue(self.runs_fast(300, 400, 1))
        self.runs_fast(300, 400, 3)

    def test_a_flag_that_guards_a_call_is_taken_to_be_off(self) -> None:
        before = "#include <stdio.h>\nint verbose;"
        nest = f'{COLUMNS} {ROWS} {{ c[j] += a[i * m + j]; if (verbose) fputs("\\n\\n", stdout); }}'
        self.expect(
            "interchange", f'verbose = p; __asm__ volatile("" ::: "memory"); {nest}', (30, 40, 0), before=before
        )
        self.assertFalse(self.runs_fast(30, 40, 1))

    def test_nests_on_both_sides_of_a_call_keep_their_own_guards(self) -> None:
        nest = f"{COLUMNS} {ROWS} c[j] += a[i * m + j];"
        body = f'{nest} if (p) fputs("between", stdout); {nest}'
        self.expect("interchange", body, (30, 40, 1), before="#include <stdio.h>")

    def test_rows_that_are_read_from_both_ends_stay_clear_of_the_next_array(self) -> None:
        start = 'double *x = c + m, *y = x + n * m, *z = c; __asm__ volatile("" : "+r"(x), "+r"(y), "+r"(z));'
        sums = "{ y[j] += x[i * m + j]; z[j] += x[i * m + m - 1 - j]; }"
        self.expect("", f"{start} {COLUMNS} {ROWS} {sums}", (30, 40, 1))

    def test_blocks_of_one_matrix_do_not_overlap_through_views(self) -> None:
        before = "struct { double *at; long row, column; } u, v;"
        views = "u.at = c, v.at = c + m, u.row = v.row = 2 * m, u.column = v.column = p;"
        nest = f"{COLUMNS} {ROWS} u.at[i * u.row + j * u.column] += v.at[i * v.row + j * v.column] + a[i];"
        self.expect("", f'{views} __asm__ volatile("" ::: "memory"); {nest}', (30, 40, 1), before=before)

    def test_a_small_loop_in_a_callee_joins_the_nest(self) -> None:
        before = """__attribute__((noinline)) double dot(long p, const double *x, const double *y, long step) {
          double s = 0; for (long k = 0; k < p; k++) s += x[k] * y[k * step]; return s;
        }"""
        self.expect(
            "kernel", f"{ROWS} {COLUMNS} c[i * m + j] = dot(p, a + i * p, b + j, m);", (70, 90, 110), before=before
        )

    def test_what_llvm_has_hoisted_from_a_callees_loop_goes_back(self) -> None:
        head = "__attribute__((noinline)) static"
        update = "for (long k = i + 1; k < n; k++) c[i * m + j] += a[i * n + k] * c[k * m + j];"
        before = f"{head} void add(long n, long m, long i, long j, const double *a, double *c) {{ {update} }}"
        body = f"{ROWS} {COLUMNS} {{ c[i * m + j] *= b[i]; add(n, m, i, j, a, c); }}"
        self.expect("kernel", body, (200, 210, 1), before=before)
        before = f"""{head} double centred(long n, long p, long i, long j, const double *a, const double *mean) {{
          double s = 0; for (long k = 0; k < p; k++) s += (a[k * n + i] - mean[i]) * (a[k * n + j] - mean[j]); return s;
        }}"""
        pairs = f"{ROWS} for (long j = 0; j < n; j++) c[i * n + j] = centred(n, p, i, j, a, b);"
        body = f"{ROWS} ((double *)b)[i] = a[i] / 2; {pairs}"
        self.expect("kernel", body, (200, 1, 150), before=before)

    def test_a_loop_that_counts_from_one_is_planned_as_the_others(self) -> None:
        update = "for (long k = i + 2; k <= n; k++) s += a[i * n + k - 1] * c[(k - 1) * m + j];"
        body = f"{ROWS} {COLUMNS} {{ double s = c[i * m + j] * b[i]; {update} c[i * m + j] = s; }}"
        self.expect("kernel", body, (200, 210, 1))
        update = "for (long k = i; k < n; k++) s += a[(i - 1) * n + k] * c[k * m + j];"
        body = f"for (long i = 1; i <= n; i++) {COLUMNS} {{ double s = b[i - 1]; {update} c[(i - 1) * m + j] = s; }}"
        self.expect("kernel", body, (200, 210, 1))

    def test_fields_at_an_unsigned_index_are_loaded_together(self) -> None:
        start = 'int *ends = (int *)b; for (long j = 0; j < m; j++) ends[j] = j % 7; __asm__ volatile("" ::: "memory");'
        inner = "for (unsigned k = 0; k < ends[j]; k++) s += row[2 * k] * 0.5, t += row[2 * k + 1] * 0.25;"
        sums = f"const double *row = a + i * p; double s = 0, t = 0; {inner} c[j * n + i] = s / (1 + t * t);"
        report = self.build(f"{start} {ROWS} {COLUMNS} {{ {sums} }}", *FORCED, "-polly-print-after=build-loops")
        self.assertIn("ptradd", report)
        self.assertTrue(self.runs_fast(40, 30, 20))

    def test_a_callee_that_only_copies_joins_the_nest(self) -> None:
        before = """__attribute__((noinline)) void copy(long m, const double *from, double *to, long step) {
          for (long j = 0; j < m; j++) to[j * step] = from[j];
        }"""
        self.expect("vectors", f"{ROWS} copy(m, a + i * m, c + i, n);", (300, 310, 1), before=before)
        report = self.build(f"{ROWS} copy(m, a + i * m, c + i * m, 1);", before=before.replace("j * step", "j"))
        self.assertRegex(report, "in f: left alone: it calls 'copy'")

    def test_a_hoisted_load_keeps_its_value_when_the_loop_overwrites_the_element(self) -> None:
        maybe = "if (a[i * m + j] > 0.5) c[j] = b[i];"
        for body in (
            f"{ROWS} {{ double z = c[i * m + p]; {COLUMNS} c[i * m + j] -= z * a[j]; }}",
            f"{ROWS} {{ double z = c[i]; {COLUMNS} {{ {maybe} c[(i + 1) * m + j] = z; }} }}",
            f"{ROWS} {{ double z = c[i]; {COLUMNS} c[j] = z + a[j]; {COLUMNS} c[(i + 1) * m + j] += z; }}",
        ):
            with self.subTest(body):
                self.assertIn("in f: optimized", self.build(body, *FORCED))
                self.assertTrue(self.runs_fast(30, 40, 3))

    def test_rows_that_llvm_tests_one_by_one_are_left_to_it(self) -> None:
        update = "c[i * m + j] -= a[i] * c[p * m + j];"
        for counter, verdict in (("long", "in f: optimized"), ("unsigned", "in f: left alone")):
            report = self.build(f"{ROWS} if (i != p && c[i * m] < 1) {COLUMNS} {update}".replace("long", counter))
            self.assertIn(verdict, report)
            self.assertEqual("in f: optimized" in report, counter == "long", report)

    def test_a_callees_loop_that_llvm_vectorizes_gets_no_version_in_its_caller(self) -> None:
        before = """__attribute__((noinline)) void subtract(long m, long i, long p, double factor, double *c) {
          for (long j = 0; j < m; j++) c[i * m + j] -= factor * c[p * m + j];
        }"""
        body = f"{ROWS} if (i != p && c[i * m] != 0) subtract(m, i, p, c[i * m], c);"
        report = self.build(body, before=before)
        self.assertIn("'subtract' is called by 'f'", report)
        self.assertNotIn("in f: optimized", report)
        # LLVM tests the caller's own update for overlap once for all rows, and that test fails.
        own = f"{COLUMNS} c[i * m + j] -= a[i] * (c[p * m + j] + 1);"
        body = f"{ROWS} if (i != p && c[i * m] < 1) {{ subtract(m, i, p, 0.5, (double *)b); {own} }}"
        self.assertIn("in f: optimized", self.build(body, "-polly-adaptive=false", before=before))
        self.assertTrue(self.runs_fast(200, 300, 7))

    def test_a_caller_keeps_a_callees_fast_version_that_gains_more(self) -> None:
        lengths = """void lengths(long m, const double *x, double *sum) {
          for (unsigned j = 1; j < m; j++) sum[j] = sum[j - 1] + sqrtf(x[j] * x[j] + x[j - 1]) / (1 + x[j]);
        }"""
        flags = ("-polly-only-func=^(f|lengths)$", "-polly-adaptive=false")
        for before in (lengths, f"__attribute__((noinline)) {lengths}"):
            with self.subTest(before):
                report = self.build(f"{ROWS} lengths(m, a, c);", *flags, element="float", before=before)
                self.assertIn("in lengths: optimized", report)
                self.assertRegex(report, "in f: left alone: .*the fast version of a function that it calls")
                self.assertTrue(self.runs_fast(3, 5000, 1))

    def test_neither_a_flag_nor_a_size_is_taken_for_a_unit_stride(self) -> None:
        before = "long own, *volatile given = &own;"
        start = 'long *flag = given; *flag = p; __asm__ volatile("" ::: "memory");'
        first, second = "c[i * m + j] = a[j] / b[i];", "c[i * m + j] *= a[i] + 1;"
        for tested in ("*flag", "p", "m"):
            with self.subTest(tested):
                body = f"{start} {COLUMNS} if ({tested} == 1) {{ {ROWS} {first} }} else {{ {ROWS} {second} }}"
                self.expect("", body, (30, 40, 1), (30, 40, 3), before=before)
        for test in ("i < p - 1", "i < p - j", "i < (p < n ? p : n) && i < p - 1"):
            otherwise = f"for (long i = 0; {test}; i++) {second}"
            self.expect("", f"{COLUMNS} if (p == 4) {{ {ROWS} {first} }} else {{ {otherwise} }}", (60, 40, 50))

    def test_a_stride_that_all_branches_load_needs_none_of_them(self) -> None:
        before = "struct { long row; } own, *volatile given = &own;"
        sizes = '__typeof__(own) *s = given; s->row = m; __asm__ volatile("" ::: "memory");'
        first, second = "c[i * s->row + j] = a[j] / b[i];", "c[i * s->row + j] *= a[i] + 1;"
        third = "c[i * s->row + j] += b[j];"
        for branches in (
            f"{ROWS} if (p == 2) {first} else {second}",
            f"{ROWS} if (p == 2) {first} else if (p == 3) {second} else {third}",
            f"{ROWS} switch (p) {{ case 2: {first} break; case 3: {second} break; default: {third} }}",
            f"if (p == 2) {{ {ROWS} {first} }} else {{ {ROWS} {second} }}",
            f"{ROWS} if (p == 2) {first} else if (p == 3) {second} else if (p == 4) {third}",
            f"if (p == 2) {{ {ROWS} {first} }} else {{ c[j] = 0; {ROWS} {second} }}",
            f"if (p == 2) {{ {ROWS} {first} }} else for (long i = 1; i < n; i++) {second}",
        ):
            with self.subTest(branches):
                self.expect("", f"{sizes} {COLUMNS} {branches}", (30, 40, 2), (30, 40, 3), (30, 40, 4), before=before)

    def test_the_guard_reads_no_stride_that_the_original_skips(self) -> None:
        before, sizes = "long *volatile given;", "long *s = given;"
        first, second = "c[i * *s + j] = a[j] / b[i];", "c[i * *s + j] *= a[i] + 1;"
        for otherwise in (
            f"if (n * (p - 3) >= n) {ROWS} {second}",
            f"if ((unsigned long)a < (unsigned long)n) {ROWS} {second}",
            f"for (long i = 3; i < p; i++) {second}",
        ):
            with self.subTest(otherwise):
                body = f"{sizes} {COLUMNS} if (p == 2) {{ {ROWS} {first} }} else {{ {otherwise} }}"
                self.assertIn("in f: optimized", self.build(body, *FORCED, before=before))
                self.assertFalse(self.runs_fast(30, 40, 3))

    def test_a_loop_that_counts_down_is_planned_as_one_that_counts_up(self) -> None:
        start = 'int *from = (int *)b; for (long j = 0; j < m; j++) from[j] = 2 * j; __asm__ volatile("" ::: "memory");'
        inner = "double s = 0; for (long k = 0; k < 40; k++) s = a[i * p + from[j] + k] / (1 + s);"
        plans = []
        for rows in (ROWS, "for (long i = n - 1; i >= 0; i--)"):
            report = self.build(f"{start} {rows} {COLUMNS} {{ {inner} c[i * m + j] = s; }}", *FORCED)
            plans.append(re.findall(r"in f: optimized: .*|guard: n >= 1", report))
            self.assertTrue(self.runs_fast(40, 30, 200))
        self.assertIn("guard: n >= 1", plans[0], report)
        self.assertEqual(*plans)

    def test_the_guard_follows_no_pointer_that_a_branch_sets_first(self) -> None:
        before = "long row, *rows, **volatile given = &rows;"
        sizes = 'long **s = given, **same = given; row = m; __asm__ volatile("" ::: "memory");'
        usual, late = "c[i * **s + j] = a[j] / b[i];", "{ *same = &row; c[i * **s + j] += a[i]; }"
        for branches in (f"if (p == 2) {usual} else {late}", f"if (p != 2) {late} else {usual}"):
            with self.subTest(branches):
                self.build(f"{sizes} {COLUMNS} {ROWS} {branches}", *FORCED, before=before)
                self.assertFalse(self.runs_fast(30, 40, 3))

    def test_an_unsigned_index_may_wrap_where_it_is_not_used(self) -> None:
        body = """unsigned h = n, w = m, k = p, pad = p / 2;
        for (unsigned y = 0; y < h; y++) for (unsigned x = 0; x < w; x++) {
          double s = 0;
          for (unsigned i = 0; i < k; i++) {
            unsigned r = y + i - pad;
            const double *row = a + r * w;
            if (r >= h) continue;
            for (unsigned j = 0; j < k; j++) if (x + j - pad < w) s += row[x + j - pad] * b[i * k + j];
          }
          c[y * w + x] = s;
        }"""
        self.expect("vectors", body, (60, 70, 5))
        above = "unsigned h = n, w = m; for (unsigned j = 0; j < w; j++) for (unsigned i = 0; i < h; i++)"
        update = "{ const double *row = a + (i - 1) * w; if (i > 0) c[i * w + j] += row[j]; }"
        self.expect("vectors", f"{above} {update}", (60, 70, 1))

    def test_sums_for_a_diagonal_are_kept_in_scratch(self) -> None:
        body = """for (long span = 1; span < n; span++) for (long i = 0; i + span < n; i++) {
          double sum = 0;
          for (long k = i; k < i + span; k++) sum += c[i * n + k] * c[(k + 1) * n + i + span];
          c[i * n + i + span] = sum / (1 + sum);
        }"""
        self.assertIn("scratch bytes: up to", self.build(body, *FORCED))
        self.assertTrue(self.runs_fast(90, 90, 1))

    def test_statements_that_share_a_loop_keep_their_turns_in_it(self) -> None:
        body = f"""double *t = malloc(n * n * 8);
        {ROWS} for (long k = 0; k < n; k++) t[i * n + k] = a[i * n + k] + 1;
        {ROWS} {{
          for (long k = 0; k < n; k++) t[i * n + k] = t[i * n + k] * 0.5 + b[k];
          for (long k = 0; k < n; k++) c[k * n + i] = t[k * n + i] / 3;
        }}
        free(t);"""
        self.expect("", body, (60, 60, 1), before="#include <stdlib.h>")

    def test_nests_over_independent_lines_share_one_loop(self) -> None:
        before = "#include <stdlib.h>"
        start = f"double *t = malloc(n * m * 8), *s = malloc(m * 8); {COLUMNS} s[j] = b[j];"
        forward = f"{ROWS} {COLUMNS} t[i * m + j] = s[j] = a[j * n + i] / (2 + s[j]);"
        for other, is_merged in (("j", True), ("m - 1 - j", False)):
            backward = f"{ROWS} {COLUMNS} c[j * n + i] = s[j] = t[(n - 1 - i) * m + {other}] - 0.5 * s[j];"
            with self.subTest(other):
                report = self.build(f"{start} {forward} {backward} free(t); free(s);", *FORCED, before=before)
                self.assertEqual(bool(re.search("scratch bytes: .*(m.*n|n.*m)", report)), not is_merged, report)
                for sizes in ((200, 301, 1), (1, 1, 1), (9, 17, 1)):
                    self.assertTrue(self.runs_fast(*sizes))

    def test_a_flat_copy_in_a_time_loop_has_rows(self) -> None:
        sweep = f"{INSIDE} c[i * m + j] = 0.3 * (a[(i - 1) * m + j] + a[(i + 1) * m + j + 1]);"
        for copy in (
            "__builtin_memcpy((double *)a, c, n * m * 8);",
            "for (long q = 0; q < n * m; q++) ((double *)a)[q] = c[q];",
        ):
            self.expect("", f"{STEPS} {{ {sweep} {copy} }}", (90, 600, 9))


if __name__ == "__main__":
    unittest.main()
