"""Compiles the kernels of a JAX program again, and loads them into XLA's runtime."""

import contextlib
import copy
import functools
import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from polly_jit import _native
from polly_jit._report import Verdict
from polly_jit.jax._dump import Dump, Kernel
from polly_jit.jax._exact import has_floats, is_exact_kernel, is_exact_program
from polly_jit.jax._executable import Executable
from polly_jit.jax._literals import for_llvm_22
from polly_jit.jax._loops import is_loop, small_buffers, with_copies
from polly_jit.jax._math import with_definitions
from polly_jit.jax._merging import Merger
from polly_jit.jax._programs import is_small, may_loop_long, mostly_reduces_broadcasts, operations_of

# XLA then writes reductions as plain loops, where it would call YNNPACK or fill a temporary for each level of a tree.
_PLAIN_LOOPS = {"xla_cpu_experimental_ynn_fusion_type": "", "xla_disable_hlo_passes": "tree_reduction_rewriter"}
# We would override these, or compile for another processor than XLA does.
_OWN_OPTIONS = ["xla_dump_to", "xla_cpu_max_isa", *_PLAIN_LOOPS]
_AS_USUAL = "runs as JAX compiles it, since"
_IN_REGISTERS = "a whole loop, with its small buffers in registers or on the stack"

_optimizing = threading.RLock()


def _outcome_of(nests: list[_native.Nest], own_steps: list[str]) -> tuple[bool, str]:
    steps = own_steps + [step for nest in nests for step in nest["transformations"]]
    if steps:
        return True, ", ".join(dict.fromkeys(steps))
    return False, nests[0]["obstacles"][0]["message"] if nests else "it has no loop"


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
    has_large_arrays: bool = True
    has_long_loops: bool = False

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
        self.has_large_arrays, self.has_long_loops = not is_small(operations), may_loop_long(operations)
        if not self.has_large_arrays and not self.has_long_loops:
            return None, f"{_AS_USUAL} its arrays are small"
        reduces = mostly_reduces_broadcasts(operations)
        is_exact = reduces and is_exact_program(operations)
        if is_exact or (reduces and self.reorder):
            program, is_optimized = self._compile(_PLAIN_LOOPS)
            # No library takes integers, and a plain loop fills no temporary.
            if is_optimized or is_exact:
                return program, "runs optimized kernels" if is_optimized else "runs plain loops"
        program, is_optimized = self._compile({})
        may_gain = (reduces or self.has_long_loops) and not self.reorder
        advice = ". reorder=True would try more, at the cost of the last bits" if may_gain else ""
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

    def _with_math(self, kernel: str) -> str:
        return with_definitions(kernel, self._optimized_text)

    def _compile(self, settings: dict[str, str]) -> tuple[Any, bool]:
        with self._dumped(self.module, settings) as (program, folder):
            dump, executable = Dump(folder), Executable(program)
            is_adaptive = _native.run("xla", [], self.flags).is_adaptive
            merger = Merger(
                dump, executable, self._run, self._with_math, self.reorder, self.has_long_loops, is_adaptive
            )
            inlined = merger.merge_loops()
            self.verdicts = merger.verdicts
            for symbol, kernel in dump.kernels.items():
                verdict = functools.partial(dump.hlo.verdict, kernel.instruction)
                if symbol not in inlined and (code := self._optimize(kernel, verdict)):
                    executable.replace_object(kernel.code, code)
        self.verdicts = sorted(dict.fromkeys(self.verdicts), key=lambda own: (not own.line, own.line))
        if not any(own.is_optimized for own in self.verdicts):
            return program, False
        return executable.load(self.devices, self.options), True

    def _run(self, host: str, *modules: str | bytes) -> _native.Outcome:
        with _optimizing:
            given = [for_llvm_22(own).encode() if isinstance(own, str) else own for own in modules]
            return _native.run(host, given, self.flags)

    def _optimize(self, kernel: Kernel, verdict: Callable[..., Verdict]) -> bytes | None:
        text = kernel.before
        is_whole_loop = self.has_long_loops and is_loop(text)
        # With a loop's state in registers, LLVM sees constants that XLA's passes did not.
        is_free = self.reorder or (not has_floats(text) if is_whole_loop else is_exact_kernel(text))
        if not is_whole_loop and not self.has_large_arrays:
            self.verdicts.append(verdict(False, "its arrays are small"))
            return None
        try:
            if is_free:
                source = self._with_math(text)
            elif is_whole_loop:
                # After XLA's passes, only its code generator has a say in the bits, and the library follows that.
                source = kernel.after
            else:
                raise _native.NativeError("XLA's compiler decides the bits of its floats")
            if is_whole_loop:
                source = with_copies(source, small_buffers(text), is_final=not is_free)
            outcome = self._run("xla", source, kernel.code)
        except _native.NativeError as error:
            advice = "" if is_free else "pass reorder=True, if the last bits may change"
            self.verdicts.append(verdict(False, str(error), advice=advice))
            return None
        self.verdicts.append(verdict(*_outcome_of(outcome.nests, [_IN_REGISTERS] if is_whole_loop else [])))
        return outcome.code
