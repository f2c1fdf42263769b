"""The files that XLA writes while it compiles a program."""

import re
from dataclasses import dataclass
from pathlib import Path

from polly_jit.jax._hlo import Hlo

_ENTRY = re.compile(r'^define ptr @"?([^"(]+)"?\(ptr', re.MULTILINE)


@dataclass(frozen=True)
class Kernel:
    # Its name in the HLO.
    instruction: str
    # Its IR before XLA's passes.
    before: str
    optimized_file: Path
    code: bytes

    @property
    def after(self) -> str:
        return self.optimized_file.read_text()


class Dump:
    def __init__(self, folder: Path) -> None:
        self.hlo = Hlo(next(folder.glob("*.cpu_after_optimizations.txt")).read_text())
        # By their symbols.
        self.kernels: dict[str, Kernel] = {}
        # The lines with which a module of IR names its machine.
        self.target = ""
        for own in sorted(folder.glob("*.obj-file.*.o")):
            stem = folder / own.stem.replace(".obj-file.", ".")
            before, after = Path(f"{stem}.ir-no-opt.ll").read_text(), Path(f"{stem}.ir-with-opt.ll")
            self.target = "".join(re.findall("^target .*\n", before, re.MULTILINE))
            for symbol in _ENTRY.findall(before):
                self.kernels[symbol] = Kernel(symbol.removesuffix("_kernel"), before, after, own.read_bytes())
