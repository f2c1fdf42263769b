"""Times JAX functions under jax.jit and under polly_jit.jax.jit. Usage: jax_benchmark.py [--reorder] [--report]"""

import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

import polly_jit.jax

RANDOM = np.random.default_rng(0)


def floats(*shape: int) -> Any:
    return jnp.asarray(RANDOM.random(shape, np.float32))


def integers(*shape: int, kind: Any = np.int32) -> Any:
    return jnp.asarray(RANDOM.integers(0, 100, shape, kind))


def scanned(step: Callable[[Any, Any], Any], start: Any) -> Callable[[Any], Any]:
    return lambda rows: jax.lax.scan(lambda state, row: (step(state, row),) * 2, start, rows)[1]


def lorenz(state: Any, force: Any) -> Any:
    x, y, z = state
    return state + 1e-3 * jnp.stack([10 * (y - x) + force, x * (28 - z) - y, x * y - 2.7 * z])


def viterbi(scores: Any, row: Any) -> Any:
    return (scores[:, None] + MOVES).max(0) + row


def pendulums(state: Any) -> Any:
    angle, speed = state
    speed = speed - 0.01 * jnp.sin(angle)
    return angle + 0.01 * speed, speed


def repeated(step: Callable[[Any], Any], count: int) -> Callable[[Any], Any]:
    return lambda start: jax.lax.fori_loop(0, count, lambda _, state: step(state), start)


def square_root(a: Any) -> Any:
    return jax.lax.while_loop(lambda x: abs(x * x - a) > 1e-4, lambda x: (x + a / x) / 2, a + 1)


MOVES, WEIGHTS = integers(48, 48), floats(8, 8) - 0.5

FUNCTIONS: dict[str, tuple[Callable[..., Any], ...]] = {
    "distances": (lambda x, y: ((x[:, None] - y[None]) ** 2).sum(-1), floats(800, 128), floats(800, 128)),
    "manhattan": (lambda x, y: jnp.abs(x[:, None] - y[None]).sum(-1), floats(800, 128), floats(800, 128)),
    "chebyshev": (lambda x, y: jnp.abs(x[:, None] - y[None]).max(-1), floats(800, 128), floats(800, 128)),
    "min_plus": (lambda a, b: (a[:, :, None] + b[None]).min(1), floats(400, 400), floats(400, 400)),
    "integer_min_plus": (lambda a, b: (a[:, :, None] + b[None]).min(1), integers(400, 400), integers(400, 400)),
    "matches": (lambda x, y: (x[:, None] == y[None]).sum(-1), integers(700, 200), integers(700, 200)),
    "broadcast_product": (lambda a, b: (a[:, :, None] * b[None]).sum(1), floats(400, 400), floats(400, 400)),
    "product": (lambda a, b: a @ b, floats(700, 700), floats(700, 700)),
    "column_sums": (lambda a: a.sum(0), floats(3000, 3000)),
    "running_sums": (lambda a: a.cumsum(0), floats(1500, 1500)),
    "channels_first": (lambda a: a.transpose(0, 3, 1, 2), floats(16, 96, 96, 32)),
    "laplace": (lambda u: u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:], floats(2000, 2000)),
    "column_argmax": (lambda a: a.argmax(0), floats(2000, 2000)),
    "nearest": (lambda x: jnp.abs(x[:, None] - x[None]).argmin(-1), floats(300, 200)),
    "ranks": (lambda x: (x[:, None] < x[None]).sum(1), floats(5000)),
    "box_sums": (lambda a: jax.lax.reduce_window(a, 0, jax.lax.add, (5, 5), (1, 1), "SAME"), integers(700, 700)),
    "transposed_bytes": (lambda a: a.T, integers(3000, 3000, kind=np.uint8)),
    "softmax": (lambda a: jax.nn.softmax(a), floats(2000, 1000)),
    "moving_average": (scanned(lambda mean, x: 0.9 * mean + 0.1 * x, 0.0), floats(2000000)),
    "garch": (scanned(lambda variance, x: 0.1 + 0.8 * variance + 0.1 * x * x, 1.0), floats(2000000)),
    "lorenz": (scanned(lorenz, jnp.ones(3)), floats(1000000)),
    "recurrent_net": (scanned(lambda state, x: jnp.tanh(WEIGHTS @ state + x), jnp.zeros(8)), floats(200000, 8)),
    "viterbi": (scanned(viterbi, integers(48)), integers(10000, 48)),
    "heat": (repeated(lambda u: u + 0.1 * (jnp.roll(u, 1) - 2 * u + jnp.roll(u, -1)), 20000), floats(1000)),
    "pendulums": (lambda start: repeated(pendulums, 5000)((start, start)), floats(1000)),
    "batch_of_averages": (jax.vmap(scanned(lambda mean, x: 0.9 * mean + 0.1 * x, 0.0)), floats(500, 4000)),
    "batch_of_roots": (jax.vmap(square_root), floats(30000)),
}


def seconds_of(function: Any, arguments: list[Any]) -> float:
    start = time.perf_counter()
    jax.block_until_ready(function(*arguments))
    return time.perf_counter() - start


def main() -> None:
    gains, first_calls = [], []
    for name, (function, *arguments) in FUNCTIONS.items():
        default, ours = jax.jit(function), polly_jit.jax.jit(function, reorder="--reorder" in sys.argv)
        runs = [(seconds_of(default, arguments), seconds_of(ours, arguments)) for _ in range(20)]
        first_calls.append(runs[0][1] / runs[0][0])
        before, after = min(run[0] for run in runs), min(run[1] for run in runs)
        gains.append(before / after)
        report = polly_jit.jax.report(ours)
        print(
            f"{name:20}{before * 1000:7.1f} ms{gains[-1]:7.2f}x  {report if '--report' in sys.argv else report.title}"
        )
    print(f"{len(gains)} functions: {statistics.geometric_mean(gains):.2f}x, at worst {min(gains):.2f}x")
    print(f"first calls: {statistics.geometric_mean(first_calls):.2f}x, at worst {max(first_calls):.2f}x")


if __name__ == "__main__":
    main()
