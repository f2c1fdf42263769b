"""The places in JAX's compiler at which the optimizer runs."""

import contextlib
import functools
import hashlib
from collections import deque
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any

from jax._src import cache_key, compiler
from jax._src.lib import xla_client

from polly_jit import _native
from polly_jit._patches import hooked, patched
from polly_jit._report import Report, Verdict
from polly_jit.jax._executable import serialize
from polly_jit.jax._kernels import Compilation


@dataclass
class Client:
    """`enable()`, or one function of `jit`."""

    flags: str = ""
    reorder: bool = False
    # A program from the persistent cache has no verdicts until it is compiled again.
    latest: Report | Callable[[], object] | None = None

    def report(self) -> Report:
        if callable(self.latest):
            with serving(self):
                self.latest()
        if not isinstance(self.latest, Report):
            raise ValueError("the function has not been compiled on its own yet: call it first")
        return self.latest


EVERYONE: list[Client] = []
CALLER: ContextVar[Client | None] = ContextVar("polly_jit.jax", default=None)
# Of all that this process has compiled.
HISTORY: deque[Verdict] = deque(maxlen=10_000)


@contextlib.contextmanager
def serving(client: Client | None) -> Iterator[None]:
    earlier = CALLER.set(client)
    try:
        yield
    finally:
        CALLER.reset(earlier)


def _client() -> Client | None:
    return CALLER.get() or next(iter(EVERYONE), None)


def _compile(original: Any, backend: Any, module: Any, devices: Any, options: Any, callbacks: Any) -> Any:
    as_usual = functools.partial(original, backend, module, devices, options, callbacks)
    if not (client := _client()):
        return as_usual()
    job = Compilation(original, backend, module, devices, options, client.flags, client.reorder)
    program = None
    try:
        if callbacks:
            outcome = "runs as JAX compiles it, since it has callbacks"
        else:
            program, outcome = job.run()
    except Exception as error:
        # An error of the program itself comes again from here.
        program, why = as_usual(), f"{type(error).__name__}: {error}"
        outcome = f"runs as JAX compiles it: {why}"
        _native.warn_once(f"'{job.name}' is compiled without it: {why}")
    client.latest = Report(f"{job.name} {outcome}", job.verdicts)
    HISTORY.extend(replace(own, place=f"{job.name}: {own.place}") for own in job.verdicts)
    return program or as_usual()


def _look_up(
    original: Any, backend: Any, module: Any, places: Any, options: Any, callbacks: Any, devices: Any, *rest: Any
) -> Any:
    if client := CALLER.get():
        client.latest = lambda: compiler.backend_compile_and_load(backend, module, devices, options, callbacks)
    return original(backend, module, places, options, callbacks, devices, *rest)


def _key(original: Any, module: Any, places: Any, options: Any, backend: Any, *rest: Any, **named: Any) -> str:
    key: str = original(module, places, options, backend, *rest, **named)
    if not (client := _client()) or backend.platform != "cpu":
        return key
    settings = f"{_native.build_id()} {client.reorder} {client.flags}"
    return f"{key}-polly-{hashlib.sha256(settings.encode()).hexdigest()[:16]}"


def install(stack: contextlib.ExitStack) -> None:
    """Without a client, each hook passes its call on."""
    hooks: list[tuple[object, str, Callable[..., Any]]] = [
        (compiler, "backend_compile_and_load", _compile),
        (compiler, "compile_or_get_cached", _look_up),
        (cache_key, "get", _key),
        (xla_client.LoadedExecutable, "serialize", serialize),
        (xla_client.Client, "serialize_executable", serialize),
    ]
    for owner, name, hook in hooks:
        stack.enter_context(patched(owner, name, hooked(owner, name, hook)))
