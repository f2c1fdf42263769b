"""Finds the array statements in a block of Numba's IR that can run as one loop nest.

In `a[1:-1] = 0.2 * (b[:-2] + b[2:])`, Numba makes two views, fills a new array, and copies that. All of those are the
members of one Statement.
"""

import operator
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numba.core import ir, types

_POWERS = (operator.pow, operator.ipow, np.power, np.float_power)
_QUIET_CALLS = (slice, len, min, max)


@dataclass
class Operand:
    """A scalar, an array, or `array[index]`."""

    variable: ir.Var
    index: ir.Var | None = None
    # The index, if it is constant.
    constant: object = None


@dataclass
class Operation:
    """An element-wise operation, with its operands in the order of Numba's kernel."""

    source: ir.Assign
    operands: list["Operand | Operation"]


Tree = Operand | Operation


@dataclass
class Statement:
    """`target[...] = value`, or without a target `value.sum()`."""

    value: Tree
    target: Operand | None
    # Numba's own statements. The last one is where it runs.
    members: list[ir.Stmt] = field(default_factory=list)


def operands_of(tree: Tree) -> Iterator[Operand]:
    if isinstance(tree, Operand):
        yield tree
    else:
        for child in tree.operands:
            yield from operands_of(child)


def is_number(kind: types.Type) -> bool:
    return isinstance(kind, types.Number | types.Boolean)


def is_array(kind: types.Type) -> bool:
    """Subclasses may index or compute in their own way."""
    return type(kind) is types.Array and kind.ndim > 0 and is_number(kind.dtype)


def parts_of(index: types.Type) -> tuple[types.Type, ...]:
    return tuple(index) if isinstance(index, types.BaseTuple) else (index,)


def _is_basic(index: types.Type) -> bool:
    return all(isinstance(part, types.Integer | types.SliceType | types.NoneType) for part in parts_of(index))


def _expression(statement: ir.Stmt, *kinds: str) -> Any:
    value = statement.value if isinstance(statement, ir.Assign) else None
    return value if isinstance(value, ir.Expr) and value.op in kinds else None


def _index_of(access: Any) -> ir.Var | None:
    return access.index if isinstance(access.index, ir.Var) else access.index_var


def _names_used_by(statement: ir.Stmt) -> set[str]:
    names = {variable.name for variable in statement.list_vars()}
    return names - {statement.target.name} if isinstance(statement, ir.Assign) else names


class _Matcher:
    def __init__(self, lower: Any, block: ir.Block) -> None:
        self.lower, self.body = lower, block.body
        self.places = {s.target.name: place for place, s in enumerate(self.body) if isinstance(s, ir.Assign)}
        self.users: dict[str, list[int]] = {}
        for place, statement in enumerate(self.body):
            for name in _names_used_by(statement):
                self.users.setdefault(name, []).append(place)
        self.end = 0
        self.taken: set[int] = set()

    def type_of(self, variable: ir.Var) -> Any:
        return self.lower.typeof(variable.name)

    def callee_of(self, call: ir.Expr) -> object:
        return getattr(self.type_of(call.func), "typing_key", None)

    def is_quiet(self, statement: ir.Stmt) -> bool:
        """Whether it writes no array."""
        if isinstance(statement, ir.Del):
            return True
        if call := _expression(statement, "call"):
            if self.callee_of(call) not in _QUIET_CALLS and self.operands_in(statement) is None:
                return False
            return all(self.is_plain(self.type_of(argument)) for argument in call.args)
        if _expression(statement, "build_tuple", "getattr", "getitem", "static_getitem", "binop", "unary", "arrayexpr"):
            return all(self.is_plain(self.lower.typeof(name)) for name in _names_used_by(statement))
        return isinstance(statement, ir.Assign) and isinstance(
            statement.value, ir.Const | ir.Global | ir.FreeVar | ir.Var
        )

    def is_plain(self, kind: types.Type) -> bool:
        """Whether no user can have overloaded operations on it."""
        if isinstance(kind, types.BaseTuple):
            return all(map(self.is_plain, kind))
        return is_number(kind) or is_array(kind) or isinstance(kind, types.SliceType | types.NoneType | types.Module)

    def definition(self, variable: ir.Var, uses: int = 1) -> ir.Assign | None:
        """The assignment of a temporary, if it can be put off until the statement's end."""
        if variable.name not in self.lower._singly_assigned_vars or len(self.users.get(variable.name, ())) != uses:
            return None
        place = self.places.get(variable.name, self.end)
        if place >= self.end:
            return None
        needed = _names_used_by(self.body[place])
        for between, other in enumerate(self.body[place + 1 : self.end], place + 1):
            if between not in self.taken and not self.is_quiet(other):
                return None
            if isinstance(other, ir.Assign) and other.target.name in needed:
                return None
        return self.body[place]

    def take(self, assignment: ir.Assign) -> None:
        self.taken.add(self.places[assignment.target.name])

    def may_raise(self, node: object) -> bool:
        """Whether a tree in the form of Numba's array expressions has an operation that is best left out of the nest.

        The rest of the statement can then be fused. `Fusion` finds whatever else can raise, and gives all of it up.
        """
        if not isinstance(node, tuple):
            return False
        function, operands = node
        if not isinstance(function, np.ufunc) and getattr(function, "__module__", "") != "_operator":
            return True
        if function in _POWERS and not isinstance(exponent := operands[-1], ir.Const):
            kind = self.type_of(exponent) if isinstance(exponent, ir.Var) else None
            if not isinstance(getattr(kind, "dtype", kind), types.Float | types.IntegerLiteral):
                return True
        return function is operator.matmul or any(map(self.may_raise, operands))

    def operands_in(self, statement: ir.Assign) -> list[ir.Var] | None:
        """Those of an element-wise operation."""
        value = statement.value
        if _expression(statement, "arrayexpr"):
            tree, operands = value.expr, sorted(set(value.list_vars()), key=operator.attrgetter("name"))
        elif _expression(statement, "binop", "inplace_binop"):
            tree = value.fn, (operands := [value.lhs, value.rhs])
        elif _expression(statement, "unary"):
            tree = value.fn, (operands := [value.value])
        elif _expression(statement, "call") and isinstance(function := self.callee_of(value), np.ufunc):
            tree = function, (operands := list(value.args))
            if function.signature or function.nout != 1 or len(operands) != function.nin or value.kws or value.vararg:
                return None
        else:
            return None
        is_numeric = all(is_number(kind) or is_array(kind) for kind in map(self.type_of, operands))
        return (
            operands if is_numeric and is_array(self.type_of(statement.target)) and not self.may_raise(tree) else None
        )

    def view(self, array: ir.Var, access: Any) -> Operand | None:
        index = _index_of(access)
        if index is None or not is_array(self.type_of(array)) or not _is_basic(self.type_of(index)):
            return None
        return Operand(array, index, None if isinstance(access.index, ir.Var) else access.index)

    def tree(self, variable: ir.Var) -> Tree:
        assignment = self.definition(variable) if is_array(self.type_of(variable)) else None
        if assignment is None or _expression(assignment, "inplace_binop"):
            return Operand(variable)
        if (access := _expression(assignment, "getitem", "static_getitem")) and (
            view := self.view(access.value, access)
        ):
            self.take(assignment)
            return view
        if (operands := self.operands_in(assignment)) is not None:
            self.take(assignment)
            return Operation(assignment, [self.tree(operand) for operand in operands])
        return Operand(variable)

    def update(self, assignment: ir.Assign, store: Operand | None = None) -> Statement | None:
        """`a += value`. With `a[i] += value`, Python also stores the view to where it came from."""
        if self.operands_in(assignment) is None or not is_array(self.type_of(assignment.value.lhs)):
            return None
        target = self.tree(assignment.value.lhs) if store else Operand(assignment.value.lhs)
        if not isinstance(target, Operand) or (
            store and (target.variable, target.index) != (store.variable, store.index)
        ):
            return None
        return Statement(Operation(assignment, [target, self.tree(assignment.value.rhs)]), target)

    def store(self, statement: Any) -> Statement | None:
        target, kind = self.view(statement.target, statement), self.type_of(statement.value)
        if target is None or not (is_number(kind) or is_array(kind)):
            return None
        parts = parts_of(self.type_of(_index_of(statement)))
        if sum(isinstance(part, types.Integer) for part in parts) >= self.type_of(target.variable).ndim:
            return None
        assignment = self.definition(statement.value)
        if assignment and _expression(assignment, "inplace_binop"):
            self.take(assignment)
            return self.update(assignment, target)
        value = self.tree(statement.value)
        if any(self.is_shifted(operand, target) for operand in operands_of(value)):
            # It needs Numba's temporary, and only the copy gains.
            self.taken.clear()
            value = Operand(statement.value)
        return Statement(value, target)

    def is_shifted(self, operand: Operand, target: Operand) -> bool:
        if operand.variable != target.variable or operand.constant is None or target.constant is None:
            return False
        parts = target.constant if isinstance(target.constant, tuple) else (target.constant,)
        return operand.constant != target.constant and all(isinstance(part, slice) for part in parts)

    def total(self, statement: ir.Assign) -> Statement | None:
        """`np.sum(value)` or `value.sum()`, where Numba adds row by row."""
        call = statement.value
        if call.kws or call.vararg or not isinstance(self.type_of(statement.target), types.Number):
            return None
        if self.callee_of(call) is np.sum and len(call.args) == 1:
            array = call.args[0]
        elif (method := self.definition(call.func)) and _expression(method, "getattr") and not call.args:
            if method.value.attr != "sum":
                return None
            self.take(method)
            array = method.value.value
        else:
            return None
        kind = self.type_of(array)
        return Statement(self.tree(array), None) if is_array(kind) and (kind.ndim == 1 or kind.layout == "C") else None

    def statement_at(self, end: int) -> Statement | None:
        self.end, self.taken = end, set()
        last = self.body[end]
        found = None
        if isinstance(last, ir.SetItem | ir.StaticSetItem):
            found = self.store(last)
        elif _expression(last, "inplace_binop"):
            found = self.update(last)
        elif _expression(last, "call"):
            found = self.total(last)
        if found:
            found.members = [self.body[place] for place in [*sorted(self.taken), end]]
        return found


def find_statements(lower: Any, block: ir.Block, *, is_in_loop: bool) -> list[Statement]:
    matcher, found = _Matcher(lower, block), []
    end = len(block.body)
    while (end := end - 1) >= 0:
        statement = matcher.statement_at(end)
        # By itself, Numba fills, sums or updates an array as quickly. It copies one slowly.
        is_copy = isinstance(last := block.body[end], ir.SetItem | ir.StaticSetItem) and is_array(
            matcher.type_of(last.value)
        )
        if statement and (is_in_loop or is_copy or any(map(matcher.operands_in, statement.members[:-1]))):
            found.append(statement)
            # Statements do not interleave, since each has a store or a call at its end.
            end = min(matcher.taken, default=end)
    return found
