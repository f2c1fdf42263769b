"""Compiles the kernels of a lowered JAX function again, and loads them into XLA's runtime."""

import tempfile
from pathlib import Path
from typing import Any

from jax.experimental import serialize_executable

from polly_jit import _native
from polly_jit._executable import replace_objects
from polly_jit._literals import for_llvm_22
from polly_jit._patches import patched
from polly_jit._report import Verdict

AS_USUAL: dict[str, str] = {}
# XLA then writes reductions as plain loops, where it would call YNNPACK or fill a temporary for each level of a tree.
PLAIN_LOOPS = {"xla_cpu_experimental_ynn_fusion_type": "", "xla_disable_hlo_passes": "tree_reduction_rewriter"}

_SOURCE = ".ir-no-opt.ll"


def _verdict_on(kernel: str, nests: list[_native.Nest]) -> Verdict:
    steps = [step for nest in nests for step in nest["transformations"]]
    if steps:
        return Verdict(kernel, True, ", ".join(dict.fromkeys(steps)))
    return Verdict(kernel, False, nests[0]["obstacles"][0]["message"] if nests else "it has no loop")


def _compile_kernels(folder: Path, flags: str, verdicts: list[Verdict]) -> dict[bytes, bytes]:
    """Maps XLA's object files to ours."""
    objects = {}
    for source in sorted(folder.glob(f"*_kernel_module{_SOURCE}")):
        # MODULE.FUNCTION.KERNEL, of which the function's name has no dot.
        module, function, kernel = source.name.removesuffix(_SOURCE).split(".", 2)
        own = folder / f"{module}.{function}.obj-file.{kernel}.o"
        kernel = kernel.removesuffix("_kernel_module")
        try:
            outcome = _native.run("xla", [for_llvm_22(source.read_text()).encode()], flags)
        except _native.NativeError as error:
            verdicts.append(Verdict(kernel, False, str(error)))
            continue
        verdicts.append(_verdict_on(kernel, outcome.nests))
        if outcome.is_optimized:
            objects[own.read_bytes()] = outcome.code
    return objects


def _with_objects(compiled: Any, objects: dict[bytes, bytes]) -> Any:
    class Pickler(serialize_executable._JaxPjrtPickler):  # type: ignore[misc]
        def persistent_id(self, value: object) -> object:
            own = super().persistent_id(value)
            return ("exec", replace_objects(own[1], objects)) if own and own[0] == "exec" else own

    with patched(serialize_executable, "_JaxPjrtPickler", Pickler):
        parts = serialize_executable.serialize(compiled)
    devices = compiled.runtime_executable().local_devices()
    return serialize_executable.deserialize_and_load(*parts, backend=devices[0].client, execution_devices=devices)


def compile_with_polly(lowered: Any, options: dict[str, str], flags: str, verdicts: list[Verdict]) -> Any:
    """None if no kernel was optimized."""
    with tempfile.TemporaryDirectory() as folder:
        compiled = lowered.compile(compiler_options={**options, "xla_dump_to": folder})
        objects = _compile_kernels(Path(folder), flags, verdicts)
    return _with_objects(compiled, objects) if objects else None
