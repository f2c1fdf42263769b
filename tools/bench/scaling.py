"""Measures how a compile's time and memory grow with the nests of a function and the functions of a module."""

import json
import os
import sys
import tempfile
from pathlib import Path

from cases import LLVM_BIN, Command, StepFailed, check_call

REPEATS = 3
ROWS = "for (long i = 1; i < n; i++)"
COLUMNS = "for (long j = 1; j < n; j++)"
NESTS = [
    f"{ROWS} {COLUMNS} for (long k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];",
    f"{COLUMNS} {ROWS} b[j] += c[i * n + j];",
    f"{COLUMNS} {ROWS} a[i * n + j] = a[(i - 1) * n + j] + c[i * n + j];",
]
# Nests in each function, and functions.
JOBS = [(6, 1), (60, 1), (3, 10), (3, 100)]


def source(nests: int, functions: int) -> str:
    """A call follows each nest, so that each is a region of its own."""
    body = "".join(f"{NESTS[number % len(NESTS)]} progress();\n" for number in range(nests))
    header = "void f{}(long n, double *a, double *b, double *c)"
    return "void progress(void);\n" + "".join(f"{header.format(number)} {{\n{body}}}\n" for number in range(functions))


def usage_of(command: Command) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    words = [str(word) for word in command]
    _, status, usage = os.wait4(os.posix_spawn(words[0], words, os.environ), 0)
    if status != 0:
        raise StepFailed(f"{words[0]} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def row(polly_opt: Path, folder: Path, nests: int, functions: int) -> str:
    text, ir, report = folder / "job.c", folder / "job.bc", folder / "report.json"
    text.write_text(source(nests, functions))
    unoptimized = ["-O3", "-march=native", "-Xclang", "-disable-llvm-passes", "-c", "-emit-llvm"]
    check_call([LLVM_BIN / "clang", *unoptimized, text, "-o", ir])
    plain: Command = [polly_opt, "-O3", "-disable-output", ir]
    check_call([*plain, "-polly", f"-polly-report-json={report}"])
    optimized = sum(not nest["obstacles"] for nest in json.loads(report.read_text())["nests"])
    (before, memory_before), (after, memory_after) = (
        min(usage_of(command) for _ in range(REPEATS)) for command in (plain, [*plain, "-polly"])
    )
    cells = [nests, functions, optimized, f"{before:.2f} s", f"{after:.2f} s", f"{after / before:.1f}x"]
    cells += [f"{memory_before:.0f} MB", f"{memory_after:.0f} MB"]
    return "| " + " | ".join(map(str, cells)) + " |"


def main() -> None:
    print("| Nests | Functions | Optimized | -O3 | With Polly | Ratio | Memory, -O3 | With Polly |")
    print("|--:" * 8 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for nests, functions in JOBS:
            print(row(Path(sys.argv[1]).absolute(), Path(folder), nests, functions), flush=True)


if __name__ == "__main__":
    try:
        main()
    except StepFailed as failure:
        sys.exit(str(failure))
