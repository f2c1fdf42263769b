"""Source lines for a function's IR. Debug information would slow Numba's compiles, and change its code.

Each function gets a short list instead, from which native/Lines.cpp makes the locations.
"""

import itertools
from typing import Any

from numba.core import ir


class LineTable:
    def __init__(self, lower: Any, start: ir.Loc) -> None:
        self.lower, self.start, self.place = lower, start, start
        self.mark(start)

    def mark(self, place: ir.Loc) -> None:
        """What Numba has put in from other files counts for the line before."""
        if place.filename == self.start.filename and (place.line or 0) > 0:
            self.place = place
        self.lower.builder.debug_metadata = self.place.line

    def finish(self) -> None:
        module = self.lower.module
        for function in module.functions:
            lines = [own.metadata.pop("dbg", 0) for block in function.blocks for own in block.instructions]
            if any(lines):
                runs = " ".join(f"{line} {len(list(run))}" for line, run in itertools.groupby(lines))
                function.set_metadata("polly.lines", module.add_metadata([self.start.filename, runs]))
        self.lower.builder.debug_metadata = None
