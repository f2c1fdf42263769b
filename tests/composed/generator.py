"""Draws a kernel in C. Each feature is on or off by a draw of its own, and acts wherever it can.

Nothing is undefined: subscripts are not negative, declared arrays are as long as their references need, the driver's
arrays have no end, a local row is read only where it has been written, and only unsigned data can wrap.
"""

import random
import re
from collections.abc import Callable

from model import (
    BYTES,
    ENTRIES,
    LARGEST,
    ROW,
    SHIFT,
    SIZES,
    Array,
    Element,
    Kernel,
    Loop,
    Number,
    Role,
    Scope,
    Storage,
    Term,
    constant,
    counter_term,
    sum_of,
)

# The share of kernels with each feature. Those that usually keep the optimizer away are rare.
FEATURES = {
    # Arrays
    "statics": 0.5,
    "gaps": 0.25,
    "mixed types": 0.08,
    "in place": 0.15,
    "scratch rows": 0.3,
    "running rows": 0.15,
    "many rows": 0.01,
    "written tables": 0.4,
    # References
    "neighbours": 0.15,
    "repeats": 0.45,
    "indirect": 0.25,
    "walks": 0.4,
    "views": 0.4,
    "cancelling": 0.3,
    # Loops
    "odd bounds": 0.15,
    "loaded bounds": 0.25,
    "sentinels": 0.07,
    "two nests": 0.06,
    "break": 0.04,
    "continue": 0.06,
    "zero skips": 0.2,
    "own loops": 0.25,
    "single loops": 0.3,
    # Statements
    "sums": 0.5,
    "running totals": 0.12,
    "logarithms": 0.4,
    "imperfect": 0.15,
    "conditions": 0.1,
    "selects": 0.4,
    "divisions": 0.07,
    "roots": 0.05,
    "heavy": 0.35,
    "helpers": 0.3,
}
MATH = ["log", "log", "log", "log1p", "exp", "tanh", "sin", "erf"]
# The driver's arguments. `pitch` may be any number, and `shift` is at most SHIFT.
PARAMETERS = (*SIZES, "pitch", "shift")
ONE = constant(1)

Lines = list[str]
Body = Callable[[Scope], Lines]


def block(head: str, lines: Lines) -> Lines:
    return [head + " {", *("  " + line for line in lines), "}"]


class Generator:
    def __init__(self, seed: int, finite_math: bool, without: tuple[str, ...] = ()) -> None:
        self.seed = seed
        self.finite_math = finite_math
        self.dice = random.Random(f"kernel {seed}")
        self.features = [name for name, share in FEATURES.items() if self.chance(share) and name not in without]
        self.real = self.dice.choice(["double"] * 4 + ["float"] * 3 + ["unsigned"])
        self.integer = self.dice.choice(["long", "int"])
        self.restrict_share = self.dice.choice([0, 0, 0.5, 1, 1, 1])
        self.depth = self.dice.choice([1, 2, 2, 2, 2, 3, 3, 3])
        if self.has("single loops", 0.9 if {"own loops", "heavy"} & set(self.features) else 0):
            self.depth = 1
        elif (self.depth == 1 and not self.has("helpers")) or (self.depth == 3 and self.has("own loops")):
            self.depth = 2
        self.arrays: list[Array] = []
        # How each variable would be declared as the parameter of a helper.
        self.variables = {name: f"{self.integer} {name}" for name in PARAMETERS}
        self.top: Lines = []
        self.helpers: Lines = []
        self.names = 0
        self.needs_finite = False
        # The sizes of two loops of which one lies in the other.
        self.squared: set[str] = set()
        self.running_total = self.declare(self.top, "r", self.real, "0") if self.has("running totals") else None

    def chance(self, share: float) -> bool:
        return self.dice.random() < share

    def has(self, feature: str, share: float = 1) -> bool:
        assert feature in FEATURES
        return feature in self.features and self.chance(share)

    def name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def variable(self, prefix: str, type_: str) -> str:
        name = self.name(prefix)
        self.variables[name] = f"{type_}{'' if type_.endswith('*') else ' '}{name}"
        return name

    def declare(self, lines: Lines, prefix: str, type_: str, value: str) -> str:
        name = self.variable(prefix, type_)
        lines.append(f"{self.variables[name]} = {value};")
        return name

    # Arrays and references

    def storage(self) -> Storage:
        if not self.has("statics", 0.6):
            return "parameter"
        return "static" if self.dice.randrange(6) < 5 else "global"

    def array(self, role: Role, storage: Storage, strides: list[Number]) -> Array:
        if role == Role.DATA:
            is_mixed = self.real != "unsigned" and self.has("mixed types")
            type_ = self.dice.choice(["float", "double"]) if is_mixed else self.real
        else:
            type_ = self.dice.choice(["int", "long"] + ["unsigned char", "unsigned short"] * (role == Role.TABLE))
        prefix = "atl"[role]
        is_shared = storage in ("static", "global")
        name = f"{self.name(prefix)}_{self.seed}" if is_shared else self.variable(prefix, type_ + " *")
        restrict = storage == "parameter" and self.chance(self.restrict_share)
        self.arrays.append(Array(name, type_, role, storage, restrict, strides))
        return self.arrays[-1]

    def shaped_array(self, role: Role, loops: list[Loop]) -> Array:
        """A new array that has a dimension for each of the loops."""
        storage = self.storage() if len(loops) < 3 else "parameter"
        strides = [ONE]
        for loop in reversed(loops[1:]):
            if len(loops) == 2 and self.has("gaps", 0.6):
                storage = "parameter"
                pitch = self.dice.choice([constant(2048), constant(8192), Number("pitch", 0)])
            elif not loop.is_bounded_by_size or self.chance(0.15):
                pitch = constant(LARGEST + SHIFT)
            elif self.has("neighbours", 0.9):
                pitch = Number(f"({loop.size} + 2)", LARGEST + 2)
            else:
                pitch = Number(loop.size, LARGEST)
            strides.insert(0, strides[0] * pitch)
        return self.array(role, storage, strides)

    def element(
        self, scope: Scope, role: Role, loops: list[Loop], reuse: list[Array], is_indirect: bool = False
    ) -> Element:
        """An element that moves with the loops, of one of the arrays if any has their shape."""
        fitting = [array for array in reuse if len(array.strides) == len(loops)]
        array = self.dice.choice(fitting) if fitting else self.shaped_array(role, loops)
        terms = [counter_term(loop, stride) for loop, stride in zip(loops, array.strides, strict=True)]
        if is_indirect:
            place = self.dice.randrange(len(terms))
            entry = Term(Number(self.read(scope, Role.TABLE), ENTRIES), array.strides[place])
            terms[place : place + self.chance(0.2)] = [entry]
        if self.has("neighbours", 0.5):
            terms.append(Term(constant(self.dice.randint(1, 2)), self.dice.choice(array.strides)))
        return Element(array, terms)

    def some_loops(self, scope: Scope, count: int) -> list[Loop]:
        loops = self.dice.sample(scope.loops, min(count, len(scope.loops)))
        return sorted(loops, key=scope.loops.index) if self.chance(0.4) else loops

    def others(self, role: Role) -> list[Array]:
        return [array for array in self.arrays if array.role == role and not array.scratch]

    def spell(self, scope: Scope, element: Element) -> str:
        """Writes a reference: plainly, or through pointers that are set up further out."""
        array, terms, base = element.array, list(element.terms), element.array.name
        pointer = array.type + " *"
        # The slack is for pointers that step past the end, are shifted, or have a counter added.
        slack = 3 * max(stride.most for stride in array.strides) + SHIFT + LARGEST
        array.length = max(array.length, sum((term.value * term.stride).most for term in terms) + slack)
        if not array.scratch and self.has("views", 0.6):
            base = self.declare(self.top, "v", pointer, f"{base} + shift")
        moving = [term for term in terms if term.loop and term.loop.step > 0]
        if moving and self.has("walks", 0.55 if any(term.loop is scope.loops[-1] for term in moving) else 0.2):
            walked = max(moving, key=lambda term: scope.loops.index(term.loop) if term.loop else 0)
            loop = walked.loop
            assert loop
            outer = [term for term in terms if term.loop in scope.loops[: scope.loops.index(loop)]]
            first = [Term(Number(loop.start, LARGEST), walked.stride)] * (loop.start != "0")
            base = self.declare(loop.before, "q", pointer, f"{base} + ({sum_of(outer + first)})")
            loop.steps.append(f"{base} += {(constant(loop.step) * walked.stride).text}")
            terms = [term for term in terms if term is not walked and term not in outer]
        elif self.has("cancelling", 0.5):
            loop = self.dice.choice(scope.loops[:-1] or scope.loops)
            base = self.declare(loop.top, "d", pointer, f"{base} + {loop.counter}")
            return f"{base}[{sum_of(terms)} - {loop.counter}]"
        return f"{base}[{sum_of(terms)}]"

    def read(self, scope: Scope, role: Role = Role.DATA, again: bool = False) -> str:
        self.needs_finite |= role == Role.DATA and not scope.precise
        unread = [element for element in scope.unread if element.array.role == role]
        known = [element for element in scope.known if element.array.role == role]
        if unread:
            element = unread[-1]
            scope.unread.remove(element)
        elif known and (again or self.has("repeats", 0.15)):
            element = self.dice.choice(known[-3:])
        else:
            shares = self.has("in place", 0.6)
            reuse = [array for array in self.others(role) if (array.written if shares else not array.written)]
            # With many rows, new arrays would soon pass the optimizer's limit.
            reuse = reuse if shares or self.has("neighbours", 0.6) or "many rows" in self.features else []
            # A table that has just been filled is there to be used.
            is_indirect = role == Role.DATA and (bool(scope.unread) or self.has("indirect", 0.5))
            loops = self.some_loops(scope, 1 + self.chance(0.6))
            # Most reads move with the innermost loop, which an entry of a table usually does for them.
            if is_indirect and len(scope.loops) > 1 and self.chance(0.6):
                loops = [self.dice.choice(scope.loops[:-1])]
            elif scope.loops[-1] not in loops and self.chance(0.7):
                loops[self.dice.randrange(len(loops))] = scope.loops[-1]
            element = self.element(scope, role, loops, reuse, is_indirect)
            scope.known.append(element)
        return self.spell(scope, element)

    # Expressions

    def literal(self) -> str:
        if self.real == "unsigned":
            return f"{self.dice.choice([3, 5, 7, 11])}u"
        return self.dice.choice(["0.125", "0.3", "0.5", "0.75", "0.9"]) + "f" * (self.real == "float")

    def comparison(self, value: str) -> str:
        test = f"{value} {self.dice.choice(['<', '<=', '>', '>='])} {self.literal()}"
        return f"!({test})" if self.chance(0.4) else test

    def condition(self, scope: Scope) -> str:
        if self.chance(0.7):
            return self.comparison(self.read(scope))
        counter, other = (self.dice.choice(scope.loops).counter for _ in range(2))
        return self.dice.choice([f"{counter} % 3 == 1", f"{counter} + {other} > n", f"{counter} + 5 >= m"])

    def operand(self, scope: Scope, again: bool = False) -> str:
        if self.has("divisions", 0.4):
            divisor = self.read(scope, Role.TABLE)
            dividend = f"({self.dice.choice(scope.loops).counter} + 99)"
            return f"({self.real})({divisor} != 0 ? {dividend} {self.dice.choice('/%')} {divisor} : 1)"
        value = self.read(scope, again=again)
        if self.real != "unsigned" and self.has("roots", 0.5):
            # A logarithm sets errno to either of two values.
            name = self.dice.choice(MATH) if self.has("logarithms", 0.6) else "sqrt"
            return f"__builtin_{name}{'f' * (self.real == 'float')}({value})"
        if self.has("selects", 0.35):
            return f"({self.comparison(value)} ? {self.literal()} : {value})"
        return f"({value} {self.dice.choice('*+')} {self.literal()})" if self.chance(0.5) else value

    def expression(self, scope: Scope) -> str:
        text = self.operand(scope)
        for _ in range(self.dice.choice([0, 0, 1, 1, 1, 2])):
            text += f" {self.dice.choice('**+-')} {self.operand(scope)}"
        return text + (f" + {self.operand(scope, again=True)}" if self.has("repeats", 0.9) else "")

    def arithmetic(self, x: str) -> Lines:
        """Many operations on a variable, none of which makes a large value larger."""
        forms = ["X = X * C + C;", "X = (C - X) * C;", "X = X * C - (X + C) * C * C;"] * 2
        forms += ["X = (X + C) / (X * X + C);"] * (self.real != "unsigned")
        steps = self.dice.choices(forms, k=self.dice.choice([9, 10, 20]))
        if self.has("selects"):
            steps.insert(self.dice.randrange(len(steps)), f"if ({self.comparison('X')}) X = C;")
        return [re.sub("C", lambda _: self.literal(), step).replace("X", x) for step in steps]

    def own_loop(self, scope: Scope, x: str, nesting: int = 1) -> Lines:
        """A loop that only changes the variable, and whose length depends on data."""
        lines: Lines = []
        loop = Loop(self.variable("k", self.integer), "own", is_bounded_by_size=False)
        if self.chance(0.4):
            loop.start = self.declare(lines, "b", self.integer, self.read(scope, Role.TABLE))
        length = self.read(scope, Role.TABLE) if self.chance(0.7) else str(self.dice.choice([3, 12, 30]))
        test = f"{loop.counter} < {loop.start} + {length}"
        if self.chance(0.3):
            test += f" && {self.comparison(x)}"
        steps = self.declare(lines, "c", self.integer, "0") if self.chance(0.3) else None

        def jump(inner: Scope, word: str) -> Lines:
            change = [f"{x} += {self.literal()};"] * self.chance(0.4)
            test = self.comparison(x) if self.chance(0.4) else self.condition(inner)
            return block(f"if ({test})", [*change, f"{word};"])

        def body(inner: Scope) -> Lines:
            parts = [[f"{x} = {x} * {self.literal()} + {self.expression(inner)};"]]
            parts += [jump(inner, word) for word in ("break", "break", "continue") if self.chance(0.2)]
            parts += [[f"{steps}++;"]] * bool(steps)
            if nesting < 2 and self.chance(0.15):
                parts.append(self.own_loop(inner, x, nesting + 1))
            self.dice.shuffle(parts)
            return [line for part in parts for line in part]

        whole = self.loop(scope, loop, body, "1" if self.chance(0.15) else test)
        if any(f"; 1; {loop.counter} +=" in line for line in whole):
            # It tests last, or leaves from its middle. A `continue` must not pass that.
            whole = [line.replace("continue;", "break;") for line in whole[:-1]] + [f"  if (!({test})) break;", "}"]
        lines += whole + [f"{x} += {steps};"] * bool(steps)
        return block(f"if ({self.condition(scope)})", lines) if self.chance(0.25) else lines

    def compute(self, scope: Scope, lines: Lines, value: str) -> str:
        """Returns the value, perhaps after much arithmetic, which it appends to the lines."""
        if self.has("own loops", 0.9):
            value = self.declare(lines, "y", self.real, value)
            for _ in range(1 + self.chance(0.15)):
                lines += self.own_loop(scope, value)
        if not self.has("heavy", 0.9 if len(scope.loops) == self.depth else 0.15):
            return value
        if self.has("helpers", 0.25):
            # Arguments and results have the flags of the file, whatever a pragma says.
            self.needs_finite |= self.finite_math
            name = self.helper(self.real, [f"{self.real} x"], [*self.arithmetic("x"), "return x;"], self.is_precise())
            return f"{name}({value})"
        x = self.declare(lines, "x", self.real, value)
        lines += self.arithmetic(x)
        return x

    # Statements

    def store(self, scope: Scope, value: str) -> str:
        loops = self.some_loops(scope, self.dice.choice([1, 2, 2, 2, 2, 2, 2, 3]))
        reuse = self.others(Role.DATA) if self.has("in place", 0.5) else []
        element = self.element(scope, Role.DATA, loops, reuse, self.has("indirect", 0.15 if self.depth > 1 else 0.6))
        element.array.written = True
        accumulates = self.chance(0.9 if len(loops) < len(scope.loops) else 0.3)
        return f"{self.spell(scope, element)} {self.dice.choice(['+=', '+=', '-=']) if accumulates else '='} {value};"

    def entry(self, scope: Scope) -> str:
        """A value that a table may hold."""
        if self.chance(0.5):
            return self.read(scope, Role.TABLE)
        counters = " + ".join(loop.counter for loop in self.some_loops(scope, 2))
        return f"({counters}) & {ENTRIES - 1}" if self.chance(0.75) else str(self.dice.randrange(ENTRIES))

    def table_write(self, scope: Scope) -> Lines:
        """Overwrites a table that the kernel already reads."""
        tables = [array for array in self.others(Role.TABLE) if len(array.strides) <= len(scope.loops)]
        if not tables or not self.has("written tables", 0.9 if len(scope.loops) == 1 else 0.2):
            return []
        table = self.dice.choice(tables)
        table.written = True
        element = self.element(scope, Role.TABLE, self.some_loops(scope, len(table.strides)), [table])
        return [f"{self.spell(scope, element)} = {self.entry(scope)};"]

    def statement(self, scope: Scope, total: str | None = None) -> Lines:
        """Adds to the variable `total` if there is one, and otherwise stores."""
        self.needs_finite |= not scope.precise
        test = self.condition(scope) if self.has("conditions", 0.6) else None
        lines: Lines = []
        if total is None and self.running_total and self.chance(0.8):
            lines.append(f"{self.running_total} += {self.compute(scope, lines, self.expression(scope))};")
            if self.chance(0.6):
                lines.append(self.store(scope, self.running_total if self.chance(0.5) else self.expression(scope)))
        elif total is None:
            lines.append(self.store(scope, self.compute(scope, lines, self.expression(scope))))
        elif self.chance(0.6):
            lines.append(f"{total} += {self.compute(scope, lines, self.expression(scope))};")
        else:
            value = f"{total} * {self.literal()} + {self.expression(scope)}"
            lines.append(f"{total} = {self.compute(scope, lines, value)};")
        return block(f"if ({test})", lines) if test else lines

    def scratch_row(self, outer: list[Loop], role: Role, storage: Storage | None = None) -> Array:
        """A row for a loop that lies in the outer ones."""
        row = self.array(role, storage or ("local" if self.chance(0.5) else self.storage()), [ONE])
        row.scratch = row.written = True
        if row.storage == "local":
            lines = outer[0].top if outer and self.chance(0.6) else self.top
            lines.append(f"{row.type} {row.name}[{ROW}];")
        return row

    def fill(self, scope: Scope, row: Array) -> Lines:
        """Writes the element of the row that the innermost loop is at."""
        self.needs_finite |= not scope.precise
        value = self.expression(scope) if row.role == Role.DATA else self.entry(scope)
        return [f"{self.spell(scope, Element(row, [counter_term(scope.loops[-1], ONE)]))} = {value};"]

    def row_role(self) -> Role:
        return Role.TABLE if self.has("written tables", 0.7) else Role.DATA

    def filled_row(self, scope: Scope, role: Role, storage: Storage | None = None) -> Lines:
        row, size = self.scratch_row(scope.loops, role, storage), self.next_size(scope)
        lines = self.loop(scope, Loop(self.variable("i", self.integer), size), lambda inner: self.fill(inner, row))
        scope.rows = [(row, size)]
        return lines

    # Loops and functions

    def is_precise(self) -> bool:
        return not self.finite_math or self.chance(0.8)

    def function(self, head: str, lines: Lines, precise: bool) -> Lines:
        if not (self.finite_math and precise):
            return block(head, lines)
        pragmas = ["#pragma float_control(precise, on, push)", "#pragma STDC FP_CONTRACT OFF"]
        return [*pragmas, *block(head, lines), "#pragma float_control(pop)"]

    def helper(self, result: str, parameters: list[str], lines: Lines, precise: bool) -> str:
        name = f"{self.name('helper')}_{self.seed}"
        linkage = self.dice.choice(["", "", "", "", "static "])
        self.helpers += self.function(f"{linkage}{result} {name}({', '.join(parameters)})", lines, precise)
        return name

    def outline(self, lines: Lines, precise: bool) -> Lines:
        """Moves the lines into a helper, and returns its call."""
        text = "\n".join(lines)
        used = [name for name in dict.fromkeys(re.findall(r"\w+", text)) if name in self.variables]
        declared = re.findall(r"(?:unsigned|char|short|int|long|float|double) \*?(\w+)(?: =|\[)", text)
        arguments = [name for name in used if name not in declared]
        name = self.helper("void", [self.variables[name] for name in arguments], lines, precise)
        return [f"{name}({', '.join(arguments)});"]

    def next_size(self, scope: Scope) -> str:
        if scope.rows and self.chance(0.95):
            return scope.rows[-1][1]
        return SIZES[len(scope.loops)] if self.chance(0.85) else self.dice.choice(SIZES)

    def loop(self, scope: Scope, loop: Loop, body: Body, test: str = "", in_helper: bool = False) -> Lines:
        counter = loop.counter
        self.squared |= {loop.size} & {outer.size for outer in scope.loops}
        rows = [row for row, size in scope.rows if loop.is_bounded_by_size and size == loop.size]
        filled = [Element(row, [counter_term(loop, ONE)]) for row in rows]
        precise = self.is_precise() if in_helper else scope.precise
        inner = Scope(precise, [*scope.loops, loop], [], scope.known + filled, scope.unread + filled)
        lines = body(inner)
        lines = self.outline(loop.top + lines, precise) if in_helper else loop.top + lines
        test = test or (f"{counter} < {loop.size}" if loop.step > 0 else f"{counter} >= 0")
        steps = ", ".join([f"{counter} += {loop.step}", *loop.steps])
        return loop.before + block(f"for ({self.variables[counter]} = {loop.start}; {test}; {steps})", lines)

    def bounds(self, scope: Scope) -> tuple[Loop, str]:
        """Returns a loop, and its test unless that is the usual one."""
        loop = Loop(self.variable("i", self.integer), self.next_size(scope))
        is_inner = bool(scope.loops)
        if self.has("loaded bounds", 0.8 if is_inner else 0.1):
            table = self.array(Role.TABLE, self.storage(), [ONE])
            table.length = LARGEST
            place = scope.loops[-1].counter if is_inner and self.chance(0.15) else self.dice.randrange(12)
            test = f"{loop.counter} < {table.name}[{place}]"
        elif self.has("sentinels", 0.8 if is_inner else 0.1):
            test = f"{self.array(Role.LIST, 'parameter', [ONE]).name}[{loop.counter}] >= 0"
        elif self.chance(0.06) and not scope.rows:
            test = f"{loop.counter} < {self.dice.choice([5, 16, 33, 64])}"
        else:
            if self.has("odd bounds", 0.5):
                starts = [("1", 1), ("0", 2), (f"{loop.size} - 1", -1)] + [(outer.counter, 1) for outer in scope.loops]
                loop.start, loop.step = self.dice.choice(starts)
            return loop, ""
        loop.is_bounded_by_size = False
        return loop, test

    def nest(self, scope: Scope, total: str | None = None) -> Lines:
        loop, test = self.bounds(scope)
        in_helper = total is None and self.has("helpers", 0.6 if self.depth > 1 else 1)

        def body(inner: Scope) -> Lines:
            lines: Lines = []
            lag = 0
            if loop.is_whole and self.has("running rows", 0.8 if scope.loops else 0.2):
                # Each iteration appends to a row, and later ones read that.
                row, lag = self.scratch_row(scope.loops, self.row_role()), self.dice.choice([0, 1, 1, 2])
                lines += self.fill(inner, row)
                inner.unread.append(Element(row, [counter_term(loop, ONE), *[Term(constant(-lag), ONE)] * (lag > 0)]))
            for jump in ("break", "continue"):
                if not in_helper and not lag and self.has(jump, 0.5):
                    lines.append(f"if ({self.condition(inner)}) {jump};")
            rest = self.contents(inner, total)
            return lines + (block(f"if ({loop.counter} >= {lag})", rest) if lag else rest)

        return self.loop(scope, loop, body, test, in_helper)

    def contents(self, scope: Scope, total: str | None) -> Lines:
        lines: Lines = []
        remaining = self.depth - len(scope.loops)
        if remaining == 0:
            lines += self.statement(scope, total)
            return lines + (self.statement(scope) if self.chance(0.1) else []) + self.table_write(scope)
        if self.has("imperfect", 0.5):
            lines += self.statement(scope)
        if self.has("scratch rows", 0.8):
            lines += self.filled_row(scope, self.row_role())
            for _ in range(self.dice.randint(20, 23) if remaining == 1 and self.has("many rows") else 0):
                # Not a local row, whose first element would have no value if the loop is empty.
                lines += self.filled_row(scope, Role.DATA, self.storage())
                lines.append(f"{scope.rows[0][0].name}[0] += 1;")
        skip = None
        if self.has("zero skips", 0.9 if remaining == 1 else 0.1):
            role = scope.unread[-1].array.role if scope.unread else self.dice.choice([Role.DATA] * 3 + [Role.TABLE])
            skip = f"if ({self.read(scope, role)} != 0)"
        if total is None and self.has("sums", 0.9 if remaining == 1 else 0.15):
            self.needs_finite |= not scope.precise
            inner: Lines = []
            own = self.declare(inner, "s", self.real, self.read(scope) if self.chance(0.3) else "0")
            inner += [*self.nest(scope, own), self.store(scope, own)]
        else:
            inner = self.nest(scope, total)
        return lines + (block(skip, inner) if skip else inner) + self.table_write(scope)

    def kernel(self) -> Kernel:
        precise = not self.finite_math or self.chance(0.2)
        lines = [line for _ in range(1 + self.has("two nests")) for line in self.nest(Scope(precise))]
        if self.running_total:
            lines.append(f"{self.array(Role.DATA, 'parameter', [ONE]).name}[0] = {self.running_total};")
        given = [array for array in self.arrays if array.storage != "local"]
        declarations, copies_in, copies_out = [], [], []
        parameters = [self.variables[name] for name in PARAMETERS]
        arguments = [f"numbers[{place}]" for place in range(len(PARAMETERS))]
        for place, array in enumerate(given):
            name = array.name
            if array.storage == "parameter":
                parameters.append(f"{array.type} *{'restrict ' * array.restrict}{name}")
                arguments.append(f"arrays[{place}]")
            else:
                # Copies keep the address from escaping, which alias analysis would notice.
                declarations.append(f"{'static ' * (array.storage == 'static')}{array.type} {name}[{array.length}];")
                copies_in.append(f"__builtin_memcpy({name}, arrays[{place}], sizeof {name});")
                copies_out.append(f"__builtin_memcpy(arrays[{place}], {name}, sizeof {name});")
        head = f"__attribute__((noinline)) void kernel_{self.seed}({', '.join(parameters)})"
        call = [*copies_in, f"kernel_{self.seed}({', '.join(arguments)});", *copies_out]
        entry = block(f"void run_{self.seed}(const long *numbers, void *const *arrays)", call)
        source = "\n".join([*declarations, *self.helpers, *self.function(head, self.top + lines, precise), *entry, ""])
        local_bytes = sum(ROW * BYTES[array.type] for array in self.arrays if array.storage == "local")
        needs_finite = self.needs_finite and self.real != "unsigned"
        long_sizes = [] if declarations else [size for size in SIZES[: self.depth] if size not in self.squared]
        return Kernel(self.seed, self.features, source, given, local_bytes, self.depth, long_sizes, needs_finite)
