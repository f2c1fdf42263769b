"""Builds projects from Debian's sources without and with Polly, runs their own tests, and prints tables."""

import argparse
import json
import shutil
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cases import LLVM_BIN, StepFailed, check_call, child_cpu_seconds
from recipes import TOOLS, Isl, Jpeg, Lapack, Project, Results, Workspace, Zstd

MODES: dict[str, list[str]] = {
    "plain": [],
    "default": ["-polly"],
    "everything": ["-polly", "-polly-process-unprofitable", "-polly-parallel"],
}


@dataclass
class Outcome:
    cpu_seconds: float
    results: Results
    nests: list[Any]


def unpack(package: str, folder: Path) -> Path:
    if not (folder / "source").exists():
        folder.mkdir(parents=True, exist_ok=True)
        fetch = 'cd "$1" && source "$2" && download_source_package "$3" && mkdir part && tar xf ./*.orig.tar.?z -C part'
        check_call(["bash", "-c", fetch, "fetch", folder, TOOLS / "setup.sh", package])
        next((folder / "part").iterdir()).rename(folder / "source")
    return folder / "source"


def try_mode(project: Project, root: Path, mode: str) -> Outcome:
    print(f"{project.package}: {mode}", file=sys.stderr, flush=True)
    source, folder = unpack(project.package, root), root / mode
    reports = folder / "reports"
    shutil.rmtree(folder, ignore_errors=True)
    reports.mkdir(parents=True)
    flags = [*MODES[mode], "-polly-notices=false", f"-polly-report-json={reports}"] if MODES[mode] else []
    work = Workspace(source, folder, root / "plain", flags)
    project.configure(work)
    for report in reports.iterdir():
        report.unlink()
    start = child_cpu_seconds()
    project.build(work)
    seconds = child_cpu_seconds() - start
    nests = [nest for report in reports.iterdir() for nest in json.loads(report.read_text())["nests"]]
    return Outcome(seconds, project.test(work), nests)


def row(package: str, mode: str, outcome: Outcome, plain: Outcome) -> str:
    refusals = Counter(nest["obstacles"][0]["kind"] for nest in outcome.nests if nest["obstacles"])
    cells = [
        package,
        mode,
        f"{sum(outcome.results.values())} of {len(outcome.results)} ({sum(plain.results.values())})",
        len(outcome.nests),
        sum(nest["modelled"] for nest in outcome.nests),
        len(outcome.nests) - refusals.total(),
        f"{outcome.cpu_seconds / plain.cpu_seconds - 1:+.1%}",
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
        plain = try_mode(projects[package], folder / package, "plain")
        for mode in ("default", "everything"):
            outcome = try_mode(projects[package], folder / package, mode)
            print(row(package, mode, outcome, plain), flush=True)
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
