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

    def compare(self, root: Path, repeats: int) -> tuple[float, float]:
        """The speed-up, and the ratio of the compile times."""
        places = {"SRC": str(unpack(self.package, root / self.package)), "HERE": str(JOBS)}
        folders, seconds = [], []
        for side, more in (("plain", ""), ("ours", f"-fpass-plugin={TOOLS / 'PollyPlugin.so'}")):
            folders.append(Path(tempfile.mkdtemp(prefix=f"{self.name}-{side}-", dir=root / self.package)))
            compilers = {name: f"{LLVM_BIN / own} -O3 -march=native -w {more}" for name, own in COMPILERS.items()}
            seconds.append(self.timed(self.build, folders[-1], places | compilers)[0])
        pairs = [[self.timed(self.run, folder, {}) for folder in folders] for _ in range(repeats)]
        if len({output for pair in pairs for _, output in pair}) > 1:
            raise StepFailed(f"{self.name} prints other results with the plugin; see {folders[1]}")
        return statistics.median(plain[0] / ours[0] for plain, ours in pairs), seconds[1] / seconds[0]


def row(name: str, gains: list[float], costs: list[float]) -> str:
    worst = f" ({min(gains):.2f}x)" if len(gains) > 1 else ""
    return f"| {name} | {statistics.geometric_mean(gains):.2f}x{worst} | {statistics.geometric_mean(costs):.1f}x |"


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
    options = parser.parse_args()
    if unknown := set(options.names) - {name for job in jobs for name in (job.name, job.group)}:
        parser.error(f"unknown job: {', '.join(sorted(unknown))}")
    here = Path(os.environ.get("BUILD_WORKING_DIRECTORY", ".")).absolute()
    root = here / (options.folder or tempfile.mkdtemp(prefix="polly-programs-"))
    # Fortran keeps large arrays on the stack.
    resource.setrlimit(resource.RLIMIT_STACK, (resource.getrlimit(resource.RLIMIT_STACK)[1],) * 2)

    print("| Job | Speed-up (worst) | Compile time |\n|---|--:|--:|")
    groups: dict[str, list[tuple[float, float]]] = {}
    failures = []
    for job in (own for own in jobs if not options.names or {own.name, own.group} & set(options.names)):
        try:
            gain, cost = job.compare(root, options.repeats)
        except StepFailed as failure:
            failures.append(str(failure))
            continue
        groups.setdefault(job.group, []).append((gain, cost))
        print(row(job.name, [gain], [cost]), flush=True)
    for name, rows in groups.items():
        print(row(f"Mean of {name}", [gain for gain, _ in rows], [cost for _, cost in rows]))
    print(*failures, f"\nThe builds are in {root}.", sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
