"""One report on all that the process has compiled."""

import dataclasses
import sys

from polly_jit._report import Report, Verdict

_ROWS = 10


def _verdicts() -> list[Verdict]:
    kernels = list(getattr(sys.modules.get("polly_jit.jax._hooks"), "HISTORY", []))
    if "polly_jit.numba._hooks" not in sys.modules:
        return kernels
    from polly_jit.numba._report import verdicts_so_far

    return verdicts_so_far() + kernels


def report() -> Report:
    """The verdict on each nest and kernel that the optimizer has seen. With counters, those that took most time."""
    verdicts = [dataclasses.replace(own, conditions=(), limit="") for own in _verdicts()]
    places = {own.place for own in verdicts}
    title = f"{len(places)} nests, of which {len({own.place for own in verdicts if own.is_optimized})} are optimized"
    # The types that a function is compiled for share its counters.
    timed = {own.place: own for own in sorted(verdicts, key=lambda own: own.is_optimized) if own.seconds}
    if not timed:
        return Report(title, list(dict.fromkeys(verdicts)))
    slowest = sorted(timed.values(), key=lambda own: -(own.seconds or 0))[:_ROWS]
    return Report(f"{title}. These took most time:", slowest)
