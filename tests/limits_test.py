"""Inputs at and past the stated limits, and the hardest kernels, all on a stack of 512 KB."""

import json
import unittest
from pathlib import Path

from harness import CLANG, KERNELS, POLLY_OPT, ToolTest

NEST = "for (long j = 0; j < n; j++) for (long i = 0; i < n; i++)"
ROW = "for (long j = 0; j < 500; j++)"


def function(body: str, parameters: str = "") -> str:
    return f"void unknown(void);\nvoid f(long n, double *restrict a{parameters}) {{ {body} }}\n"


def deep(count: int) -> str:
    loops = "".join(f"for (long i{d} = 0; i{d} < n; i{d}++) " for d in range(count))
    return function(f"{loops} a[{'+'.join(f'i{d}' for d in range(count))}] += 1;")


def interlocked(count: int) -> str:
    """Each bound is the tighter of two, so projections square the number of constraints."""
    loops = "for (long i0 = 0; i0 < n; i0++) for (long i1 = 0; i1 < n; i1++)"
    for d in range(2, count):
        first = f"__builtin_elementwise_max(i{d - 1}, i{d - 2} + 1)"
        loops += f"for (long i{d} = {first}; i{d} < __builtin_elementwise_min(i{d - 1} + n, i{d - 2} + m); i{d}++)"
    return function(f"{loops} a[i0] += b[i{count - 1}];", ", long m, double *b")


def statements(count: int) -> str:
    return function(NEST + "{" + "".join(f"a[(i * n + j) * 64 + {s}] += {s + 1};" for s in range(count)) + "}")


def arrays(count: int) -> str:
    names = [f"b{number}" for number in range(count - 1)]
    terms = "+".join(f"{name}[i]" for name in names)
    return function(f"{NEST} a[i * n + j] = {terms};", "".join(f", double *{name}" for name in names))


def bounds(count: int) -> str:
    tests = "".join(f"if (i < p{number}) a[(i * n + j) * 16 + {number}] = 1;" for number in range(count - 1))
    return function(f"{NEST} {{ {tests} }}", "".join(f", long p{number}" for number in range(count - 1)))


def expression(count: int) -> str:
    return function(f"{NEST} {{ double x = a[i * n + j]; {'x = x * x;' * (count - 4)} a[i * n + j] = x; }}")


def index(count: int) -> str:
    return function(f"{NEST} {{ long x = j; {'x = (x ^ i) * 3;' * count} a[x & 7] += 1; }}")


def lengths(count: int) -> str:
    """Each store runs only from its own size on."""
    return function(NEST + "{" + "".join(f"if (i > {s}) a[(i - {s}) * n + j] += 1;" for s in range(count)) + "}")


def remainder(count: int) -> str:
    return function(f"for (long i = 0; i < n; i++) for (long j = 0; j < i % {count}; j++) a[j * n + i] += 1;")


def regions(count: int) -> str:
    return function(f"{NEST} a[i * n + j] *= 2; unknown();" * count)


class LimitsTest(ToolTest):
    def refusals(self, source: Path) -> str:
        name = self.emit_ir(source, f"-I{KERNELS}")
        flags = ["-O3", "-polly", "-polly-process-unprofitable", "-polly-report-json=report.json", "-disable-output"]
        self.call("bash", "-c", 'ulimit -s 512 && exec "$@"', "bash", POLLY_OPT, *flags, name)
        nests = json.loads(self.read("report.json"))["nests"]
        self.assertTrue(nests)
        return "\n".join(obstacle["message"] for nest in nests for obstacle in nest["obstacles"])

    def test_each_limit_is_named_past_it_and_not_before(self) -> None:
        for write, limit, words in [
            (deep, 10, "loops deep"),
            (arrays, 128, "arrays"),
            (bounds, 14, "run-time bounds"),
            (remainder, 128, "iterations at once"),
            (regions, 64, "regions"),
        ]:
            with self.subTest(words):
                self.assertNotIn("more than", self.refusals(self.write("at.c", write(limit))))
                self.assertIn(f"more than {limit} {words}", self.refusals(self.write("past.c", write(limit + 1))))

    def test_a_body_may_have_any_number_of_stores(self) -> None:
        self.assertEqual(self.refusals(self.write("large.c", statements(60))), "")

    def test_a_plan_may_not_multiply_the_code(self) -> None:
        planes = "".join(f"a[({k} * n + i) * n + j] = a[({k + 1} * n + i) * n + j - 1] / 3;" for k in range(100))
        source = function(f"for (long i = 0; i < n; i++) for (long j = 1; j < n; j++) {{ {planes} }}")
        # Four lanes fit once the nest is not unrolled, and eight do not.
        for element, verdict in (("double", "optimized: vectors of 4\n"), ("float", "fast version would have more")):
            name = self.emit_ir(self.write("p.c", source.replace("double", element)), "-march=znver3")
            self.assertIn(
                verdict, self.call(POLLY_OPT, "-O3", "-polly", "-polly-report", name, "-disable-output").stderr
            )

    def test_deep_expressions_keep_the_stack_small(self) -> None:
        self.assertEqual(self.refusals(self.write("at.c", expression(160))), "")
        self.assertIn("more than 160 operations deep", self.refusals(self.write("past.c", expression(2000))))
        self.assertIn("more than 16000 instructions", self.refusals(self.write("long.c", expression(17000))))
        self.assertIn("operations deep", self.refusals(self.write("index.c", index(1000))))

    def test_a_guard_does_not_double_with_each_access(self) -> None:
        source = self.emit_ir(self.write("lengths.c", lengths(30)))
        model = self.call(POLLY_OPT, "-polly-canonicalize", "-polly-scops", "-analyze", source).stdout
        self.assertIn("assumes: the size of", model)
        self.assertLess(len(model), 1 << 20)

    def test_large_isl_operations_use_up_the_budget(self) -> None:
        self.assertIn("budget for dependences ran out", self.refusals(self.write("deep.c", interlocked(10))))

    def test_the_inner_nests_of_a_function_share_a_budget(self) -> None:
        def verdicts(depth: int) -> str:
            loops = "".join(f"for (long i{d + 1} = 0; i{d + 1} < i{d}; i{d + 1}++) " for d in range(depth))
            body = f"long i0 = n; {loops} a[i{depth} * n + i1] += a[i{depth - 1} * n + i{depth}];"
            return self.refusals(self.write("triangles.c", function(body)))

        self.assertEqual(verdicts(5), "")
        # Those of ten loops, and so on down to five.
        self.assertGreaterEqual(verdicts(10).count("ran out"), 6)

    def test_a_constant_past_64_bits_is_named(self) -> None:
        nest = "for (long i = 0; i < n; i++) for (long j = 0; j < n; j++)"
        body = f"{nest} if (i == j * 4000000000 && j >= k * 4000000000) a[j] += 1;"
        wide = function(f"for (long k = 0; k < n; k++) {body}".replace("long ", "int "))
        self.assertIn("64 bits", self.refusals(self.write("wide.c", wide.replace("long n", "int n"))))

    def test_no_new_function_has_a_frame_above_16_kilobytes(self) -> None:
        locals_ = "".join(
            f"{{ double t[500]; {ROW} t[j] = a[j * n + i]; {ROW} a[j * n + i] = t[499 - j]; }}" for _ in range(8)
        )
        many = self.write("many.c", function(f"for (long i = 0; i < n; i++) {{ {locals_} }}"))
        frames = []
        for source in [many, *(KERNELS / "classic" / f"{name}.c" for name in ("3mm", "lu", "adi", "correlation"))]:
            flags = ["-O3", "-polly", "-polly-process-unprofitable", "-polly-parallel"]
            self.call(POLLY_OPT, *flags, self.emit_ir(source, f"-I{KERNELS}", "-march=native"), "-o", "new.bc")
            self.call(CLANG, "-O2", "-Xclang", "-disable-llvm-passes", "-fstack-usage", "-c", "new.bc")
            frames += [line.split("\t") for line in self.read("new.su").splitlines() if ".polly." in line]
        self.assertGreater(len(frames), 10)
        # Up to 14 KB of scratch memory come on top of a dynamic frame.
        for name, size, kind in frames:
            self.assertLessEqual(int(size), 2048 if kind == "dynamic" else 16384, name)

    def test_a_budget_may_run_out_while_a_stencil_is_skewed(self) -> None:
        name = self.emit_ir(KERNELS / "classic/jacobi_2d.c", f"-I{KERNELS}")
        for budget in (2**power for power in range(6, 14)):
            flags = ["-passes=polly", "-polly-report", f"-polly-schedule-computeout={budget}"]
            self.assertIn("budget for scheduling ran out", self.call(POLLY_OPT, *flags, name, "-o", "new.bc").stderr)

    def test_the_hardest_kernels_compile(self) -> None:
        for source in [*KERNELS.glob("stress/*.c"), KERNELS / "classic/lu.c", KERNELS / "classic/heat_3d.c"]:
            with self.subTest(source.name):
                self.assertNotIn("bug", self.refusals(source))


if __name__ == "__main__":
    unittest.main()
