"""Finds the nests that count as optimized, and whose guard fails on every ordinary input."""

import re
import subprocess
import tempfile
from pathlib import Path

from batches import BATCH, Batch, Flags, Outcome, draw_flags
from generator import Generator
from trials import draw_trial

# No estimate keeps a fast version from running.
OPTIMIZER = "-polly-process-unprofitable -polly-codegen-emit-rtc-print"
# The first trial, and others like it.
ORDINARY_TRIALS = (0, -1, -2, -3)
# Tests of the data, which may well fail on these.
ON_DATA = ("the data seldom", "no element of")
# The driver repeats each trial with traps on.
ON_TRAPS = "floating-point traps"
# With these, what is written really overlaps what is read under another name, and the guard must fail.
OVERLAPPING = ("views", "written tables")


def failing_checks(said: str, seed: int) -> list[str]:
    """Of the kernel's nests whose guard never passed."""
    outcomes = re.findall(rf"^polly: (.*in kernel_{seed}): the guard (?:passed|failed on: (.*))", said, re.MULTILINE)
    passed = {nest for nest, check in outcomes if not check or check.startswith(ON_DATA)}
    return sorted(
        {
            f"the guard always fails on: {check}"
            for nest, check in outcomes
            if nest not in passed and not check.startswith(ON_TRAPS)
        }
    )


def check_guards(plugin: Path, driver: Path, seeds: list[int]) -> list[Outcome]:
    flags = Flags([*draw_flags(seeds[0] // BATCH).compiler, "-g"], OPTIMIZER)
    kernels = [Generator(seed, "-ffinite-math-only" in flags.compiler, OVERLAPPING).kernel() for seed in seeds]
    with tempfile.TemporaryDirectory() as folder:
        batch = Batch(plugin, driver, flags, Path(folder))
        if problem := batch.optimize(kernels) or batch.compile(kernels, "reference.so", ["-O0", "-ffp-contract=off"]):
            raise RuntimeError(problem)
        trials = [draw_trial(kernel, number, False, False) for kernel in kernels for number in ORDINARY_TRIALS]
        command = [driver, batch.folder / "reference.so", batch.folder / "optimized.so"]
        said = subprocess.run(command, input="\n".join(trials), capture_output=True, text=True, check=True).stderr
    return [
        Outcome(
            kernel,
            flags,
            f"kernel_{kernel.seed}: the guard passed" in said,
            "\n".join(failing_checks(said, kernel.seed)),
        )
        for kernel in kernels
    ]
