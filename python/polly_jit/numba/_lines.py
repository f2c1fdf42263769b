"""Source lines for a function's IR. Numba's own debug information would change how it is optimized."""

from typing import Any

from llvmlite import ir as llvm_ir
from numba.core import ir


class LineTable:
    def __init__(self, lower: Any) -> None:
        self.builder, self.module = lower.builder, lower.module
        start, add = lower.func_ir.loc, lower.module.add_debug_info
        file = add("DIFile", {"filename": start.filename, "directory": ""})
        unit = {"language": llvm_ir.DIToken("DW_LANG_Python"), "emissionKind": llvm_ir.DIToken("NoDebug")}
        unit = add("DICompileUnit", {"file": file, **unit}, is_distinct=True)
        self.module.add_named_metadata("llvm.dbg.cu", unit)
        number = llvm_ir.IntType(32)
        self.module.add_named_metadata("llvm.module.flags", [number(2), "Debug Info Version", number(3)])
        fields = {"name": lower.fndesc.qualname, "file": file, "line": start.line, "unit": unit, "isDefinition": True}
        fields["type"] = add("DISubroutineType", {"types": self.module.add_metadata([])})
        self.scope = add("DISubprogram", fields, is_distinct=True)
        lower.function.set_metadata("dbg", self.scope)
        self.mark(start)

    def mark(self, place: ir.Loc) -> None:
        location = {"line": max(place.line or 0, 0), "scope": self.scope}
        self.builder.debug_metadata = self.module.add_debug_info("DILocation", location)
