"""Times what several optimizers make of one case, and finds the guards that keep its fast versions from running."""

import argparse
import re

from cases import FULL_SIZE, Build, Command, StepFailed, child_cpu_seconds, execute
from results import BASELINE, LIBRARY, OURS, PEER, Cell, Row

FILE_NAMES = {BASELINE: "plain", OURS: "ours", PEER: "peer", LIBRARY: "library"}
# A library adds in another order.
LIBRARY_TOLERANCE = "1e-3"
# The checks that only choose the faster version.
CHOICES = "the sizes are large enough|a fast version is expected|the data seldom"


def positive(text: str) -> int:
    if not text.isdigit() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive number")
    return int(text)


def measure(build: Build, optimizers: dict[str, Command], threads: int, repeats: int) -> Row:
    row = Row(build.case.name, build.case.family)
    for column in [*optimizers, *([LIBRARY] if build.case.library else [])]:
        cell = row.cells[column] = Cell()
        try:
            if column == LIBRARY and build.case.library:
                build.link_with_library(FILE_NAMES[column], build.case.library)
                continue
            before = child_cpu_seconds()
            build.optimize(FILE_NAMES[column], optimizers[column])
            cell.compile_seconds = child_cpu_seconds() - before
            build.link(FILE_NAMES[column])
        except StepFailed as failure:
            if column == BASELINE:
                raise
            cell.error = str(failure)

    expected = build.run(FILE_NAMES[BASELINE], FULL_SIZE, threads, record=True)
    row.cells[BASELINE].run_seconds = expected.seconds
    plain_code = (build.folder / f"{FILE_NAMES[BASELINE]}.o").read_bytes()
    unchanged = {
        column
        for column in optimizers
        if not row.cells[column].error and (build.folder / f"{FILE_NAMES[column]}.o").read_bytes() == plain_code
    }
    # In turns, so that a busy spell of the machine hits all alike.
    for repeat in range(repeats):
        for column, cell in row.cells.items():
            if cell.error or (column in unchanged and (column != BASELINE or repeat == 0)):
                continue
            try:
                tolerance = LIBRARY_TOLERANCE if column == LIBRARY else ""
                outcome = build.compare(FILE_NAMES[column], FULL_SIZE, threads, expected, tolerance)
                cell.run_seconds = min(cell.run_seconds, outcome.seconds)
            except StepFailed as failure:
                cell.error = str(failure)
    for column in unchanged:
        row.cells[column].run_seconds = row.cells[BASELINE].run_seconds
    return row


def failing_guards(build: Build, ours: Command) -> list[str]:
    """The nests whose fast version never runs at full size, for another reason than its speed, and the checks."""
    build.optimize("counted", [*ours, "-polly-codegen-perf-monitoring"])
    build.link("counted")
    counters = execute([build.folder / "counted"], {"CASE_TRIAL": str(FULL_SIZE)}).stderr
    return [
        f"the guard of {nest.rpartition('/')[2]} always fails on: {check}"
        for nest, lines in re.findall(r"^polly: (.*)\n  fast version: 0 calls.*\n((?:  .*\n)*)", counters, re.MULTILINE)
        for check in re.findall(r"calls failed on: (.*)", lines)
        if not re.match(CHOICES, check)
    ]
