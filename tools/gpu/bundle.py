"""Builds an archive that checks and times the offloaded kernels on a machine that has only a GPU's driver."""

import argparse
import os
import shutil
import sys
import tarfile
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cases import LLVM_BIN, Build, Case, Command, StepFailed, check_call, compile_support, find_cases

TOOLS = Path("tools").absolute()
KERNELS = Path("kernels").absolute()
FAMILIES = ["classic/", "idioms/", "numba/", "shapes/", "traps/", "xla/"]
TRIALS = 14


def add_case(case: Case, support: list[Path], scratch: Path, folder: Path, options: argparse.Namespace) -> None:
    """Adds the programs `plain` and `ours`, unless no nest is offloaded."""
    name = case.name.replace("/", "-")
    build = Build(case, scratch / name, support, cpu=options.cpu)
    if "for a GPU" not in build.optimize("ours", [*optimizer(options), "-pass-remarks=polly"]):
        return
    build.optimize("plain", [LLVM_BIN / "opt", "-O3"])
    (folder / name).mkdir()
    for program in ("plain", "ours"):
        objects: Command = [build.folder / f"{program}.o", *build.objects]
        link(objects, folder / name / program)
    settings = f"{case.setting('trials') or TRIALS} {case.setting('tolerance') or 0}\n"
    (folder / name / "settings").write_text(settings)


def optimizer(options: argparse.Namespace) -> Command:
    return [TOOLS / "polly-opt", "-O3", "-polly", "-polly-target=gpu", f"-polly-gpu-runtime={options.runtime}"]


def link(inputs: Command, program: Path) -> None:
    check_call([LLVM_BIN / "clang", "-s", *inputs, TOOLS / "libGPURuntime.a", "-lm", "-o", program])


def fill(folder: Path, scratch: Path, options: argparse.Namespace) -> None:
    support = compile_support(KERNELS, scratch)
    # The others need the run-time libraries of their languages, or of OpenMP.
    cases = [
        case
        for case in find_cases(KERNELS, options.patterns or FAMILIES)
        if case.source.suffix in (".c", ".ll") and "openmp" not in case.setting("flags")
    ]
    (folder / "cases").mkdir(parents=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda case: add_case(case, support, scratch, folder / "cases", options), cases))
    for name in ("speed", "sharing") if options.runtime == "libcudart" else ("speed",):
        build = Build(Case(TOOLS / f"gpu/{name}.c"), scratch / name, [], cpu=options.cpu)
        build.optimize("ours", optimizer(options))
        link([build.folder / "ours.o"], folder / name)
    link(["-O2", TOOLS / "gpu/peers.c"], folder / "peers")
    shutil.copy(TOOLS / "gpu/run.sh", folder / "run")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path, help="the .tar.gz to write")
    parser.add_argument("patterns", nargs="*", help="take only the kernels whose names contain one of these")
    parser.add_argument("--runtime", choices=["libcudart", "libopencl"], default="libcudart")
    parser.add_argument("--cpu", default="x86-64-v3", help="the processor of that machine")
    options = parser.parse_args()
    archive = Path(os.environ.get("BUILD_WORKING_DIRECTORY", ".")) / options.archive
    try:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, "polly-gpu")
            fill(folder, Path(scratch), options)
            with tarfile.open(archive, "w:gz") as output:
                output.add(folder, folder.name)
    except (StepFailed, OSError) as problem:
        print(f"error: {problem}", file=sys.stderr)
        return 1
    print(f"wrote {archive}; unpack it where the GPU is, and start polly-gpu/run")
    return 0


if __name__ == "__main__":
    sys.exit(main())
