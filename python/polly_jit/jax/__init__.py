"""Runs JAX's programs with optimized kernels: call `enable()`, or use `jit` in place of `jax.jit`."""

import contextlib
import functools
import sys
import threading
import types
import warnings
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar, overload

import jax
import numpy as np

from polly_jit import _native
from polly_jit._report import Report

TESTED_VERSIONS = {"jax": "0.10", "jaxlib": "0.10"}

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

_installing = threading.RLock()
_INSTALLED = contextlib.ExitStack()


def _self_test(hooks: Any) -> None:
    a = np.arange(96 * 96, dtype=np.int32).reshape(96, 96) % 7
    with hooks.serving(client := hooks.Client()), jax.ensure_compile_time_eval(), warnings.catch_warnings():
        # Such a warning has the cause.
        warnings.simplefilter("error", _native.PollyWarning)
        found = jax.jit(lambda x: (x[:, :, None] + x[None]).min(axis=1))(a)
    is_optimized = client.report().title.endswith("runs optimized kernels")
    if not is_optimized or not np.array_equal(found, (a[:, :, None] + a[None]).min(axis=1)):
        raise _native.NativeError("a sample function was not optimized, or gave a wrong result")


@functools.cache
def _install() -> Any:
    try:
        from polly_jit.jax import _hooks

        _hooks.install(_INSTALLED)
        if _native.untested_versions(TESTED_VERSIONS):
            _self_test(_hooks)
    except Exception as error:
        _INSTALLED.close()
        _native.warn_of_host(TESTED_VERSIONS, error)
        return None
    return _hooks


def _installed() -> Any:
    """The module of the hooks, which then stay in place. None if they do not work with this JAX."""
    with _installing:
        return _install()


def enable(flags: str = "", *, reorder: bool = False) -> bool:
    """Optimizes all that JAX compiles for the CPU from now on. Returns whether it works with this JAX.

    The bits are JAX's. With `reorder`, floats may be added in another order, and products fused into other sums.
    """
    _native.check_flags("xla", flags)
    if hooks := _installed():
        hooks.EVERYONE[:] = [hooks.Client(flags, reorder)]
    return bool(hooks)


def disable() -> None:
    """What has been compiled stays as it is, until `jax.clear_caches()`."""
    if hooks := sys.modules.get("polly_jit.jax._hooks"):
        hooks.EVERYONE.clear()


class Function(Generic[Parameters, Result]):
    """What `jit` returns. Its other methods, such as `lower`, are those of `jax.jit(function)`."""

    def __init__(self, function: Callable[..., Any], flags: str, *, reorder: bool, **options: Any) -> None:
        functools.update_wrapper(self, function, updated=())
        self._hooks = hooks = _installed()
        self._client = hooks and hooks.Client(flags, reorder)

        # As a new function, it shares no program with `jax.jit(function)`.
        @functools.wraps(function, updated=())
        def traced(*arguments: Any, **named: Any) -> Any:
            with hooks.serving(None):
                return function(*arguments, **named)

        jitted = jax.jit(traced if hooks else function, **options)
        self._jitted: Callable[Parameters, Result] = jitted
        self._plain, self.clear_cache = jax.jit(function, **options), jitted.clear_cache

    def __call__(self, /, *arguments: Parameters.args, **named: Parameters.kwargs) -> Result:
        if not self._hooks:
            return self._jitted(*arguments, **named)
        # A context manager would double the time of a short call.
        earlier = self._hooks.CALLER.set(self._client)
        try:
            return self._jitted(*arguments, **named)
        finally:
            self._hooks.CALLER.reset(earlier)

    def __get__(self, instance: object, _: type | None = None) -> Any:
        return self if instance is None else types.MethodType(self, instance)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_plain"), name)


@overload
def jit(
    function: Callable[Parameters, Result], *, flags: str = "", reorder: bool = False, **options: Any
) -> Function[Parameters, Result]: ...


@overload
def jit(
    function: None = None, *, flags: str = "", reorder: bool = False, **options: Any
) -> Callable[[Callable[Parameters, Result]], Function[Parameters, Result]]: ...


def jit(function: Callable[..., Any] | None = None, *, flags: str = "", reorder: bool = False, **options: Any) -> Any:
    """`jax.jit(function, **options)`, as under `enable(flags, reorder=reorder)`."""
    _native.check_flags("xla", flags)
    if function is None:
        return functools.partial(jit, flags=flags, reorder=reorder, **options)
    return Function(function, flags, reorder=reorder, **options)


def report(function: Function[Parameters, Result]) -> Report:
    """What runs for the latest new shapes, and the verdict on each kernel."""
    if not isinstance(function, Function):
        kind = type(function).__name__
        raise TypeError(
            f"report() takes a function that polly_jit.jax.jit made, not {kind}; polly_jit.report() covers all"
        )
    if not function._hooks:
        return Report("it runs as JAX compiles it, since this version of JAX fails the self-test")
    found: Report = function._client.report()
    return found
