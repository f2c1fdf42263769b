"""Each piece of advice is followed, and the nest is then optimized. What limits a nest, or is in its way, is named."""

import json
import os
import re
import shutil
import unittest
from dataclasses import dataclass
from typing import Any

from cases import LLVM_BIN
from harness import CLANG, ROOT, ToolTest

COLUMNS = "for (long j = 0; j < n; j++)\nfor (long i = 0; i < n; i++) {\n"
FORTRAN = """subroutine f(n, a, s)
integer :: n, i, j
real(8) :: a(n, n), s
do i = 1, n
do j = 1, n
%s
end do
end do
end
"""


def nest(body: str, before: str = "", parameters: str = "") -> str:
    """A function that walks down columns, which gains once nothing is in the way."""
    return f"{before}\nvoid f(long n, double *a{parameters}) {{\n{COLUMNS}{body}\n}}\n}}\n"


@dataclass
class Advice:
    words: str
    source: str
    # To follow it: pairs of old and new text. Flags are taken from the advice itself.
    edits: tuple[tuple[str, str], ...] = ()
    ending: str = ".c"
    flags: str = ""


SCALE = "a[i * n + j] *= 2;"
GATHER = nest("a[i * n + j] += table[(long)a[i * n + j]];", parameters=", double *table")
ADVICE = [
    Advice(
        "move the call of 'tick' on line 6 out of the nest",
        nest(f"{SCALE}\ntick(i);", "void tick(long);"),
        (("tick(i);", ""),),
    ),
    Advice(
        "move the statement on line 7 out of the nest",
        nest(f"{SCALE}\nstd::cout << i << '\\n';", "#include <iostream>\n"),
        (("std::cout", "//"),),
        ".cpp",
    ),
    Advice(
        "move the statement on line 7 out of the nest",
        FORTRAN % "a(i, j) = 2 * a(i, j)\nprint *, i",
        (("print", "!"),),
        ".f90",
    ),
    Advice(
        "declare 'g' with __attribute__((const))",
        nest("a[i * n + j] *= g(j);", "double g(long);"),
        (("double g", "__attribute__((const)) double g"),),
    ),
    Advice(
        "declare 'twice' with __attribute__((always_inline))",
        nest("twice(&a[i * n + j]);", "__attribute__((noinline)) static void twice(double *x) { *x *= 2; }"),
        (("noinline", "always_inline"),),
    ),
    Advice(
        "with #[inline(always)]",
        "#[inline(never)] fn twice(x: &mut f64) { *x *= 2.0 }\n#[no_mangle] pub fn f(n: usize, a: &mut [f64]) {\n"
        "for j in 0..n { for i in 0..n { twice(&mut a[i * n + j]) } } }",
        (("never", "always"),),
        ".rs",
    ),
    Advice(
        "drop 'volatile' from 'factor'",
        nest("a[i * n + j] *= factor;", "volatile float factor;"),
        (("volatile", ""),),
    ),
    Advice(
        "make the test on line 6 before or after the nest",
        nest(f"{SCALE}\nif (a[i * n + j] > 9) return;"),
        (("if (a", "//"),),
    ),
    Advice(
        "make the test on line 7 before or after the nest",
        FORTRAN % "a(i, j) = 2 * a(i, j)\nif (a(i, j) > 9) return",
        (("if (a", "!"),),
        ".f90",
    ),
    Advice("declare the parameter 'a' as restrict", GATHER, (("*a", "*restrict a"),)),
    Advice("declare the parameter 'a' as __restrict", GATHER, (("*a", "*__restrict a"),), ".cpp"),
    Advice(
        "copy 'size->n' to a local variable",
        "struct size { int m, n; };\nvoid f(struct size *size, char *a, double *restrict b, long n) {\n"
        "for (long j = 0; j < n; j++)\nfor (long i = 0; i < size->n; i++)\n{ b[i * n + j] *= 2; a[(int)b[j]] = 1; }\n}",
        (("size->n", "rows"), ("n) {", "n) { int rows = size->n;")),
    ),
    Advice(
        "compile with -fno-math-errno",
        nest("a[i * n + j] += sqrt(a[i * n + j]) * t[(long)a[i * n + j]];", "#include <math.h>", ", int *t"),
        # Otherwise the subscript is known to stay inside `t`.
        flags="-fwrapv-pointer",
    ),
    Advice(
        "put '#pragma clang fp reassociate(on)' at the start",
        nest("*s += a[i * n + j];", parameters=", double *restrict s"),
        (("s) {", "s) {\n#pragma clang fp reassociate(on)"),),
    ),
    Advice("compile with -fassociative-math", FORTRAN % "s = s + a(i, j)", ending=".f90"),
    Advice(
        "compile with -polly-allow-nonaffine-loops",
        "void f(long n, int *restrict c, int *a) {\n"
        "for (long j = 0; j < n; j++) if (c[j] > 2) for (long i = 1; i < n; i++) c[i * n + j] += a[i * n + j]; }",
    ),
    *[
        Advice(f"compile with -polly-{stage}-computeout=", nest(SCALE), flags=f"-polly-{stage}-computeout=10")
        for stage in ("analysis", "dependences", "schedule", "codegen")
    ],
    Advice(
        "out of the nest; and drop 'volatile'",
        nest("tick(i);\na[i * n + j] *= factor;", "volatile float factor; void tick(long);"),
        (("volatile", ""), ("tick(i);", "")),
    ),
]


def rows(body: str, parameters: str = "") -> str:
    loops = "for (long i = 0; i < n; i++)\nfor (long j = 1; j < n; j++)"
    return f"#include <math.h>\nvoid f(long n, double *a{parameters}) {{\n{loops}\n{body}\n}}\n"


def single(body: str, parameters: str = "") -> str:
    return f"void f(long n, double *restrict a, double *b{parameters}) {{\nfor (long i = 1; i < n; i++)\n{body}\n}}\n"


LIMITS = {
    "a dependence: loop 'i' writes 'a[i]' (line 3), and a later iteration reads it as 'a[i - 2]' (line 3)": single(
        "a[i] = a[i - 2] * b[i];"
    ),
    "a floating-point sum that must keep its order": single("*a += b[i];"),
    "a stride: each step of loop 'i' moves 'b[i*n]' (line 3) to another cache line": single("a[i] = b[i * n];"),
    "scattered accesses: loop 'i' goes through 'b[at[i]]'": single("a[i] = b[at[i]];", ", int *at"),
    "bandwidth: each iteration of loop 'j' moves 16 bytes for 1 operation": rows("a[i * n + j] *= 2;"),
    "arithmetic: each iteration of loop 'j' calls 'tan' (line 5)": rows("a[i * n + j] = tan(a[i * n + j]);"),
    "arithmetic: each iteration of loop 'j' calls 'asin' (line 5)": rows("a[i * n + j] = asin(sqrt(a[i * n + j]));"),
}

CAUSES = {
    "'j*j' multiplies two values that change in the nest": rows("for (long k = 0; k < j * j; k++) a[k] += 1;"),
    "has a divisor that is no constant": rows("a[j] += b[n / j];", ", double *b"),
    "works on bits": rows("a[j] += b[i ^ j];", ", double *b"),
    "in 'a[at[j]]', 'at[j]' is read from memory": rows("a[(long)at[j]] += b[j];", ", double *b, float *at"),
    "'k' does not change by a fixed step": rows("for (long k = 1; k < n; k *= 3) a[k] += 1;"),
}


class AdviceTest(ToolTest):
    def compile(self, source: str, ending: str = ".c", flags: str = "") -> list[dict[str, Any]]:
        compiler = {".f90": str(LLVM_BIN / "flang"), ".rs": "rustc"}.get(ending, str(CLANG))
        if not shutil.which(compiler) and not os.environ.get("POLLY_REQUIRE_FRONT_ENDS"):
            self.skipTest(f"there is no {compiler}")
        own = [flag for flag in flags.split() if flag.startswith("-polly")]
        others = [flag for flag in flags.split() if flag not in own]
        name, plugin = self.write(f"source{ending}", source).name, ROOT / "tools/PollyPlugin.so"
        command = [compiler, "-O3", "-g", "-march=znver3", f"-fpass-plugin={plugin}", *others, "-c", name]
        if ending == ".rs":
            command = [compiler, "-O", "-g", "--crate-type=lib", "--emit=obj", f"-Zllvm-plugins={plugin}", name]
        self.call(*command, RUSTC_BOOTSTRAP="1", POLLY_FLAGS=" ".join(["-polly-report-json=report.json", *own]))
        self.command = command
        return [nest for nest in json.loads(self.read("report.json"))["nests"] if not nest["system_header"]]

    def test_a_nest_is_optimized_once_its_advice_is_followed(self) -> None:
        for case in ADVICE:
            with self.subTest(case.words, ending=case.ending):
                first = self.compile(case.source, case.ending, case.flags)[0]
                self.assertEqual(first["verdict"], "left-alone")
                advice = first["obstacles"][0]["advice"]
                self.assertIn(case.words, advice, first)
                source = case.source
                for old, new in case.edits:
                    self.assertIn(old, source)
                    source = source.replace(old, new)
                flags = " ".join(re.findall(r"compile with ([^;,]*)", advice))
                followed = self.compile(source, case.ending, flags)[0]
                self.assertEqual(followed["verdict"], "optimized", followed)

    def test_a_change_that_would_not_help_is_not_advised(self) -> None:
        chain = "a[0] = a[0] * 3 + 1;"
        for body in (f"{chain} tick(i);", "a[at[j]] += a[at[i]] * b[j];", f"{{ {chain} if (a[0] > 9) return; }}"):
            with self.subTest(body):
                source = "void tick(long);\n" + rows(f"{{ {body} }}", ", double *b, long *at")
                self.assertEqual(self.compile(source)[0]["obstacles"][0]["advice"], "")

    def test_trials_leave_no_trace(self) -> None:
        cases = [case for case in ADVICE if case.ending == ".c" and not case.flags]
        sources = [case.source.replace("void f(", f"void f{number}(") for number, case in enumerate(cases)]
        self.compile("\n".join([*sources, nest(SCALE)]))
        advised = (self.folder / "source.o").read_bytes()
        self.call(*self.command)
        self.assertEqual((self.folder / "source.o").read_bytes(), advised)

    def test_the_limit_is_named(self) -> None:
        for words, source in LIMITS.items():
            with self.subTest(words):
                self.assertIn(words, self.compile(source)[0]["limit"])

    def test_what_is_not_affine_is_named(self) -> None:
        for words, source in CAUSES.items():
            with self.subTest(words):
                self.assertIn(words, self.compile(source)[0]["obstacles"][0]["message"])

    def test_an_inlined_obstacle_has_its_file_and_its_calls(self) -> None:
        self.write(
            "log.h", "void out(long);\nstatic void low(long i) { out(i); }\nstatic void high(long i) { low(i); }"
        )
        (obstacle,) = self.compile(nest("high(i);", '#include "log.h"'))[0]["obstacles"]
        self.assertEqual((obstacle["file"], obstacle["line"]), ("./log.h", 2))
        chain = [(call["callee"], call["caller"], call["file"], call["line"]) for call in obstacle["calls"]]
        self.assertEqual(chain, [("low", "high", "./log.h", 3), ("high", "f", "source.c", 5)])

    def guard_of(self, source: str, ending: str) -> str:
        return "\n".join(check["meaning"] for check in self.compile(source, ending)[-1]["guard"])

    def test_guards_have_the_names_of_the_source(self) -> None:
        guard = self.guard_of(
            "#include <vector>\nstruct Grid { long rows, n; std::vector<double> cells; };\n"
            "void f(Grid *grid, std::vector<double> &sums) {\nfor (long j = 0; j < grid->n; j++)\n"
            "for (long i = 0; i < grid->rows; i++) sums[j] += grid->cells[i * grid->n + j]; }",
            ".cpp",
        )
        self.assertRegex(guard, "grid->rows >= ")
        self.assertRegex(guard, "'sums' does not overlap 'grid->cells'|'grid->cells' does not overlap 'sums'")
        body = "do i = 1, size(a, 1)\ndo j = 1, n\na(i, j) = 2 * a(i, j)\nend do\nend do\n"
        guard = self.guard_of(f"module m\ncontains\nsubroutine f(n, a)\nreal :: a(:, :)\n{body}end\nend\n", ".f90")
        self.assertRegex(guard, r"\bn >= ")
        self.assertIn("size(a, 1)", guard)
        self.assertEqual(json.loads(self.read("report.json"))["nests"][0]["source_function"], "f")

    def test_conditions_that_cannot_fail_are_left_out(self) -> None:
        loops = "for (int k = 0; k < c; k++) for (int j = 0; j < b; j++) for (int i = 0; i < a; i++)"
        guard = self.guard_of(
            f"void f(int a, int b, int c, float *x) {{ {loops} x[((long)i * b + j) * c + k]++; }}", ".c"
        )
        self.assertIn("large enough", guard)
        self.assertNotRegex(guard, "fits 64 bits|stay apart|is negative")


if __name__ == "__main__":
    unittest.main()
