"""Builds and runs the programs under kernels/, through their real front ends."""

import os
import re
import resource
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

LLVM_BIN = Path(os.environ.get("POLLY_LLVM_PREFIX", "/usr/lib/llvm-22")) / "bin"
SUFFIXES = {".c", ".cpp", ".rs", ".f90", ".ll"}
TIME_LIMIT_SECONDS = 120
FULL_SIZE = -1
# A source that mentions one of these macros has a version that calls that library.
LIBRARIES = {"OPENBLAS": "-lopenblas", "ONEDNN": "-ldnnl"}

Command = list[str | Path]


class StepFailed(Exception):
    """A compiler or a program failed. The message is one line."""


@dataclass(frozen=True)
class Case:
    """One kernel with its driver, and the macros that select a variant."""

    source: Path
    macros: tuple[str, ...] = ()

    @property
    def family(self) -> str:
        return self.source.parent.name

    @property
    def name(self) -> str:
        variant = f"[{','.join(self.macros)}]" if self.macros else ""
        return f"{self.family}/{self.source.stem}{variant}"

    @property
    def driver(self) -> Path | None:
        path = self.source.with_suffix(".main.c")
        return path if path.exists() else None

    @property
    def text(self) -> str:
        return "".join(path.read_text() for path in (self.source, self.driver) if path)

    @property
    def library(self) -> str | None:
        return next((macro for macro in LIBRARIES if macro in self.text), None)

    def setting(self, key: str) -> str:
        """The rest of a comment line that starts with `key:`."""
        match = re.search(rf"^\s*(?://|!|;)\s*{key}:(.*)$", self.text, re.MULTILINE)
        return match.group(1).strip() if match else ""

    def missing_front_end(self) -> str | None:
        needed = {".rs": "rustc", ".f90": str(LLVM_BIN / "flang")}.get(self.source.suffix)
        return needed if needed and not shutil.which(needed) else None


@dataclass(frozen=True)
class Outcome:
    """What one run of a program showed."""

    output: str
    status: int
    seconds: float
    fast_runs: int


def find_cases(root: Path, patterns: list[str]) -> list[Case]:
    """The cases whose names contain one of the patterns; with none, all."""
    cases = []
    for source in sorted(root.glob("*/*")):
        if source.suffix in SUFFIXES and not source.name.endswith(".main.c"):
            variants = Case(source).setting("variants").split()
            cases += [Case(source, tuple(v.split(","))) for v in variants] or [Case(source)]
    return [case for case in cases if not patterns or any(p in case.name for p in patterns)]


def execute(command: Command, environment: dict[str, str] | None = None) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=TIME_LIMIT_SECONDS,
            env={**os.environ, **(environment or {})},
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise StepFailed(f"{Path(command[0]).name} took over {TIME_LIMIT_SECONDS} s") from None
    except OSError as error:
        raise StepFailed(f"{command[0]}: {error.strerror}") from None


def check_call(command: Command) -> subprocess.CompletedProcess[str]:
    done = execute(command)
    if done.returncode != 0:
        first_line = done.stderr.strip().partition("\n")[0]
        raise StepFailed(f"{Path(command[0]).name} exited with {done.returncode}: {first_line}")
    return done


def child_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def compile_support(root: Path, folder: Path) -> list[Path]:
    """The objects that every program is linked with."""
    objects = []
    for name in ("case", "count_fast_runs"):
        objects.append(folder / f"{name}.o")
        check_call([LLVM_BIN / "clang", "-O2", "-c", root / f"{name}.c", "-o", objects[-1]])
    return objects


class Build:
    """The programs that different optimizers make of one case."""

    def __init__(
        self, case: Case, folder: Path, support: list[Path], *, preoptimize: bool = False, cpu: str = "native"
    ) -> None:
        self.case, self.folder, self.preoptimize, self.cpu = case, folder, preoptimize, cpu
        self.objects = list(support)
        self.c_flags: Command = ["-I", case.source.parent.parent, *(f"-D{macro}" for macro in case.macros)]
        folder.mkdir(parents=True, exist_ok=True)
        if case.driver:
            self.objects.append(folder / "driver.o")
            check_call([LLVM_BIN / "clang", "-O1", "-c", *self.c_flags, case.driver, "-o", self.objects[-1]])
        self.input = case.source if case.source.suffix == ".ll" else self._emit_ir()

    def _emit_ir(self) -> Path:
        """The IR that the front end would hand to LLVM's optimizer."""
        output, suffix = self.folder / "input.ll", self.case.source.suffix
        common = ["-O3", f"-march={self.cpu}", "-gline-tables-only", "-S", "-emit-llvm"]
        command: Command
        if suffix == ".rs":
            command = ["rustc", "--edition=2021", "--crate-type=lib", "--crate-name=kernel", "--emit=llvm-ir"]
            command += ["-Copt-level=3", f"-Ctarget-cpu={self.cpu}", "-Cno-prepopulate-passes"]
            command += ["-Ccodegen-units=1", "-Cdebuginfo=line-tables-only"]
        elif suffix == ".f90":
            command = [LLVM_BIN / "flang", *common, "-mllvm", "-opt-bisect-limit=0", "-J", self.folder]
        else:
            scalar_only = ["-O2", "-fno-vectorize", "-fno-slp-vectorize", "-fno-unroll-loops"]
            passes = scalar_only if self.preoptimize else ["-Xclang", "-disable-llvm-passes"]
            command = [LLVM_BIN / "clang", *common, *passes, *self.c_flags]
            command += ["-std=c++20"] if suffix == ".cpp" else []
        check_call([*command, *shlex.split(self.case.setting("flags")), self.case.source, "-o", output])
        return output

    def optimize(self, name: str, optimizer: Command) -> str:
        """Writes NAME.ll and NAME.o. Returns what the optimizer printed."""
        target = f"-mcpu={self.cpu}"
        ir = self.folder / f"{name}.ll"
        done = check_call([*optimizer, target, *shlex.split(self.case.setting("opt")), self.input, "-S", "-o", ir])
        code = ["-O3", target, "-relocation-model=pic", "-filetype=obj"]
        check_call([LLVM_BIN / "llc", *code, ir, "-o", self.folder / f"{name}.o"])
        return done.stderr

    def link(self, name: str) -> None:
        suffix = self.case.source.suffix
        libraries: Command = ["-lm", "-fopenmp", f"-Wl,-rpath,{LLVM_BIN.parent / 'lib'}"]
        if suffix == ".rs":
            folder = Path(check_call(["rustc", "--print", "target-libdir"]).stdout.strip())
            libraries += [*folder.glob("libstd-*.so"), f"-Wl,-rpath,{folder}"]
        linker = LLVM_BIN / {".cpp": "clang++", ".f90": "flang"}.get(suffix, "clang")
        check_call([linker, self.folder / f"{name}.o", *self.objects, *libraries, "-o", self.folder / name])

    def link_with_library(self, name: str, macro: str) -> None:
        compiler = LLVM_BIN / ("clang++" if self.case.source.suffix == ".cpp" else "clang")
        command: Command = [compiler, "-O1", f"-D{macro}", *self.c_flags, self.case.source]
        # A library from conda-forge finds its newer C++ library only when it runs.
        command.append("-Wl,--allow-shlib-undefined")
        check_call([*command, *self.objects, LIBRARIES[macro], "-lm", "-o", self.folder / name])

    def run(self, name: str, trial: int, threads: int, *, record: bool = False, tolerance: str = "") -> Outcome:
        """Records the program's buffers, or fails if they differ from the recorded ones."""
        done = execute(
            [self.folder / name],
            {
                "CASE_TRIAL": str(trial),
                "CASE_TOLERANCE": tolerance or self.case.setting("tolerance") or "0",
                "CASE_RECORD" if record else "CASE_EXPECT": str(self.folder / "expected"),
                "OMP_NUM_THREADS": str(threads),
                "OPENBLAS_NUM_THREADS": str(threads),
            },
        )
        seconds = re.search(r"^seconds (\S+)$", done.stderr, re.MULTILINE)
        fast_runs = re.search(r"^fast runs (\d+)$", done.stderr, re.MULTILINE)
        if not seconds:
            raise StepFailed(done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}")
        return Outcome(done.stdout, done.returncode, float(seconds[1]), int(fast_runs[1]) if fast_runs else 0)

    def compare(self, name: str, trial: int, threads: int, expected: Outcome, tolerance: str = "") -> Outcome:
        outcome = self.run(name, trial, threads, tolerance=tolerance)
        if (outcome.output, outcome.status) != (expected.output, expected.status):
            raise StepFailed("its output or exit status differs")
        return outcome
