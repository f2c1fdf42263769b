"""Every flag acts, or says why it does not; and every pass name works."""

import re
import unittest

from harness import INPUTS, POLLY_OPT, ROOT, Finished, ToolTest, fast_runs

NO_KERNELS = "-polly-pattern-matching-based-opts=false"
ANY = "-polly-process-unprofitable"
THREADS = "-polly-parallel"
SCHEDULER = "-polly-print-opt-isl"
GPU = "-polly-target=gpu"
BLOCKS = r"in blocks of.*"
BAND = r"found: .*"
DIFFERS = "differs:"

# A flag, the function that shows it, other flags, and a pattern for what is printed or generated. The pattern matches
# only with the flag; after "!", only without it; and after DIFFERS, it matches different texts.
EFFECTS = [
    ("-polly-only-region=nowhere", "product", "", "does not name its header, %for.cond"),
    ("-polly-ignore-func=duct$", "product", "", "-polly-ignore-func names its function"),
    ("-polly-only-func=^columns$", "product", "", "in columns: optimized"),
    ("-polly-merge-nests=false", "unrelated", ANY, r"unrelated\.polly\.fast\.\d"),
    ("-polly-only-scop-detection", "product", "", "stop after its model"),
    (ANY, "together", "", "in together: optimized"),
    ("-polly-context=[n]->{:n>=64}", "product", "", "guard: n >= 64"),
    ("-polly-optimizer=none", "columns", ANY, "!interchange"),
    ("-polly-reschedule=false", "columns", ANY, "!interchange"),
    ("-polly-postopts=false", "product", "", "!packed|simd"),
    ("-polly-code-generation=ast", "product", "", "stop after its new loops"),
    ("-polly-code-generator=none", "product", "", "stop after its schedule"),
    ("-polly-run-dce", "overwritten", ANY, r"!Stmt0\("),
    ("-polly-tiling=false", "stencil", "", "!tile sizes"),
    ("-polly-tile-sizes=5:7", "transpose", ANY, "tile sizes: 5, 7\n"),
    ("-polly-default-tile-size=24", "transpose", ANY, "tile sizes: 24, 24\n"),
    ("-polly-2nd-level-tiling", "transpose", ANY, "tile sizes: 32, 32, 16, 16\n"),
    ("-polly-2nd-level-tile-sizes=4,8", "transpose", f"{ANY} -polly-2nd-level-tiling", "32, 32, 4, 8\n"),
    ("-polly-2nd-level-default-tile-size=8", "transpose", f"{ANY} -polly-2nd-level-tiling", "32, 32, 8, 8\n"),
    ("-polly-register-tiling", "together", ANY, r"jam\(2\)\nfor"),
    ("-polly-register-tile-sizes=3:5", "together", f"{ANY} -polly-register-tiling", r"jam\(3\)\n(.*\n){2,4}.*jam\(5\)"),
    ("-polly-register-tiling-default-tile-size=3", "together", f"{ANY} -polly-register-tiling", r"jam\(3\)"),
    ("-polly-vectorizer=none", "product", "", "!vector loops"),
    ("-polly-vectorizer=stripmine", "columns", "-polly-vectorizer=none", "simdlen"),
    ("-polly-prevect-width=16", "columns", "", "<16 x double>"),
    ("-polly-vector-math=false", "exponentials", "", "!math in vectors"),
    ("-polly-scratch=stack", "product", "", "!@malloc"),
    ("-polly-scratch-limit=5", "normalize", f"{ANY} -polly-opt-fusion=min", "5242880"),
    ("-polly-target-core=memory-line=60", "columns", "-polly-debug-only=loops", DIFFERS + r"\S+ cycles, .*"),
    ("-polly-target-core=level3-miss=60", "columns", "-polly-debug-only=versions", DIFFERS + r"\d+ cycles in .*"),
    ("-polly-adaptive=false", "columns", "", "!was measured"),
    (NO_KERNELS, "product", "", "!// packed"),
    ("-polly-matmul-opt=false", "product", "", "!// packed"),
    ("-polly-tc-opt=false", "tensor", "", "k\\+\\+\\)\n *// packed"),
    ("-polly-target-vector-register-bitwidth=1024", "product", "", "<16 x double>"),
    ("-polly-target-vector-registers=64", "product", "", DIFFERS + "tiles of .*"),
    ("-polly-target-latency-vector-fma=2", "product", "", "tiles of 2 x"),
    ("-polly-target-throughput-vector-fma=1", "product", "", "tiles of 2 x"),
    ("-polly-target-1st-cache-level-size=4096", "product", "", DIFFERS + BLOCKS),
    ("-polly-target-2nd-cache-level-size=65536", "product", "", DIFFERS + BLOCKS),
    ("-polly-target-1st-cache-level-default-size=4096", "product", "-mtriple=aarch64", DIFFERS + BLOCKS),
    ("-polly-target-2nd-cache-level-default-size=65536", "product", "-mtriple=aarch64", DIFFERS + BLOCKS),
    ("-polly-target-1st-cache-level-associativity=2", "product", "", DIFFERS + BLOCKS),
    ("-polly-target-2nd-cache-level-associativity=16", "product", "", DIFFERS + BLOCKS),
    ("-polly-target-1st-cache-level-default-associativity=2", "product", "", DIFFERS + BLOCKS),
    ("-polly-target-2nd-cache-level-default-associativity=16", "product", "", DIFFERS + BLOCKS),
    ("-polly-target-first-level-cache-line-size=4096", "product", "", DIFFERS + BLOCKS),
    ("-polly-opt-fusion=min", "normalize", ANY, "distribution"),
    ("-polly-opt-fusion=max", "unrelated", ANY, "optimized: fusion"),
    ("-polly-loopfusion-greedy", "unrelated", ANY, "optimized: fusion"),
    ("-polly-opt-max-coefficient=1", "stencil", f"{ANY} {SCHEDULER}", DIFFERS + BAND),
    ("-polly-opt-max-constant-term=0", "stencil", f"{ANY} {SCHEDULER}", DIFFERS + BAND),
    ("-polly-opt-maximize-bands=yes", "normalize", ANY, "!unroll-and-jam"),
    ("-polly-opt-optimize-only=raw", "stencil", f"{ANY} {SCHEDULER}", "keeps short: .*S0"),
    ("-polly-opt-outer-coincidence=yes", "stencil", f"{ANY} {SCHEDULER}", DIFFERS + BAND),
    ("-polly-opt-simplify-deps=no", "stencil", f"{ANY} {SCHEDULER}", DIFFERS + "must keep: .*"),
    ("-polly-isl-arg=--schedule-algorithm=feautrier", "stencil", f"{ANY} {SCHEDULER}", DIFFERS + BAND),
    (THREADS, "product", "", "__kmpc_fork_call"),
    ("-polly-parallel-force", "columns", THREADS, "!icmp sge i64 .*, 65536"),
    ("-polly-num-threads=7", "columns", THREADS, r"push_num_threads\(.*i32 7\)"),
    ("-polly-omp-backend=GNU", "columns", THREADS, "GOMP_parallel"),
    ("-polly-host-parallel-for=pool", "columns", f"{THREADS} -polly-num-threads=2", "call void @pool"),
    ("-polly-host-worker-count=size", "columns", f"{THREADS} -polly-host-parallel-for=pool", "call i64 @size"),
    ("-polly-host-allocate=take", "product", "-polly-host-free=give", "call ptr @take"),
    ("-polly-host-free=give", "product", "-polly-host-allocate=take", "call void @give"),
    ("-polly-scheduling=dynamic", "columns", f"{THREADS} -polly-adaptive=false", "atomicrmw add"),
    ("-polly-scheduling-chunksize=77", "columns", f"{THREADS} -polly-scheduling=dynamic", "atomicrmw .* i64 77"),
    (GPU, "product", "", "call ptr @pollyGpuBegin"),
    ("-polly-target=hybrid", "product", "", "call ptr @pollyGpuBegin"),
    ("-polly-gpu-runtime=libopencl", "product", GPU, "SPIR-V kernel"),
    ("-polly-gpu-arch=spir64", "product", GPU, "SPIR-V kernel"),
    ("-polly-gpu-arch=nvptx64", "product", f"{GPU} -polly-gpu-runtime=libopencl", "libcudart takes nvptx64"),
    ("-polly-acc-cuda-version=sm_90", "product", GPU, "target sm_90"),
    ("-polly-acc-mincompute=123456", "product", GPU, "123456"),
    ("-polly-acc-use-shared=false", "product", GPU, r"!\.shared"),
    ("-polly-acc-use-private=false", "product", f"{GPU} -polly-acc-dump-code", "tiles of 16 x 16"),
    ("-polly-acc-fastmath", "waves", GPU, "sin.approx"),
    ("-polly-acc-dump-schedule", "product", GPU, "schedule of .* for a GPU"),
    ("-polly-acc-dump-code", "product", GPU, r"barrier\(\);"),
    ("-polly-acc-dump-kernel-ir", "product", GPU, "define ptx_kernel"),
    ("-polly-acc-dump-kernel-asm", "product", GPU, "\n.visible .entry"),
    ("-polly-dependences-analysis-type=memory-based", "scratch", ANY, r"!Copy\("),
    ("-polly-detect-reductions=false", "multiplied", "-polly-print-deps", r"!\(reduction\)"),
    ("-polly-dependences-use-reductions=false", "multiplied", "-polly-print-deps", r"!\(reduction\)"),
    ("-polly-disable-multiplicative-reductions", "multiplied", "-polly-print-deps", r"!\(reduction\)"),
    ("-polly-analysis-computeout=9", "product", "", r"ran out \(-polly-analysis"),
    ("-polly-dependences-computeout=9", "product", "", r"ran out \(-polly-dependences"),
    ("-polly-schedule-computeout=9", "product", "", r"ran out \(-polly-schedule"),
    ("-polly-codegen-computeout=9", "product", "", r"ran out \(-polly-codegen"),
    ("-polly-max-disjuncts-assumed=0", "product", "", "more than 0 cases"),
    ("-polly-rtc-max-parameters=0", "product", "", "more than 0 sizes"),
    ("-polly-rtc-max-arrays-per-group=2", "product", "", "more than 2 pointers"),
    ("-polly-allow-nonaffine=false", "gather", "", "a subscript is not affine"),
    ("-polly-allow-nonaffine-branches=false", "masked", "", "a condition is not affine"),
    ("-polly-allow-nonaffine-loops", "skipping", "", "in skipping: optimized"),
    ("-polly-allow-modref-calls=false", "roots", "", "a call may set errno"),
    ("-polly-allow-error-blocks=false", "checked", "", "a loop has a second exit"),
    ("-polly-allow-unsigned=false", "checked", "", "an unsigned operation"),
    ("-polly-allow-unsigned-operations=false", "checked", "", "an unsigned operation"),
    ("-polly-delinearize=false", "columns", "", "known only at run time"),
    ("-polly-invariant-load-hoisting=false", "fields", "", "it loads a size or a pointer"),
    ("-polly-use-runtime-alias-checks=false", "product", "", "it needs a check that"),
    ("-polly-ignore-aliasing", "product", "", "!does not overlap"),
    ("-polly-ignore-integer-wrapping", "narrow", "", "!no index wraps around"),
    ("-polly-ignore-inbounds", "narrow", "", "!stay apart"),
    ("-enable-polly-aligned", "unaligned", "", "store <. x double> .*align 8"),
    ("-polly-report-advice=false", "columns", "-polly-schedule-computeout=10", "!advice: compile with"),
    ("-polly-detect-keep-going", "calls", "", "also: it calls 'other'"),
    ("-polly-print-detect", "product", "", "modelled as region %for.cond---"),
    ("-polly-print-scops", "product", "", r"MemRef_a\[i0, i2\]"),
    ("-polly-print-instructions", "product", "", "instruction: store double"),
    ("-polly-print-deps", "product", "", "flow on c: "),
    (SCHEDULER, "product", "", "schedule of "),
    ("-polly-optimized-scops", "product", "", "schedule of "),
    ("-polly-ast-print-accesses", "product", "", r"read a\[i\]\[k\]"),
    ("-polly-ast-detect-parallel", "product", "", "#pragma known-parallel"),
    ("-polly-print-after=pack,vectorize", "product", "", r"after pack\n[\s\S]*vector lane[\s\S]*after vectorize\n"),
    ("-polly-debug-only=loops", "columns", "", r"in vectors of \d.*: .* cycles, lost at"),
    ("-polly-dot", "product", "", "wrote scops.product.dot"),
    ("-polly-dot-only", "product", "", "wrote scopsonly.product.dot"),
    ("-polly-show", "product", "", "wrote scops.product.dot"),
    ("-polly-show-only", "product", "", "wrote scopsonly.product.dot"),
    ("-polly-view-cfg", "product", "", "wrote cfg.product.polly.fast.dot"),
    ("-polly-view-all", "straight", "-polly-dot", "wrote scops.straight.dot"),
    ("-polly-view-only=^col", "product", "-polly-dot", "!wrote scops.product.dot"),
    ("-polly-dump-before", "product", "", "wrote nests-before.ll"),
    ("-polly-dump-after", "product", "", "wrote nests-after.ll"),
    ("-polly-dump-before-file=one.ll", "product", "", "wrote one.ll"),
    ("-polly-dump-after-file=two.ll", "product", "", "wrote two.ll"),
    ("-polly-codegen-verify", "calls", "", "-polly-codegen-verify has no effect"),
    ("-polly-export", "product", "", r"wrote \./product___"),
    ("-polly-import", "columns", "", r"finds no file \./columns___"),
    ("-polly-import-jscop-dir=there", "columns", "-polly-import", "finds no file there/"),
    ("-polly-jscop-dialect=llvm", "normalize", "-polly-export", "no form in LLVM's dialect"),
    ("-polly-import-jscop-postfix=new", "columns", "-polly-import", r"\.jscop\.new"),
    ("-polly-print-import-jscop", "columns", "-polly-import", "imported model of"),
]

# The tests below, or those of reports and files, see what these do.
TESTED_APART = [
    "-polly",
    "-polly-position",
    "-polly-run-inliner",
    "-polly-report",
    "-polly-print-ast",
    "-disable-polly-legality",
    "-polly-codegen-perf-monitoring",
    "-polly-codegen-emit-rtc-print",
    "-polly-codegen-trace-stmts",
    "-polly-codegen-add-debug-printing",
]


class FlagsTest(ToolTest):
    def setUp(self) -> None:
        super().setUp()
        self.emit_ir(INPUTS / "nests.c")
        self.write("nests.ll", re.sub(r'"(target|tune)-\w+"="[^"]*"', "", self.read("nests.ll")))

    def opt(self, *flags: str, status: int = 0) -> Finished:
        return self.call(POLLY_OPT, *flags, "nests.ll", "-S", status=status)

    def seen(self, function: str, *flags: str) -> str:
        done = self.opt("-passes=polly", f"-polly-only-func=^{function}$", "-polly-report", "-polly-print-ast", *flags)
        return done.stderr + done.stdout

    def test_each_flag_has_its_effect(self) -> None:
        baselines: dict[tuple[str, str], str] = {}
        for flag, function, others, pattern in EFFECTS:
            with self.subTest(flag):
                if (function, others) not in baselines:
                    baselines[function, others] = self.seen(function, *others.split())
                bare = pattern.removeprefix("!").removeprefix(DIFFERS)
                before = re.findall(bare, baselines[function, others])
                after = re.findall(bare, self.seen(function, *others.split(), flag))
                if pattern.startswith(DIFFERS):
                    self.assertTrue(before and after and before != after, (before, after))
                else:
                    self.assertEqual((bool(before), bool(after)), (pattern[0] == "!", pattern[0] != "!"))

    def test_every_other_name_says_why_it_has_no_effect(self) -> None:
        acting = {flag.partition("=")[0] for flag, *_ in EFFECTS} | set(TESTED_APART)
        manual = (ROOT / "docs/flags.md").read_text()
        names = [name for name in (INPUTS / "flag-names.txt").read_text().split() if name not in acting]
        said = self.seen("product", *(name + "=1" if f"`{name}=`" in manual else name for name in names))
        for name in names:
            self.assertRegex(said, rf"polly: warning: (.*, )?{name}(, .*)? ha(s|ve) no effect here: \S+ \w+")

    def test_the_manual_and_the_help_come_from_the_table(self) -> None:
        self.assertEqual(self.call(POLLY_OPT, "-polly-list-flags").stdout, (ROOT / "docs/flags.md").read_text())
        listed = self.call(POLLY_OPT, "--help").stdout
        for name in (INPUTS / "flag-names.txt").read_text().split():
            self.assertIn(f" -{name}", listed)

    def test_positions_and_the_inliner(self) -> None:
        def is_optimized(*flags: str) -> bool:
            return "@helped.polly.fast" in self.opt("-O3", "-polly", "-polly-only-func=helped", *flags).stdout

        self.assertTrue(is_optimized())
        self.assertFalse(is_optimized("-polly-position=early"))
        self.assertTrue(is_optimized("-polly-position=early", "-polly-run-inliner"))

    def test_flags_without_effect_say_so_once(self) -> None:
        for flags, message in [
            ("-O3 -polly-parallel -polly-tiling", "-polly-parallel, -polly-tiling have no effect without -polly"),
            ("-O0 -polly", "-polly has no effect at -O0"),
            ("-Os -polly -polly-parallel", "-polly has no effect at -O0, -Os"),
            ("-polly", "-polly has no effect, since no pass runs Polly"),
            ("-passes=sroa -polly", "-polly has no effect, since no pass runs Polly"),
            ("-O3 -polly -polly-only-func=nothing", "-polly-only-func=nothing matches no function"),
            ("-O3 -polly -polly-only-func=calls -polly-parallel", "nothing was found to run in parallel"),
            ("-O3 -polly -polly-only-func=product -polly-num-threads=2", "no effect without -polly-parallel"),
            ("-O3 -polly -polly-only-func=tensor -polly-tile-sizes=8", "no loop was tiled"),
        ]:
            with self.subTest(flags):
                lines = self.opt(*flags.split()).stderr.splitlines()
                self.assertEqual([message in line for line in lines], [True], lines)
        self.assertEqual(self.opt("-O0", "-polly", "-polly-notices=false").stderr, "")
        self.assertEqual(self.opt("-O3", "-polly", "-polly-only-func=product").stderr, "")

    def test_mistakes_are_clear_errors(self) -> None:
        for flag, message in [
            ("-polly-tile-sizes=8,0", "'8,0' is not numbers from 1"),
            ("-polly-only-func=(", "bad regular expression: parentheses not balanced"),
            ("-polly-context=[n] -> { : n >", "is no isl set"),
            ("-polly-isl-arg=--help", "is not an option of isl's scheduler"),
            ("-polly-paralel", "did you mean '-polly-parallel'"),
            ("-poly", "did you mean '-polly'"),
            ("-polly-canonicalise", "did you mean '-polly-canonicalize'"),
            ("-passes=polly-custom<export-jscob>", "did you mean 'export-jscop'"),
        ]:
            with self.subTest(flag):
                self.assertIn(message, self.opt(flag, status=1).stderr)

    def test_pass_names_work_as_flags_and_in_pipelines(self) -> None:
        only = "-polly-only-func=^product$"
        for form in (["-polly-canonicalize"], ["-passes=polly-canonicalize"], ["-passes=polly-cleanup"]):
            self.assertNotIn("alloca", self.opt(*form).stdout)
        self.assertNotIn(".preheader:", self.opt("-polly-cleanup").stdout)
        self.assertIn(".preheader:", self.opt("-polly-cleanup", "-polly-prepare").stdout)
        for name, printed in [
            ("polly-detect", "modelled as region"),
            ("polly-scops", "model of"),
            ("polly-dependences", "flow on c"),
            ("polly-dce", r"Stmt1\(i, j, k\)"),
            ("polly-opt-isl", "in a packed"),
            ("polly-ast", r"Stmt1\(i, j, k\)"),
        ]:
            self.assertRegex(self.opt("-basic-aa", f"-{name}", "-analyze", only).stdout, printed)
            self.assertNotIn("polly.loop", self.opt(f"-passes={name}", only).stdout)
        for name in ("dot-scops", "view-scops", "dot-scops-only", "view-scops-only"):
            for spelling in (f"-{name}", f"-passes={name}"):
                self.assertRegex(
                    self.opt(spelling, only).stderr, "wrote scops" + "only" * name.endswith("only") + ".prod"
                )
        self.assertIn("model of", self.opt("-passes=polly-custom<print-scops>", only).stdout)
        self.assertNotIn("polly.loop", self.opt("-passes=polly<stopafter=ast>", only).stdout)
        self.assertIn("'delicm' has no effect", self.opt("-passes=polly-custom<delicm>", only).stderr)

    def test_sequences_of_passes_generate_code(self) -> None:
        for flags in [
            "-polly-opt-isl -polly-codegen",
            "-polly-codegen -O3",
            "-passes=polly",
            "-passes=cgscc(inline,function(polly)),function(polly)",
            "-passes=sroa,polly-opt-isl,polly-codegen,polly-cleanup",
            "-passes=polly-custom<prepare;detect;opt-isl;codegen>",
        ]:
            with self.subTest(flags):
                self.assertGreater(fast_runs(self.run_product(*flags.split())), 0)


if __name__ == "__main__":
    unittest.main()
