"""Builds projects from Debian's sources without and with Polly, runs their own tests, and prints tables."""

import argparse
import json
import shutil
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cases import LLVM_BIN, StepFailed, check_call, child_cpu_seconds
from recipes import Isl, Jpeg, Lapack, Project, Results, Workspace, Zstd
from sources import TOOLS, unpack

MODES: dict[str, list[str]] = {
    "plain": [],
    "default": ["-polly"],
    "everything": ["-polly", "-polly-process-unprofitable", "-polly-parallel"],
}
# A report makes clang track names and lines, so the time comes from one more build, without a report.
TIMED = "timed"


@dataclass
class Outcome:
    nests: list[Any]
    results: Results


def configure(project: Project, root: Path, mode: str) -> Workspace:
    source, folder = unpack(project.package, root, patched=False), root / mode
    reports = folder / "reports"
    shutil.rmtree(folder, ignore_errors=True)
    reports.mkdir(parents=True)
    if mode == TIMED:
        flags = MODES["default"]
    else:
        flags = [*MODES[mode], "-polly-notices=false", f"-polly-report-json={reports}"] if MODES[mode] else []
    work = Workspace(source, folder, root / "plain", flags)
    project.configure(work)
    for report in reports.iterdir():
        report.unlink()
    return work


def build(project: Project, work: Workspace) -> tuple[float, list[Any]]:
    start = child_cpu_seconds()
    project.build(work)
    seconds = child_cpu_seconds() - start
    reports = (work.folder / "reports").iterdir()
    return seconds, [nest for report in reports for nest in json.loads(report.read_text())["nests"]]


def try_modes(project: Project, root: Path) -> tuple[dict[str, Outcome], float]:
    """Also gives the share that the default flags add to the compile time."""
    print(f"{project.package}: building", file=sys.stderr, flush=True)
    spaces = {mode: configure(project, root, mode) for mode in [*MODES, TIMED]}
    # A shared machine's speed drifts by more than the overhead, so the builds run at the same time.
    with ProcessPoolExecutor(len(spaces)) as pool:
        jobs = {mode: pool.submit(build, project, work) for mode, work in spaces.items()}
    seconds = {mode: job.result()[0] for mode, job in jobs.items()}
    print(f"{project.package}: testing", file=sys.stderr, flush=True)
    outcomes = {mode: Outcome(jobs[mode].result()[1], project.test(spaces[mode])) for mode in MODES}
    return outcomes, seconds[TIMED] / seconds["plain"] - 1


def row(package: str, mode: str, outcome: Outcome, plain: Outcome, overhead: float) -> str:
    refusals = Counter(nest["obstacles"][0]["kind"] for nest in outcome.nests if nest["obstacles"])
    cells = [
        package,
        mode,
        f"{sum(outcome.results.values())} of {len(outcome.results)} ({sum(plain.results.values())})",
        len(outcome.nests),
        sum(nest["modelled"] for nest in outcome.nests),
        len(outcome.nests) - refusals.total(),
        f"{overhead:+.1%}" if mode == "default" else "",
        ", ".join(f"{kind} {count}" for kind, count in refusals.most_common(3)),
    ]
    return "| " + " | ".join(map(str, cells)) + " |"


def time_blas(root: Path) -> list[str]:
    times = {}
    for mode in ("plain", "default"):
        library, program = root / mode / "lib", root / mode / "time_blas"
        linking = [f"-L{library}", "-lblas", f"-Wl,-rpath,{library}"]
        check_call([LLVM_BIN / "clang", "-O1", TOOLS / "projects/time_blas.c", *linking, "-o", program])
        times[mode] = dict(line.rsplit(maxsplit=1) for line in check_call([program]).stdout.splitlines())
    gains = [f"{float(seconds) / float(times['default'][name]):.2f}x" for name, seconds in times["plain"].items()]
    return ["", "| " + " | ".join(times["plain"]) + " |", "|--:" * len(gains) + "|", "| " + " | ".join(gains) + " |"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", nargs="*", help="lapack, libzstd, libjpeg-turbo or isl; by default all")
    parser.add_argument("--folder", type=Path, help="an absolute path to build in; by default a new temporary one")
    parser.add_argument("--all-precisions", action="store_true", help="all of LAPACK, not only double precision")
    options = parser.parse_args()
    projects = {project.package: project for project in (Lapack(options.all_precisions), Zstd(), Jpeg(), Isl())}
    if unknown := set(options.packages) - set(projects):
        parser.error(f"unknown package: {', '.join(unknown)}")
    folder = options.folder or Path(tempfile.mkdtemp(prefix="polly-projects-"))

    print("| Project | Flags | Tests (without) | Nests | Modelled | Optimized | Compile time | Commonest refusals |")
    print("|---|---|--:|--:|--:|--:|--:|---|")
    broken, gains = [], []
    for package in options.packages or projects:
        outcomes, overhead = try_modes(projects[package], folder / package)
        plain = outcomes.pop("plain")
        for mode, outcome in outcomes.items():
            print(row(package, mode, outcome, plain, overhead), flush=True)
            lost = [name for name, passed in plain.results.items() if passed and not outcome.results.get(name)]
            broken += [f"{package}, {mode}: {name} fails only with Polly" for name in lost]
        if not any(plain.results.values()):
            broken.append(f"{package}: no test passes even without Polly")
        if package == "lapack":
            gains = time_blas(folder / package)
    print(*gains, *broken, f"\nThe builds and their logs are in {folder}.", sep="\n")
    return 1 if broken else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except StepFailed as failure:
        sys.exit(str(failure))
