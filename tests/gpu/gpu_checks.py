"""Offloading without a GPU: SPIR-V runs on PoCL, ptxas assembles PTX, and a stand-in takes CUDA's calls."""

import os
import re
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cases import Build, Case, Command, check_call, find_cases
from harness import CLANG, KERNELS, POLLY_OPT, ROOT, Finished, ToolTest

HERE = ROOT / "tests/gpu"
TOOLS = ROOT / "tools"
GPU = ["-polly", "-polly-target=gpu"]
OPENCL = "-polly-gpu-runtime=libopencl"
NESTS = "-polly-only-func=product,chain,denormals,roots,masked,exponentials,sums,wide,copy"
ARCHITECTURES = ["sm_75", "sm_80", "sm_86", "sm_89", "sm_90"]
PRODUCTS_AND_STENCILS = r"mm$|gemm|matmul|syr|flat_|conv2d|contraction|jacobi|heat|fdtd|laplace|blur"
# One of each kind of kernel, and the traps about what may be read and written.
ON_POCL = ["gemm", "syr2k", "jacobi_2d", "atax", "classic/lu", "nussinov", "idioms/transpose", "matmul_int8", "conv2d"]
ON_POCL += ["fast_math_dot", "live_out", "special_values", "mixed_element", "partly_dead", "small_thread_stack"]
ON_POCL += ["escape_times"]


def images_in(ir: str) -> list[bytes]:
    texts = re.findall(r'^@polly\.kernels.* c"(.*)"', ir, re.MULTILINE)
    return [
        re.sub(rb"\\(\\|..)", lambda m: m[1] if m[1] == b"\\" else bytes([int(m[1], 16)]), t.encode()) for t in texts
    ]


class GPUTest(ToolTest):
    def build(self, *flags: str, clang: tuple[str, ...] = ()) -> str:
        """Builds `plain` and `ours`. Returns what the compiler said."""
        usual: Command = ["-O2", "-march=native", *clang, HERE / "offload.c", "-lm"]
        self.call(CLANG, *usual, "-o", "plain")
        words = [word for flag in [*GPU, NESTS, *flags] for word in ("-mllvm", flag)]
        return self.call(TOOLS / "polly-clang", *usual, *words, "-o", "ours").stderr

    def compare(self, *arguments: str, **environment: str) -> str:
        """Returns the trace."""
        done = self.call("./ours", *arguments, status=0, POLLY_GPU_TRACE="1", **environment)
        self.assertEqual(done.stdout, self.call("./plain", *arguments, status=0, **environment).stdout, done.stderr)
        return done.stderr

    def test_kernels_give_the_same_bits_with_and_without_a_fused_multiply_add(self) -> None:
        for machine in ("-march=native", "-march=x86-64"):
            self.build(OPENCL, clang=(machine,))
            for nest in ("product", "chain", "denormals", "masked", "sums"):
                with self.subTest(nest=nest, machine=machine):
                    self.assertEqual(self.compare(nest, "130").count(" launches in "), 2)

    def test_each_exact_operation_gives_the_same_bits_and_assembles(self) -> None:
        usual: Command = ["-O2", "-march=native", "-w", HERE / "operations.c"]
        words = [word for flag in [*GPU, "-polly-only-func=^nest_"] for word in ("-mllvm", flag)]
        self.call(CLANG, *usual, "-lm", "-o", "plain")
        self.call(TOOLS / "polly-clang", *usual, *words, "-mllvm", OPENCL, "-lm", "-o", "ours")
        nests = len(self.call("./plain").stdout.splitlines())
        self.assertEqual(self.compare().count(" launches in "), nests)
        images = images_in(self.call(TOOLS / "polly-clang", *usual, *words, "-S", "-emit-llvm", "-o", "-").stdout)
        self.assertEqual(len(images), nests)
        for image in images:
            self.call("ptxas", "-arch=sm_75", self.write("kernel.ptx", image.rstrip(b"\0").decode()))

    def test_math_functions_give_the_c_librarys_bits(self) -> None:
        calls = [f"{name}{{f}}(x)" for name in ("exp", "exp2", "log", "log2", "sin", "cos")] + ["pow{f}(x, y)"]
        calls = [*(call.format(f=suffix) for call in calls for suffix in ("", "f")), "tanh(x)", "log1p(x)", "log10(x)"]
        nests = "".join(
            f"""void nest_{number}(long n, double *restrict c, double *a) {{
              for (long i = 0; i < n; i++)
                for (long j = 0; j < n; j++) {{ double x = a[i], y = a[j]; c[i * n + j] = {call}; }}
            }}\n"""
            for number, call in enumerate(calls)
        )
        source = f"""#include <errno.h>\n#include <math.h>\n#include <stdio.h>\n{nests}
        void (*volatile all[])() = {{{", ".join(f"nest_{number}" for number in range(len(calls)))}}};
        int main(int count, char **words) {{
          static double a[64], c[64 * 64];
          for (int i = 0; i < 64; i++) a[i] = 0.173 * (i + 1);
          if (count > 1) a[9] = -INFINITY;
          for (int nest = 0; nest < {len(calls)}; nest++) {{
            errno = 0;
            all[nest](64L, c, a);
            printf("%d\\n", errno);
            for (int i = 0; i < 64 * 64; i += 7) printf("%a\\n", c[i]);
          }}
        }}"""
        usual: Command = ["-O2", "-march=native", "-w", self.write("math.c", source)]
        words = [word for flag in [*GPU, "-polly-only-func=^nest_"] for word in ("-mllvm", flag)]
        self.call(CLANG, *usual, "-lm", "-o", "plain")
        self.call(TOOLS / "polly-clang", *usual, *words, "-mllvm", OPENCL, "-lm", "-o", "ours")
        self.assertEqual(self.compare().count(" launches in "), len(calls))
        self.assertIn("on the CPU: a math function needs the C library", self.compare("with an infinity"))
        images = images_in(self.call(TOOLS / "polly-clang", *usual, *words, "-S", "-emit-llvm", "-o", "-").stdout)
        self.assertEqual(len(images), len(calls))
        for image in images:
            self.call("ptxas", "-arch=sm_75", self.write("kernel.ptx", image.rstrip(b"\0").decode()))

    def test_the_cpu_takes_over_and_says_why(self) -> None:
        self.build(OPENCL)
        self.assertIn("on the CPU: a math function needs the C library", self.compare("roots", "70"))
        self.assertIn("on the CPU: clGetPlatformIDs failed", self.compare("chain", "70", OCL_ICD_VENDORS="nowhere"))
        self.assertIn("no OpenCL device with that number", self.compare("chain", "70", POLLY_GPU_DEVICE="9"))
        self.assertIn("'best', and not the number", self.compare("chain", "70", POLLY_GPU_DEVICE="best"))
        self.assertIn("clCreateBuffer failed", self.compare("chain", "12000", POCL_MEMORY_LIMIT="1"))
        trace = self.compare("chain", "70", "with threads and a fork")
        self.assertEqual((trace.count(" launches in "), trace.count("was forked")), (10, 2))
        self.assertEqual(self.call("./ours", "chain", "70").stderr, "")

    def test_inexact_functions_need_leave(self) -> None:
        said = self.build(OPENCL, "-polly-report", "-polly-vector-math=false", clang=("-fno-math-errno",))
        self.assertRegex(said, "in exponentials: .*no GPU .*'exp' gives other bits")
        self.assertEqual(self.compare("exponentials", "70"), "")
        self.build(OPENCL, clang=("-fno-math-errno", "-fapprox-func"))
        done = self.call("./ours", "exponentials", "70", POLLY_GPU_TRACE="1")
        self.assertIn(" launches in ", done.stderr)
        self.assertEqual(done.stdout.split()[1], self.call("./plain", "exponentials", "70").stdout.split()[1])
        self.assertRegex(self.build("-polly-acc-dump-kernel-asm", clang=("-ffast-math",)), "ex2.approx")

    def test_a_kernel_leaves_out_a_ranked_call_that_never_runs(self) -> None:
        source = """double sqrt(double), log(double);
        void f(long n, long k, const double *restrict a, double *restrict c, double *restrict d) {
          for (long i = 0; i < n; i++) for (long j = 0; j < n; j++) {
            c[i * n + j] = sqrt(a[j * n + i]);
            if (j < k) d[i * n + j] = log(a[i * n + j]);
          }
        }"""
        ir = self.emit_ir(self.write("f.c", source))
        self.assertIn("in f: optimized", self.call(POLLY_OPT, "-O3", *GPU, "-polly-report", ir, "-o", "f.bc").stderr)

    def test_hybrid_counts_the_transfers_and_the_start(self) -> None:
        said = self.build(OPENCL, "-polly-target=hybrid", "-polly-report")
        self.assertRegex(said, "in chain: .*no GPU .its transfers and launches would cost more")
        self.assertIn("expected to be faster", self.compare("product", "42"))
        self.build(OPENCL, "-polly-target=hybrid", "-polly-postopts=false", "-polly-reschedule=false")
        self.assertEqual(self.compare("product", "20"), "")
        self.assertIn("would not repay opening", self.compare("product", "200"))
        self.assertIn("the device is the CPU itself", self.compare("product", "1100"))
        self.assertIn(" launches in ", self.compare("product", "1100", POLLY_GPU_DEVICE="0"))

    def test_the_threads_rounding_and_flushing_hold(self) -> None:
        upwards, flushing = "0x4000", "0x8040"
        self.build(OPENCL)
        self.assertIn("does not round to nearest", self.compare("chain", "70", MXCSR_BITS=upwards))
        self.assertIn("the thread flushes denormals", self.compare("denormals", "70", MXCSR_BITS=flushing))
        self.assertIn(" launches in ", self.compare("copy", "70", MXCSR_BITS=flushing))
        self.build(OPENCL, clang=("-ffast-math",))
        done = self.call("./ours", "product", "70", MXCSR_BITS=flushing, POLLY_GPU_TRACE="1")
        self.assertIn(" launches in ", done.stderr)

    def test_a_device_of_opencl_runs_the_kernels_whose_bits_it_can_give(self) -> None:
        self.build(OPENCL, clang=(str(HERE / "weak_device.c"), "-Wl,--wrap=dlsym"))
        floats, doubles, languages = "0x101B", "0x1032", "0x105B"
        for key, bits, taken, refused, why in (
            (floats, "1", "copy", "product", "flushes denormals"),
            (floats, "128", "product", "chain", "does not divide floats exactly"),
            (floats, "128", "wide", "denormals", "does not divide floats exactly"),
            (doubles, "-1", "chain", "wide", "has no doubles"),
            (floats, "2", "", "copy", "lacks infinities"),
            (languages, "-1", "", "copy", "takes no SPIR-V"),
        ):
            with self.subTest(why):
                self.assertIn(why, self.compare(refused, "70", HIDDEN_KEY=key, HIDDEN_BITS=bits))
                if taken:
                    self.assertIn(" launches in ", self.compare(taken, "70", HIDDEN_KEY=key, HIDDEN_BITS=bits))

    def build_stand_in(self) -> None:
        (include,) = Path(os.environ["GPU_TOOLS"]).glob("targets/*/include")
        self.call(CLANG, "-shared", "-fPIC", "-I", include, HERE / "stand_in_cuda.c", "-o", "libcuda.so.1")

    def test_the_programs_own_cuda_work_and_ours_leave_each_other_whole(self) -> None:
        self.build_stand_in()
        words = [word for flag in [*GPU, "-polly-only-func=^transpose$"] for word in ("-mllvm", flag)]
        self.call(TOOLS / "polly-clang", "-O2", *words, TOOLS / "gpu/sharing.c", "-o", "sharing")
        for event, loads, places in (
            ("reset", 3, ["stand-in"] * 3),
            ("fault", 2, ["stand-in", "the CPU: cuStreamIsCapturing failed with error 719"]),
            ("capture", 1, ["stand-in", "the CPU: the program is capturing a stream", "stand-in"]),
            ("hidden-capture", 1, ["stand-in"] * 3),
        ):
            with self.subTest(event):
                done = self.call("./sharing", event, status=0, LD_LIBRARY_PATH=".", FAIL_AT="0", POLLY_GPU_TRACE="1")
                self.assertEqual(re.findall(r"ran on (stand-in|.*)", done.stderr), places)
                self.assertEqual(done.stderr.count("call cuModuleLoadData"), loads)
                # The stand-in computes nothing.
                self.assertEqual([line == "right" for line in done.stdout.split()], ["CPU" in own for own in places])
        done = self.call("./sharing", "free", status=0, LD_LIBRARY_PATH=".", FAIL_AT="0")
        self.assertIn("freed", done.stderr.rpartition("call cuLaunchKernel")[2])

    def test_memory_is_kept_unless_it_is_large_or_scarce(self) -> None:
        self.build()
        self.build_stand_in()
        for size, device_bytes, frees in (("2000", 1 << 30, 0), ("2000", 40 << 20, 2), ("11600", 1 << 40, 2)):
            with self.subTest(size=size, device_bytes=device_bytes):
                done = self.call(
                    "./ours", "copy", size, LD_LIBRARY_PATH=".", FAIL_AT="0", DEVICE_BYTES=str(device_bytes)
                )
                self.assertEqual((done.stderr.count("call cuLaunchKernel"), done.stderr.count("freed")), (2, frees))

    def test_each_error_of_cuda_leaves_the_results_right(self) -> None:
        self.build()
        self.build_stand_in()

        def run(failing: int) -> Finished:
            return self.call("./ours", "once", "70", LD_LIBRARY_PATH=".", FAIL_AT=str(failing), POLLY_GPU_TRACE="1")

        wanted = self.call("./plain", "once", "70").stdout
        done = run(0)
        self.assertNotEqual(done.stdout, wanted)
        calls = re.findall(r"^call (\w+)", done.stderr, re.MULTILINE)
        self.assertIn("cuLaunchKernel", calls)
        for number, name in enumerate(calls, 1):
            with self.subTest(number=number, call=name):
                done = run(number)
                self.assertEqual(done.stdout, wanted)
                self.assertIn(f"on the CPU: {name} failed with error 2", done.stderr)
        twice = self.call("./ours", "chain", "70", LD_LIBRARY_PATH=".", FAIL_AT="0").stderr
        for name, count in {"cuModuleLoadData": 1, "cuMemAlloc_v2": 1, "cuLaunchKernel": 2}.items():
            self.assertEqual(twice.count(f"call {name}\n"), count, name)
        failing = str(calls.index("cuModuleLoadData") + 1)
        self.assertIn("cuLaunchKernel", self.call("./ours", "chain", "70", LD_LIBRARY_PATH=".", FAIL_AT=failing).stderr)

    def test_the_plugin_and_the_jit_offload(self) -> None:
        flags = f"-fpass-plugin={TOOLS / 'PollyPlugin.so'}", HERE / "offload.c", TOOLS / "libGPURuntime.so"
        self.call(CLANG, "-O2", *flags, "-lm", "-o", "ours", POLLY_FLAGS=f"{GPU[1]} -polly-gpu-arch=spir64")
        self.call(CLANG, "-O2", HERE / "offload.c", "-lm", "-o", "plain")
        self.assertRegex(self.compare("product", "70"), "in product.* launches in ")
        flags_of_jit = f"--cl_opts={','.join([*GPU, OPENCL])}"
        done = self.call(TOOLS / "polly-jit", "matmul", "--size=100", "--compare", flags_of_jit, POLLY_GPU_TRACE="1")
        self.assertIn(" launches in ", done.stderr)

    def test_a_program_that_asks_for_no_gpu_has_nothing_of_it(self) -> None:
        self.call(TOOLS / "polly-clang", "-O2", "-mllvm", "-polly", HERE / "offload.c", "-lm", "-o", "ours")
        self.assertNotIn(b"pollyGpu", (self.folder / "ours").read_bytes())

    def test_the_bundle_checks_and_times_the_kernels(self) -> None:
        archive = self.folder / "bundle.tar.gz"
        check_call([TOOLS / "gpu_bundle", "--runtime=libopencl", "--cpu=native", archive, *ON_POCL])
        self.call("tar", "xf", archive)
        said = self.call("polly-gpu/run", SIZE="128").stdout
        self.assertRegex(said, r"\n(\d\d) cases: \1 are right and ran on the device, 0 are wrong\n")
        self.assertRegex(said, r"product: [\d.]+ GFLOP/s\njacobi: [\d.]+ GB/s")

    def assemble(self, case: Case) -> str:
        """Checks all kernels of the case. Returns what ptxas says of them."""
        build, said = Build(case, self.folder / case.name, []), ""
        for runtime in ("libcudart", "libopencl"):
            flags = [*GPU, "-O2", "-mcpu=native", f"-polly-gpu-runtime={runtime}", "-polly-report"]
            done = check_call([POLLY_OPT, *flags, build.input, "-S", "-o", "-"])
            self.assertNotRegex(done.stderr, "bug in Polly|cannot compile|the schedule")
            for image in images_in(done.stdout):
                path = build.folder / "kernels"
                path.write_bytes(image.rstrip(b"\0") if runtime == "libcudart" else image)
                if runtime == "libopencl":
                    check_call(["spirv-val", path])
                    continue
                self.assertNotRegex(image, rb"\.ftz|div\.(approx|full)|sqrt\.approx")
                for name in ARCHITECTURES:
                    said += check_call(["ptxas", "-v", f"-arch={name}", path, "-o", f"{path}.cubin"]).stderr
        return said

    def test_all_kernels_are_valid_and_products_and_stencils_do_not_spill(self) -> None:
        cases = [case for case in find_cases(KERNELS, []) if not case.missing_front_end()]
        cases = list({case.source: case for case in cases}.values())
        pool = self.enterContext(ThreadPoolExecutor(os.cpu_count()))
        assembled = 0
        for case, outcome in [(case, pool.submit(self.assemble, case)) for case in cases]:
            with self.subTest(case.name):
                assembled += bool(said := outcome.result())
                if re.search(PRODUCTS_AND_STENCILS, case.name):
                    self.assertNotRegex(said, r"\b[1-9]\d* bytes spill")
        self.assertGreater(assembled, 80)


if __name__ == "__main__":
    unittest.main(verbosity=2)
