"""Narrow integers, roundings, complex numbers and other short records run in vectors, with the source's bits."""

import itertools
import platform
import re
import unittest
from pathlib import Path

from cases import LLVM_BIN
from harness import POLLY_OPT
from nests import COLUMNS, FORCED, ROWS, STEPS, NestTest

BYTES = ("signed char", "unsigned char")
HAS_VNNI = Path("/proc/cpuinfo").exists() and "avx512_vnni" in Path("/proc/cpuinfo").read_text()


def product(left: str, right: str, column: str = "k * m + j", result: str = "sum") -> str:
    term = f"(({left} *)a)[i * p + k] * (({right} *)b)[{column}]"
    return f"{ROWS} {COLUMNS} {{ unsigned sum = 0; {STEPS} sum += {term}; c[i * m + j] = {result}; }}"


class NumbersTest(NestTest):
    def test_short_rows_of_a_fixed_length_are_joined(self) -> None:
        for length in (3, 5, 7):
            here = f"[(i * m + j) * {length} + q]"
            each = f"{ROWS} {COLUMNS} for (int q = 0; q < {length}; q++)"
            for body in (
                f"{each} c{here} += a[0] * b{here};",
                f"{each} {{ double x = a{here} / 3; c{here} -= x * x; }}",
            ):
                self.expect("joined rows", body, (9, 70, 1), (3, 32, 1), (2, 1, 1))

    @unittest.skipUnless(platform.machine() == "x86_64", "it names a processor")
    def test_records_are_kept_from_the_gathers_of_llvm(self) -> None:
        fields = [f"c[(i * m + j) * 5 + {field}]" for field in range(5)]
        values = ", ".join(f"x{place} = {field}" for place, field in enumerate(fields))
        turned = " ".join(
            f"{field} = 0.3 * (x{(place + 1) % 5} - x{(place + 3) % 5});" for place, field in enumerate(fields)
        )
        body = f"{ROWS} {COLUMNS} {{ double {values}; {turned} }}"
        self.assertIn("in f: optimized", self.build(body, "-polly-target-core=gather=7", cpu="cascadelake"))
        self.assertTrue(not HAS_VNNI or self.runs_fast(30, 200, 1))

    def test_a_nest_over_local_arrays_is_weighed_inside_a_refused_loop(self) -> None:
        each = "for (int j = 0; j < 20; j++)"
        body = f"""{ROWS} {{
          double x[20], y[20];
          {each} x[j] = a[i * 20 + j] + 1;
          {each} {{ double s = 0, t = 0;
            for (int k = 0; k < 20; k++) s += x[k] / b[j * 20 + k], t += x[k] * b[j * 20 + k]; y[j] = s * t; }}
          if (y[3] == -1) puts("");
          {each} c[i * 20 + j] = y[j];
        }}"""
        report = self.build(body, *FORCED, "-polly-debug-only=versions", before="#include <stdio.h>")
        self.assertIn(":6:11: in f: optimized", report)
        # Its 400 divisions were not taken for dead.
        self.assertGreater(max(map(int, re.findall(r"(\d+) cycles in the original", report))), 400)
        self.assertTrue(self.runs_fast(50, 1, 1))

    def test_narrow_products_are_summed_in_pairs(self) -> None:
        for left, right in [("short", "short"), ("unsigned char", "signed char"), ("unsigned char", "short")]:
            with self.subTest(left=left, right=right):
                flags = ["-polly-print-after=join-steps", "-polly-target-vector-register-bitwidth=128"]
                listing = self.build(product(left, right), *flags)
                self.assertEqual(" = dot" in listing, platform.machine() == "x86_64")
                self.assertTrue(self.runs_fast(100, 100, 777))
                self.assertTrue(self.runs_fast(100, 100, 100))

    @unittest.skipUnless(platform.machine() == "x86_64", "VNNI is x86's")
    def test_bytes_are_summed_in_fours(self) -> None:
        for left, right, column in itertools.product(BYTES, BYTES, ("k * m + j", "j * p + k")):
            with self.subTest(left=left, right=right, column=column):
                body = product(left, right, column, "(int)sum >> (i & 7)")
                listing = self.build(body, *FORCED, "-polly-print-after=join-steps", cpu="cascadelake")
                self.assertEqual(" = xor" in listing, left == right)
                self.assertIn("vpdpbusd", self.call(LLVM_BIN / "llc", "new.bc", "-o", "-").stdout)
                for sizes in ((100, 100, 777), (61, 35, 102), (64, 64, 3)) if HAS_VNNI else ():
                    self.assertTrue(self.runs_fast(*sizes))

    @unittest.skipUnless(platform.machine() == "x86_64", "VNNI is x86's")
    def test_a_later_feature_turns_vnni_off(self) -> None:
        self.build(product(*BYTES), cpu="cascadelake")
        for feature in ("avx512vnni", "avx512f"):
            self.write("off.ll", re.sub(r'("target-features"="[^"]*)', rf"\1,-{feature}", self.read("f.ll")))
            self.assertIn(
                "packed", self.call(POLLY_OPT, "-O3", "-polly", "-polly-report", "off.ll", "-o", "off.bc").stderr
            )
            self.assertNotIn("vpdpbusd", self.call(LLVM_BIN / "llc", "off.bc", "-o", "-").stdout)

    def test_roundings_to_integers(self) -> None:
        # Ties, both signs, and now and then a number that only the library can round.
        argument = "(j % 64 ? (j % 41 - 20) * 0.25 + a[j] * (j & 1) : (j - 500) * 1e13)"
        for name, element in itertools.product(("lrint", "llrint", "lround", "llround"), ("double", "float")):
            call = f"{name}{'f' * (element == 'float')}({argument})"
            self.expect("vectors", f"{COLUMNS} ((long *)c)[j] = {call};", (1, 1003, 1), element=element)

    def test_a_rounding_follows_the_rounding_mode(self) -> None:
        for mode in ("FE_UPWARD", "FE_DOWNWARD", "FE_TOWARDZERO"):
            before = f"#include <fenv.h>\n__attribute__((constructor)) void start(void) {{ fesetround({mode}); }}"
            self.expect("vectors", f"{COLUMNS} ((long *)c)[j] = lrint(a[j] - b[j]);", (1, 1003, 1), before=before)

    def test_complex_products(self) -> None:
        views = "const _Complex double *x = (void *)a, *w = (void *)b; _Complex double *y = (void *)c;"
        # The library's product recovers an infinity from this one.
        infinity = "((volatile double *)a)[14] = INFINITY, ((volatile double *)a)[15] = NAN;"
        for update, element in itertools.product(("y[j] -= x[j] * w[p];", "y[j] = x[j] * w[j];"), ("double", "float")):
            self.expect("vectors", f"{views} {infinity} {COLUMNS} {update}", (1, 1001, 3), element=element)

    def test_records_move_as_whole_vectors(self) -> None:
        for fields in (2, 3, 5, 8):
            turned = f"c[{fields} * (i * m + j) + v] = a[{fields} * j + (v + 1) % {fields}] / (b[i] + v + 1);"
            body = f"{ROWS} {COLUMNS} for (int v = 0; v < {fields}; v++) {turned}"
            self.expect("vectors", body, (9, 203, 1))

    def test_a_field_is_stored_before_it_is_read_again(self) -> None:
        updates = "r[2 * j] += a[j] / 3; r[2 * j + 1] = r[2 * j + 2] / (r[2 * j] + b[i] + 1);"
        self.expect("vectors", f"{ROWS} {COLUMNS} {{ double *r = c + i * (2 * m + 2); {updates} }}", (9, 203, 1))


if __name__ == "__main__":
    unittest.main()
