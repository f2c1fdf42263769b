"""Times the candidate plans of kernels at several shapes, beside what the cost model predicts for them."""

import argparse
import math
import re
import shlex
import statistics
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from cases import LLVM_BIN, Case, Command, StepFailed, check_call, find_cases
from random_nests import write_nests

FORCE = "-polly-process-unprofitable"
PLAIN = [FORCE, "-polly-pattern-matching-based-opts=false", "-polly-tiling=false"]
CHOSEN, SOURCE = "chosen", "source"
# The flags that make the search arrive at each kind of plan.
CANDIDATES: dict[str, list[str]] = {
    CHOSEN: ["-polly-adaptive=false"],
    "any plan": [FORCE],
    "no kernel": PLAIN[:2],
    "no tiles": PLAIN,
    "no vectors": [*PLAIN, "-polly-vectorizer=none"],
    "jammed by 2": [*PLAIN, "-polly-register-tiling"],
}
# By how much each size of a kernel shrinks, in turn: full, small, and thin on each side.
SHAPES = ["1,1,1,1,1,1", "8,8,8,8,8,8", "64,1,1,64,1,1", "1,64,1,1,64,1", "3,3,64,3,3,64", "24,24,24,24,24,24"]
# What --fit adjusts, from the values that all families have.
FITTED = {"level1-miss": 1.0, "level2-miss": 1.2, "level3-miss": 9.0, "miss-run": 2.5, "loop-entry": 2.0}


@dataclass
class Prediction:
    schedule: str
    cycles: float
    source_cycles: float


@dataclass
class Point:
    """One plan of one kernel at one shape."""

    optimizer: Command
    predicted: Prediction
    seconds: float
    source_seconds: float

    def error(self, predicted: Prediction) -> float:
        """The logarithm of the predicted speed-up over the measured one."""
        return math.log(predicted.source_cycles / predicted.cycles * self.seconds / self.source_seconds)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="calibrate", description=__doc__)
    parser.add_argument("patterns", nargs="*", help="parts of the names of C kernels, such as classic/ or gemm")
    parser.add_argument("--polly-opt", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--kernels", type=Path, default=Path("kernels"), help=argparse.SUPPRESS)
    parser.add_argument("--random", type=int, default=0, metavar="COUNT", help="add this many random nests")
    parser.add_argument("--shapes", type=int, default=len(SHAPES), choices=range(1, len(SHAPES) + 1))
    parser.add_argument("--ghz", type=float, default=3, help="the clock, to show predicted cycles as time")
    parser.add_argument("--flags", default="", help="more flags, as in --flags=-polly-target-core=pack=2")
    parser.add_argument("--fit", action="store_true", help="print the -polly-target-core that predicts best")
    return parser.parse_args()


def predict(optimizer: Command, output: Path) -> Prediction | None:
    """Of the region that takes the most time, if the optimizer changes any."""
    traces = ["-polly-debug-only=versions", "-polly-print-opt-isl", "-polly-report", "-polly-report-advice=false"]
    said = check_call([*optimizer, *traces, "-o", output])
    text = said.stdout + said.stderr
    calls = re.findall(r"a large call.*: (\d+) cycles in the original(.*)", text)
    if not calls or ": optimized" not in text:
        return None
    source_cycles, plans = max(calls, key=lambda call: int(call[0]))
    cycles = min(float(own) for own in re.findall(r", (\S+) in plan", plans))
    schedules = re.findall(r"^schedule of .*\n((?: .*\n)+)", text, re.MULTILINE)
    return Prediction("".join(schedules), cycles, float(source_cycles)) if math.isfinite(cycles) else None


def time_program(ir: Path) -> float:
    code, program = ir.with_suffix(".o"), ir.with_suffix("")
    check_call([LLVM_BIN / "llc", "-O3", "-mcpu=native", "-relocation-model=pic", "-filetype=obj", ir, "-o", code])
    check_call([LLVM_BIN / "clang", code, "-lm", "-o", program])
    return min(float(check_call([program]).stdout.split()[-1]) for _ in range(2))


def measure(case: Case, shape: str, folder: Path, arguments: argparse.Namespace) -> tuple[list[Point], float]:
    """Prints a line for each distinct plan. Returns them, and the chosen one's time over the best one's."""
    source, output = Path(tempfile.mkdtemp(dir=folder)) / "source.bc", folder / "optimized.bc"
    front_end: Command = [LLVM_BIN / "clang", "-O3", "-march=native", "-Xclang", "-disable-llvm-passes", "-emit-llvm"]
    front_end += ["-I", Path(__file__).parent / "calibration", f"-DDIVISORS={shape}"]
    front_end += [*(f"-D{macro}" for macro in case.macros), *shlex.split(case.setting("flags"))]
    check_call([*front_end, "-c", case.source, "-o", source])
    plain: Command = [arguments.polly_opt.absolute(), "-O3", "-mcpu=native", source]
    check_call([*plain, "-o", output])
    source_seconds = time_program(output)
    # An empty schedule is that of the source.
    times, chosen, points = {"": source_seconds}, source_seconds, []
    lines: list[tuple[str, float, float]] = []
    for name, flags in CANDIDATES.items():
        optimizer: Command = [*plain, "-polly", *flags, *shlex.split(arguments.flags)]
        predicted = predict(optimizer, output)
        if predicted and not lines:
            lines.append((SOURCE, predicted.source_cycles, source_seconds))
        if not predicted or predicted.schedule in times:
            continue
        seconds = times[predicted.schedule] = time_program(output)
        chosen = seconds if name == CHOSEN else chosen
        points.append(Point(optimizer, predicted, seconds, source_seconds))
        lines.append((name, predicted.cycles, seconds))
    regret = chosen / min(times.values())
    print(f"{case.name} with sizes divided by {shape}: regret {regret:.2f}")
    for name, cycles, seconds in lines:
        print(f"  {name:12} predicted {cycles / arguments.ghz / 1e6:10.4f} ms  measured {seconds * 1e3:10.4f} ms")
    return points, regret


def fit(points: list[Point], folder: Path) -> str:
    """Halves or doubles each entry while that lowers the squared error."""

    def flag(table: dict[str, float]) -> str:
        return "-polly-target-core=" + ",".join(f"{name}={value:g}" for name, value in table.items())

    def loss(table: dict[str, float]) -> float:
        total = 0.0
        for point in points:
            now = predict([*point.optimizer, flag(table)], folder / "optimized.bc")
            # Another plan has no measurement.
            total += point.error(now if now and now.schedule == point.predicted.schedule else point.predicted) ** 2
        return total

    best, least = FITTED, loss(FITTED)
    for name in FITTED:
        for factor in (0.5, 2):
            for _ in range(3):
                table = best | {name: best[name] * factor}
                if (own := loss(table)) >= 0.98 * least:
                    break
                best, least = table, own
    return flag(best)


def main() -> int:
    arguments = parse_arguments()
    points, regrets = [], []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        cases = [Case(path) for path in write_nests(folder / "random", arguments.random)]
        if arguments.patterns or not cases:
            known = find_cases(arguments.kernels.absolute(), arguments.patterns)
            cases += [case for case in known if case.source.suffix == ".c" and case.setting("bench") != "no"]
        if not cases:
            sys.exit(f"calibrate: no timed C kernel has any of {arguments.patterns} in its name")
        for case in cases:
            for shape in SHAPES[: arguments.shapes]:
                try:
                    own, regret = measure(case, shape, folder, arguments)
                except StepFailed as failure:
                    print(f"{case.name} with sizes divided by {shape}: {failure}")
                    continue
                points += own
                regrets.append(regret)
        if not points:
            sys.exit("calibrate: no kernel had a plan")
        error = math.exp(statistics.median(abs(point.error(point.predicted)) for point in points))
        print(f"{len(regrets)} shapes: median regret {statistics.median(regrets):.2f}, worst {max(regrets):.2f}")
        print(f"{len(points)} plans: the predicted speed-up is off by {error:.2f}x at the median")
        if arguments.fit:
            print(fit(points, folder))
    return 0


if __name__ == "__main__":
    sys.exit(main())
