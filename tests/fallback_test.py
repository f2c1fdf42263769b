"""Beside its fast version, each kernel's original keeps the inner loops that plain -O3 gives it."""

import os
import re
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cases import Build, Case, Command, check_call, find_cases
from harness import KERNELS, POLLY_OPT

CPU = "znver3"
# The lanes of a loop's widest vector, and its arithmetic on floats and its stores, which show how often it is unrolled.
Shape = tuple[int, int, int]
EQUIVALENTS: dict[tuple[str, Shape], Shape] = {
    # LLVM simplifies our copy further, and then counts a register more and interleaves half as often.
    ("idioms/blur_sharpen", (8, 20, 4)): (8, 10, 2),
    # Two sums share a vector only if they go straight to neighbouring stores.
    ("irregular/fortran_channel_discharge", (2, 40, 0)): (1, 40, 0),
    # With its helper inlined, this loop has several blocks.
    ("everyday/block_lines", (4, 14, 26)): (1, 0, 0),
    # So has this one, whose call of flang's library has become a test and a copy.
    ("traps/fortran_shift_in_place", (4, 0, 15)): (1, 0, 0),
}


def inner_loops(text: str) -> dict[str, set[Shape]]:
    """By function, for the loops of one block."""
    found = {}
    for name, body in re.findall(r"(?ms)^define [^@]*@([^(]*)\((.*?)^}", text):
        found[name] = {
            (
                max(map(int, re.findall(r"<(\d+) x ", block)), default=1),
                len(re.findall(r"= (?:fadd|fsub|fmul|fdiv) |@llvm.fmuladd", block)),
                block.count("  store "),
            )
            for label, block in re.findall(r"(?ms)^(\S+):(.*?)(?:\n\n|\Z)", body)
            if re.search(rf"label %{re.escape(label)}(,|$)", block, re.MULTILINE)
        }
    return found


def losses_of(case: Case) -> dict[str, set[Shape]] | None:
    """None if it has no fast version."""
    with tempfile.TemporaryDirectory() as folder:
        source = Build(case, Path(folder), [], cpu=CPU).input
        command: Command = [POLLY_OPT, "-O3", f"-mcpu={CPU}", *case.setting("opt").split(), source, "-S"]
        ours = inner_loops(check_call([*command, "-polly"]).stdout)
        hosts = [name for name in ours if any(other.startswith(name + ".polly.") for other in ours)]
        if not hosts:
            return None
        plain = inner_loops(check_call(command).stdout)

    def is_kept(wanted: Shape, name: str) -> bool:
        wanted = EQUIVALENTS.get((case.name, wanted), wanted)
        return any(all(own >= least for own, least in zip(shape, wanted, strict=True)) for shape in ours[name])

    lost = {name: {shape for shape in plain.get(name, ()) if not is_kept(shape, name)} for name in hosts}
    return {name: shapes for name, shapes in lost.items() if shapes}


class FallbackTest(unittest.TestCase):
    def test_no_inner_loop_loses_its_vectors_or_its_unrolling(self) -> None:
        cases = [case for case in find_cases(KERNELS, []) if not case.missing_front_end()]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            losses = dict(zip((case.name for case in cases), pool.map(losses_of, cases), strict=True))
        self.assertGreater(sum(lost is not None for lost in losses.values()), len(cases) / 2)
        self.maxDiff = None
        self.assertEqual({name: lost for name, lost in losses.items() if lost}, {})


if __name__ == "__main__":
    unittest.main()
