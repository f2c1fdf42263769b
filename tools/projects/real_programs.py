"""Times typical jobs of programs from Debian's sources without and with the plugin, and compares their output."""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

from cases import LLVM_BIN, StepFailed, child_cpu_seconds
from measure import positive
from sources import TOOLS, unpack

JOBS = TOOLS / "projects/jobs"
LIMIT_SECONDS = 900
COMPILERS = {"CC": "clang", "CXX": "clang++", "FC": "flang"}
# The speed-up, and the ratio of the compile times.
Ratios = tuple[float, float]


@dataclass(frozen=True)
class Job:
    name: str
    # The stem of its file.
    group: str
    package: str
    # A script that makes `./x` in an empty folder, from `$SRC` and `$HERE/drivers`, with `$CC`, `$CXX` or `$FC`.
    build: str
    run: str = "./x"

    def timed(self, script: str, folder: Path, variables: dict[str, str]) -> tuple[float, bytes]:
        """Its CPU seconds and its output."""
        start = child_cpu_seconds()
        command = ["timeout", "--verbose", str(LIMIT_SECONDS), "bash", "-c", script]
        done = subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True)
        if done.returncode != 0:
            cause = (done.stderr or done.stdout).decode(errors="replace").strip()
            raise StepFailed(f"{self.name} exited with {done.returncode} in {folder}: {cause[-300:]}")
        return child_cpu_seconds() - start, done.stdout

    def compare(self, root: Path, repeats: int, optimizers: dict[str, str]) -> list[Ratios]:
        """The ratios of each optimizer to plain -O3."""
        places = {"SRC": str(unpack(self.package, root / self.package, patched=True)), "HERE": str(JOBS)}
        folders, seconds = [], []
        for side, more in ({"plain": ""} | optimizers).items():
            folders.append(Path(tempfile.mkdtemp(prefix=f"{self.name}-{side}-", dir=root / self.package)))
            compilers = {name: f"{LLVM_BIN / own} -O3 -march=native -w {more}" for name, own in COMPILERS.items()}
            seconds.append(self.timed(self.build, folders[-1], places | compilers)[0])
        turns = [[self.timed(self.run, folder, {}) for folder in folders] for _ in range(repeats)]
        if len({output for turn in turns for _, output in turn[:2]}) > 1:
            raise StepFailed(f"{self.name} prints other results with the plugin; see {folders[1]}")
        if len({output for _, output in turns[0]}) > 1:
            print(f"{self.name} prints other results with LLVM's Polly", file=sys.stderr)
        return [
            (statistics.median(turn[0][0] / turn[side][0] for turn in turns), seconds[side] / seconds[0])
            for side in range(1, len(folders))
        ]


def row(name: str, jobs: list[list[Ratios]]) -> str:
    text = f"| {name} |"
    for column in zip(*jobs, strict=True):
        gains, costs = zip(*column, strict=True)
        worst = f" ({min(gains):.2f}x)" if len(gains) > 1 else ""
        text += f" {statistics.geometric_mean(gains):.2f}x{worst} | {statistics.geometric_mean(costs):.1f}x |"
    return text


def main() -> int:
    jobs = [
        Job(name, path.stem, **fields)
        for path in sorted(JOBS.glob("*.toml"))
        for name, fields in tomllib.loads(path.read_text()).items()
    ]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="jobs or their rounds, such as gsl or round1; by default all")
    parser.add_argument("--folder", type=Path, help="where to build; by default a new temporary one")
    parser.add_argument("--repeats", type=positive, default=7, help="pairs of runs; the median of their ratios counts")
    parser.add_argument("--peer", action="store_true", help="also time the Polly inside LLVM 22")
    options = parser.parse_args()
    if unknown := set(options.names) - {name for job in jobs for name in (job.name, job.group)}:
        parser.error(f"unknown job: {', '.join(sorted(unknown))}")
    here = Path(os.environ.get("BUILD_WORKING_DIRECTORY", ".")).absolute()
    root = here / (options.folder or tempfile.mkdtemp(prefix="polly-programs-"))
    # Fortran keeps large arrays on the stack.
    resource.setrlimit(resource.RLIMIT_STACK, (resource.getrlimit(resource.RLIMIT_STACK)[1],) * 2)

    optimizers = {"ours": f"-fpass-plugin={TOOLS / 'PollyPlugin.so'}"}
    if options.peer:
        optimizers["peer"] = "-mllvm -polly"
    print("| Job |" + "".join(f" Speed-up (worst), {side} | Compile time |" for side in optimizers))
    print("|---|" + "--:|--:|" * len(optimizers))
    groups: dict[str, list[list[Ratios]]] = {}
    failures = []
    for job in (own for own in jobs if not options.names or {own.name, own.group} & set(options.names)):
        try:
            ratios = job.compare(root, options.repeats, optimizers)
        except StepFailed as failure:
            failures.append(str(failure))
            continue
        groups.setdefault(job.group, []).append(ratios)
        print(row(job.name, [ratios]), flush=True)
    for name, rows in groups.items():
        print(row(f"Mean of {name}", rows))
    print(*failures, f"\nThe builds are in {root}.", sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
