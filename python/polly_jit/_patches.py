"""Replaces an attribute of a host's."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any


@contextlib.contextmanager
def patched(owner: object, name: str, replacement: object) -> Iterator[None]:
    original, was_own = getattr(owner, name), name in vars(owner)
    setattr(owner, name, replacement)
    try:
        yield
    finally:
        if was_own:
            setattr(owner, name, original)
        else:
            delattr(owner, name)


def hooked(owner: object, name: str, hook: Callable[..., Any]) -> Callable[..., Any]:
    """A replacement for a function or method. `hook` takes the original, and then its arguments."""
    original = getattr(owner, name)
    return lambda *given, **named: hook(original, *given, **named)
