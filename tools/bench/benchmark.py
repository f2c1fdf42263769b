"""Times the kernels under plain -O3, LLVM's Polly, OpenBLAS or oneDNN and this optimizer, and checks their results."""

import argparse
import os
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

import results
from cases import LLVM_BIN, Build, Command, StepFailed, compile_support, find_cases
from measure import failing_guards, measure, positive
from results import BASELINE, OURS, PEER


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benchmark", description=__doc__)
    parser.add_argument("patterns", nargs="*", help="parts of the names of kernels, such as classic/ or gemm")
    parser.add_argument("--polly-opt", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--kernels", type=Path, default=Path("kernels"), help=argparse.SUPPRESS)
    parser.add_argument("--output", type=Path, default=Path("benchmark-results"), help="where the table and chart go")
    parser.add_argument("--threads", type=positive, default=1, help="above 1, adds -polly-parallel")
    parser.add_argument("--repeats", type=positive, default=3, help="runs of each program; the fastest counts")
    parser.add_argument("--flags", default="", help="more flags for ours, as in --flags=-polly-tiling=false")
    parser.add_argument("--no-peer", action="store_true", help="leave out LLVM's Polly, which can take minutes")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    kernels = arguments.kernels.absolute()
    cases = [case for case in find_cases(kernels, arguments.patterns) if case.setting("bench") != "no"]
    if not cases:
        sys.exit(f"benchmark: no timed kernel has any of {arguments.patterns} in its name")
    output = Path(os.environ.get("BUILD_WORKING_DIRECTORY", ".")) / arguments.output
    try:
        output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        sys.exit(f"benchmark: cannot make the folder {output}: {error.strerror}")
    polly = ["-O3", "-polly", *(["-polly-parallel", "-polly-omp-backend=LLVM"] if arguments.threads > 1 else [])]
    optimizers: dict[str, Command] = {
        BASELINE: [LLVM_BIN / "opt", "-O3"],
        OURS: [arguments.polly_opt.absolute(), *polly, *shlex.split(arguments.flags)],
    }
    if not arguments.no_peer:
        optimizers[PEER] = [LLVM_BIN / "opt", *polly]

    rows, failed = [], False
    with tempfile.TemporaryDirectory() as scratch:
        support = compile_support(kernels, Path(scratch))
        for number, case in enumerate(cases, 1):
            print(f"[{number}/{len(cases)}] {case.name:52}", end="", flush=True)
            if missing := case.missing_front_end():
                print(f"skipped: {missing} is not installed")
                continue
            try:
                build = Build(case, Path(scratch) / str(number), support)
                row = measure(build, optimizers, arguments.threads, arguments.repeats)
                is_checked = not row.cells[OURS].error and case.setting("guard") != "fails"
                guards = failing_guards(build, optimizers[OURS]) if is_checked else []
            except StepFailed as failure:
                print(f"failed: {failure}")
                failed = True
                continue
            shutil.rmtree(build.folder)
            print("  ".join(f"{column} {results.describe(row, column):>8}" for column in row.cells))
            for column, cell in row.cells.items():
                if cell.error:
                    print(f"    {column}: {cell.error}")
            for fault in guards:
                print(f"    {OURS}: {fault}")
            failed |= bool(row.cells[OURS].error or guards)
            rows.append(row)
    if rows:
        columns = [column for column in optimizers if column != BASELINE]
        summary = results.summary(rows, columns)
        (output / "results.md").write_text(f"{summary}\n{results.table(rows, columns)}")
        (output / "speed-up.svg").write_text(results.chart(rows, columns))
        print(f"\n{summary}\nThe table and the chart are in {output}")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
