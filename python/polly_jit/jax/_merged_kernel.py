"""Writes the IR of one kernel that does the work of several thunks, loops included."""

import itertools
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from polly_jit.jax._storage import Storage
from polly_jit.jax._thunks import Slice, Step, Thunks, While, steps_in

# The name by which the library knows the function that holds the loops.
FUNCTION = "polly_jit.merged"
# A smaller array is on the stack, and may become registers.
SMALL_BYTES = 256
# As calls, the loops that fill and copy arrays would stay outside of a region.
_KEEP_LOOPS = " ".join(f'"no-builtin-{name}"' for name in ("calloc", "memcpy", "memmove", "memset"))

_COMMON = """
@polly_jit.zero = weak global i64 0
declare noalias ptr @malloc(i64)
declare void @free(ptr)
"""
# XLA's kernels get the third call. If they were faster, they get 15 of 16 from then on. Data may
# decide how long a call takes, so each call doubles the least time of its version, unless it takes less.
_TRIAL = """
@calls = internal global i64 0
@least.cycles = internal global [2 x i64] [i64 -1, i64 -1]
define internal i1 @prefers_plain() {
  %number = atomicrmw add ptr @calls, i64 1 monotonic
  %fast = load atomic i64, ptr @least.cycles monotonic, align 8
  %plain = load atomic i64, ptr getelementptr (i64, ptr @least.cycles, i64 1) monotonic, align 8
  %is.better = icmp ult i64 %plain, %fast
  %turn = urem i64 %number, 16
  %is.usual = icmp ne i64 %turn, 4
  %stays = and i1 %is.better, %is.usual
  %is.trial = icmp eq i64 %number, 2
  %prefers = or i1 %stays, %is.trial
  ret i1 %prefers
}
define internal void @record(i64 %version, i64 %start) {
  %end = call i64 @llvm.readcyclecounter()
  %cycles = sub i64 %end, %start
  %place = getelementptr i64, ptr @least.cycles, i64 %version
  %before = load atomic i64, ptr %place monotonic, align 8
  %aged = call i64 @llvm.uadd.sat.i64(i64 %before, i64 %before)
  %least = call i64 @llvm.umin.i64(i64 %aged, i64 %cycles)
  store atomic i64 %least, ptr %place monotonic, align 8
  ret void
}
"""
_HAS_DENORMAL = """
define internal i1 @has_denormal{bits}(ptr %start, i64 %count) noinline {{
  br label %loop
loop:
  %i = phi i64 [0, %0], [%next, %loop]
  %before = phi i{bits} [-1, %0], [%least, %loop]
  %at = getelementptr i{bits}, ptr %start, i64 %i
  %float = load i{bits}, ptr %at
  %unsigned = shl i{bits} %float, 1
  %zero.last = add i{bits} %unsigned, -1
  %least = call i{bits} @llvm.umin.i{bits}(i{bits} %before, i{bits} %zero.last)
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  %found = icmp ult i{bits} %least, {limit}
  ret i1 %found
}}
"""


class _Function:
    """Runs thunks. `address` gives the pointer to a buffer as one of them sees it."""

    def __init__(self, address: Callable[[Step | While, Slice], str], inlined: set[str]) -> None:
        self.allocas: dict[str, str] = {}
        self.code: list[str] = []
        # What precedes and follows the code of a thunk.
        self.before: dict[Step | While, list[str]] = defaultdict(list)
        self.after: dict[Step | While, list[str]] = defaultdict(list)
        self._address, self._inlined, self._numbers = address, inlined, itertools.count()

    def add(self, thunks: Thunks) -> None:
        for own in thunks:
            name = f"t{next(self._numbers)}"
            self.code += self.before[own]
            if isinstance(own, While):
                self._add_loop(own, name)
            elif not own.is_copy or own.symbol in self._inlined:
                self._add_call(own, name)
            else:
                source, target = (self._address(own, side[0]) for side in (own.arguments, own.results))
                size = own.results[0].size
                if source != target:
                    self.code += [f"call void @llvm.memcpy.p0.p0.i64(ptr {target}, ptr {source}, i64 {size}, i1 0)"]
            self.code += self.after[own]

    def _add_loop(self, loop: While, name: str) -> None:
        self.code += [f"br label %{name}.test", f"{name}.test:"]
        self.add(loop.test)
        self.code += [
            f"%{name}.flag = load i8, ptr {self._address(loop, loop.flag)}",
            f"%{name}.more = icmp ne i8 %{name}.flag, 0",
            f"br i1 %{name}.more, label %{name}.body, label %{name}.end",
            f"{name}.body:",
        ]
        self.add(loop.body)
        self.code += [f"br label %{name}.test", f"{name}.end:"]

    def _add_call(self, kernel: Step, name: str) -> None:
        buffers = kernel.arguments + kernel.results
        table = [word for own in buffers for word in (f"ptr {self._address(kernel, own)}", f"i64 {own.size}")]
        frame = [f"ptr %{name}.groups", f"ptr %{name}.group", f"i64 {len(buffers)}", f"ptr %{name}.table"]
        # A kernel that is inlined does all of its work at once.
        is_inlined = kernel.symbol in self._inlined
        groups = list(itertools.product(*map(range, [1, 1, 1] if is_inlined else kernel.workgroups)))
        self._fill(f"%{name}.table", table)
        self._fill(f"%{name}.frame", frame)
        self._fill(f"%{name}.groups", [f"i64 {own}" for own in kernel.workgroups])
        for group in groups:
            self._fill(f"%{name}.group", [f"i64 {own}" for own in group])
            self.code += [f'call ptr @"{"inline." * is_inlined}{kernel.symbol}"(ptr %{name}.frame)']

    def _fill(self, record: str, words: list[str]) -> None:
        self.allocas[record] = f"alloca [{len(words)} x i64]"
        for place, word in enumerate(words):
            self.allocas[f"{record}{place}"] = f"getelementptr i64, ptr {record}, i64 {place}"
            self.code += [f"store {word}, ptr {record}{place}"]

    def define(self, head: str) -> str:
        return _define(head, [*(f"{name} = {own}" for name, own in self.allocas.items()), *self.code, "ret void"])


def _define(head: str, code: list[str]) -> str:
    return "\n  ".join([f"define {head} {{", *code]) + "\n}\n"


@dataclass
class MergedKernel:
    symbol: str
    thunks: Thunks
    storage: Storage
    # The kernels whose IR is linked in. The others are called as XLA has compiled them.
    inlined: set[str]
    # Integers that the program holds in buffers, as IR.
    constants: dict[Slice, str]
    # If one of these has a denormal, XLA's kernels run.
    scanned: list[Slice]
    has_trial: bool

    @property
    def arguments(self) -> list[Slice]:
        return [own for own in self.storage.slices if not any(map(own.overlaps, self.storage.written))]

    @property
    def results(self) -> list[Slice]:
        return sorted(set(self.storage.slices) - set(self.arguments))

    def text(self, *, is_exact: bool) -> str:
        """Its buffers are the arguments, the results, and then an arena for its own arrays."""
        names = {own: f"%b{number}" for number, own in enumerate(self.arguments + self.results)}
        symbols = sorted({own.symbol for own in steps_in(self.thunks)})
        plain = _Function(lambda _, buffer: names[buffer], set())
        plain.add(self.thunks)
        formals = ", ".join(f"ptr {name}" for name in names.values())
        return "".join(
            [
                _COMMON,
                _TRIAL * self.has_trial,
                *(_HAS_DENORMAL.format(bits=bits, limit=(2 << shift) - 1) for bits, shift in ((32, 23), (64, 52))),
                *(f'declare ptr @"{own}"(ptr) "xla-kernel"\ndeclare ptr @"inline.{own}"(ptr)\n' for own in symbols),
                plain.define(f"internal void @plain({formals}) noinline optnone"),
                self._fast(names),
                self._entry(names, formals, "exact" if is_exact else "free"),
            ]
        )

    def _entry(self, names: dict[Slice, str], formals: str, kind: str) -> str:
        code = ["%end = getelementptr ptr, ptr %frame, i64 3", "%table = load ptr, ptr %end"]
        for place, name in enumerate([*names.values(), "%arena"]):
            code += [f"{name}.at = getelementptr ptr, ptr %table, i64 {2 * place}", f"{name} = load ptr, ptr {name}.at"]
        if self.has_trial:
            code += ["%start = call i64 @llvm.readcyclecounter()", "%is.plain = call i1 @prefers_plain()"]
            code += ["br i1 %is.plain, label %plain, label %scan", "scan:"]
        # Arithmetic flushes denormals, and LLVM may drop `x * 1` or turn a choice into a minimum.
        for own in self.scanned:
            name, bits = names[own], own.float_bits
            code += [
                f"{name}.tiny = call i1 @has_denormal{bits}(ptr {name}, i64 {own.size * 8 // bits})",
                f"br i1 {name}.tiny, label %plain, label {name}.normal",
                f"{name[1:]}.normal:",
            ]
        for version, call in enumerate([f"{FUNCTION}(ptr %arena, {formals})", f"plain({formals})"]):
            code += ["plain:"] * version + [f"call void @{call}"]
            code += [f"call void @record(i64 {version}, i64 %start)"] * self.has_trial + ["ret ptr null"]
        return _define(f'ptr @"{self.symbol}"(ptr %frame) "xla-loop"="{kind}"', code)

    def _fast(self, names: dict[Slice, str]) -> str:
        lifetimes = self.storage.lifetimes(self.thunks)
        local = {
            own: f"%a{number}" for number, own in enumerate([*lifetimes, *((None, own) for own in self.constants)])
        }
        used: set[Slice] = set()

        def address(user: Step | While, buffer: Slice) -> str:
            if name := local.get(self.storage.array(user, buffer)):
                return name
            used.add(buffer)
            return names[buffer]

        body = _Function(address, self.inlined)
        for array, name in local.items():
            if (size := array[1].size) <= SMALL_BYTES:
                body.allocas[name] = f"alloca [{size} x i8], align 64"
                continue
            first, last = lifetimes[array]
            body.before[first] += [f"{name} = call ptr @malloc(i64 {size}) nomerge"]
            body.after[last] += [f"call void @free(ptr {name}) nomerge"]
        body.code += [f"store {value}, ptr {local[None, own]}" for own, value in self.constants.items()]
        body.add(self.thunks)
        formals = ", ".join(
            f"ptr {'noalias ' * (sum(map(own.overlaps, used)) == 1)}{name}" for own, name in names.items()
        )
        # Its caller may infer nothing from a weak function, which seems not to use the arena.
        head = f"weak void @{FUNCTION}(ptr %arena, {formals}) noinline {_KEEP_LOOPS}"
        return body.define(head)
