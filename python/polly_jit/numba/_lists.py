"""A typed list as what it is in memory: a length and a table of items."""

import ctypes
import functools

from numba import _helperlib

_WORDS = 32


@functools.cache
def accessors() -> bytes:
    """IR for the two C functions that read a list. They are asked where their fields are."""
    probe = (ctypes.c_ssize_t * _WORDS)(*range(0, 8 * _WORDS, 8))
    length, items = (
        ctypes.CFUNCTYPE(ctypes.c_ssize_t, ctypes.c_void_p)(_helperlib.c_helpers[name])(probe)
        for name in ("list_size_address", "list_base_ptr")
    )
    return f"""
        define available_externally i64 @numba_list_size_address(ptr %list) alwaysinline {{
          %field = getelementptr i8, ptr %list, i64 {length - ctypes.addressof(probe)}
          %address = ptrtoint ptr %field to i64
          ret i64 %address
        }}
        define available_externally ptr @numba_list_base_ptr(ptr %list) alwaysinline {{
          %field = getelementptr i8, ptr %list, i64 {items}
          %items = load ptr, ptr %field
          ret ptr %items
        }}
    """.encode()
