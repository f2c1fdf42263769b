"""Compiles the kernels of a lowered JAX function again, and loads them into XLA's runtime."""

import contextlib
import functools
import tempfile
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from jax._src import compilation_cache, util
from jax._src.interpreters import pxla
from jax._src.lib import _jax
from jax._src.tree_util import dispatch_registry
from jax.experimental import serialize_executable

from polly_jit import _native
from polly_jit._exact import is_exact_kernel
from polly_jit._executable import replace_objects
from polly_jit._literals import for_llvm_22
from polly_jit._patches import patched
from polly_jit._report import Verdict
from polly_jit._xla_math import with_definitions

AS_USUAL: dict[str, str] = {}
# XLA then writes reductions as plain loops, where it would call YNNPACK or fill a temporary for each level of a tree.
PLAIN_LOOPS = {"xla_cpu_experimental_ynn_fusion_type": "", "xla_disable_hlo_passes": "tree_reduction_rewriter"}

_SOURCE = ".ir-no-opt.ll"


@contextlib.contextmanager
def _dumped(lowered: Any, options: dict[str, str]) -> Iterator[tuple[Any, Path]]:
    """The compiled program, and the folder with its IR and its objects."""
    thread, is_cache_used = threading.get_ident(), compilation_cache.is_cache_used

    # XLA dumps nothing for a program from the persistent cache.
    def is_used_by_others(backend: Any) -> bool:
        return threading.get_ident() != thread and is_cache_used(backend)

    with tempfile.TemporaryDirectory() as folder:
        with patched(compilation_cache, "is_cache_used", is_used_by_others):
            compiled = lowered.compile(compiler_options={**options, "xla_dump_to": folder})
        yield compiled, Path(folder)


def _optimized_text(lowered: Any) -> str:
    with _dumped(lowered, AS_USUAL) as (_, folder):
        return "".join(path.read_text() for path in folder.glob("*.ir-with-opt.ll"))


def _verdict_on(kernel: str, nests: list[_native.Nest]) -> Verdict:
    steps = [step for nest in nests for step in nest["transformations"]]
    if steps:
        return Verdict(kernel, True, ", ".join(dict.fromkeys(steps)))
    return Verdict(kernel, False, nests[0]["obstacles"][0]["message"] if nests else "it has no loop")


def _compile_kernels(folder: Path, flags: str, verdicts: list[Verdict], *, reorder: bool) -> dict[bytes, bytes]:
    """Maps XLA's object files to ours."""
    objects = {}
    for source in sorted(folder.glob(f"*_kernel_module{_SOURCE}")):
        # MODULE.FUNCTION.KERNEL, of which the function's name has no dot.
        module, function, kernel = source.name.removesuffix(_SOURCE).split(".", 2)
        own = folder / f"{module}.{function}.obj-file.{kernel}.o"
        kernel = kernel.removesuffix("_kernel_module")
        text = source.read_text()
        if not reorder and not is_exact_kernel(text):
            advice = "pass reorder=True, if the last bits may change"
            verdicts.append(Verdict(kernel, False, "XLA's compiler decides the bits of its floats", advice=advice))
            continue
        try:
            outcome = _native.run("xla", [for_llvm_22(with_definitions(text, _optimized_text)).encode()], flags)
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


def compile_with_polly(
    lowered: Any, options: dict[str, str], flags: str, verdicts: list[Verdict], *, reorder: bool
) -> Any:
    """None if it would be JAX's own program."""
    with _dumped(lowered, options) as (compiled, folder):
        objects = _compile_kernels(folder, flags, verdicts, reorder=reorder)
    if objects:
        return _with_objects(compiled, objects)
    # Plain loops may gain as they are, since they fill no temporaries.
    return compiled if verdicts and options and compiled.as_text() != lowered.compile().as_text() else None


def dispatcher(jitted: Any, choose: Callable[[tuple[Any, ...], dict[str, Any]], Any]) -> Any:
    """Like `jitted`, but each executable gives way to the program that `choose(arguments, named)` returns, if any.

    This is JAX's own dispatcher, with JAX's own answer to each miss of its cache. So JAX decides which calls share a
    program, and it names no executable for a call that is traced, has effects or is being debugged.
    """
    usual_miss = jitted._cache_miss
    # Several kinds of call may share an executable. `jax.clear_caches()` forgets the choices.
    choices_for: Callable[[Any], list[Any]] = functools.cache(lambda _: [])
    util.register_cache(choices_for, "polly_jit")

    def miss(*arguments: Any, **named: Any) -> Any:
        results, entry, *rest = usual_miss(*arguments, **named)
        if entry is None:
            return results, entry, *rest
        if not (choices := choices_for(entry.xla_executable)):
            choices.append(choose(arguments, named))
        if program := choices[0]:
            results, entry = program(*arguments, **named), entry._replace(xla_executable=program.runtime_executable())
        return results, entry, *rest

    function, keys = jitted._fun, pxla.JitGlobalCppCacheKeys()
    own = _jax.pjit("polly_jit", function, miss, [], [], keys, dispatch_registry, pxla.cc_shard_arg)
    own._fun = function
    return own
