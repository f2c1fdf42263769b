"""What is around a nest: libraries that are absent or shadowed, attributes, pragmas, targets and the host's errors."""

import re
import unittest
from pathlib import Path

from cases import LLVM_BIN
from harness import CLANG, INPUTS, POLLY_OPT, ROOT, Finished, ToolTest

PLUGIN = ROOT / "tools/PollyPlugin.so"
STANDALONE = INPUTS / "standalone"
OPENMP = [f"-L{LLVM_BIN.parent}/lib", f"-Wl,-rpath,{LLVM_BIN.parent}/lib", "-lomp"]
WATCHED = "-polly-codegen-perf-monitoring"
COUNTED = "-polly-count-fast-runs"

PRODUCT = """
BEFORE
ATTRIBUTES void product(long n, const double *a, const double *b, double *c) AFTER {
  OUTER for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      START;
      INNER for (long k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
}
"""
CHECKER = """
#include <stdio.h>
#define N 150
static double a[N * N], b[N * N], c[N * N];
extern long polly_fast_runs;
void product(long n, const double *a, const double *b, double *c);
int main(void) {
  for (int i = 0; i < N * N; i++) a[i] = i % 7, b[i] = i % 5;
  BEGIN;
  product(N, a, b, c);
  END;
  for (int i = 0; i < N * N; i++) {
    double sum = 0;
    for (int k = 0; k < N; k++) sum += a[i / N * N + k] * b[k * N + i % N];
    if (c[i] != sum) return 1;
  }
  printf("fast runs: %ld\\n", polly_fast_runs);
}
"""
WORK = "static void *work(void *none) { product(N, a, b, c); return none; }\n"
ON_SMALLEST_STACK = """
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  if (pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN)) return 2;
  pthread_create(&thread, &attributes, work, 0);
  pthread_join(thread, 0)"""


def product(**parts: str) -> str:
    names = "BEFORE|ATTRIBUTES|AFTER|OUTER|START|INNER"
    return re.sub(rf"\b({names})\b", lambda name: parts.get(name[0].lower(), ""), PRODUCT)


class SurroundingsTest(ToolTest):
    def clang(self, *arguments: str | Path, flags: str = "", status: int = 0) -> Finished:
        return self.call(CLANG, "-O3", "-w", f"-fpass-plugin={PLUGIN}", *arguments, POLLY_FLAGS=flags, status=status)

    def code_for(self, source: str, *options: str, flags: str = "") -> tuple[str, str]:
        """The generated functions, as IR, and the report."""
        done = self.clang(
            *options, "-S", "-emit-llvm", "-o-", self.write("p.c", source), flags=flags + " -polly-report"
        )
        self.write("p.ll", done.stdout)
        return "".join(re.findall(r"(?ms)^define [^\n]*\.polly\..*?^}", done.stdout)), done.stderr

    def run_checked(self, source: str, *options: str, flags: str = "", main: str = "", link: str = "") -> Finished:
        self.clang(*options, "-c", self.write("p.c", source), flags=f"{flags} {COUNTED}")
        self.write("main.c", main or CHECKER.replace("BEGIN", "").replace("END", ""))
        self.call(CLANG, "-w", "main.c", "p.o", *link.split(), *OPENMP, "-o", "program")
        return self.call("./program", OMP_NUM_THREADS="2")

    def undefined(self) -> set[str]:
        return set(self.call(LLVM_BIN / "llvm-nm", "-uj", "p.o").stdout.split())

    def test_a_program_without_a_library(self) -> None:
        options = ["-ffreestanding", "-nostdlib", "-static", str(STANDALONE / "freestanding_link.c")]
        self.assertRegex(self.clang(*options, flags="-polly-report").stderr, r"optimized.*no heap \(there may be no C")
        self.call("./a.out")

    def test_locals_between_nests_under_address_sanitizer(self) -> None:
        self.clang("-fsanitize=address", STANDALONE / "local_between_nests.c", flags=WATCHED)
        done = self.call("./a.out")
        self.assertEqual(done.stdout, "done 100\n")
        self.assertIn("fast version: 1 calls", done.stderr)

    def test_stubs_of_openmp_and_a_second_runtime(self) -> None:
        for linkage in ("", "static"):
            for backend, libraries in [("LLVM", OPENMP), ("LLVM", ["-l:libgomp.so.1", *OPENMP]), ("GNU", OPENMP)]:
                with self.subTest(linkage=linkage, backend=backend, libraries=libraries):
                    flags = f"-polly-parallel -polly-omp-backend={backend} -polly-only-func=square -polly-report"
                    source = STANDALONE / "openmp_stubs.c"
                    self.assertIn("threads", self.clang(f"-DLINKAGE={linkage}", source, *libraries, flags=flags).stderr)
                    self.assertEqual(self.call("./a.out", OMP_NUM_THREADS="3").stdout, "300\n")

    def test_threads_use_none_of_the_queries_of_openmp(self) -> None:
        self.assertEqual(self.run_checked(product(), flags="-polly-parallel").stdout, "fast runs: 1\n")
        self.assertEqual([name for name in self.undefined() if name.startswith("omp_")], [])
        own = "static int __kmpc_fork_call; int *keep(void) { return &__kmpc_fork_call; }"
        self.assertIn("no threads (the module has", self.code_for(product(before=own), flags="-polly-parallel")[1])

    def test_a_signal_handler_allocates_nothing(self) -> None:
        source = (STANDALONE / "product_in_signal_handler.c").read_text().replace("ticks < 2000", "ticks < 200")
        for size in ("32", "40"):
            self.clang(
                self.write("tick.c", source.replace("N = 32", f"N = {size}")),
                flags=f"{WATCHED} -polly-process-unprofitable",
            )
            done = self.call("timeout", "60", "./a.out")
            self.assertEqual(done.stdout, "done\n")
            self.assertRegex(done.stderr, "fast version: [1-9]")

    def test_where_no_allocator_may_be_called_the_fast_version_still_runs(self) -> None:
        for source, options, flags in [
            (product(), "", "-polly-scratch=stack"),
            (product(), "", "-polly-scratch=stack -polly-parallel"),
            (product(), "", "-polly-scratch=none"),
            (product(), "-ffreestanding", ""),
            (product(before="static int munmap; int *keep(void) { return &munmap; }"), "", ""),
            (product(before="static char malloc[9]; char *keep(void) { return malloc; }"), "", "-polly-scratch=heap"),
            (product(before="static void free(int *p) { ++*p; } void *keep(void) { return free; }"), "", ""),
        ]:
            with self.subTest(source=source[:40], options=options, flags=flags):
                self.assertEqual(self.run_checked(source, *options.split(), flags=flags).stdout, "fast runs: 1\n")
                self.assertFalse({"malloc", "free"} & self.undefined())

    def test_a_handler_in_another_module_may_interrupt_malloc(self) -> None:
        sources = [STANDALONE / f"product_for_handler_elsewhere{part}.c" for part in ("", ".main")]
        self.clang(*sources, "-pthread", flags=WATCHED)
        done = self.call("timeout", "60", "./a.out")
        self.assertEqual(done.stdout, "done\n")
        self.assertRegex(done.stderr, "fast version: [1-9]")

    def test_a_thread_with_the_smallest_stack(self) -> None:
        self.clang(STANDALONE / "product_on_minimal_stack.c", "-pthread", "-march=native", flags=COUNTED)
        self.assertEqual(self.call("./a.out").stdout, "done 48\n")
        main = CHECKER.replace("BEGIN;\n  product(N, a, b, c);\n  END", ON_SMALLEST_STACK).replace(
            "int main", "#include <limits.h>\n#include <pthread.h>\n" + WORK + "int main"
        )
        self.assertEqual(self.run_checked(product(), "-march=native", main=main).stdout, "fast runs: 1\n")

    def test_frames_stay_small(self) -> None:
        for element, most in [("double", 2560), ("_Complex double", 5120)]:
            source = self.write("p.c", product().replace("double", element))
            self.clang("-c", "-march=znver4", "-fstack-usage", source)
            # Functions of one name, such as the tiles of two widths, do not call each other.
            frames: dict[str, int] = {}
            for name, size in re.findall(r"\.polly\.([a-z]+)\S*\t(\d+)\t", self.read("p.su")):
                frames[name] = max(frames.get(name, 0), int(size))
            self.assertTrue(frames)
            self.assertLess(sum(frames.values()), most)

    def test_the_original_runs_while_exceptions_trap(self) -> None:
        source = (STANDALONE / "product_with_trapping_exceptions.c").read_text()
        for text, counter in [(source, "fast version: 0"), (source.replace("feenableexcept", ""), "fast version: 1")]:
            self.clang(self.write("p.c", text), "-lm", flags=WATCHED)
            done = self.call("./a.out")
            self.assertEqual(done.stdout, "done inf 202\n")
            self.assertIn(counter, done.stderr)

    def test_more_statements_than_a_plan_holds(self) -> None:
        report = self.clang("-c", STANDALONE / "many_scratch_rows.c", flags="-polly-report").stderr
        self.assertIn("more than 64 statements", report)

    def test_blocks_are_mapped_once_and_never_shared(self) -> None:
        wrapped = "-Wl,--wrap=mmap64,--wrap=malloc -pthread"
        done = self.run_checked(product(), main=(INPUTS / "many_products.c").read_text(), link=wrapped)
        runs, maps, mallocs = map(int, done.stdout.split())
        self.assertEqual((runs, mallocs), (8 * 20, 0))
        self.assertIn(maps, range(1, 17))

    def test_the_heap_serves_where_there_is_no_mmap(self) -> None:
        self.clang("-c", self.write("p.c", product()), flags=COUNTED)
        self.call(LLVM_BIN / "llvm-objcopy", "--redefine-sym=mmap64=absent", "p.o")
        self.call(CLANG, "-w", self.write("main.c", CHECKER.replace("BEGIN", "").replace("END", "")), "p.o")
        self.assertEqual(self.call("./a.out").stdout, "fast runs: 1\n")

    def test_a_variable_called_mmap_in_another_module(self) -> None:
        main = "char mmap[256];" + CHECKER.replace("BEGIN", "").replace("END", "")
        self.assertEqual(self.run_checked(product(), main=main).stdout, "fast runs: 1\n")

    def test_atomics_need_no_library(self) -> None:
        for option in ("-fhosted", "-ffreestanding"):
            self.clang("--target=aarch64-linux-gnu", "-moutline-atomics", option, "-c", self.write("p.c", product()))
            self.assertLessEqual(
                self.undefined(), {"malloc", "free", "mmap64", "munmap", "__errno_location", "memset", "memcpy"}
            )

    def test_a_real_time_function_and_its_callees_allocate_nothing(self) -> None:
        caller = "void audio(long n, double *a, double *c) [[clang::nonblocking]] { product(n, a, a, c); }"
        for source in (
            product(after="[[clang::nonblocking]]"),
            product(attributes="__attribute__((noinline))") + caller,
        ):
            code, report = self.code_for(source, "-std=c23", "-fsanitize=realtime", flags="-polly-parallel")
            self.assertRegex(report, r"optimized.*no threads \(a real-time function\), no heap")
            self.assertNotRegex(code, "@malloc|kmpc")

    def test_a_failed_allocation_keeps_errno(self) -> None:
        for function, failure, flags in [("malloc", 0, "-polly-scratch=heap"), ("mmap64", -1, "")]:
            failing = f"#include <errno.h>\nlong __wrap_{function}(void) {{ errno = ENOMEM; return {failure}; }}\n"
            main = failing + CHECKER.replace("BEGIN", "errno = EDOM").replace("END", "if (errno != EDOM) return 2")
            done = self.run_checked(product(), flags=flags, main=main, link=f"-Wl,--wrap={function}")
            self.assertEqual(done.stdout, "fast runs: 0\n")

    def test_generated_functions_inherit_attributes_and_lines(self) -> None:
        hardening = ["-fstack-protector-strong", "-mspeculative-load-hardening", "-mno-implicit-float"]
        for options, wanted in [
            (hardening, ["sspstrong", "speculative_load_hardening", "noimplicitfloat"]),
            (["-fsanitize=safe-stack"], ["safestack"]),
            (["--target=aarch64-linux-gnu", "-ffixed-x18", "-fsanitize=shadow-call-stack"], ["shadowcallstack"]),
        ]:
            code, _ = self.code_for(product(), "-g", *options, flags="-polly-parallel -polly-process-unprofitable")
            heads = re.findall(r"(?m)^define .* (#\d+) .*$", code)
            self.assertEqual(len(re.findall(r"(?m)^define .*!dbg", code)), len(heads))
            self.assertTrue(heads)
            for group in heads:
                listed = re.search(rf"(?m)^attributes {group} = .*", self.read("p.ll"))
                self.assertLessEqual(set(wanted), set(listed[0].split() if listed else []))
        self.clang("-g", "-c", "p.c")
        listing = self.call(LLVM_BIN / "llvm-objdump", "-dl", "--no-show-raw-insn", "p.o").stdout
        self.assertRegex(listing, r"(?s)<product\.polly\.tile>:(?:(?!\n\n).)*p\.c:7\b")

    def test_no_implicit_float_brings_no_vectors(self) -> None:
        code, report = self.code_for(product(), "-mno-implicit-float", flags="-polly-process-unprofitable")
        self.assertIn("no vectors (the attribute noimplicitfloat)", report)
        self.assertNotRegex(code, r"<\d+ x ")

    def test_a_pointer_that_threads_get_is_captured(self) -> None:
        self.code_for(product().replace("double *c", "double *c __attribute__((noescape))"), flags="-polly-parallel")
        self.assertNotRegex(self.read("p.ll"), r"define .*@product\(.*captures\(none\)")

    def test_pragmas_are_honoured_and_reported(self) -> None:
        vectors, products = r"<\d+ x double>", r"(?s)fmuladd((?!^polly\.|^}).)*fmuladd"
        plain, _ = self.code_for(product())
        self.assertTrue(re.search(vectors, plain) and re.search(products, plain, re.MULTILINE))
        for place in ("inner", "outer"):
            report = self.code_for(product(**{place: '_Pragma("clang loop vectorize(disable)")'}))[1]
            loop = re.findall(r"no vectors \w+ loop '(\w+)' \(the pragma vectorize\(disable\)\)", report)
            self.assertEqual(len(loop), 1, report)
            self.assertNotRegex(report, rf"vector loops:.*\b{loop[0]}\b")
            # A hint holds only for its own loop.
            self.assertEqual("vector loops:" in report, place == "outer", report)
        report = self.code_for(product(inner='_Pragma("clang loop unroll(disable)")'))[1]
        self.assertRegex(report, r"no unrolling .*\(the pragma unroll\(disable\)\)")
        self.assertNotRegex(report, "packed|jam")
        self.assertIn("packed", self.code_for(product(outer='_Pragma("clang loop unroll(disable)")'))[1])
        self.assertIn("packed", self.code_for(product(), "-O1")[1])
        together = product(outer='_Pragma("clang loop distribute(disable)")', start="c[i * n + j] = 0")
        self.assertIn("left alone: the pragma distribute(disable)", self.code_for(together)[1])

    def test_a_loop_without_vectors_gets_none_once_it_is_innermost(self) -> None:
        source = """void product(long n, long m, const float *restrict a, float *restrict c) {
            _Pragma("clang loop vectorize(disable)")
            for (long j = 0; j < m; j++) for (long i = 0; i < n; i++) c[i * m + j] = a[i * m + j] * 2; }"""
        code, report = self.code_for(source)
        self.assertIn("interchange", report)
        self.assertNotRegex(code, r"<\d+ x float>")

    def test_disable_nonforced(self) -> None:
        name = self.emit_ir(self.write("p.c", product()))
        self.write(name, self.read(name).replace("llvm.loop.mustprogress", "llvm.loop.disable_nonforced"))
        done = self.call(POLLY_OPT, "-O3", "-polly", "-polly-report", "-S", name)
        self.assertIn("disable_nonforced", done.stderr)
        self.assertNotIn(".polly.", done.stdout)

    def test_devices_are_left_alone(self) -> None:
        for triple in ("nvptx64-nvidia-cuda", "spirv64-unknown-unknown", "bpf"):
            name = self.emit_ir(self.write("p.c", product()), f"--target={triple}", "-g0", "-w")
            done = self.call(POLLY_OPT, "-O3", "-polly", "-polly-report", "-S", name)
            self.assertIn("the target is no 64-bit CPU", done.stderr)
            self.assertNotIn(".polly.", done.stdout)

    def test_a_report_that_cannot_be_written_fails_each_host(self) -> None:
        flags = "-polly-report-json=p.c/report.json"
        name = self.emit_ir(self.write("p.c", product()))
        self.assertRegex(self.clang("-c", "p.c", flags=flags, status=1).stderr, "error: .*cannot write 'p.c/report")
        self.assertFalse((self.folder / "p.o").exists())
        self.call(ROOT / "tools/polly-clang", "-O3", "-c", "-mllvm", "-polly", "-mllvm", flags, "p.c", status=1)
        self.call(
            LLVM_BIN / "opt", f"-load-pass-plugin={PLUGIN}", "-O3", name, "-o", "x.bc", POLLY_FLAGS=flags, status=1
        )


if __name__ == "__main__":
    unittest.main()
