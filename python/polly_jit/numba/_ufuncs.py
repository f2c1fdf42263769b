"""The loops around the kernels of `@vectorize` and `@guvectorize`."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.np.ufunc import parallel, wrappers

from polly_jit.numba._code import Code, Value, index

_INDEX, _BYTES = cgutils.intp_t, cgutils.voidptr_t
# As NumPy calls a ufunc's loop: the arrays, the sizes, the strides, and a pointer of the loop's own.
_LOOP = ir.FunctionType(ir.VoidType(), [_BYTES.as_pointer(), _INDEX.as_pointer(), _INDEX.as_pointer(), _BYTES])


def _scalar_argument(original: Any, loader: Any, context: Any, builder: Any, data: Value, ind: Value) -> Value:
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


def _share_in_blocks(original: Any, library: Any, context: Any, loop: Any, signature: Any, core_sizes: int) -> Any:
    """With OpenMP, `target="parallel"` calls the loop for one iteration at a time. This makes that one block."""
    if "__numba_parfor_gufunc" in loop.name:
        return original(library, context, loop, signature, core_sizes)
    arrays = len(signature.args) + (signature.return_type != types.none)
    core_sizes = core_sizes if loop.name.startswith("__gufunc__") else 0

    def run_blocks(b: Any, inner: Any, starts: Value, sizes: Value, _: Value, job: Value) -> None:
        length, strides, data = _items(b, b.bitcast(job, _INDEX.as_pointer()), 3)
        blocks, *core = _items(b, sizes, 1 + core_sizes)
        own = _table(b, [b.mul(blocks, length), *core])
        b.call(inner, [starts, own, b.inttoptr(strides, sizes.type), b.inttoptr(data, _BYTES)])

    def cut(b: Any, share: Any, starts: Value, sizes: Value, strides: Value, data: Value) -> None:
        (count, *core), steps = _items(b, sizes, 1 + core_sizes), _items(b, strides, arrays)
        threads = b.call(cgutils.get_or_insert_function(b.module, ir.FunctionType(_INDEX, []), "get_num_threads"), [])
        length = b.sdiv(count, threads)
        whole = b.mul(length, threads)
        for first, blocks, each in ((index(0), threads, length), (whole, b.sub(count, whole), index(1))):
            with b.if_then(b.icmp_signed(">", b.mul(blocks, each), index(0))):
                moved = [b.gep(own, [b.mul(first, step)]) for own, step in zip(_items(b, starts, arrays), steps, strict=True)]
                job = _table(b, [each, b.ptrtoint(strides, _INDEX), b.ptrtoint(data, _INDEX)])
                tables = [_table(b, own) for own in (moved, [blocks, *core], [b.mul(each, step) for step in steps])]
                b.call(share, [*tables, b.bitcast(job, _BYTES)])

    shared = original(library, context, _around(context, loop, "blocks", run_blocks), signature, core_sizes)
    return _around(context, shared, "cut", cut)


HOOKS: list[tuple[object, str, Callable[..., Any]]] = [
    (wrappers._ScalarArgLoader, "load", _scalar_argument),
    (parallel, "build_gufunc_kernel", _share_in_blocks),
]
