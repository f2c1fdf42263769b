"""Math functions run in vectors with the C library's bits, or are left to the library."""

import platform
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import ClassVar

import lanes
from cases import Command
from harness import CLANG, POLLY_OPT, ROOT, ToolTest

HAS_FMA = " fma " in Path("/proc/cpuinfo").read_text()
MAIN = r"""
#include <errno.h>
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
__attribute__((optnone)) int main(int count, char **words) {
  enum { N = 4003 };
  static double x[N], y[N];
  for (int i = 0; i < N; i++) x[i] = 0.01 + i % 977 * 0.013, y[i] = i % 5;
  for (int i = 1; i + 1 < count; i += 2) x[atoi(words[i])] = atof(words[i + 1]);
  if (getenv("UPWARD")) fesetround(FE_UPWARD);
  errno = 0;
  f(N, x, y);
  printf("errno %d\n", math_errhandling & MATH_ERRNO ? errno : 0);
  for (int i = 0; i < N; i++) printf("%a\n", y[i] == y[i] ? y[i] : NAN);
}
"""
EACH = "for (long i = 0; i < n; i++)"
UNKNOWN = "to the library, whose function is not a known one"


@unittest.skipUnless(platform.machine() == "x86_64" and HAS_FMA, "it needs an x86-64 with FMA")
class FunctionsTest(unittest.TestCase):
    """A slice of what //tools:compare_math does."""

    programs: ClassVar[dict[str, Path]]

    @classmethod
    def setUpClass(cls) -> None:
        cls.programs = {
            processor: lanes.build(POLLY_OPT, Path(cls.enterClassContext(tempfile.TemporaryDirectory())), *flags)
            for processor, flags in {
                "new": ["-march=native"],
                "old": [f"-march={lanes.OLD_PROCESSOR}"],
            }.items()
        }

    def scalar_functions(self, processor: str, environment: dict[str, str], inputs: int, every: int = 0) -> set[str]:
        driver = lanes.Driver([self.programs[processor]], environment)
        found = {name: driver.compare(name, inputs, every=every) for name in driver.functions()}
        self.assertEqual([own.text for own in found.values() if not own.agrees], [])
        return {name for name, own in found.items() if not own.ran_in_vectors}

    def test_each_function_has_the_librarys_bits_and_errno(self) -> None:
        self.assertEqual(self.scalar_functions("new", {}, 2_000_000), set())
        self.assertEqual(self.scalar_functions("new", {}, 1, every=1021), set())
        self.assertEqual(self.scalar_functions("new", lanes.FLUSHING, 500_000), set())
        self.assertEqual(self.scalar_functions("old", lanes.WITHOUT_FMA, 2_000_000), {"atan2"})

    def test_a_power_beside_one_rounds_as_in_the_library(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder) / "power.c"
            source.write_text("""#include <stdio.h>
            void fast_pow(long, double *, double *, double *, double *);
            int main(void) {
              double x[64], y[64], results[64];
              for (int i = 0; i < 64; i++) x[i] = 0x1.0000000000001p+0, y[i] = -0x1.0000000000007p-2;
              fast_pow(64, x, y, results, 0);
              printf("%a", results[0]);
            }""")
            code = self.programs["old"].with_name("fast.o")
            subprocess.check_call([CLANG, source, code, "-lm", "-o", source.with_suffix("")])
            done = lanes.Driver([source.with_suffix("")], lanes.WITHOUT_FMA).run()
        self.assertIn("ran 'pow' in vectors", done.stderr)
        self.assertEqual(done.stdout, "0x1p+0")

    def test_the_probes_tell_the_variants_apart(self) -> None:
        for processor in self.programs:
            environment = lanes.WITHOUT_FMA if processor == "new" else {}
            self.assertLess(
                {"exp", "expf", "powf", "sinh", "erf"}, self.scalar_functions(processor, environment, 500_000)
            )

    def test_the_tables_follow_from_their_definitions(self) -> None:
        printed = subprocess.check_output([sys.executable, "-B", ROOT / "tools/math/tables.py"], text=True)
        self.assertEqual(printed, (ROOT / "polly/math/Tables.inc").read_text())


@unittest.skipUnless(platform.machine() == "x86_64" and HAS_FMA, "it needs an x86-64 with FMA")
class LoopsTest(ToolTest):
    def build(self, body: str, *flags: str, before: str = "", polly: tuple[str, ...] = ()) -> str:
        """Returns the report. The flags are clang's."""
        head = "__attribute__((noinline)) void f(long n, const double *restrict x, double *restrict y)"
        source = self.write("f.c", f"#define _GNU_SOURCE\n#include <math.h>\n{before}\n{head} {{ {body} }}\n{MAIN}")
        clang: Command = ["-O3", "-march=haswell", "-w", *flags, source, "-lm"]
        usual = ["-polly", "-polly-adaptive=false", "-polly-report", "-polly-codegen-perf-monitoring", *polly]
        self.call(CLANG, *clang, "-o", "old")
        plugin = f"-fpass-plugin={ROOT}/tools/PollyPlugin.so"
        return self.call(CLANG, plugin, *clang, "-o", "new", POLLY_FLAGS=" ".join(usual)).stderr

    def counters(self, *arguments: str, **environment: str) -> str:
        """Also checks that both programs print the same."""
        old, new = (self.call(f"./{name}", *arguments, status=0, **environment) for name in ("old", "new"))
        self.assertTrue(old.stdout == new.stdout, "the results differ")
        return new.stderr

    def test_calls_run_in_vectors_wherever_they_stand(self) -> None:
        for body, name in (
            (f"{EACH} y[i] = x[i] > 3 ? log(x[i] - 3) : 0;", "log"),
            (f"double sum = 0; {EACH} sum += exp(-x[i]); y[0] = sum;", "exp"),
            (f"{EACH} y[i] = pow(y[i] - 2, 3) + pow(x[i], y[i]);", "pow"),
            (f"{EACH} {{ double s, c; sincos(x[i], &s, &c); y[i] = s * x[i] - c; }}", "sincos"),
            (f"{EACH} y[i] = expf(y[i] > 1 ? -INFINITY : -100 * x[i]);", "expf"),
            (f"{EACH} for (long k = 0; k < 9 + (long)x[i] % 4; k++) y[i] += tanhf(x[i] / (k + 1));", "tanhf"),
        ):
            for flags in map(str.split, ("", "-fno-math-errno", "-fno-pic -no-pie")):
                with self.subTest(body=body, flags=flags):
                    self.assertIn("math in vectors", self.build(body, *flags, polly=("-polly-process-unprofitable",)))
                    self.assertIn(f"1 calls ran '{name}' in vectors", self.counters())
                    self.counters("5", "-inf", "6", "1e300", "7", "nan")

    def test_a_call_under_a_condition_is_worth_its_vectors(self) -> None:
        for body in (
            f"double h = 0; {EACH} if (y[i] > 0) h -= x[i] * log2(y[i]); y[0] = h;",
            f"{EACH} y[i] = y[i] > 0 ? pow(y[i], x[i]) : 0;",
        ):
            self.assertIn("math in vectors", self.build(body, polly=("-polly-adaptive=true",)))
            self.assertIn("in vectors", self.counters())

    def test_a_sine_and_a_cosine_of_a_field_survive_llvms_vectorizer(self) -> None:
        body = "for (long i = 0; i < n / 2; i++) { float *in = (float *)x + 2 * i, *out = (float *)y + 2 * i;"
        body += "out[0] = cosf(in[1]) * in[0], out[1] = sinf(in[1]) * in[0]; }"
        for flags in ((), ("-polly-vector-math=false", "-polly-process-unprofitable")):
            self.assertIn("optimized", self.build(body, "-fno-math-errno", polly=flags))
            self.counters()

    def test_a_programs_own_sincos_is_a_call_like_any_other(self) -> None:
        self.write("own.c", "void sincos(double x, float *a, float *b) { *a = x, *b = -x; }")
        body = f"float a[2]; {EACH} {{ sincos(x[i], a + 1, a); y[i] = a[0] * a[1]; }} {EACH} y[i] += exp(x[i]);"
        source = self.write(
            "f.c",
            "double exp(double); void sincos(double, float *, float *);"
            f"void f(long n, double *x, double *y) {{ {body} }}",
        )
        said = self.call(
            POLLY_OPT, "-O3", "-polly", "-polly-report", "-S", self.emit_ir(source, "-std=c99", "-march=haswell")
        )
        self.assertIn("it calls 'sincos', which may have side effects", said.stderr)

    def test_a_sine_and_a_cosine_are_merged_where_llvm_merges_them(self) -> None:
        for flag, name in (("-fmath-errno", "cos"), ("-fno-math-errno", "sincos")):
            self.build(f"{EACH} y[i] = sin(x[i] / 4) + cos(x[i] / 4) * (i & 1);", flag)
            # Four times one of the few arguments at which `sin` and `sincos` differ.
            self.assertIn(f"1 calls ran '{name}' in vectors", self.counters("8", "0x1.ad1fb54442d18p+2"))

    def test_errno_is_that_of_the_last_call_that_fails(self) -> None:
        self.build(f"{EACH} y[i] = log(x[i]) + exp(x[i]);")
        for first, second in (("-1", "0"), ("0", "-1"), ("1e3", "-1"), ("-1", "1e3")):
            self.assertIn("ran 'exp' in vectors", self.counters("41", first, "42", second))
        self.counters("40", "0", "41", "-1", "42", "0")
        self.counters("40", "0", "41", "0", "42", "-1")

    def test_a_call_with_fixed_arguments_is_repeated_only_while_it_fails(self) -> None:
        counted = "#include <stdio.h>\nlong calls; double __real_tan(double);"
        counted += "double __wrap_tan(double x) { return calls++, __real_tan(x); }"
        counted += '__attribute__((destructor)) void end(void) { fprintf(stderr, "%ld of tan\\n", calls); }'
        self.write("counted.c", counted)
        self.build(f"double t = x[0]; {EACH} y[i] = tan(t) * log(x[i]);", "counted.c", "-Wl,--wrap=tan")
        self.assertRegex(self.counters(), r"(?m)^\d of tan")
        for place in ("7", "4002"):
            self.assertIn("ran 'log' in vectors", self.counters("0", "inf", place, "0"))

    def test_another_exp_is_called(self) -> None:
        # It agrees with the library on every probe.
        other = """#define _GNU_SOURCE\n#include <dlfcn.h>
        double exp(double x) { return x == 4.25 ? 7 : ((double (*)(double))dlsym(RTLD_NEXT, "exp"))(x); }"""
        self.call(CLANG, "-shared", "-fPIC", self.write("other.c", other), "-o", "other.so")
        for word, preloaded in (("-lm", "./other.so"), ("other.c", "")):
            self.build(f"{EACH} y[i] = exp(x[i]) + log(x[i]);", word)
            said = self.counters("9", "4.25", LD_PRELOAD=preloaded)
            self.assertIn(f"left 'exp' {UNKNOWN}", said)
            self.assertIn("ran 'log' in vectors", said)

    def test_the_original_runs_if_only_math_would_have_gained(self) -> None:
        self.build(f"{EACH} y[i] = exp(x[i]);")
        said = self.counters(UPWARD="1")
        self.assertIn("left 'exp' to the library, since the rounding mode was changed", said)
        self.assertIn("1 calls failed on: its math functions can run in vectors", said)
        self.build(f"{EACH} y[i] = exp(x[i]);", "-static")
        self.assertIn(UNKNOWN, self.counters())

    def test_contraction_in_the_back_end_changes_nothing(self) -> None:
        self.build(f"{EACH} y[i] = erf(x[i]) / tanhf(x[i]);", "-ffp-contract=fast")
        self.assertEqual(self.counters().count(" in vectors"), 2)

    def test_afn_needs_no_check(self) -> None:
        self.assertIn("math in vectors", self.build(f"{EACH} y[i] = exp(x[i]);", "-fapprox-func"))
        self.assertIn("fast version: 1 calls", self.counters())
        self.assertNotIn(b"gnu_get_libc_version", (self.folder / "new").read_bytes())

    def test_a_power_that_inlining_simplifies_is_llvms(self) -> None:
        helper = f"void g(long n, const double *x, double *y, double p) {{ {EACH} y[i] = pow(x[i], p); }}"
        # Bottom-up, the helper gets its fast version before it is inlined.
        self.build("g(n, x, y, 2); g(n / 2, x, y, 0.3);", "-mllvm", "-inline-threshold=9999", before=helper)
        self.assertRegex(self.counters(), "in g.*\\n  fast version: 1 calls.*\\n  original: 1 calls")

    def test_powers_whose_constants_come_late_keep_llvms_bits(self) -> None:
        head = "void g(long n, const double *x, double *y, const double *p, double base)"
        for value in (
            "pow(base, x[i])",
            "pow(x[i], *p)",
            "({ double s = 0; for (int k = 0; k < 4; k++) s += pow(x[i], k); s; })",
        ):
            helper = f"{head} {{ {EACH} y[i] = {value}; }}"
            self.build("double p = 2; g(n, x, y, &p, 32);", "-mllvm", "-inline-threshold=9999", before=helper)
            self.counters()

    def test_a_vector_library_gets_the_calls_that_llvm_gives_it(self) -> None:
        library = ["-fveclib=libmvec", "-fno-math-errno", "-lmvec"]
        # LLVM leaves a strict sum scalar.
        strict = f"double sum = 0; {EACH} sum += exp(x[i]); y[0] = sum;"
        self.assertIn("math in vectors (exp)", self.build(strict, *library))
        self.assertIn("ran 'exp' in vectors", self.counters())
        self.assertNotIn(b"_ZGV", (self.folder / "new").read_bytes())
        self.build(strict, *library, polly=("-polly-vector-math=false", "-polly-process-unprofitable"))
        self.assertIn("fast version: 1 calls", self.counters())
        self.assertNotIn(b"_ZGV", (self.folder / "new").read_bytes())
        rows = "for (long i = 0; i < 32; i++) for (long j = 0; j < n / 64 * 2 + 4; j++) y[j] += exp(x[i * 64 + j]);"
        said = self.build(rows, *library, polly=("-polly-process-unprofitable",))
        self.assertIn("math in vectors (the vector library)", said)
        self.assertIn("fast version: 1 calls", self.counters())

    def test_calls_that_llvm_takes_out_of_the_nest_are_no_gain(self) -> None:
        body = (
            "for (int p = 0; p < n / 32; p++) for (int i = 0; i < 32; i++)"
            "((float *)y)[p * 32 + i] = ((float *)x)[p * 32 + i] * p * powf(10000, i / 64.0f);"
        )
        self.assertNotIn("optimized:", self.build(body, "-fveclib=libmvec", "-fno-math-errno", "-lmvec"))
        self.counters()

    def test_a_module_has_each_function_once(self) -> None:
        functions = "".join(f"void f{k}(long n, double *x) {{ {EACH} x[i] = exp(x[i] + {k}); }}" for k in range(3))
        code = self.emit_ir(self.write("many.c", "double exp(double);" + functions), "-march=haswell")
        optimized = self.call(POLLY_OPT, "-O3", "-polly", "-S", code).stdout
        self.assertEqual(optimized.count("define internal fastcc { <8 x double>, i64, i64 }"), 1)
        self.assertEqual(optimized.count("define internal fastcc i1"), 3)


if __name__ == "__main__":
    unittest.main()
