"""How each project is configured, built and tested."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from cases import LLVM_BIN, StepFailed
from sources import TOOLS

JOBS = f"-j{os.cpu_count()}"


@dataclass
class Workspace:
    """One build of one project. Without flags, it is the build that the others are compared with."""

    source: Path
    folder: Path
    plain_folder: Path
    flags: list[str]
    environment: dict[str, str] = field(default_factory=dict)

    @property
    def c_flags(self) -> str:
        return " ".join(f"-mllvm {flag}" for flag in self.flags)

    def run(self, *command: str | Path, check: bool = True) -> subprocess.CompletedProcess[str]:
        settings = {**os.environ, "CC": str(TOOLS / "polly-clang"), "OMP_WAIT_POLICY": "passive", **self.environment}
        done = subprocess.run(command, cwd=self.folder, env=settings, capture_output=True, text=True, errors="replace")
        with (self.folder / "log.txt").open("a") as log:
            log.write(f"$ {command}\n{done.stdout}{done.stderr}")
        if check and done.returncode != 0:
            raise StepFailed(f"{command[0]} failed; see {self.folder / 'log.txt'}")
        return done


# Whether each test passed, by its name.
Results = dict[str, bool]


def run_ctest(work: Workspace, folder: Path) -> Results:
    output = work.run("ctest", "--test-dir", folder, check=False).stdout
    return {name: "Passed" in rest for name, rest in re.findall(r"Test +#\d+: (\S+) (.*)", output)}


class Project:
    package = ""

    def configure(self, work: Workspace) -> None:
        raise NotImplementedError

    def build(self, work: Workspace) -> None:
        """Builds the part whose compile time counts."""
        work.run("make", JOBS)

    def test(self, work: Workspace) -> Results:
        raise NotImplementedError


class Lapack(Project):
    """The test programs are built once, and load the libraries of each build."""

    package = "lapack"

    def __init__(self, all_precisions: bool) -> None:
        self.left_out = [] if all_precisions else ["SINGLE", "COMPLEX", "COMPLEX16"]

    def configure(self, work: Workspace) -> None:
        work.environment["POLLY_FLAGS"] = " ".join(work.flags)
        plugin = f"-fpass-plugin={TOOLS / 'PollyPlugin.so'}" if work.flags else ""
        options = ["BUILD_TESTING=ON", "BUILD_SHARED_LIBS=ON", "CMAKE_SKIP_RPATH=ON", "CMAKE_BUILD_TYPE=None"]
        options += [f"CMAKE_Fortran_COMPILER={LLVM_BIN / 'flang'}", f"CMAKE_Fortran_FLAGS=-O3 -march=native {plugin}"]
        options += [f"CMAKE_Fortran_STANDARD_LIBRARIES={LLVM_BIN.parent / 'lib/libomp.so'}"]
        options += [f"BUILD_{precision}=OFF" for precision in self.left_out]
        work.run("cmake", "-S", work.source, "-B", ".", *(f"-D{option}" for option in options))

    def build(self, work: Workspace) -> None:
        work.run("make", JOBS, "blas", "lapack")

    def test(self, work: Workspace) -> Results:
        if not work.flags:
            work.run("make", JOBS)
        work.environment["LD_LIBRARY_PATH"] = f"{work.folder}/lib:{work.plain_folder}/lib"
        results = run_ctest(work, work.plain_folder)
        # The programs report a wrong result in their output, not in their status.
        for path in work.plain_folder.glob("**/TESTING/*.out"):
            results[path.name] = not re.search(r"(?i)fail|fatal|\*\*\*", path.read_text(errors="replace"))
            path.rename(work.folder / path.name)
        return results


class Zstd(Project):
    package = "libzstd"

    def configure(self, work: Workspace) -> None:
        shutil.copytree(work.source, work.folder, dirs_exist_ok=True, symlinks=True)
        work.environment["MOREFLAGS"] = work.c_flags

    def build(self, work: Workspace) -> None:
        work.run("make", JOBS, "-C", "programs", "zstd")

    def test(self, work: Workspace) -> Results:
        return {"check": work.run("make", JOBS, "check", check=False).returncode == 0}


class Jpeg(Project):
    package = "libjpeg-turbo"

    def configure(self, work: Workspace) -> None:
        # Without its assembly, the loops in C do the work.
        options = ["WITH_SIMD=OFF", "ENABLE_SHARED=OFF", "CMAKE_BUILD_TYPE=Release", f"CMAKE_C_FLAGS={work.c_flags}"]
        work.run("cmake", "-S", work.source, "-B", ".", *(f"-D{option}" for option in options))

    def test(self, work: Workspace) -> Results:
        return run_ctest(work, work.folder)


class Isl(Project):
    package = "isl"

    def configure(self, work: Workspace) -> None:
        work.environment["CXX"] = f"{TOOLS / 'polly-clang'} --driver-mode=g++"
        work.run(
            work.source / "configure", "--disable-shared", "--disable-maintainer-mode", f"CFLAGS=-O2 {work.c_flags}"
        )

    def build(self, work: Workspace) -> None:
        work.run("make", JOBS, "gitversion.h")
        work.run("make", JOBS, "libisl.la")

    def test(self, work: Workspace) -> Results:
        work.run("make", JOBS, "CXXFLAGS=-O0")
        output = work.run("make", JOBS, "check", "CXXFLAGS=-O0", check=False).stdout
        return {name: verdict == "PASS" for verdict, name in re.findall(r"^(PASS|FAIL): (\S+)$", output, re.MULTILINE)}
