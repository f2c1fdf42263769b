"""What the tests of the tools share: a scratch folder, and ways to build and run in it."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from cases import LLVM_BIN, Command

ROOT = Path.cwd()
INPUTS = ROOT / "tests/inputs"
KERNELS = ROOT / "kernels"
POLLY_OPT = ROOT / "tools/polly-opt"
CLANG = LLVM_BIN / "clang"

Finished = subprocess.CompletedProcess[str]


def fast_runs(done: Finished) -> int:
    match = re.search(r"^fast runs:? (\d+)$", done.stderr + done.stdout, re.MULTILINE)
    return int(match[1]) if match else 0


class ToolTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def call(self, *command: str | Path, status: int = 0, **environment: str) -> Finished:
        inherited = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
        done = subprocess.run(
            command, cwd=self.folder, env=inherited | environment, capture_output=True, text=True, errors="replace"
        )
        self.assertEqual(done.returncode, status, f"{command}\n{done.stdout[-2000:]}\n{done.stderr[-4000:]}")
        return done

    def write(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text)
        return self.folder / name

    def read(self, name: str) -> str:
        return (self.folder / name).read_text()

    def emit_ir(self, source: Path, *flags: str) -> str:
        """Returns the name of the file, which holds what clang would hand to the optimizer."""
        usual: Command = ["-O3", "-g", "-fPIC", "-fno-discard-value-names", "-Xclang", "-disable-llvm-passes"]
        self.call(CLANG, *usual, *flags, "-S", "-emit-llvm", source, "-o", source.stem + ".ll")
        return source.stem + ".ll"

    def run_product(self, *flags: str, size: int = 131) -> Finished:
        """Optimizes nests.ll, runs its product, and checks the result against the original's."""
        self.call(POLLY_OPT, "-polly-only-func=^product$", "-polly-count-fast-runs", *flags, "nests.ll", "-o", "new.bc")
        runs = []
        for name in ("nests.ll", "new.bc"):
            self.call(CLANG, "-w", "-fopenmp", name, INPUTS / "driver.c", "-lm", "-o", "program")
            runs.append(self.call("./program", str(size)))
        self.assertEqual(runs[0].stdout, runs[1].stdout)
        return runs[1]
