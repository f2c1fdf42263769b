"""Turns the optimizer on in Numba: call `enable()` before your functions are compiled."""

from typing import Any

from polly_jit import _native
from polly_jit._report import Report

TESTED_VERSIONS = {"numba": "0.68", "llvmlite": "0.50"}

# Imported late, since another Numba may lack what the hooks use.
_active: Any = None


def _install(flags: str, *, counters: bool) -> Any:
    from polly_jit.numba._hooks import COUNTERS, Hooks
    from polly_jit.numba._self_test import self_test

    hooks = Hooks(f"{flags} {COUNTERS}" if counters else flags)
    try:
        hooks.install()
        if _native.untested_versions(TESTED_VERSIONS):
            self_test(hooks)
    except BaseException:
        hooks.remove()
        raise
    return hooks


def enable(flags: str = "", *, counters: bool = False) -> bool:
    """Optimizes the functions that Numba compiles from now on, with `-polly-*` flags separated by spaces.

    With `counters`, each nest measures its time for `polly_jit.report()`.
    Returns False, with a warning, if it does not work with this Numba, which is then as it was.
    """
    global _active
    from numba.core.compiler_lock import global_compiler_lock

    _native.check_flags("numba", flags)
    with global_compiler_lock:
        disable()
        try:
            _active = _install(flags, counters=counters)
        except Exception as error:
            _native.warn_of_host(TESTED_VERSIONS, error)
    return _active is not None


def disable() -> None:
    """Functions that are already compiled stay as they are."""
    global _active
    from numba.core.compiler_lock import global_compiler_lock

    with global_compiler_lock:
        if _active:
            _active.remove()
        _active = None


def report(function: Any) -> Report:
    """The verdict on each loop nest of a jitted function, for the types that it has been called with."""
    if _active is None:
        return Report("there is no report, since polly_jit.numba is not enabled")
    from polly_jit.numba._report import make_report

    return make_report(_active, function)
