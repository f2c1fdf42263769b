"""The hooks that outlast `disable()`, as the code that was compiled before it does."""

import functools
import hashlib
from typing import Any

import llvmlite.binding as llvm
from numba.core import caching, config
from numba.np.ufunc import parallel

from polly_jit import _native

_MARK = "polly_jit.made_by."


def mark_for(flags: str) -> str:
    """Names this build with these flags, both in the keys of Numba's disk cache and in the code."""
    return _MARK + hashlib.sha256(f"{_native.build_id()} {flags}".encode()).hexdigest()[:16]


def add_mark(module: llvm.ModuleRef, flags: str) -> None:
    """No pass drops a weak variable, so it goes wherever the code goes: into callers, wrappers and the cache."""
    mark = llvm.parse_assembly(f'@"{mark_for(flags)}" = weak_odr constant i8 0')
    mark.triple, mark.data_layout = module.triple, module.data_layout
    module.link_in(mark)


def follow_numbas_threads() -> None:
    """Asking Numba for the count would start its threads. Until they start, `set_num_threads` cannot have been used."""
    _native.limit_workers(config.NUMBA_NUM_THREADS, getattr(parallel, "_get_num_threads", None))


@functools.cache
def install() -> None:
    save, load_threads = caching.Cache.save_overload, parallel._load_threading_functions

    def save_under_own_key(cache: Any, signature: Any, compiled: Any) -> None:
        library = getattr(compiled, "library", compiled)
        # A ufunc's wrapper has yet to be linked.
        library._ensure_finalized()
        marks = [own.name for own in library._final_module.global_variables if own.name.startswith(_MARK)]
        if all(mark in repr(cache._index_key(signature, library.codegen)) for mark in marks):
            save(cache, signature, compiled)

    def load_and_follow_threads(layer: Any) -> None:
        load_threads(layer)
        follow_numbas_threads()

    for symbol in _native.RUNTIME_SYMBOLS:
        llvm.add_symbol(symbol, _native.address_of(symbol))
    caching.Cache.save_overload = save_under_own_key
    parallel._load_threading_functions = load_and_follow_threads
