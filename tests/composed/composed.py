"""Compares random kernels, whose features are drawn independently, with their unoptimized selves."""

import argparse
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path

from batches import BATCH, Outcome, build_driver, check_batch
from guards import check_guards


@dataclass
class Totals:
    kernels: int = 0
    ran_fast: int = 0
    failures: int = 0
    # These fail without the optimizer too. LLVM moves operations that may trap.
    plain_traps: int = 0
    plain_failures: int = 0

    def add(self, outcome: Outcome) -> None:
        self.kernels += 1
        self.ran_fast += outcome.ran_fast
        self.failures += bool(outcome.problem) and not outcome.is_plain_too
        self.plain_traps += outcome.is_plain_trap
        self.plain_failures += outcome.is_plain_too and not outcome.is_plain_trap

    def __str__(self) -> str:
        return (
            f"{self.kernels} kernels, {self.ran_fast / self.kernels:.0%} ran a fast version, {self.failures} failed; "
            f"with plain -O3 too, {self.plain_traps} trap and {self.plain_failures} fail; "
            f"{sum(os.times()[:4]) / self.kernels:.3f} CPU seconds each"
        )


def describe(outcome: Outcome) -> str:
    kernel, flags = outcome.kernel, outcome.flags
    return (
        f"{'PLAIN -O3 FAILS TOO,' if outcome.is_plain_too else 'FAILED'} seed {kernel.seed}: {outcome.problem}\n"
        f"flags: POLLY_FLAGS='{flags.optimizer}' {' '.join(flags.compiler)}\n"
        f"features: {', '.join(kernel.features)}\n{kernel.source}"
    )


def check(plugin: Path, seeds: range, jobs: int, guards: bool = False) -> Totals:
    """Prints each failure, and the totals so far from time to time."""
    totals = Totals()
    batches = [list(batch) for _, batch in groupby(seeds, lambda seed: seed // BATCH)]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(jobs) as pool:
        work = partial(check_guards if guards else check_batch, plugin.resolve(), build_driver(Path(folder)))
        for done, outcomes in enumerate(pool.map(work, batches), 1):
            for outcome in outcomes:
                totals.add(outcome)
                if outcome.problem and not outcome.is_plain_trap:
                    print(describe(outcome), flush=True)
            if done % 10 == 0 or done == len(batches):
                print(totals, flush=True)
    return totals


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plugin", type=Path, required=True, help="the path of PollyPlugin.so")
    parser.add_argument("--first-seed", type=int, default=0, help="a seed decides a kernel, its flags and its inputs")
    parser.add_argument("--kernels", type=int, default=1000)
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--guards", action="store_true", help="list the guards that fail on every ordinary input")
    options = parser.parse_args()
    if not options.plugin.is_file():
        parser.error(f"there is no file {options.plugin}")
    if options.first_seed < 0 or options.kernels < 1 or options.jobs < 1:
        parser.error("--kernels and --jobs must be positive, and --first-seed must not be negative")
    seeds = range(options.first_seed, options.first_seed + options.kernels)
    totals = check(options.plugin, seeds, options.jobs, options.guards)
    return 1 if totals.failures else 0


if __name__ == "__main__":
    sys.exit(main())
