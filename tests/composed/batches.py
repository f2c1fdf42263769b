"""Builds a batch of kernels with flags that it draws, runs them, and says of each what came of it."""

import os
import platform
import random
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from generator import Generator
from model import Kernel
from trials import TRIALS, draw_trial

CLANG = Path(os.environ.get("POLLY_LLVM_PREFIX", "/usr/lib/llvm-22")) / "bin/clang"
# The kernels whose seeds have the same quotient by this share a file, and so their flags.
BATCH = 25
COMPILER_CPU_SECONDS = 120

OPTIMIZER_FLAGS = {
    "": 48,
    "-polly-process-unprofitable": 42,
    "-polly-parallel -polly-num-threads=2": 4,
    "-polly-parallel -polly-num-threads=3 -polly-parallel-force -polly-process-unprofitable": 6,
}
# The share of batches with each.
COMPILER_FLAGS = {
    "-ffinite-math-only": 0.25,
    "-fno-math-errno": 0.3,
    "-fno-strict-aliasing": 0.1,
    "-fwrapv": 0.05,
    "-g": 0.03,
    # Small helpers then stay calls, as large ones would, and are quicker to compile.
    "-mllvm -inline-threshold=10": 0.6,
    # This saves the time that LLVM spends on the original loops.
    "-fno-vectorize -fno-slp-vectorize -fno-unroll-loops": 0.85,
}


def targets() -> list[str]:
    """The flags for those targets whose code this machine runs."""
    if platform.machine() != "x86_64":
        return ["", "-mcpu=native"]
    units = Path("/proc/cpuinfo").read_text().split()
    levels = {"x86-64": "sse2", "x86-64-v3": "avx2", "x86-64-v4": "avx512vl", "native": "sse2"}
    return [f"-march={level}" for level, unit in levels.items() if unit in units]


@dataclass(frozen=True)
class Flags:
    compiler: list[str]
    optimizer: str


def draw_flags(batch: int) -> Flags:
    dice = random.Random(f"flags {batch}")
    [optimizer] = dice.choices(list(OPTIMIZER_FLAGS), list(OPTIMIZER_FLAGS.values()))
    drawn = [flag for flag, share in COMPILER_FLAGS.items() if dice.random() < share]
    return Flags(" ".join(["-O3", "-ffp-contract=off", *drawn, dice.choice(targets())]).split(), optimizer)


@dataclass(frozen=True)
class Outcome:
    kernel: Kernel
    flags: Flags
    ran_fast: bool = False
    problem: str = ""
    # Whether the problem also occurs without the optimizer.
    is_plain_too: bool = False

    @property
    def is_plain_trap(self) -> bool:
        return self.is_plain_too and self.problem.startswith("traps on: Floating point exception")


def build_driver(folder: Path) -> Path:
    driver = folder / "driver"
    source = Path(__file__).with_name("driver.c")
    subprocess.run([CLANG, "-O2", "-Wl,-z,now", source, "-lm", "-ldl", "-o", driver], check=True)
    return driver


class Batch:
    def __init__(self, plugin: Path, driver: Path, flags: Flags, folder: Path) -> None:
        self.plugin, self.driver, self.flags, self.folder = plugin, driver, flags, folder
        self.has_threads = "-polly-parallel" in flags.optimizer

    def compile(self, kernels: list[Kernel], library: str, flags: list[str], optimizer: str = "") -> str:
        """Returns what went wrong, if anything."""
        (self.folder / "kernels.c").write_text("\n".join(kernel.source for kernel in kernels))
        command = ["prlimit", f"--cpu={COMPILER_CPU_SECONDS}", "--core=0", str(CLANG), "-fno-crash-diagnostics", "-w"]
        command += [*flags, "-fPIC", "-shared", "kernels.c", "-lm", "-o", library]
        environment = os.environ | {"POLLY_FLAGS": optimizer, "POLLY_VERIFY": "1", "LLVM_DISABLE_SYMBOLIZATION": "1"}
        done = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True)
        return f"the compiler failed or hung:\n{done.stderr[:1500]}" if done.returncode else ""

    def optimize(self, kernels: list[Kernel]) -> str:
        flags = [*self.flags.compiler, f"-fpass-plugin={self.plugin}", *["-fopenmp"] * self.has_threads]
        probes = "-polly-count-fast-runs -polly-report-json=report.json -polly-report-advice=false"
        if problem := self.compile(kernels, "optimized.so", flags, f"{self.flags.optimizer} {probes}"):
            return problem
        verdict = re.search("IllegalSchedule|InvalidCode", (self.folder / "report.json").read_text())
        return f"the verdict is {verdict[0]}" if verdict else ""

    def run(self, library: str, trials: list[str]) -> list[list[str]]:
        """Returns the fast runs, the last stage and the result of each trial."""
        command = [self.driver, self.folder / "reference.so", self.folder / library]
        environment = os.environ | {"KMP_BLOCKTIME": "0", "KMP_AFFINITY": "disabled"}
        output = subprocess.check_output(command, input="\n".join(trials), env=environment, text=True)
        return [line.split("|") for line in output.splitlines()]

    def judge(self, kernel: Kernel, trials: list[str], results: list[list[str]]) -> Outcome:
        ran_fast = any(int(fast_runs) for fast_runs, _, _ in results)
        failed = [number for number, (_, _, result) in enumerate(results) if result not in ("same", "skipped")]
        if not failed:
            return Outcome(kernel, self.flags, ran_fast)
        shared: set[int] = set()
        # The original loops beside a fast version have their helpers inlined.
        eager = [re.sub(r"-inline-threshold=\d+", "-inline-threshold=1000", flag) for flag in self.flags.compiler]
        for flags in (self.flags.compiler, eager):
            if problem := self.compile([kernel], "plain.so", flags):
                return Outcome(kernel, self.flags, ran_fast, problem)
            plain = self.run("plain.so", trials)
            # A failure of the reference is the generator's, and must not pass.
            shared |= {n for n in failed if plain[n][2] != "same" and plain[n][1] == results[n][1] != "reference"}
        ours = [number for number in failed if number not in shared]
        number = (ours or failed)[0]
        fast_runs, stage, result = results[number]
        problem = f"{stage}: {result}\nafter {fast_runs} fast runs, in the trial: {trials[number]}"
        return Outcome(kernel, self.flags, ran_fast, problem, not ours)

    def check(self, kernels: list[Kernel]) -> list[Outcome]:
        if problem := self.optimize(kernels):
            if len(kernels) == 1:
                return [Outcome(kernels[0], self.flags, problem=problem)]
            alone = [outcome for kernel in kernels for outcome in self.check([kernel])]
            if not any(outcome.problem for outcome in alone):
                alone[0] = Outcome(kernels[0], self.flags, problem=f"only with the rest of its batch, {problem}")
            return alone
        # In C, `<` raises an exception for a NaN. LLVM otherwise decides that anew for each comparison.
        strict = ["-O0", "-ffp-contract=off", "-ffp-exception-behavior=strict"]
        if problem := self.compile(kernels, "reference.so", strict):
            raise RuntimeError(problem)
        keeps_errno = "-fno-math-errno" not in self.flags.compiler
        trials = [[draw_trial(kernel, n, self.has_threads, keeps_errno) for n in range(TRIALS)] for kernel in kernels]
        results = iter(self.run("optimized.so", [trial for own in trials for trial in own]))
        return [
            self.judge(kernel, own, [next(results) for _ in own]) for kernel, own in zip(kernels, trials, strict=True)
        ]


def check_batch(plugin: Path, driver: Path, seeds: list[int]) -> list[Outcome]:
    flags = draw_flags(seeds[0] // BATCH)
    kernels = [Generator(seed, "-ffinite-math-only" in flags.compiler).kernel() for seed in seeds]
    with tempfile.TemporaryDirectory() as folder:
        return Batch(plugin, driver, flags, Path(folder)).check(kernels)
