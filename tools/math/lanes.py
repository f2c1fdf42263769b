"""Compares the math functions that run in vectors with the C library, or times them."""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from cases import LLVM_BIN, Command, StepFailed, check_call

SOURCES = Path(__file__).parent
BLOCK = 4096
# glibc then chooses the functions that a processor without FMA gets.
WITHOUT_FMA = {"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-FMA,-FMA4,-AVX2"}
FLUSHING = {"MXCSR_BITS": "0x8040"}
OLD_PROCESSOR = "sandybridge"


def build(polly_opt: Path, folder: Path, *flags: str) -> Path:
    """The program of driver.c, with counters. The flags are clang's."""
    clang: Command = [LLVM_BIN / "clang", "-O3", *flags]
    unoptimized: Command = ["-c", "-Xclang", "-disable-llvm-passes"]
    loops, code, program = SOURCES / "loops.c", folder / "loops.bc", folder / "driver"
    check_call([*clang, *unoptimized, "-emit-llvm", "-DPREFIX=fast_", loops, "-o", code])
    check_call(
        [polly_opt, "-O3", "-polly", "-polly-adaptive=false", "-polly-codegen-perf-monitoring", code, "-o", code]
    )
    check_call([*clang, *unoptimized, code, "-o", folder / "fast.o"])
    check_call(
        [*clang, "-DPREFIX=plain_", loops, SOURCES / "driver.c", folder / "fast.o", "-lm", "-ldl", "-o", program]
    )
    return program


@dataclass(frozen=True)
class Comparison:
    text: str
    agrees: bool
    ran_in_vectors: bool


@dataclass(frozen=True)
class Driver:
    command: Command
    environment: dict[str, str] = field(default_factory=dict)

    def run(self, *arguments: object) -> subprocess.CompletedProcess[str]:
        command = [*self.command, *map(str, arguments)]
        return subprocess.run(command, env=os.environ | self.environment, capture_output=True, text=True)

    def functions(self) -> list[str]:
        return self.run("list").stdout.split()

    def compare(self, name: str, inputs: int, *, every: int = 0) -> Comparison:
        """With `every`, a function of one float takes one in so many blocks of all floats instead."""
        takes_all = every and name.endswith("f") and name not in ("erf", "powf", "atan2f")
        done = self.run("compare", name, *((0, 0, every) if takes_all else (-(-inputs // BLOCK), 0, 1)))
        return Comparison(done.stdout.strip(), done.returncode == 0, f"calls ran '{name}' in vectors" in done.stderr)


def print_comparisons(driver: Driver, names: list[str], inputs: int, every: int) -> bool:
    agrees = True
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for own in pool.map(lambda name: driver.compare(name, inputs, every=every), names):
            print(own.text + ("" if own.ran_in_vectors else ", by scalar calls"), flush=True)
            agrees &= own.agrees
    return agrees


def print_times(driver: Driver, names: list[str]) -> None:
    print("| Function | Scalar, ns | Ours | libmvec |\n|---|--:|--:|--:|")
    for name in names:
        scalar, *others = map(float, driver.run("time", name).stdout.split())
        cells = (f"{scalar / own:.1f}x" if own > 0 else "none" for own in others)
        print(f"| `{name}` | {scalar:.1f} | {' | '.join(cells)} |", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(prog="compare_math", description=__doc__)
    parser.add_argument("action", choices=["compare", "time"])
    parser.add_argument("names", nargs="*", help="functions, such as expf; all by default")
    parser.add_argument("--polly-opt", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--inputs", type=int, default=10**9, help="for a function whose inputs cannot all be tried")
    parser.add_argument("--every", type=int, default=1, help="try one in so many blocks of all floats")
    parser.add_argument("--without-fma", action="store_true", help="as on a processor that has none")
    parser.add_argument("--flushing", action="store_true", help="with denormals read and written as zero")
    parser.add_argument("--library", type=Path, help="a folder with another glibc, and its loader")
    parser.add_argument("--flags", default="", help="more flags for clang")
    given = parser.parse_args()
    if min(given.inputs, given.every) < 1:
        parser.error("--inputs and --every must be positive")
    with tempfile.TemporaryDirectory() as folder:
        processor = OLD_PROCESSOR if given.without_fma else "native"
        try:
            program = build(given.polly_opt, Path(folder), f"-march={processor}", *shlex.split(given.flags))
            loader = [given.library / "ld-linux-x86-64.so.2", "--library-path", given.library] if given.library else []
            check_call([*loader, program, "list"])
        except (StepFailed, OSError) as failure:
            sys.exit(f"compare_math: {failure}")
        driver = Driver(
            [*loader, program], (WITHOUT_FMA if given.without_fma else {}) | (FLUSHING if given.flushing else {})
        )
        if unknown := set(given.names) - set(driver.functions()):
            parser.error(f"no function {', '.join(sorted(unknown))} runs in vectors")
        names = given.names or driver.functions()
        if given.action == "compare":
            return 0 if print_comparisons(driver, names, given.inputs, given.every) else 1
        print_times(driver, names)
    return 0


if __name__ == "__main__":
    sys.exit(main())
