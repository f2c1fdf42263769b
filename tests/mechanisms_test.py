"""Each mechanism for irregular loops takes several spellings, and the fast version runs."""

import re
import unittest
from itertools import product
from pathlib import Path

from harness import CLANG, POLLY_OPT
from nests import COLUMNS, FORCED, ROWS, STEPS, NestTest

TABLE = "for (long i = 1; i < n; i++) for (long j = 1; j < m; j++)"
HERE, LEFT, UP, DIAGONAL = "c[i * m + j]", "c[i * m + j - 1]", "c[(i - 1) * m + j]", "c[(i - 1) * m + j - 1]"
FENCE = """#include <sys/mman.h>
static double *before_fence(long count) {
  char *start = mmap(0, 1 << 17, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(start + (1 << 16), 1 << 16, PROT_NONE);
  return (double *)(start + (1 << 16)) - count;
}"""
COLUMN_SUMS = f"""struct Shape {{ int columns; }};
    static inline void sums(long n, const struct Shape *shape, const double *a, double *c) {{
      {ROWS} {{ double s = 0; for (int j = 0; j < shape->columns; j++) s += a[j * n + i]; c[i] = s; }}
    }}"""


class MechanismsTest(NestTest):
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

    def test_a_wavefront_leaves_its_borders_to_the_ends_of_its_strips(self) -> None:
        whole = f"{ROWS} {COLUMNS}"
        falling = "for (long i = n - 1; i >= 0; i--) for (long j = m - 1; j >= 0; j--)"
        for body in (
            f"{whole} if (i == 0) {HERE} = j; else if (j == 0) {HERE} = i; else {HERE} = ({LEFT} + {UP}) / 3 + a[j];",
            f"{whole} {{ {HERE} = a[j]; if (i > 0) {HERE} += {UP} / 3; if (j > 0) {HERE} += {LEFT} / 3; }}",
            f"{whole} {{ double x = j ? a[j - 1] : 2; if (i > 1 || j > 1) {HERE} = x + (j ? {LEFT} : 0) / 3;"
            f"if (i > 0) {HERE} += {UP} / (x + 2); }}",
            f"""{falling} {{ {HERE} = a[i]; if (i + 1 < n) {HERE} += c[(i + 1) * m + j] / 3;
              if (j + 1 < m) {HERE} += c[i * m + j + 1] / 3; }}""",
        ):
            self.assertIn("wavefront", self.build(body, "-polly-adaptive=false"), body)
            self.assertTrue(self.runs_fast(397, 1001, 1), body)
            self.expect("wavefront", body, (67, 301, 1), (18, 40, 1), (3, 3, 1), flags=("-polly-tiling=false",))

    def test_a_wavefront_has_vectors_only_where_its_interior_runs(self) -> None:
        mean = f"({LEFT} + {UP}) / 3"
        for body in (
            f"{STEPS} {TABLE} {HERE} = {mean} + (k == 0 ? a[j] : {HERE} / 2);",
            f"{TABLE} {HERE} = {mean} + (p > 2 ? a[j] : 1);",
            f"{ROWS} {COLUMNS} if (i == 0 || j == 0) {HERE} = 1; else if (p > 2) {HERE} = {mean};",
            f"for (long i = 1; i < n; i++) {{ c[i * m] += c[(i - 1) * m + 1]; "
            f"if (p > 2) for (long j = 1; j < m; j++) {HERE} = {mean}; }}",
        ):
            self.expect("wavefront", body, (67, 301, 3), (67, 301, 2), flags=("-polly-tiling=false",))

    def test_a_wavefront_keeps_to_the_level_of_its_sweep(self) -> None:
        for level in ("k % 2", "k % 3"):
            here, left, up = (
                f"c[({level} * n + i - {down}) * m + j - {across}]" for down, across in ((0, 0), (0, 1), (1, 0))
            )
            self.expect("wavefront", f"{STEPS} {TABLE} {here} = ({left} + {up}) / 3 + a[j];", (40, 301, 4))

    def test_a_wavefront_joins_the_stores_of_its_branches(self) -> None:
        relax = f"{HERE} = {DIAGONAL} + a[j]; if ({UP} - 1 > {HERE}) {HERE} = {UP} - 1;"
        relax += f" if ({LEFT} > {HERE}) {HERE} = {LEFT};"
        self.expect("wavefront", f"{TABLE} {{ {relax} }}", (67, 301, 1))
        # Both rows lie in one allocation, and each branch also notes where it came from.
        arms = [f"new[j] = {value}, c[i * m + j] = {mark};" for mark, value in enumerate("xyz")]
        body = f"""double *old = (double *)b, *new = old + m + 1;
        {ROWS} {{
          for (long j = 1; j <= m; j++) {{
            double x = old[j - 1] + a[i * m + j], y = new[j - 1], z = old[j];
            if (x >= y && x >= z) {arms[0]} else if (y >= z) {arms[1]} else {arms[2]}
          }}
          double *other = old; old = new; new = other;
        }}"""
        self.expect("wavefront", body, (67, 301, 1), (18, 40, 1))

    def test_a_table_in_a_structure_is_bounded_by_its_narrow_indices(self) -> None:
        before = "struct Model { double gap, scores[256][4]; };"
        letters = "int x = i > 1 ? ((unsigned char *)b)[i] : 9, y = ((unsigned char *)b)[j] & 3;"
        body = f"""const struct Model *model = (void *)a; c[0] = model->scores[p][1];
        {TABLE} {{ {letters} {HERE} = ({LEFT} + {UP}) / 3 + model->scores[x][y]; }}"""
        self.expect("wavefront", body, (67, 301, 1), before=before)

    def test_a_wavefront_reads_no_neighbour_that_the_source_skips(self) -> None:
        sweep = "u[j] = ((j > 0 ? u[j - 1] : 1) + (j < m - 1 ? u[j + 1] : 2) + u[j]) / 3;"
        body = f"double *u = before_fence(m); {ROWS} {COLUMNS} {sweep} __builtin_memcpy(c, u, m * sizeof *u);"
        self.assertIn("wavefront", self.build(body, *FORCED, before=FENCE))
        self.assertTrue(self.runs_fast(64, 1024, 1))

    def test_the_last_iteration_of_a_loop_that_tests_last_may_overlap(self) -> None:
        inner = "int k = low[r]; double sum = 0; do sum += x[k] * (i + 1); while (k++ < high[r]);"
        tables = "static int low[2], high[2]; *(volatile int *)high = *(volatile int *)&high[1] = 100;"
        nest = f"for (int r = 0; r < p; r++) {ROWS} {{ {inner} y[r * n + i] = sum + 1; }}"
        self.build(f"{tables} double *volatile hidden = c; double *x = hidden, *y = c + m; {nest}", *FORCED)
        self.assertTrue(self.runs_fast(64, 101, 2))
        self.assertFalse(self.runs_fast(64, 100, 2))

    def test_a_cheap_recurrence_runs_ahead(self) -> None:
        for step in ("state = state * 1664525 + 1013904223", "state ^= state << 13, state ^= state >> 17"):
            sample = "double x = state >> 8; c[j] = x / (x + 1) / (a[j] + 2) / (b[j] + 3);"
            body = f"unsigned state = p; {COLUMNS} {{ {step}; {sample} }}"
            self.expect("vectors", body, (1, 1001, 7), (1, 64, 1))

    def test_a_loop_that_a_recurrence_ends_is_counted_ahead(self) -> None:
        advance = "phase += 3; if (phase >= 7) phase -= 7, at++;"
        output = f"double sum = 0; {STEPS} sum += b[phase * p + k] * a[at + k]; c[done++] = sum;"
        for loop in ("while (at < n)", "while (at < n && done < m)", "while (!(at >= n || done >= *room))"):
            body = "long *volatile hidden = &m, *room = hidden, at = 0, phase = 2, done = 0;"
            body += f" {loop} {{ {output} {advance} }} c[done] = at + 100 * phase;"
            self.expect("jam|vectors", body, (500, 2000, 48), (500, 333, 17))

    def test_an_inner_loop_that_data_ends_may_store(self) -> None:
        # The lengths are the low bytes of the numbers in b.
        length = "int length = ((const unsigned char *)b)[8 * i] & 31;"
        for at in ("i * m + K", "K * n + i", "i * 32 + K"):
            here, before, after = (f"c[{at.replace('K', k)}]" for k in ("k", "(k - 1)", "(k + 1)"))
            for loop in (
                f"for (int k = 1; k < length; k++) {here} = ({before} + a[k]) / (a[i] + 2);",
                f"for (int k = length - 1; k >= 0; k--) {here} = ({after} + a[k]) / (a[i] + 2);",
                f"for (long k = 0; k < 30; k++) {{ {here} = x = (x + 1) / (a[i] + 2); if (x < b[i]) break; }}",
                f"if (b[i] > 1) for (long k = 0; k <= 20; k++) {here} += x = (x + 1) / (a[i] + 2);",
            ):
                body = f"{ROWS} {{ {length} double x = 9; {loop} }}"
                self.expect("vectors|unroll-and-jam", body, (1001, 40, 1))

    def test_a_sum_gains_beside_a_loop_that_only_stores(self) -> None:
        total = f"double s = 0; {COLUMNS} s += {HERE} * a[j] - b[i + j];"
        for rest in (
            f"if (s > 0) {COLUMNS} {HERE} /= s; else {COLUMNS} {HERE} = b[j];",
            f"sums[i] = s; if (i < p && s < 0) {COLUMNS} {HERE} = -{HERE};",
        ):
            self.expect(
                "vectors", f"{ROWS} {{ {total} {rest} }}", (301, 67, 100), (301, 3, 400), before="double sums[301];"
            )
        for target in (HERE, "c[i * m + j + 1]"):
            fill = f"for (long j = 0; j < (((const unsigned char *)b)[8 * i] & 31); j++) {target} = s;"
            self.expect("vectors", f"{ROWS} {{ {total} {fill} }}", (301, 67, 1))

    def test_a_small_call_stays_in_its_function_although_a_size_is_loaded_under_a_condition(self) -> None:
        nest = f"{ROWS} for (long j = 0; j < shape->columns; j++) c[i] += a[j * n + i];"
        body = f"struct Shape own = {{m}}; kept = &own; const struct Shape *shape = kept; {nest}"
        report = self.build(body, before="struct Shape { long columns; } *volatile kept;")
        self.assertIn("in f: optimized", report)
        self.assertTrue(self.runs_fast(600, 600, 1))
        # Now a program fails if it so much as enters the rest of the guard.
        code = self.call(POLLY_OPT, "-S", "new.bc", "-o", "-").stdout
        entry = re.compile(r"^define .*@f\.polly\.fast\(.*\n(\S+:.*\n)?", re.MULTILINE)
        self.write("trap.ll", entry.sub(lambda found: f"{found[0]}  call void @llvm.trap()\n", code))
        self.call(CLANG, "-w", "trap.ll", "-lm", "-o", "new")
        self.assertFalse(self.runs_fast(2, 2, 1))
        self.assertRaises(AssertionError, self.runs_fast, 600, 600, 1)

    def test_such_a_size_test_does_not_hide_the_nest_from_a_caller_that_inlines_it(self) -> None:
        before = f"{COLUMN_SUMS} struct Shape *volatile kept;"
        body = "struct Shape own = {m}; kept = &own; const struct Shape *shape = kept;"
        body += f"{STEPS} sums(n, shape, a + k, c + k * n);"
        report = self.build(body, "-polly-only-func=^sums$", before=before)
        self.assertIn("in sums: optimized", report)
        self.assertIn("in f: optimized", report)
        self.assertNotIn("it runs the fast version", report)
        self.assertTrue(self.runs_fast(500, 500, 40))

    def test_such_a_size_test_folds_away_for_small_constant_sizes(self) -> None:
        before = f"{COLUMN_SUMS} void (*volatile kept)(long, const struct Shape *, const double *, double *) = sums;"
        report = self.build("struct Shape own = {2}; sums(2, &own, a, c);", "-polly-only-func=^sums$", before=before)
        self.assertIn("in sums: optimized", report)
        self.assertEqual(
            len(re.findall(r"call .*@sums\.polly\.fast\(", self.call(POLLY_OPT, "-S", "new.bc").stdout)), 1
        )
        self.assertFalse(self.runs_fast(1, 1, 1))

    def test_an_element_that_an_inner_loop_updates_is_carried(self) -> None:
        for step in ("c[i] += 1 / (a[k] + c[i] + 2);", "if (a[k] > 1) c[2 * i] = c[2 * i + 1] += 1 / (c[2 * i] + 2);"):
            body = f"{ROWS} for (int k = 0; k < (((const unsigned char *)b)[8 * i] & 31); k++) {step}"
            self.expect("vectors|unroll-and-jam", body, (1001, 1, 1))
            listing = self.build(body, *FORCED, "-polly-print-after=carry-cells")
            self.assertNotRegex(listing, r"repeat .*\n(?:(?!.*again).*\n)*.*store ")

    def test_checks_of_indices_from_tables_move_into_the_guard(self) -> None:
        before = "#include <setjmp.h>\njmp_buf out; _Noreturn void panic(void) { longjmp(out, 1); }"
        for check in ("at[j] >= (unsigned long)p", "(long)at[j] + at[j + 1] >= 2 * p"):
            loop = f"{COLUMNS} {{ if ({check}) panic(); c[j] = 1 / (a[at[j]] + 1) / (b[j] + 2); sum += c[j]; }}"
            nest = f"""__attribute__((noinline)) void f2(long m, long p, const unsigned *at, const double *a,
                const double *b, double *c) {{ double sum = 0; {loop} c[m] = sum; }}"""
            body = "static unsigned at[999]; for (volatile int j = 0; j < m; j++) at[j] = j / 9;"
            body += "if (!setjmp(out)) f2(m, p, at, a, b, c);"
            with self.subTest(check):
                report = self.build(body, *FORCED, "-polly-only-func=^f2$", before=f"{before}\n{nest}")
                self.assertIn("no element of", report)
                self.assertEqual([self.runs_fast(1, 900, p) for p in (100, 99)], [True, False])

    def test_a_check_against_an_address_is_kept(self) -> None:
        before = "#include <setjmp.h>\njmp_buf out; _Noreturn void panic(void) { longjmp(out, 1); }"
        nest = f"{COLUMNS} {{ if (at[j] < (long)c) panic(); {ROWS} c[i * m + j] += a[i * m + j]; }}"
        before += (
            f"\n__attribute__((noinline)) void f2(long n, long m, long *at, const double *a, double *c) {{{nest}}}"
        )
        body = "static long at[999]; *(volatile long *)at = 1; if (!setjmp(out)) f2(n, m, at, a, c);"
        self.build(body, *FORCED, "-polly-only-func=^f2$", before=before)
        self.assertFalse(self.runs_fast(300, 300, 1))

    def test_rows_that_may_overlap_run_as_written(self) -> None:
        step = "c[i * m + k] = (c[i * m + k - 1] + a[k]) / (a[i] + 2)"
        body = f"{ROWS} for (int k = 1; k < (((const unsigned char *)b)[8 * i] & 31); k++) {step};"
        self.expect("vectors|unroll-and-jam", body, (1001, 31, 1))
        self.assertFalse(self.runs_fast(1001, 20, 1))

    def test_gathers_where_the_machine_has_fast_ones(self) -> None:
        entry = "a[((const unsigned char *)b)[8 * j + 1]]"
        for body in (
            f"double sum = 0; {COLUMNS} sum += 1 / ({entry} + 1) / (b[j] + 3); c[0] = sum;",
            f"{COLUMNS} {{ double x = 9; while (x > b[j] + 2) x = x / (a[(int)x & 7] + 2) / (b[j] + 1); c[j] = x; }}",
        ):
            for pays in (False, True):
                self.build(body, *FORCED, *["-polly-target-core=gathers-pay=1"] * pays)
                self.assertEqual("llvm.masked.gather" in self.call(POLLY_OPT, "-S", "new.bc").stdout, pays)
                self.assertTrue(self.runs_fast(50, 301, 1))

    def test_llvm_adds_no_slow_gathers_to_jammed_rows(self) -> None:
        before = "static int table[64], first[9000], count[9000]; static float out[9000]; void *volatile seen[4];"
        body = f"""seen[0] = table, seen[1] = first, seen[2] = count, seen[3] = out;
            {ROWS} {{
              float sum = 1;
              int k = first[i];
              do sum = sum * 0.3f + (float)table[k]; while (++k < first[i] + count[i]);
              out[i] = sum;
            }}
            c[0] = out[n - 1];"""
        self.assertIn("in f: optimized: unroll-and-jam", self.build(body, before=before, cpu="skylake"))
        self.assertNotIn("llvm.masked.gather", self.call(POLLY_OPT, "-S", "new.bc").stdout)
        self.assertTrue(self.runs_fast(9000, 1, 1))

    def test_a_view_gets_its_unit_stride_also_where_llvm_would_gather(self) -> None:
        total = f"double s = 0; {ROWS} s += a[i * m + j * p] * a[i * m + j * p];"
        body = f"for (long j = 0; j < n; j++) {{ {total} c[j * p] = s; }}"
        self.assertRegex(self.build(body, cpu="skylake"), "in f: optimized: .*vectors")
        self.assertTrue(self.runs_fast(500, 500, 1))

    def test_a_large_body_with_work_arrays_runs_whole_in_lanes(self) -> None:
        def each(text: str, names: str = "RS") -> str:
            return "".join(
                text.translate(str.maketrans(names, "".join(numbers)))
                for numbers in product("01234", repeat=len(names))
            )

        def row(matrix: str, line: str) -> str:
            return each(f" + {matrix}[j][R][T] * c[at({line}, T)]", "T")

        before = "static double link[40][5][5], slope[40][5][5], pivot[40][5][5];\n"
        before += "#define at(j, r) (((k * m + j) * n + i) * 5 + r)"
        couple = "pivot[j][R][S] = link[j - 1][R][S] * .3 + link[j + 1][R][S] + 9 * (R == S);"
        couple += "slope[j][R][S] = link[j][R][S] * .7 - link[j + 1][R][S];"
        scale = each("pivot[j][R][S] = (pivot[j][R][S] - pivot[j - 1][R][S]) * d;", "S")
        eliminate = f"{{ double d = 1 / pivot[j][R][R]; {scale} c[at(j, R)] -= d * (a[i] {row('slope', 'j - 1')}); }}"
        body = f"""{STEPS} {ROWS} {{
            {COLUMNS} {{ {each("link[j][R][S] = a[at(j, R)] * b[at(j, S)] * (R + 2 * S + 1.1);")} }}
            for (long j = 1; j < m - 1; j++) {{ {each(couple)} }}
            for (long j = 2; j < m - 1; j++) {{ {each(eliminate, "R")} }}
            for (long j = m - 2; j >= 2; j--) {{ {each(f"c[at(j, R)] -= {row('pivot', 'j + 1')};", "R")} }}
          }}"""
        report = self.build(body, before=before, cpu="skylake")
        self.assertNotIn("its fast version would have more", report)
        self.assertRegex(report, "in f: optimized: .*vectors")
        self.assertRegex(self.call(POLLY_OPT, "-S", "new.bc").stdout, r"fdiv <4 x double>")
        for sizes in ((60, 30, 20), (61, 9, 50)):
            self.assertTrue(self.runs_fast(*sizes))

    def test_errno_is_that_of_the_last_call_in_the_source(self) -> None:
        # The last failure in the order of the columns is not the last in that of the rows.
        spoil = "(i == 0 && j == m - 1 ? FIRST : i == n - 1 && j == 0 ? SECOND : 1)"
        for call in ("log(X)", "(X) < 0 ? sqrt(X) : exp(1e3 * (1 - (X)))", "b[j] > 9 ? 0 : pow(X, -0.5)"):
            for first, second in (("0", "-1"), ("-1", "0"), ("1", "1")):
                value = call.replace("X", spoil.replace("FIRST", first).replace("SECOND", second))
                nest = f"{COLUMNS} {ROWS} c[i * m + j] = a[i * m + j] + (({value}) > 0);"
                body = f"errno = EINTR; {nest} c[0] = errno;"
                with self.subTest(body):
                    self.assertRegex(self.build(body, *FORCED, before="#include <errno.h>"), "interchange")
                    self.assertTrue(self.runs_fast(50, 67, 1))

    def test_small_matrices_lie_side_by_side_in_lanes(self) -> None:
        pairs = "for (long k = 0; k < m; k++) for (long j = k + 1; j < m; j++)"
        for step in (
            "double f = 1 / (a[i * m + k] + a[i * m + j] + 1); c[i * m + k] += f; c[i * m + j] -= f;",
            "c[i * m + j] = (c[i * m + j - 1] + c[i * m + k]) / (a[i * m + j] + 2);",
        ):
            body = f"{ROWS} {pairs} {{ {step} }}"
            self.expect("vectors", body, (101, 9, 1), (64, 2, 1))
            self.assertIn("Copy", self.build(body, *FORCED, "-polly-print-opt-isl"))

    def test_a_total_leaves_its_wavefront(self) -> None:
        cell = f"double h = {HERE} = 0.3 * ({LEFT} + {UP} + {DIAGONAL}) + a[j];"
        for total in ("sum += h * h;", "if (h > sum) sum = h, at = i * m + j;", "sum = 0.5 * sum + h / (b[i] + 1);"):
            body = f"double sum = 0; long at = 0; {TABLE} {{ {cell} {total} }} c[0] = sum, c[1] = at;"
            self.expect("wavefront in vectors", body, (67, 301, 1), (18, 40, 1))

    def test_an_inner_loop_that_all_lanes_share_stays_uniform(self) -> None:
        inner = f"{STEPS} x = (x + b[k]) / (x + 2);"
        for loop in (f"if (a[i] > 1) {inner}", f"while (x > a[i] + 2) {{ {inner} }}"):
            body = f"{ROWS} {{ double x = 9; {loop} c[i] = x; }}"
            self.expect("vectors", body, (1001, 1, 7), (13, 1, 1))
            self.assertNotRegex(self.build(body, *FORCED, "-polly-print-after=vectorize"), r"x double> b\[")

    def test_spare_lanes_repeat_no_update(self) -> None:
        inner = "for (long k = 0; k < (long)(3 * b[i]); k++) x = (x + b[k]) / (x * x + 2);"
        grow = "while (x < 9) x = (x + 2) / 0.9;"
        for body in (
            f"{ROWS} {{ double x = a[i]; {inner} c[i] += x; }}",
            f"{ROWS} {{ c[2 * i] += 1; if (i == m) c[2 * n] = 1; double x = a[i]; {grow} c[2 * i + 1] = x; }}",
        ):
            self.expect("vectors|unroll-and-jam", body, (1001, 5, 1), (1003, 1002, 1))

    @unittest.skipUnless("avx512vl" in Path("/proc/cpuinfo").read_text(), "it needs AVX-512")
    def test_a_vector_under_a_mask_touches_nothing_past_its_row(self) -> None:
        arrays = "double *u = before_fence(n * m), *v = before_fence(n * m); __builtin_memcpy(u, a, n * m * sizeof *u);"
        # An update in place has a scalar remainder.
        for statement, is_masked in (
            ("v[i * m + j] = u[i * m + j] + 1;", True),
            ("if (b[j] > 1) v[i * m + j] = u[i * m + j] / b[j];", True),
            ("v[(n - 1) * m + j] += u[i * m + j];", False),
            ("v[(n - 1) * m + j] += u[j * n + i];", False),
            ("if (b[j] > 1) v[(n - 1) * m + j] += u[i * m + j] / b[j];", True),
        ):
            with self.subTest(statement):
                body = f"{arrays} {COLUMNS} {ROWS} {statement} __builtin_memcpy(c, v, n * m * sizeof *v);"
                self.assertIn("vectors", self.build(body, *FORCED, before=FENCE, cpu="x86-64-v4"))
                code = self.call(POLLY_OPT, "new.bc", "-S", "-o", "-").stdout
                self.assertEqual("@llvm.masked.store" in code, is_masked)
                for columns in (65, 66, 67):
                    self.assertTrue(self.runs_fast(37, columns, 1))

    def test_a_load_stays_with_the_branch_that_computes_its_address(self) -> None:
        body = f"""{COLUMNS} {ROWS} {{
          double w = b[i * m + j] - 9, x = a[i * m + j];
          const double *t = b + (unsigned char)(x / (x + 3) / (x + 5));
          double u = t[0];
          c[2 * (i * m + j)] = w > 1 ? w : 3;
          double r = u + t[9];
          c[2 * (i * m + j) + 1] = w > 1 ? r : 0;
        }}"""
        self.expect("interchange", body, (300, 300, 1))

    def test_a_structure_of_floats_from_a_call_that_may_throw(self) -> None:
        source = """struct V { float x, y; }; struct D { ~D(); }; V get(int);
        void f(long n, long m, float *a, float *c) {
          D d;
          V v = get(n);
          for (long j = 0; j < m; j++) for (long i = 0; i < n; i++) c[i * m + j] = a[i * m + j] * v.x + v.y;
        }"""
        done = self.call(
            POLLY_OPT, "-O3", "-polly", "-polly-report", self.emit_ir(self.write("f.cpp", source)), "-o", "f.bc"
        )
        self.assertIn("left alone: it has a 'extractelement' instruction", done.stderr)

    def test_a_tail_that_no_lane_needs_is_skipped(self) -> None:
        for tail in (
            "if (x > best) best = x, at = j;",
            "best = fmax(best, x);",
            "if (x > 0.3) c[2 + ((const unsigned char *)b)[8 * j]] += x;",
        ):
            loop = f"{COLUMNS} {{ double x = 1 / (a[j] + 1) / (b[j] + 2); {tail} }}"
            body = f"double best = 0; long at = 0; {loop} c[0] = best, c[1] = at;"
            self.expect("vectors", body, (1, 1001, 1))
            self.assertIn("skip ", self.build(body, *FORCED, "-polly-print-after=vectorize"))

    def test_a_pointer_that_only_some_iterations_load(self) -> None:
        before = "struct table { long size; const double *entries; }; struct table *volatile hidden;"
        step = "if (a[i] > 1) x += t->entries[k % 4] / (x + 1);"
        body = "struct table own = {4, b}; hidden = &own; const struct table *t = hidden;"
        body += f"{ROWS} {{ double x = 0; {STEPS} {step} c[i] = x; }}"
        self.assertRegex(self.build(body, *FORCED, before=before), "vectors|unroll-and-jam")
        self.assertTrue(self.runs_fast(301, 1, 9))

    def test_structures_of_floats_by_value(self) -> None:
        before = """typedef struct { float x, y, z; } V;
        static V scaled(V v, float f) { return (V){v.x * f, v.y * f, v.z / f}; }
        static float square(V v) { return v.x * v.x + v.y * v.y + v.z * v.z; }"""
        body = f"{ROWS} {{ V v = ((const V *)a)[i]; {STEPS} v = scaled(v, 1 / (square(v) + b[k])); ((V *)c)[i] = v; }}"
        self.assertIn("vectors", self.build(body, *FORCED, before=before, element="float"))
        self.assertTrue(self.runs_fast(301, 1, 9))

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

    def test_a_falling_loop_that_is_not_entered_reads_nothing(self) -> None:
        # Each column is solved from its own depth upwards. An empty one starts at -2, in front of the array.
        nest = f"""{COLUMNS} {{
          long depth = ((const long *)b)[j];
          for (long k = depth - 2; k >= 0; k--) c[k * m + j] = c[k * m + j] / 3 + a[k * m + j] * c[(k + 1) * m + j];
        }}"""
        start = "for (long j = 0; j < m; j++) ((volatile long *)b)[j] = j % n;"
        self.expect("jam|vectors", f"{start} {nest}", (9, 300, 0))


if __name__ == "__main__":
    unittest.main()
