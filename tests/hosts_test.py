"""The release archive, unpacked elsewhere, in each kind of host."""

import json
import os
import re
import shutil
import tarfile
import tempfile
import unittest
from pathlib import Path
from typing import ClassVar

from cases import LLVM_BIN, Build, check_call, compile_support, find_cases
from harness import CLANG, INPUTS, KERNELS, POLLY_OPT, ROOT, Finished, ToolTest, fast_runs

SOURCES = [INPUTS / "nests.c", INPUTS / "driver.c"]
COUNTED = "-polly-count-fast-runs -polly-only-func=^product$"
WATCHED = "-polly-codegen-perf-monitoring"
CHOICES = """
#define NEST { for (long j = 0; j < n; j++) for (long i = 0; i < n; i++) a[i * n + j] *= 2; }
void plain(long n, double *a) NEST
__attribute__((annotate("polly"))) void wanted(long n, double *a) NEST
__attribute__((annotate("no-polly"))) void unwanted(long n, double *a) NEST
__attribute__((optnone, noinline)) void untouched(long n, double *a) NEST
void inlines_unwanted(long n, double *a) { unwanted(n, a); }
"""
MIXED_PROJECT = """
cmake_minimum_required(VERSION 3.18)
project(Mixed C CXX ASM)
add_executable(program nests.c driver.c part.cpp part.S)
target_compile_options(program PRIVATE -O3 -Werror "SHELL:-mllvm -polly" "SHELL:-mllvm -polly-parallel"
  "SHELL:-mllvm -polly-count-fast-runs" "SHELL:-mllvm -polly-only-func=product")
"""


def through_llvm(flags: str) -> list[str]:
    return [word for flag in flags.split() for word in ("-mllvm", flag)]


class ReleaseTest(ToolTest):
    release: ClassVar[Path]
    plugin: ClassVar[Path]
    polly_clang: ClassVar[Path]

    @classmethod
    def setUpClass(cls) -> None:
        cls.release = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        with tarfile.open(ROOT / "polly.tar.gz") as archive:
            archive.extractall(cls.release)
        cls.plugin, cls.polly_clang = cls.release / "lib/PollyPlugin.so", cls.release / "bin/polly-clang"

    def expect_fast_product(self, program: str = "./program") -> None:
        done = self.call(program)
        self.call(CLANG, *SOURCES, "-lm", "-o", "plain")
        self.assertEqual((done.stdout, fast_runs(done)), (self.call("./plain").stdout, 1))

    def need(self, front_end: str | Path) -> None:
        if not shutil.which(front_end) and not os.environ.get("POLLY_REQUIRE_FRONT_ENDS"):
            self.skipTest(f"{front_end} is not installed")

    def test_the_tools_run_the_main_job(self) -> None:
        done = self.call(
            self.release / "bin/polly-jit", "matmul", "--size=499", "--compare", "--remarks", "--cl_opts=-polly"
        )
        self.assertRegex(done.stdout + done.stderr, "(?s)(?=.*packed)(?=.*are identical)")
        self.assertIn("MIT License", (self.release / "share/licenses/polly/isl.txt").read_text())

    def test_polly_clang_with_each_kind_of_link(self) -> None:
        for kind in map(str.split, ["", "-flto", "-flto=thin", "-flto=thin -fuse-ld=lld"]):
            with self.subTest(kind):
                self.call(self.polly_clang, "-O3", *kind, *through_llvm(f"-polly {COUNTED}"), "-c", *SOURCES)
                self.call(CLANG, "-O3", *kind, "nests.o", "driver.o", "-lm", "-o", "program")
                self.expect_fast_product()
                self.call(self.polly_clang, "-Werror", *kind, *through_llvm(COUNTED), "nests.o", "driver.o", "-lm")
                self.expect_fast_product("./a.out")

    def test_a_thin_link_sees_through_a_helper_of_another_file(self) -> None:
        dot = "double dot(long n, const double *x, const double *y)"
        self.write("dot.c", f"{dot} {{ double s = 0; for (long k = 0; k < n; k++) s += x[k] * y[k * n]; return s; }}")
        nest = "for (long i = 0; i < n; i++) for (long j = 0; j < n; j++) c[i * n + j] = dot(n, a + i * n, b + j);"
        self.write("outer.c", f"{dot};\nvoid outer(long n, double *c, double *a, double *b) {{ {nest} }}")
        flags = ["-O3", "-flto=thin", "-fuse-ld=lld", "-fPIC", "-shared", f"-Wl,--load-pass-plugin={self.plugin}"]
        said = self.call("env", "POLLY_FLAGS=-polly-report", CLANG, *flags, "dot.c", "outer.c").stderr
        self.assertRegex(said, "in outer.*: optimized: .*kernel")

    def test_a_link_optimizes_nothing_twice(self) -> None:
        self.call(self.polly_clang, "-O3", "-flto=thin", "-mllvm", "-polly", "-c", SOURCES[0])
        for pipeline in ("thinlto<O3>", "lto<O3>"):
            flags = [f"-passes={pipeline}", "-polly", "-polly-report"]
            said = self.call(self.release / "bin/polly-opt", *flags, "nests.o", "-o", "linked.bc").stderr
            self.assertNotRegex(said, "in (product|columns|stencil).*: optimized")

    def test_polly_clang_as_cc_and_cxx_under_cmake_and_make(self) -> None:
        for source in SOURCES:
            shutil.copy(source, self.folder)
        self.write("CMakeLists.txt", MIXED_PROJECT)
        self.write("part.cpp", "#include <string>\nstd::string Text(99, 'x');\n")
        self.write("part.S", '#define SEVEN 7\n.data\n.long SEVEN\n.section .note.GNU-stack,"",%progbits\n')
        for number, cxx in enumerate((self.polly_clang, self.release / "bin/polly-clang++")):
            self.call("cmake", "-B", f"build{number}", CC=str(self.polly_clang), CXX=str(cxx))
            self.call("make", "-C", f"build{number}")
            self.expect_fast_product(f"build{number}/program")
            self.assertIn("libomp", self.call("ldd", f"build{number}/program").stdout)

    def test_functions_opt_in_and_out(self) -> None:
        def optimized(*flags: str) -> set[str]:
            code = self.call(self.polly_clang, "-O3", *flags, "-S", "-emit-llvm", "-o-", self.write("c.c", CHOICES))
            return set(re.findall(r"^define .*@(\w+)\.polly\.fast", code.stdout, re.MULTILINE))

        self.assertEqual(optimized(), {"wanted"})
        self.assertEqual(optimized("-mllvm", "-polly"), {"plain", "wanted"})

    def test_polly_clang_reports_in_the_terms_of_the_source(self) -> None:
        said = self.call(self.polly_clang, "-O3", *through_llvm("-polly -polly-report"), "-c", SOURCES[0]).stderr
        self.assertRegex(said, r"(?s)nests.c:6:3: in product: optimized.*'a' does not overlap 'c'")

    def test_the_same_input_gives_the_same_bytes_in_every_host(self) -> None:
        plugin = self.call(CLANG, "-O3", f"-fpass-plugin={self.plugin}", "-S", "-o-", SOURCES[0]).stdout
        for noise in ("0", "165"):
            own = self.call(self.polly_clang, "-O3", "-mllvm", "-polly", "-S", "-o-", SOURCES[0], MALLOC_PERTURB_=noise)
            self.assertEqual(own.stdout, plugin)

    def test_the_plugin_in_clang_and_opt(self) -> None:
        self.call(CLANG, "-O3", f"-fpass-plugin={self.plugin}", *SOURCES, "-lm", "-o", "program", POLLY_FLAGS=COUNTED)
        self.expect_fast_product()
        opt = [LLVM_BIN / "opt", f"-load-pass-plugin={self.plugin}", "-O3", self.emit_ir(SOURCES[0]), "-o", "new.bc"]
        self.call(*map(str, opt), POLLY_FLAGS=COUNTED)
        self.call(CLANG, "new.bc", SOURCES[1], "-lm", "-o", "program")
        self.expect_fast_product()
        self.assertIn(
            "did you mean '-polly-parallel'", self.call(*map(str, opt), status=1, POLLY_FLAGS="-polly-paralel").stderr
        )

    def test_the_plugin_tells_a_host_of_another_version(self) -> None:
        host = "#include <dlfcn.h>\nvoid LLVMGetVersion(int *a, int *b, int *c) { *a = 17, *b = *c = 0; }\n"
        host += (
            "struct Info { int version; void *rest[3]; };\nint main(int n, char **v) { return ((struct Info (*)(void))"
        )
        host += 'dlsym(dlopen(v[1], RTLD_NOW), "llvmGetPassPluginInfo"))().version; }'
        self.call(CLANG, "-rdynamic", self.write("host.c", host), "-o", "host")
        self.assertRegex(self.call("./host", self.plugin).stderr, r"for LLVM 22\.\d, and its host has LLVM 17\.0")

    def compare_with_plugin(self, compiler: list[str | Path], loading: list[str], flags: str) -> Finished:
        self.call(*compiler, "-o", "plain", RUSTC_BOOTSTRAP="1")
        self.call(*compiler, *loading, "-o", "program", RUSTC_BOOTSTRAP="1", POLLY_FLAGS=flags)
        done = self.call("./program", OMP_NUM_THREADS="2")
        self.assertEqual(done.stdout, self.call("./plain").stdout)
        self.assertRegex(done.stderr, "fast version: 1 calls")
        return done

    def test_the_plugin_in_flang(self) -> None:
        self.need(LLVM_BIN / "flang")
        compiler: list[str | Path] = [LLVM_BIN / "flang", "-O3", INPUTS / "product.f90"]
        self.compare_with_plugin(compiler, [f"-fpass-plugin={self.plugin}"], f"{WATCHED} -polly-only-func=multiply")

    def test_the_plugin_in_rustc_on_two_threads(self) -> None:
        self.need("rustc")
        loading = [f"-Zllvm-plugins={self.plugin}", "-lomp", f"-L{LLVM_BIN.parent}/lib"]
        done = self.compare_with_plugin(["rustc", "-O", INPUTS / "product.rs"], loading, f"{WATCHED} -polly-parallel")
        self.assertIn("threads 2", done.stderr)

    def test_a_cmake_host(self) -> None:
        self.call("cmake", "-S", ROOT / "examples/host", "-B", "build", f"-DCMAKE_PREFIX_PATH={self.release}")
        self.call("cmake", "--build", "build")
        program = self.emit_ir(ROOT / "examples/host/product.c")
        self.assertEqual(fast_runs(self.call("build/host", "-polly", "-polly-count-fast-runs", program)), 1)

    def test_a_c_host_with_its_own_isl_through_pkg_config(self) -> None:
        found = self.call("pkg-config", "--cflags", "--libs", "polly", PKG_CONFIG_PATH=f"{self.release}/lib/pkgconfig")
        own_isl = ["-Wl,--whole-archive", "-l:libisl.a", "-Wl,--no-whole-archive", "-lgmp"]
        self.call(CLANG, "-fuse-ld=lld", INPUTS / "c_host.c", *own_isl, *found.stdout.split(), "-o", "host")
        report = json.loads(self.call("./host", self.emit_ir(SOURCES[0]), f"-O2 {COUNTED}").stdout)
        self.assertEqual([nest["function"] for nest in report["nests"] if nest["verdict"] == "optimized"], ["product"])
        self.call(CLANG, "optimized.ll", SOURCES[1], "-lm", "-o", "program")
        self.expect_fast_product()
        self.assertIn("is not numbers from 1", self.call("./host", "nests.ll", "-polly-tile-sizes=0", status=1).stdout)


class PoolTest(ToolTest):
    def test_a_host_supplies_threads_and_memory(self) -> None:
        flags = ["-O3", "-polly", "-polly-parallel", "-polly-host-parallel-for=parallel_for"]
        flags += ["-polly-host-worker-count=worker_count", "-polly-host-allocate=allocate", "-polly-host-free=release"]
        self.call(POLLY_OPT, *flags, self.emit_ir(INPUTS / "own_pool_product.c"), "-o", "product.bc")
        self.call(CLANG, "-c", "product.bc")
        needed = self.call(LLVM_BIN / "llvm-nm", "-uj", "product.o").stdout
        self.assertNotRegex(needed, "omp|OMP|kmpc|malloc")
        self.call(CLANG, "-pthread", INPUTS / "own_pool.c", "product.o")
        for workers, has_memory, tasks in ((1, 1, 0), (2, 1, 2), (7, 1, 7), (2, 0, 0)):
            printed = self.call("./a.out", "300", str(workers), str(has_memory)).stdout
            self.assertIn(f"right, {tasks} tasks, 1 allocations, {has_memory} releases", printed)


class XlaTest(ToolTest):
    def test_real_kernels_through_their_call_frame(self) -> None:
        cases = find_cases(KERNELS, ["xla/"])
        option_sets = ["-polly,-polly-count-fast-runs", "", "-polly-tile-sizes=16:64,-polly-count-fast-runs,-polly"]
        self.call(ROOT / "tests/xla_host", self.folder, *option_sets, "--", *(case.source for case in cases))
        support = compile_support(KERNELS, self.folder)
        ran_fast = []
        for case in cases:
            build, names = Build(case, self.folder, support), [f"{number}-{case.source.stem}" for number in (1, 2, 3)]
            for name in names:
                build.link(name)
                needed = check_call([LLVM_BIN / "llvm-nm", "-uj", self.folder / f"{name}.o"]).stdout.split()
                self.assertEqual([s for s in needed if not re.fullmatch(r"mem\w+|malloc|free|(exp|sqrt)f?", s)], [])
            expected = build.run(names[1], 0, 1, record=True)
            self.assertEqual(expected.fast_runs, 0)
            build.compare(names[2], 0, 1, expected)
            ran_fast += [case.source.stem] * (build.compare(names[0], 0, 1, expected).fast_runs > 0)
        self.assertLessEqual({"column_sum", "conv_i32", "dot_i64", "cumsum", "pairwise_distances"}, set(ran_fast))


if __name__ == "__main__":
    unittest.main()
