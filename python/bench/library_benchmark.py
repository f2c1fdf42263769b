"""Times jobs of real Numba libraries with and without polly_jit, and checks that their results have the same bits."""

import argparse
import hashlib
import importlib
import multiprocessing
import os
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from typing import Any, NamedTuple

import numpy as np
from library_jobs import JOBS, Call


class Run(NamedTuple):
    seconds: float
    digest: bytes
    # Of all numbers, for a job with fastmath.
    total: float


class Row(NamedTuple):
    name: str
    stock: float
    gain: float
    bits: str
    stock_first: float
    our_first: float


# In a worker, the job that it last prepared.
current: Call


def start(cache: str, is_on: bool) -> float:
    os.environ["NUMBA_CACHE_DIR"] = cache
    begin = time.process_time()
    importlib.import_module("numba")
    if is_on:
        import polly_jit.numba

        polly_jit.numba.enable()
    return time.process_time() - begin


def digest_of(result: Any) -> bytes:
    digest = hashlib.sha256()
    for array in result if isinstance(result, tuple) else (result,):
        digest.update(f"{array.dtype}{array.shape}".encode())
        digest.update(np.ascontiguousarray(array))
    return digest.digest()


def call() -> Run:
    begin = time.process_time()
    result = current()
    seconds = time.process_time() - begin
    return Run(seconds, digest_of(result), 0 if isinstance(result, tuple) else float(np.nansum(result)))


def first_call(name: str) -> Run:
    """Counts the preparation too, since libraries also compile at import and while they build inputs."""
    global current
    begin = time.process_time()
    current = JOBS[name].prepare(np.random.default_rng(0))
    preparation = time.process_time() - begin
    run = call()
    return run._replace(seconds=preparation + run.seconds)


def measure(name: str, workers: list[ProcessPoolExecutor], rounds: int) -> Row:
    firsts = [worker.submit(first_call, name).result() for worker in workers]
    # Taking turns spreads a change in the machine's load over both sides.
    pairs = [[worker.submit(call).result() for worker in workers] for _ in range(rounds)]
    stock, ours = (min(pair[side].seconds for pair in pairs) for side in (0, 1))
    runs = [run for pair in [firsts, *pairs] for run in pair]
    is_close = JOBS[name].has_fastmath and np.allclose([run.total for run in runs], runs[0].total, rtol=1e-12, atol=0)
    bits = "same" if len({run.digest for run in runs}) == 1 else "fastmath" if is_close else "DIFFERENT"
    return Row(name, stock, stock / ours, bits, firsts[0].seconds, firsts[1].seconds)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME", help="jobs or libraries")
    parser.add_argument("--rounds", type=int, default=7, metavar="N", help="take the fastest of N calls (default: 7)")
    parser.add_argument(
        "--require", nargs=2, type=float, default=[0, 0], metavar=("MEAN", "WORST"), help="fail below these speed-ups"
    )
    options = parser.parse_args()
    if unknown := set(options.only) - set(JOBS) - {job.library for job in JOBS.values()}:
        parser.error(f"no such job or library: {', '.join(sorted(unknown))}")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    return options


def main() -> int:
    options = parse_options()
    names = [name for name, job in JOBS.items() if not options.only or {name, job.library} & set(options.only)]
    # The workers inherit both, which OpenBLAS needs before NumPy is imported.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    os.environ.update(NUMBA_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

    rows = []
    with ExitStack() as stack:
        caches = [stack.enter_context(tempfile.TemporaryDirectory()) for _ in range(2)]
        workers = [stack.enter_context(ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))) for _ in range(2)]
        stock_start, our_start = (workers[side].submit(start, caches[side], side == 1).result() for side in (0, 1))
        print(f"{'':40}{'Numba':>10}{'speed-up':>10}{'bits':>11}{'first call':>12}{'ours':>8}")
        for name in names:
            row = measure(name, workers, options.rounds)
            rows.append(row)
            speed = f"{row.stock * 1000:7.1f} ms{row.gain:9.2f}x{row.bits:>11}"
            first = f"{row.stock_first:10.2f} s{row.our_first / row.stock_first:7.2f}x"
            print(f"{JOBS[name].library:16}{name:24}{speed}{first}", flush=True)

    print()
    for library in dict.fromkeys(JOBS[name].library for name in names):
        gains = [row.gain for row in rows if JOBS[row.name].library == library]
        print(f"{library:16}{statistics.geometric_mean(gains):.2f}x")
    mean, worst = statistics.geometric_mean(row.gain for row in rows), min(rows, key=lambda row: row.gain)
    print(f"{len(rows)} jobs: {mean:.2f}x, at worst {worst.gain:.2f}x ({worst.name})")
    stock_first = stock_start + sum(row.stock_first for row in rows)
    our_first = our_start + sum(row.our_first for row in rows)
    print(f"imports and first calls: {our_first / stock_first:.2f}x ({our_first:.1f} s against {stock_first:.1f} s)")

    failures = [f"{row.name} has different bits" for row in rows if row.bits == "DIFFERENT"]
    for what, gain, required in zip(("mean", "worst"), (mean, worst.gain), options.require, strict=True):
        if gain < required:
            failures.append(f"the {what} speed-up is {gain:.3f}x, and {required:g}x is required")
    for failure in failures:
        print(f"FAILED: {failure}")
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
