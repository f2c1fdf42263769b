"""The places in Numba's compiler at which the optimizer runs."""

import contextlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
import numba
from numba.core import codegen, config, ir, lowering, types
from numba.core.analysis import compute_cfg_from_blocks
from numba.np.ufunc import ufuncbuilder, wrappers

from polly_jit import _native
from polly_jit._patches import hooked, patched
from polly_jit.numba import _lasting, _lists, _lowering, _ufuncs
from polly_jit.numba._code import Code
from polly_jit.numba._lines import LineTable

_NUMBA = Path(numba.__file__).parent
_SMALL_BYTES = 16000
_SCALAR_MATH = "-polly-vector-math=false"
COUNTERS = "-polly-codegen-perf-monitoring"
# As NumPy, `math` and `operator` name the functions that run in vectors.
_MATH = {
    *("exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "pow", "ipow", "power"),
    *("sin", "cos", "atan2", "arctan2", "sinh", "cosh", "tanh", "erf"),
}


@dataclass
class Source:
    """What is known of a library with a user's function."""

    loops: int = 0
    places: list[ir.Loc] = field(default_factory=list)
    # Whether a loop or an array expression calls a math function.
    has_math: bool = False
    # A gufunc's kernel is optimized as a part of its wrapper.
    is_kernel: bool = False
    is_wrapper: bool = False
    code: list[Code] = field(default_factory=list)
    # Before any optimization. A caller's nest can be modelled only with this.
    bitcode: bytes = b""

    @property
    def nests(self) -> int:
        """Those that operations on arrays became."""
        return sum(own.nests for own in self.code)


@dataclass
class Trace:
    """Verdicts, and the names that Python has for what they speak of."""

    nests: list[_native.Nest] = field(default_factory=list)
    names: set[str] = field(default_factory=set)
    # Those that never went to the library.
    single_loops: list[ir.Loc] = field(default_factory=list)


# Of all that this process has compiled.
HISTORY = Trace()


def _calls_math(lower: Any, expression: Any, *, is_in_loop: bool) -> bool:
    def has_math(tree: object) -> bool:
        return isinstance(tree, tuple) and (tree[0].__name__ in _MATH or any(map(has_math, tree[1])))

    if expression.op == "arrayexpr":
        return has_math(expression.expr)
    if expression.op not in ("call", "binop", "inplace_binop"):
        return False
    callee = (
        getattr(lower.typeof(expression.func.name), "typing_key", None) if expression.op == "call" else expression.fn
    )
    result = getattr(lower.fndesc.calltypes.get(expression), "return_type", None)
    return getattr(callee, "__name__", "") in _MATH and (is_in_loop or isinstance(result, types.Array))


def _is_users(lower: Any) -> bool:
    file = Path(lower.func_ir.loc.filename)
    if file.is_relative_to(_NUMBA) and not file.is_relative_to(_NUMBA / "tests"):
        return False
    # Debug information is for stepping through the code as it was written.
    is_plain = not lower.context.enable_debuginfo and not lower.fndesc.qualname.startswith("__numba_array_expr")
    return is_plain and config.OPT > 0 and type(lower.library) is codegen.JITCodeLibrary


def _source_of(library: Any) -> Source | None:
    return getattr(library, "_polly_source", None)


def _callees_of(library: Any) -> list[Any]:
    """The libraries that define what `library` calls, callers first. An optimized one holds its own callees."""
    order: list[Any] = []

    def visit(caller: Any) -> None:
        for callee in caller._linking_libraries:
            if callee not in order:
                if _source_of(callee):
                    visit(callee)
                order.append(callee)

    visit(library)
    return order[::-1]


def _if_small(library: Any) -> bytes:
    """A large helper, such as the one that words an error, would only be optimized again."""
    bitcode: bytes = library._get_module_for_linking().as_bitcode()
    return bitcode if len(bitcode) <= _SMALL_BYTES else b""


def _link_needed(module: llvm.ModuleRef, library: Any) -> None:
    """Adds those definitions of `library` that `module` uses, in a form that a later link may repeat."""
    copy = library._get_module_for_linking().clone()
    for variable in copy.global_variables:
        if variable.linkage == llvm.Linkage.external and not variable.is_declaration:
            variable.linkage = llvm.Linkage.linkonce_odr
    module.link_in(copy)


class Hooks:
    def __init__(self, flags: str) -> None:
        self.flags = flags
        # For a compile that only a report needs. It also asks for advice.
        self.trace: Trace | None = None
        # Of the functions that are being lowered. A `prange` has its body compiled meanwhile.
        self.tables: list[LineTable] = []
        # The function of the gufunc that is being compiled.
        self.kernel: object = None
        self.installed = contextlib.ExitStack()

    def install(self) -> None:
        _lasting.install()
        _lasting.follow_numbas_threads()
        self.wrap(lowering.Lower, "lower", self.lower_function)
        self.wrap(lowering.Lower, "post_lower", self.end_function)
        self.wrap(lowering.Lower, "pre_lower", self.begin_function)
        for hook in [*_lowering.HOOKS, *_ufuncs.HOOKS]:
            self.wrap(*hook)
        self.wrap(lowering.Lower, "lower_inst", self.lower_instruction)
        self.wrap(ufuncbuilder.GUFuncBuilder, "add", self.compile_kernel)
        self.wrap(wrappers._GufuncWrapper, "_build_wrapper", self.begin_wrapper)
        self.wrap(ufuncbuilder, "build_ufunc_wrapper", self.wrap_scalar_kernel)
        self.wrap(codegen.JITCodeLibrary, "_optimize_functions", self.put_off_function_passes)
        self.wrap(codegen.JITCodeLibrary, "finalize", self.finalize)
        self.wrap(codegen.JITCPUCodegen, "magic_tuple", self.cache_key)

    def remove(self) -> None:
        self.installed.close()

    def wrap(self, owner: object, name: str, hook: Any) -> None:
        self.installed.enter_context(patched(owner, name, hooked(owner, name, hook)))

    def cache_key(self, original: Any, generator: Any) -> tuple[object, ...]:
        return *original(generator), _lasting.mark_for(self.flags)

    def lower_function(self, original: Any, lower: Any) -> None:
        with patched(self, "tables", [*self.tables]):
            original(lower)

    def end_function(self, original: Any, lower: Any) -> None:
        original(lower)
        if lines := getattr(lower, "_polly_lines", None):
            lines.finish()

    def begin_function(self, original: Any, lower: Any) -> None:
        original(lower)
        if not _is_users(lower):
            return
        loops = compute_cfg_from_blocks(lower.blocks).loops().values()
        in_loops = {id(lower.blocks[label]) for loop in loops for label in loop.body}
        is_body = bool(self.tables) and "__numba_parfor_gufunc" in lower.fndesc.qualname
        lower._polly_lines = LineTable(lower, self.tables[-1].place if is_body else lower.func_ir.loc)
        self.tables.append(lower._polly_lines)
        if not is_body:
            (self.trace or HISTORY).names.update(lower.func_ir.func_id.code.co_varnames)
        source = lower.library._polly_source = _source_of(lower.library) or Source()
        source.loops += len(loops)
        source.places += [] if is_body else [lower.blocks[loop.header].terminator.loc for loop in loops]
        source.is_kernel |= lower.func_ir.func_id.func is self.kernel
        if lower.context.enable_nrt:
            source.code.append(_lowering.begin(lower))
        source.has_math |= any(
            _calls_math(lower, own, is_in_loop=id(block) in in_loops)
            for block in lower.blocks.values()
            for own in block.find_exprs()
        )

    def compile_kernel(self, original: Any, gufunc: Any, *given: Any, **named: Any) -> Any:
        with patched(self, "kernel", gufunc.py_func):
            return original(gufunc, *given, **named)

    def begin_wrapper(self, original: Any, wrapper: Any, library: Any, name: str) -> None:
        """The loop over a gufunc's outer dimensions is in its wrapper. That of a `prange` has one iteration."""
        if not wrapper.is_parfors and (kernel := _source_of(wrapper.library)):
            library._polly_source = Source(loops=1, code=kernel.code, is_wrapper=True)
        original(wrapper, library, name)

    def wrap_scalar_kernel(self, original: Any, kernel: Any, context: Any, *rest: Any, **named: Any) -> Any:
        """The loop of `@vectorize` is in a library that Numba makes on the way."""
        generator, create = context.codegen(), context.codegen().create_library

        def create_wrapper(name: str) -> Any:
            library = create(name)
            if name == "ufunc_wrapper" and (source := _source_of(kernel)):
                library._polly_source = Source(loops=1, code=source.code, is_wrapper=True)
            return library

        with patched(generator, "create_library", create_wrapper):
            return original(kernel, context, *rest, **named)

    def lower_instruction(self, original: Any, lower: Any, instruction: ir.Stmt) -> None:
        if lines := getattr(lower, "_polly_lines", None):
            lines.mark(instruction.loc)
            _lowering.begin_statement(lower, instruction)
        original(lower, instruction)

    def put_off_function_passes(self, original: Any, library: Any, module: llvm.ModuleRef) -> None:
        if _source_of(library):
            library._polly_function_passes = original
            module.data_layout = library.codegen._data_layout
        else:
            original(library, module)

    def finalize(self, original: Any, library: Any) -> None:
        if source := _source_of(library):
            source.bitcode = library._final_module.as_bitcode()
            is_optimized = not source.is_kernel and self.optimize(library, source)
            if not is_optimized:
                library._polly_function_passes(library, library._final_module)
            if is_optimized or source.nests:
                _lasting.add_mark(library._final_module, self.flags)
            # Numba reads its environment again for each function.
            _lasting.follow_numbas_threads()
        original(library)

    def optimize(self, library: Any, source: Source) -> bool:
        """Unless something gains, the library stays exactly as Numba makes it."""
        callees = [(callee, _source_of(callee)) for callee in _callees_of(library)]
        inner = sum(own.loops + own.nests for _, own in callees if own)
        loops = source.loops + source.nests and source.loops + source.nests + inner
        has_math = source.has_math or (source.loops and any(own and own.has_math for _, own in callees))
        if not has_math and loops < (1 if self.trace or self.flags else 2):
            HISTORY.single_loops += source.places
            return False
        # The optimizer knows the functions of Numba's runtime by their names.
        modules = [own.bitcode if own else _if_small(callee) for callee, own in callees if callee.name != "nrt"]
        generator = library.codegen
        advice = "-polly-report-advice" if self.trace and "-report-advice" not in self.flags else ""
        # NumPy warns by the processor's exception flags, which only the C library's own functions set aright.
        scalar_math = _SCALAR_MATH if source.is_wrapper and "-polly-vector-math" not in self.flags else ""
        try:
            outcome = _native.run(
                "numba",
                [source.bitcode, *filter(None, modules), _lists.accessors()],
                f"{self.flags} {advice} {scalar_math}",
                generator._get_host_cpu_name(),
                generator._tm_features,
            )
        except _native.NativeError as error:
            _native.warn_once(f"'{library.name}' is compiled without it: {error}")
            return False
        for notice in outcome.notices:
            if not scalar_math or "-polly-vector-math" not in notice:
                _native.warn_once(notice)
        (self.trace or HISTORY).nests += outcome.nests
        if not source.nests and not outcome.is_optimized and COUNTERS not in self.flags:
            return False
        module = llvm.parse_bitcode(outcome.code)
        module.name = library._final_module.name
        # Numba links only the direct callees. We took their code from before they inlined and dropped their own.
        for callee, _ in callees:
            if callee not in library._linking_libraries:
                _link_needed(module, callee)
        library._final_module = module
        return True
