"""Rewrites LLVM 23's text, which jaxlib prints, for LLVM 22: its floating-point literals and kinds of memory."""

import re
import struct
from fractions import Fraction

import numpy as np

_TOKEN = re.compile(
    r"""
    "[^"]*" | [%@!][-\w.$]+
    | \b(?P<type>half|bfloat|float|double)\b
    | (?P<literal>[+-](?:inf|qnan)\b | [+-]nan\(0x[0-9A-F]+\) | \bf0x[0-9A-F]+\b | -?\b\d\.\d+e[+-]\d+\b)
    """,
    re.VERBOSE,
)
_NAMED = {"+inf": 0x7FF0 << 48, "-inf": 0xFFF0 << 48, "+qnan": 0x7FF8 << 48, "-qnan": 0xFFF8 << 48}


def _as_double(single: np.float32) -> str:
    return "0x" + struct.pack(">d", single).hex().upper()


def _nearest_single(decimal: str) -> np.float32:
    """Going through a double would round twice."""
    close = np.float32(decimal)
    around = [close, np.nextafter(close, np.float32(0)), np.nextafter(close, np.copysign(np.finfo(close).max, close))]
    return min(around, key=lambda single: abs(Fraction(float(single)) - Fraction(decimal)))


def _convert(literal: str, kind: str) -> str:
    """What is left as it is makes LLVM refuse the text."""
    if literal in _NAMED:
        return f"0x{_NAMED[literal]:X}"
    if "nan(" in literal:
        payload = int(literal[5:-1], 16) << (29 if kind == "float" else 0)
        return f"0x{_NAMED[literal[0] + 'qnan'] | payload:X}" if kind in ("float", "double") else literal
    if not literal.startswith("f0x") and kind == "half":
        return f"0xH{np.float16(literal).view(np.uint16):04X}"
    if not literal.startswith("f0x"):
        return _as_double(_nearest_single(literal)) if kind == "float" else literal
    if kind == "float":
        single = np.frombuffer(bytes.fromhex(literal[3:]), ">f4")[0]
        return literal if np.isnan(single) else _as_double(single)
    return {"double": "0x", "half": "0xH", "bfloat": "0xR"}.get(kind, "f0x") + literal[3:]


def for_llvm_22(text: str) -> str:
    # A literal has the last type that was named before it.
    kind = ""

    def replace(token: re.Match[str]) -> str:
        nonlocal kind
        kind = token["type"] or kind
        return _convert(token["literal"], kind) if token["literal"] else token[0]

    return _TOKEN.sub(replace, text).replace(", target_mem: none", "")
