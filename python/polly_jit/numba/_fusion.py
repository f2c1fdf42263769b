"""Lowers an array statement to one loop nest without temporaries.

The nest runs if the shapes agree, nothing overlaps and no element can raise. Otherwise Numba's own code does, which
broadcasts, copies or raises as it always has. Both compute each element with the same kernel of Numba's.
"""

import contextlib
import operator
import re
from functools import reduce
from typing import Any

from llvmlite import ir as llvm_ir
from numba.core import cgutils, ir, ir_utils, types, typing
from numba.np import arrayobj, npyimpl

from polly_jit._patches import patched
from polly_jit.numba._statements import Operand, Operation, Statement, Tree, is_array, operands_of
from polly_jit.numba._views import Value, View

# The library takes these odds for the mark of such a test.
_USUAL = (1 << 20, 1)


def _operations_of(tree: Tree) -> list[Operation]:
    if isinstance(tree, Operand):
        return []
    return [tree, *(inner for child in tree.operands for inner in _operations_of(child))]


def _element_type(kind: types.Type) -> Any:
    return kind.dtype if isinstance(kind, types.Array) else kind


def _is_success(status: Value, library: Any) -> bool:
    """Whether `status` comes from a function that, as Numba has optimized it, returns no other status than 0."""
    if not isinstance(status, llvm_ir.CallInstr):
        return False
    for callee in reversed(library._linking_libraries):
        with contextlib.suppress(NameError):
            function = callee._get_module_for_linking().get_function(status.callee.name)
            if not function.is_declaration:
                return set(re.findall(r"^ +ret i32 ([^,\s]+)", str(function), re.MULTILINE)) == {"0"}
    return False


class Fusion:
    def __init__(self, lower: Any, statement: Statement, lower_member: Any) -> None:
        self.lower, self.statement, self.lower_member = lower, statement, lower_member
        self.context, self.builder = lower.context, lower.builder
        self.conditions: list[Value] = []
        self.views: dict[int, View] = {}
        # By the id of its assignment: the signature and the class of an operation's kernel.
        self.kernels: dict[int, tuple[Any, Any]] = {}

    def emit(self) -> bool:
        """Returns whether the nest can run."""
        b, last = self.builder, self.statement.members[-1]
        shape = self.check_operands()
        kind = self.lower.typeof(last.target.name) if isinstance(last, ir.Assign) else None
        result = cgutils.alloca_once(b, self.context.get_value_type(kind)) if kind else None
        fused, general, end = (b.append_basic_block(name) for name in ("fused", "general", "after"))
        is_usual = cgutils.false_bit if shape is None else reduce(b.and_, self.conditions, cgutils.true_bit)
        b.cbranch(is_usual, fused, general).set_weights(_USUAL)

        b.position_at_end(general)
        self.emit_members(kind, result)
        b.branch(end)

        usual = general
        if shape is not None and all(map(self.has_kernel, _operations_of(self.statement.value))):
            first = len(b.function.blocks)
            b.position_at_end(loops := b.append_basic_block("loops"))
            self.emit_loops(shape, kind, result)
            b.branch(end)
            # An exception would leave the target half written, or come before that of an earlier operation.
            if not any(map(self.may_raise, b.function.blocks[first:])):
                usual = loops
        b.position_at_end(fused)
        b.branch(usual)

        b.position_at_end(end)
        if result is not None:
            self.lower.storevar(b.load(result), last.target.name)
        return usual is not general

    def check_operands(self) -> list[Value] | None:
        """Returns the shape of the nest, or None if an operand has more dimensions than the target."""
        target = self.statement.target
        for operand in filter(None, [target, *operands_of(self.statement.value)]):
            if is_array(self.lower.typeof(operand.variable.name)) and id(operand) not in self.views:
                self.views[id(operand)] = View(self.lower, operand, self.conditions)
        views = list(self.views.values())
        depth = max(len(view.axes) for view in views)
        if target and len(views[0].axes) < depth:
            return None
        shape = []
        for place in range(-depth, 0):
            counts = [axis.count for view in views if len(view.axes) >= -place and (axis := view.axes[place])]
            if not counts or (target and not views[0].axes[place]):
                counts.insert(0, views[0].constant(1))
            self.conditions += [self.builder.icmp_signed("==", counts[0], count) for count in counts[1:]]
            shape.append(counts[0])
        if target:
            self.conditions.append(views[0].has_distinct_elements())
            for view in views[1:]:
                # A test of whole arrays can leave the loops around it, but two views of one array would fail it.
                whole = not self.is_view(view.name) and not self.is_view(views[0].name)
                self.conditions.append(view.may_be_read_while_storing(views[0], whole=whole))
        return shape

    def is_view(self, name: str) -> bool:
        definition = ir_utils.guard(ir_utils.get_definition, self.lower.func_ir, name)
        return isinstance(definition, ir.Expr) and definition.op in ("getitem", "static_getitem")

    def emit_members(self, kind: types.Type | None, result: Value) -> None:
        """Emits Numba's own code, and notes the kernels that it uses."""
        original = npyimpl.numpy_ufunc_kernel

        def note(context: Any, builder: Any, signature: Any, values: Any, ufunc: Any, kernel: Any) -> Value:
            if builder is self.builder:
                self.kernels[id(member)] = signature, kernel
            return original(context, builder, signature, values, ufunc, kernel)

        *temporaries, last = self.statement.members
        with patched(npyimpl, "numpy_ufunc_kernel", note):
            for member in self.statement.members:
                if member is last and kind:
                    self.builder.store(self.lower.lower_assign(kind, member), result)
                else:
                    self.lower_member(member)
        for temporary in temporaries:
            self.lower.delvar(temporary.target.name)

    def has_kernel(self, operation: Operation) -> bool:
        if id(operation.source) not in self.kernels:
            return False
        signature, _ = self.kernels[id(operation.source)]
        # An operation in place also lists its output.
        outputs = 1 if operation.source.value.op == "inplace_binop" else 0
        return len(signature.args) == len(operation.operands) + outputs

    def element(self, tree: Tree, counters: list[Value], wanted: types.Type) -> Value:
        b = self.builder
        if isinstance(tree, Operation):
            signature, kernel = self.kernels[id(tree.source)]
            kinds = [_element_type(kind) for kind in signature.args[: len(tree.operands)]]
            operands = [self.element(child, counters, own) for child, own in zip(tree.operands, kinds, strict=True)]
            kind = signature.return_type.dtype
            value = kernel(self.context, b, typing.signature(kind, *kinds)).generate(*operands)
        elif view := self.views.get(id(tree)):
            kind, value = view.kind.dtype, arrayobj.load_item(self.context, b, view.kind, view.pointer(counters))
        else:
            kind, value = self.lower.typeof(tree.variable.name), self.lower.loadvar(tree.variable.name)
        return self.context.cast(b, value, kind, wanted)

    def may_raise(self, block: Any) -> bool:
        """Numba raises an exception by returning a status."""
        end = block.terminator
        return isinstance(end, llvm_ir.Ret) and not _is_success(end.return_value, self.lower.library)

    def emit_loops(self, shape: list[Value], kind: Any, result: Value) -> None:
        b, context, target = self.builder, self.context, self.statement.target
        if target is None:
            add = context.get_function(operator.add, typing.signature(kind, kind, kind))
            b.store(context.get_constant(kind, 0), result)
            with cgutils.loop_nest(b, shape, shape[0].type) as counters:
                b.store(add(b, (b.load(result), self.element(self.statement.value, list(counters), kind))), result)
            return
        view = self.views[id(target)]
        with cgutils.loop_nest(b, shape, shape[0].type, order="F" if view.kind.layout == "F" else "C") as counters:
            value = self.element(self.statement.value, list(counters), view.kind.dtype)
            arrayobj.store_item(context, b, view.kind, value, view.pointer(list(counters)))
        if kind:
            array = context.cast(b, self.lower.loadvar(view.name), view.kind, kind)
            self.lower.incref(kind, array)
            b.store(array, result)


class BlockLowering:
    """Holds the members of a block's statements back, and with them the ends of their operands' lives."""

    def __init__(self, lower: Any, statements: list[Statement], fused: list[ir.Loc]) -> None:
        self.function, self.fused = lower, fused
        self.owners = {id(member): statement for statement in statements for member in statement.members}
        self.temporaries = {member.target.name for statement in statements for member in statement.members[:-1]}
        self.needed: set[str] = set()
        self.postponed: list[ir.Del] = []

    def lower(self, instruction: ir.Stmt, lower_member: Any) -> None:
        statement = self.owners.get(id(instruction))
        if isinstance(instruction, ir.Del) and instruction.value in self.temporaries:
            return
        if isinstance(instruction, ir.Del) and instruction.value in self.needed:
            self.postponed.append(instruction)
        elif statement is None:
            lower_member(instruction)
        elif instruction is not statement.members[-1]:
            self.needed |= {variable.name for variable in instruction.list_vars()}
        else:
            if Fusion(self.function, statement, lower_member).emit():
                self.fused.append(instruction.loc)
            for deletion in self.postponed:
                lower_member(deletion)
            self.needed, self.postponed = set(), []
