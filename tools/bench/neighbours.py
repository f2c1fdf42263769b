"""Looks for cliffs: programs that are one small edit away from a C kernel, and have under half of its speed-up."""

import argparse
import os
import random
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from cases import LLVM_BIN, Build, Case, Command, StepFailed, compile_support, find_cases
from measure import FILE_NAMES, failing_guards, measure, positive
from mutations import Kernel, draw_neighbour
from results import BASELINE, OURS

FAMILIES = ["classic/", "everyday/", "idioms/", "irregular/", "neighbours/", "shapes/"]
# At these small sizes each buffer touches a page that faults.
SMALL_TRIALS = 3


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="neighbours", description=__doc__)
    parser.add_argument("patterns", nargs="*", default=FAMILIES, help="parts of the names of kernels")
    parser.add_argument("--polly-opt", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--kernels", type=Path, default=Path("kernels"), help=argparse.SUPPRESS)
    parser.add_argument("--output", type=Path, default=Path("neighbours"), help="where the cliffs' sources go")
    parser.add_argument("--count", type=positive, default=100, help="how many neighbours to time")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--repeats", type=positive, default=2, help="runs of each program; the fastest counts")
    return parser.parse_args()


class Explorer:
    def __init__(self, arguments: argparse.Namespace, scratch: Path) -> None:
        self.scratch, self.repeats = scratch, arguments.repeats
        self.support = compile_support(arguments.kernels.absolute(), scratch)
        shutil.copy(arguments.kernels / "case.h", scratch)
        (scratch / "edited").mkdir()
        self.ours: Command = [arguments.polly_opt.absolute(), "-O3", "-polly"]
        self.known: dict[Case, float] = {}

    def speed_up(self, case: Case) -> tuple[float, list[str]]:
        """Also returns the faults. Fails if the program is no valid one."""
        build = Build(case, self.scratch / "build", self.support)
        row = measure(build, {BASELINE: [LLVM_BIN / "opt", "-O3"], OURS: self.ours}, 1, self.repeats)
        for trial in range(SMALL_TRIALS):
            build.run(FILE_NAMES[BASELINE], trial, 1, record=True)
        if error := row.cells[OURS].error:
            return 0, [error]
        try:
            for trial in range(SMALL_TRIALS):
                build.compare(FILE_NAMES[OURS], trial, 1, build.run(FILE_NAMES[BASELINE], trial, 1, record=True), "")
            # A guard that always fails leaves no gain.
            return row.speed_up(OURS), failing_guards(build, self.ours) if row.speed_up(OURS) < 1.5 else []
        except StepFailed as failure:
            return 0, [str(failure)]

    def of_kernel(self, case: Case) -> float:
        if case not in self.known:
            self.known[case] = self.speed_up(case)[0]
        return self.known[case]


def main() -> int:
    arguments = parse_arguments()
    cases = find_cases(arguments.kernels.absolute(), arguments.patterns)
    cases = [case for case in cases if case.source.suffix == ".c" and case.setting("bench") != "no"]
    if not cases:
        sys.exit(f"neighbours: no timed kernel in C has any of {arguments.patterns} in its name")
    output = Path(os.environ.get("BUILD_WORKING_DIRECTORY", ".")) / arguments.output
    try:
        output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        sys.exit(f"neighbours: cannot make the folder {output}: {error.strerror}")
    dice = random.Random(arguments.seed)
    timed: Counter[str] = Counter()
    cliffs: Counter[str] = Counter()
    worst, failed, seen = float("inf"), False, set()
    with tempfile.TemporaryDirectory() as scratch:
        explorer = Explorer(arguments, Path(scratch))
        for number in range(4 * arguments.count):
            if timed.total() == arguments.count:
                break
            case = dice.choice(cases)
            found = draw_neighbour(Kernel(case, Path(scratch)), dice)
            if not found or found in seen:
                continue
            seen.add(found)
            kind, change, text = found
            source = Path(scratch) / "edited" / f"{case.source.stem}_{number}.c"
            source.write_text(text)
            try:
                gain, faults = explorer.speed_up(Case(source))
            except StepFailed:
                continue
            before = explorer.of_kernel(case)
            timed[kind] += 1
            cliffs[kind] += gain < before / 2
            worst, failed = min(worst, gain), failed or bool(faults)
            if gain < max(before / 2, 0.95) or faults:
                shutil.copy(source, output)
                print(f"{source.name}: {before:.2f}x, and {gain:.2f}x if {change}", *faults, sep="\n    ", flush=True)
    if not timed:
        sys.exit("neighbours: none of these kernels has a neighbour that runs")
    for kind, count in sorted(timed.items()):
        print(f"{kind}: {cliffs[kind]} of {count} fall")
    kept = 1 - cliffs.total() / timed.total()
    print(f"{kept:.0%} of {timed.total()} neighbours keep half of their kernel's speed-up; the worst is {worst:.2f}x")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
