"""The loops around the kernels of `@vectorize` and `@guvectorize`."""

import functools
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.np.ufunc import parallel, wrappers

from polly_jit._patches import patched
from polly_jit.numba._code import Code, Value, index

_INDEX, _BYTES = cgutils.intp_t, cgutils.voidptr_t
# As NumPy calls a ufunc's loop: the arrays, the sizes, the strides, and a pointer of the loop's own.
_LOOP = ir.FunctionType(ir.VoidType(), [_BYTES.as_pointer(), _INDEX.as_pointer(), _INDEX.as_pointer(), _BYTES])


def _wrapper(original: Any, wrapper: Any, *rest: Any) -> None:
    # Without core dimensions, an argument may be the running result of `reduce`.
    if wrapper.is_parfors or not any([*wrapper.sin, *wrapper.sout]):
        original(wrapper, *rest)
        return
    loader = wrappers._ScalarArgLoader
    with patched(loader, "load", functools.partialmethod(_scalar_argument, loader.load)):
        original(wrapper, *rest)


def _scalar_argument(loader: Any, original: Any, context: Any, builder: Any, data: Value, ind: Value) -> Value:
    """An integer such as a window's width is usually the same for all rows, and may then bound a loop."""
    value = original(loader, context, builder, data, ind)
    if not isinstance(loader.dtype, types.Integer):
        return value
    code, cell = Code(context, builder), cgutils.alloca_once(builder, value.type)
    with builder.goto_entry_block():
        is_empty = code.compare(builder.load(builder.function.args[1]), "<", 1)
        spare = builder.bitcast(cell, data.type)
        first = original(loader, context, builder, builder.select(is_empty, spare, data), index(0))
    return builder.select(code.usually(code.compare(loader.stride, "==", 0)), first, value)


def _items(b: Any, pointer: Value, count: int) -> list[Value]:
    return [b.load(b.gep(pointer, [index(place)])) for place in range(count)]


def _table(b: Any, values: list[Value]) -> Value:
    return b.bitcast(cgutils.alloca_once_value(b, cgutils.pack_array(b, values)), values[0].type.as_pointer())


def _around(context: Any, inner: Any, suffix: str, write: Callable[..., None]) -> Any:
    """A new loop function. `write` takes a builder, the inner loop, and the four arguments."""
    library = context.codegen().create_library(suffix)
    module = library.create_ir_module(suffix)
    function = ir.Function(module, _LOOP, f"{inner.name}.{id(inner.env)}.{suffix}")
    builder = ir.IRBuilder(function.append_basic_block())
    write(builder, ir.Function(module, _LOOP, inner.name), *function.args)
    builder.ret_void()
    library.add_ir_module(module)
    library.add_linking_library(inner.library)
    return inner._replace(library=library, name=function.name)


def _may_raise(library: Any) -> bool:
    """An exception would end a whole block."""
    return any(own.name == "numba_gil_ensure" for own in library._get_module_for_linking().functions)


def _share_in_blocks(original: Any, library: Any, context: Any, loop: Any, signature: Any, core_sizes: int) -> Any:
    """With OpenMP, `target="parallel"` calls the loop for one iteration at a time. This makes that one block."""
    if "__numba_parfor_gufunc" in loop.name or _may_raise(loop.library):
        return original(library, context, loop, signature, core_sizes)
    arrays = len(signature.args) + (signature.return_type != types.none)
    core_sizes = core_sizes if loop.name.startswith("__gufunc__") else 0

    # Numba shares out the numbers of the blocks, as the addresses of the first array.
    def run_blocks(b: Any, inner: Any, numbers: Value, taken: Value, _: Value, job: Value) -> None:
        blocks, *addresses = _items(b, b.bitcast(job, _INDEX.as_pointer()), 5)
        starts, sizes, strides, data = map(b.inttoptr, addresses, _LOOP.args)
        (count, *core), first = _items(b, sizes, 1 + core_sizes), b.ptrtoint(b.load(numbers), _INDEX)
        low, high = (b.sdiv(b.mul(own, count), blocks) for own in (first, b.add(first, b.load(taken))))
        pairs = zip(_items(b, starts, arrays), _items(b, strides, arrays), strict=True)
        moved = [b.gep(start, [b.mul(low, stride)]) for start, stride in pairs]
        b.call(inner, [_table(b, moved), _table(b, [b.sub(high, low), *core]), strides, data])

    def cut(b: Any, share: Any, *arguments: Value) -> None:
        threads = b.call(cgutils.get_or_insert_function(b.module, ir.FunctionType(_INDEX, []), "get_num_threads"), [])
        count = b.load(arguments[1])
        blocks = b.select(b.icmp_signed("<", count, threads), count, threads)
        job = _table(b, [blocks, *(b.ptrtoint(own, _INDEX) for own in arguments)])
        tables = [_table(b, own) for own in ([_BYTES(None)] * arrays, [blocks], [index(1)] * arrays)]
        with b.if_then(b.icmp_signed(">", count, index(0))):
            b.call(share, [*tables, b.bitcast(job, _BYTES)])

    shared = original(library, context, _around(context, loop, "blocks", run_blocks), signature, 0)
    return _around(context, shared, "cut", cut)


HOOKS: list[tuple[object, str, Callable[..., Any]]] = [
    (wrappers._GufuncWrapper, "_build_wrapper", _wrapper),
    (parallel, "build_gufunc_kernel", _share_in_blocks),
]
