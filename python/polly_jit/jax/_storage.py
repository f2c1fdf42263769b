"""Tells apart the arrays that XLA puts into one buffer, and finds those that nothing outside of some thunks sees."""

from collections.abc import Callable

from polly_jit.jax._thunks import Slice, Step, Thunks, While, steps_in

# A step that fills a buffer, or None for what it holds at the start.
Definition = tuple[Step | None, Slice]
Reaching = dict[Slice, frozenset[Definition]]


class Storage:
    """An array is a web: the definitions that reach a common use."""

    def __init__(self, thunks: Thunks, is_needed_later: Callable[[Slice], bool]) -> None:
        steps = list(steps_in(thunks))
        self.slices = sorted({own for step in steps for own in step.arguments + step.results})
        self.written = {own for step in steps for own in step.updated + step.results}
        # Their contents at the start are read.
        self.inputs: set[Slice] = set()
        self._overlapping = {own: [other for other in self.slices if own.overlaps(other)] for own in self.written}
        self._leaders: dict[Definition, Definition] = {}
        self._uses: dict[tuple[Step | While, Slice], Definition] = {}
        self._shared: set[Definition] = set()
        self._heads: dict[While, Reaching] = {}
        reaching = self._walk(thunks, {own: frozenset([(None, own)]) for own in self.slices})
        self._shared.update(last for own in self.written if is_needed_later(own) for last in reaching[own])
        self._shared = {self._leader(own) for own in self._shared}

    def array(self, user: Step | While, buffer: Slice) -> Definition:
        """An array that must stay in XLA's buffer has no step."""
        own = self._uses.get((user, buffer)) or (user if isinstance(user, Step) else None, buffer)
        return (None, buffer) if self._leader(own) in self._shared else self._leader(own)

    def shares(self, allocation: int) -> bool:
        """Whether an array must stay in it."""
        return any(own[1].allocation == allocation for own in self._shared)

    def lifetimes(self, thunks: Thunks) -> dict[Definition, tuple[Step | While, Step | While]]:
        """For each local array, the first and the last thunk of the innermost sequence that holds all of its life."""
        users: dict[Definition, list[Step | While]] = {}
        for own in thunks:
            for array in self._arrays_in(own):
                users.setdefault(array, []).append(own)
        found = {array: (own[0], own[-1]) for array, own in users.items() if array[0]}
        for loop in (own for own in thunks if isinstance(own, While)):
            for side, other in ((loop.test, loop.body), (loop.body, loop.test)):
                elsewhere = {self.array(loop, loop.flag)}.union(*map(self._arrays_in, other))
                for array, (first, last) in self.lifetimes(side).items():
                    # Otherwise it passes from one iteration to the next.
                    is_filled = isinstance(first, Step) and array[1] not in first.arguments
                    if users[array] == [loop] and array not in elsewhere and (is_filled or first not in side):
                        found[array] = first, last
        return found

    def _arrays_in(self, thunk: Step | While) -> dict[Definition, None]:
        steps = steps_in([thunk])
        return dict.fromkeys(self.array(step, own) for step in steps for own in step.arguments + step.results)

    def _leader(self, own: Definition) -> Definition:
        while own in self._leaders:
            own = self._leaders[own]
        return own

    def _use(self, user: Step | While, buffer: Slice, reaching: Reaching) -> None:
        definitions = reaching[buffer]
        first = self._uses.setdefault((user, buffer), next(iter(definitions)))
        for own in definitions:
            if self._leader(own) != self._leader(first):
                self._leaders[self._leader(own)] = self._leader(first)
            if own[0] is None or own[1] != buffer:
                self._shared.add(own)
        if (None, buffer) in definitions:
            self.inputs.add(buffer)

    def _walk(self, thunks: Thunks, reaching: Reaching) -> Reaching:
        reaching = dict(reaching)
        for own in thunks:
            if isinstance(own, While):
                reaching = self._walk_loop(own, reaching)
                continue
            for buffer in own.arguments:
                self._use(own, buffer, reaching)
            for buffer in own.results + own.updated:
                made = frozenset([self._uses.get((own, buffer), (own, buffer))])
                for other in self._overlapping[buffer]:
                    is_gone = other == buffer or (buffer.covers(other) and other not in own.results + own.updated)
                    reaching[other] = made if is_gone else reaching[other] | made
        return reaching

    def _walk_loop(self, loop: While, entry: Reaching) -> Reaching:
        # To start from nothing for each pass over the loops around it would take exponential time.
        known = self._heads.get(loop, entry)
        head = {own: entry[own] | known[own] for own in entry}
        while True:
            self._heads[loop] = head
            tested = self._walk(loop.test, head)
            self._use(loop, loop.flag, tested)
            after = self._walk(loop.body, tested)
            if all(after[own] <= head[own] for own in head):
                return tested
            head = {own: head[own] | after[own] for own in head}
