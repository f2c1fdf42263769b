"""Makes one kernel of a loop whose steps XLA's runtime would start one by one, and of the steps around it."""

import itertools
import math
import statistics
from collections.abc import Callable
from dataclasses import dataclass, field

from polly_jit import _native
from polly_jit._report import Verdict
from polly_jit.jax._dump import Dump
from polly_jit.jax._exact import has_floats, has_vectors
from polly_jit.jax._executable import Executable
from polly_jit.jax._loops import is_loop
from polly_jit.jax._merged_kernel import FUNCTION, SMALL_BYTES, MergedKernel
from polly_jit.jax._storage import Storage
from polly_jit.jax._thunks import Slice, Step, Thunks, While, is_while, kernel_thunk, name_of, read_thunk, steps_in
from polly_jit.jax._transposes import as_plain_loops

# Compile time grows faster than their number.
_MOST_STEPS = 150
# If its steps write fewer bytes, a loop spends much of its time in XLA's runtime.
_SHORT_STEP = 16 << 10
# A merged kernel has one thread, which must not take the work of many.
_MOST_THREADS = 4
_CACHE_BYTES = 1 << 20
# From this size on, glibc gives each call of a program fresh pages for its temporaries.
_MAPPED_BYTES = 32 << 20


def _bytes_written(thunk: Step | While) -> int:
    if isinstance(thunk, While):
        return max(thunk.trips, 1) * sum(map(_bytes_written, thunk.test + thunk.body))
    # An update in place writes only a part. XLA names a fusion by its last operations.
    return 0 if "update" in thunk.name else sum(own.size for own in thunk.results)


def _loops_in(thunks: Thunks) -> Thunks:
    return [own for own in thunks if isinstance(own, While)]


@dataclass
class Merger:
    dump: Dump
    executable: Executable
    # As `_native.run`, with the flags.
    run: Callable[..., _native.Outcome]
    # Gives a kernel XLA's math functions.
    complete: Callable[[str], str]
    reorder: bool
    has_long_loops: bool
    is_adaptive: bool
    verdicts: list[Verdict] = field(default_factory=list)
    _inlined: set[str] = field(default_factory=set)
    _still_run: set[str] = field(default_factory=set)
    _parts: dict[tuple[str, bool], bytes | None] = field(default_factory=dict)

    def merge_loops(self) -> set[str]:
        """Returns the kernels that then run only in the trial, if they win it, and for inputs with denormals."""
        if not any(map(is_while, self.executable.thunks)):
            return set()
        thunks, self.executable.thunks = self.executable.thunks, []
        self._add(thunks, [], takes_threads=True)
        return self._inlined - self._still_run

    def _read(self, thunk: bytes, *, takes_threads: bool) -> Step | While | str:
        """Once merged, a step that only moves data may well go away. So it needs no threads."""
        own = read_thunk(thunk)
        if isinstance(own, Step) and own.has_threads:
            takes_threads &= math.prod(own.workgroups) <= _MOST_THREADS
            return own if takes_threads and self.dump.hlo.as_transpose(own.name, is_copy=False) else "it has threads"
        return own

    def _add(self, encoded: list[bytes], later: list[bytes], *, takes_threads: bool) -> None:
        """Adds these thunks to the executable, merged where that gains."""
        later, read = encoded + later, [self._read(own, takes_threads=takes_threads) for own in encoded]
        for _, group in itertools.groupby(read, lambda own: isinstance(own, str)):
            found = list(group)
            run, later = later[: len(found)], later[len(found) :]
            thunks = [own for own in found if not isinstance(own, str)]
            try:
                if _loops_in(thunks):
                    self.executable.thunks.append(self._merge(thunks, later))
                    continue
            except _native.NativeError as error:
                if any(own.has_threads for own in steps_in(thunks)):
                    self._add(run, later, takes_threads=False)
                    continue
                found = [str(error)] * len(run)
            self._still_run |= {own.symbol for own in steps_in(thunks)}
            self.executable.thunks += run
            self.verdicts += [
                self.dump.hlo.verdict(name_of(own), False, f"the loop stays XLA's, since {why}")
                for own, why in zip(run, found, strict=True)
                if is_while(own)
            ]

    def _merge(self, thunks: Thunks, later: list[bytes]) -> bytes:
        """The thunk that does the work of `thunks`."""
        executable, temporary = self.executable, self.executable.temporary
        if len(list(steps_in(thunks))) > _MOST_STEPS:
            raise _native.NativeError(f"it has more than {_MOST_STEPS} steps")
        if executable.has_resources or temporary is None:
            raise _native.NativeError("the program has effects, or no room for temporaries")
        rest = b"".join(later)
        storage = Storage(thunks, lambda own: own.allocation in executable.outputs or own.encoded() in rest)
        kernel, parts = self._kernel(thunks, storage)
        text = self.dump.target + kernel.text(is_exact=not self.reorder)
        outcome = self.run("xla", text.encode(), *parts, b"")
        verdicts = self._judge(kernel, [own for own in outcome.nests if own["function"] == FUNCTION])

        is_alone = not executable.thunks and not later and not storage.shares(temporary)
        arena = Slice(temporary, 0 if is_alone else executable.end_of(temporary), max(outcome.arena_bytes, 1))
        if executable.end_of(temporary) < _MAPPED_BYTES <= arena.offset + arena.size:
            raise _native.NativeError("its arrays would need fresh pages at each call")
        executable.enlarge(temporary, arena.offset + arena.size)
        executable.add_kernel(kernel.symbol, outcome.code)
        self._inlined |= kernel.inlined
        self.verdicts += verdicts
        return kernel_thunk(kernel.symbol, kernel.arguments, [*kernel.results, arena])

    def _kernel(self, thunks: Thunks, storage: Storage) -> tuple[MergedKernel, list[bytes]]:
        """With the bitcode of the kernels that it inlines."""
        steps = list(steps_in(thunks))
        floats = [own for own in sorted(storage.inputs) if own.float_bits and own.size and not self.reorder]
        # The search for denormals must not take much of the time.
        scanned, work = sum(own.size for own in floats), sum(map(_bytes_written, thunks))
        may_scan = scanned <= work * (2 if scanned <= _CACHE_BYTES else 0.5)
        may_scan &= not self.dump.hlo.may_make_denormals
        kernels = {own.symbol: own for own in steps if not own.is_copy or own.results[0].size > SMALL_BYTES}
        for name, own in kernels.items():
            if (name, may_scan) not in self._parts:
                self._parts[name, may_scan] = self._as_part(own, takes_floats=may_scan)
        parts = {name: code for name in kernels if (code := self._parts[name, may_scan])}
        if any(own.has_threads for own in steps) and len(parts) < len(kernels):
            raise _native.NativeError("its steps cannot all be optimized together")
        # Only versions with the same bits may take turns, and other processors have no such clock.
        has_trial = not self.reorder and "x86_64" in self.dump.target and self.is_adaptive
        constants, symbol = self._constants(steps, storage), f"merged.{_loops_in(thunks)[0].name}"
        kernel = MergedKernel(symbol, thunks, storage, set(parts), constants, floats * may_scan, has_trial)
        return kernel, list(parts.values())

    def _judge(self, kernel: MergedKernel, nests: list[_native.Nest]) -> list[Verdict]:
        """The verdicts on the loops, if their kernel with these nests gains."""
        loops, steps = _loops_in(kernel.thunks), list(steps_in(kernel.thunks))
        is_short = self.has_long_loops and statistics.mean(map(_bytes_written, steps_in(loops))) < _SHORT_STEP
        # What is not optimized may be a little slower than in XLA's kernels.
        must_gain = any(own.has_threads for own in steps) or not is_short
        if must_gain and 3 * sum(not own["obstacles"] for own in nests) < max(len(nests), 1):
            raise _native.NativeError("its steps are few or long, and most would not gain")
        done = [*dict.fromkeys(step for own in nests for step in own["transformations"])]
        if called := sum(not own.is_copy and own.symbol not in kernel.inlined for own in steps):
            done += [f"calls to {called} of XLA's kernels"]
        wholes = {own.name: f"a whole loop, with {len(list(steps_in([own])))} steps as one kernel" for own in loops}
        return [self.dump.hlo.verdict(name, True, ", ".join([whole, *done])) for name, whole in wholes.items()]

    def _constants(self, steps: list[Step], storage: Storage) -> dict[Slice, str]:
        return {
            buffer: value
            for step in steps
            if len(values := self.dump.hlo.constant_operands(step.name)) == len(step.arguments)
            for buffer, value in zip(step.arguments, values, strict=True)
            if value and buffer not in storage.written
        }

    def _as_part(self, step: Step, *, takes_floats: bool) -> bytes | None:
        """The bitcode of its kernel, if the optimizer can read that and keep its bits."""
        if transpose := self.dump.hlo.as_transpose(step.name, is_copy=step.is_copy):
            return self.run("xla-part", self.dump.target + as_plain_loops(step.symbol, transpose), b"").code
        kernel = self.dump.kernels.get(step.symbol)
        if not kernel or is_loop(kernel.before) or has_vectors(kernel.before):
            return None
        after = [kernel.after] if has_floats(kernel.before) and not self.reorder else []
        if after and not takes_floats:
            return None
        try:
            return self.run("xla-part", self.complete(kernel.before), *after, kernel.code).code
        except _native.NativeError:
            return None
