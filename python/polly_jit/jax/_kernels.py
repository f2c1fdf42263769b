"""Compiles the kernels of a JAX program again, and loads them into XLA's runtime."""

import contextlib
import copy
import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from polly_jit import _native
from polly_jit._report import Verdict
from polly_jit.jax._exact import is_exact_kernel, is_exact_program
from polly_jit.jax._executable import with_objects
from polly_jit.jax._literals import for_llvm_22
from polly_jit.jax._math import with_definitions
from polly_jit.jax._programs import is_small, mostly_reduces_broadcasts, operations_of

# XLA then writes reductions as plain loops, where it would call YNNPACK or fill a temporary for each level of a tree.
_PLAIN_LOOPS = {"xla_cpu_experimental_ynn_fusion_type": "", "xla_disable_hlo_passes": "tree_reduction_rewriter"}
# We would override these, or compile for another processor than XLA does.
_OWN_OPTIONS = ["xla_dump_to", "xla_cpu_max_isa", *_PLAIN_LOOPS]
_SOURCE = ".ir-no-opt.ll"
_AS_USUAL = "runs as JAX compiles it, since"

_optimizing = threading.RLock()


def _verdict_on(kernel: str, nests: list[_native.Nest]) -> Verdict:
    steps = [step for nest in nests for step in nest["transformations"]]
    if steps:
        return Verdict(kernel, True, ", ".join(dict.fromkeys(steps)))
    return Verdict(kernel, False, nests[0]["obstacles"][0]["message"] if nests else "it has no loop")


@dataclass
class Compilation:
    # JAX's own function, and its first arguments.
    compile_and_load: Callable[..., Any]
    backend: Any
    module: Any
    devices: Any
    options: Any
    flags: str
    reorder: bool
    verdicts: list[Verdict] = field(default_factory=list)

    @property
    def name(self) -> str:
        return str(self.module.operation.attributes["sym_name"].value).removeprefix("jit_")

    def run(self) -> tuple[Any, str]:
        """The program, unless it is left to JAX, and what has become of it."""
        if self.backend.platform != "cpu" or len(self.devices) != 1:
            return None, f"{_AS_USUAL} it is not on one CPU device"
        given = f"{os.environ.get('XLA_FLAGS')} {self.options.env_option_overrides}"
        if clash := next((name for name in _OWN_OPTIONS if name in given), None):
            return None, f"{_AS_USUAL} you have set {clash}"
        operations = operations_of(self.module)
        if is_small(operations):
            return None, f"{_AS_USUAL} its arrays are small"
        may_gain = mostly_reduces_broadcasts(operations)
        is_exact = may_gain and is_exact_program(operations)
        if is_exact or (may_gain and self.reorder):
            program, is_optimized = self._compile(_PLAIN_LOOPS)
            # No library takes integers, and a plain loop fills no temporary.
            if is_optimized or is_exact:
                return program, "runs optimized kernels" if is_optimized else "runs plain loops"
        program, is_optimized = self._compile({})
        advice = ". reorder=True would try more, at the cost of the last bits" if may_gain and not self.reorder else ""
        return program, "runs optimized kernels" if is_optimized else f"{_AS_USUAL} no kernel was optimized{advice}"

    @contextlib.contextmanager
    def _dumped(self, module: Any, settings: dict[str, str]) -> Iterator[tuple[Any, Path]]:
        """The compiled program, and the folder with its IR and its objects."""
        with tempfile.TemporaryDirectory() as folder:
            options = copy.deepcopy(self.options)
            options.env_option_overrides += [*settings.items(), ("xla_dump_to", folder)]
            yield self.compile_and_load(self.backend, module, self.devices, options, []), Path(folder)

    def _optimized_text(self, module: Any) -> str:
        with self._dumped(module, {}) as (_, folder):
            return "".join(path.read_text() for path in folder.glob("*.ir-with-opt.ll"))

    def _compile(self, settings: dict[str, str]) -> tuple[Any, bool]:
        self.verdicts, objects = [], {}
        with self._dumped(self.module, settings) as (program, folder):
            for own in sorted(folder.glob("*.obj-file.*.o")):
                kernel = own.stem.partition(".obj-file.")[2].removeprefix("__compute_module_")
                source = folder / (own.stem.replace(".obj-file.", ".") + _SOURCE)
                if code := self._optimize(kernel.removesuffix("_kernel_module"), source.read_text()):
                    objects[own.read_bytes()] = code
            if objects:
                program = with_objects(program, objects, self.devices, self.options)
        return program, bool(objects)

    def _optimize(self, kernel: str, text: str) -> bytes | None:
        if not self.reorder and not is_exact_kernel(text):
            advice = "pass reorder=True, if the last bits may change"
            self.verdicts.append(Verdict(kernel, False, "XLA's compiler decides the bits of its floats", advice=advice))
            return None
        try:
            source = for_llvm_22(with_definitions(text, self._optimized_text)).encode()
            with _optimizing:
                outcome = _native.run("xla", [source], self.flags)
        except _native.NativeError as error:
            self.verdicts.append(Verdict(kernel, False, str(error)))
            return None
        self.verdicts.append(_verdict_on(kernel, outcome.nests))
        return outcome.code
