"""Random loops over time in JAX, with scalars, vectors and a matrix in their state."""

import random
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

STEPS = 300

_SCALARS = [
    *("({s} + {s})", "({s} - {s})", "({s} * {s})", "({s} * {s} + {s})", "({s} - {s} * {s})", "(0.3 * {s})"),
    *("({s} / (2 + abs({s})))", "(-{s})", "jnp.maximum({s}, {s})", "jnp.where({s} > {s}, {s}, {s})"),
    *("jnp.tanh({s})", "jnp.sin({s})", "jnp.exp(-abs({s}))", "jnp.sqrt(abs({s}))", "{v}[1]", "{v}.sum()"),
    *("({v} @ {v})", "{v}.max()", "jax.lax.cond({s} > 0, lambda: {s}, lambda: {s})"),
    *("(abs({s}) ** {s})", "({s} * jnp.where(t > 0, 1, {s}))", "({s} - jnp.float32(t < 0))"),
]
_VECTORS = [
    *("({v} + {v})", "({v} - {v})", "({v} * {v})", "({s} * {v} + {v})", "({v} * {v} - {v} * {v})", "(0.5 * {v})"),
    *("(m @ {v})", "({v} @ m)", "jnp.roll({v}, 1)", "{v}[::-1]", "jnp.tanh({v})", "jnp.clip({v}, -1, 1)"),
    *("jnp.where({v} < {s}, {v}, {v})", "{v}.at[0].set({s})", "{v}.at[t % 2].add({s})", "m[t % 2]"),
    *("(k @ {v})", "({v} @ k)", "(k[0] * {v})", "(k @ {v} + {v})"),
]
_MATRICES = ["m", "m", "m.T", "0.9 * m + 0.1 * jnp.outer({v}, {v})", "m.at[1].set({v})"]


def _filled(choices: random.Random, pattern: str, depth: int, vectors: list[str] = _VECTORS) -> str:
    while "{" in pattern:
        before, _, rest = pattern.partition("{")
        leaves, forms = (["p", "q", "x"], _SCALARS) if rest[0] == "s" else (["a", "b", "y"], vectors)
        is_leaf = depth == 0 or choices.random() < 0.3
        pattern = before + _filled(choices, choices.choice(leaves if is_leaf else forms), depth - 1, vectors) + rest[2:]
    return pattern


def random_scan(seed: int) -> tuple[str, Any, list[tuple[Any, ...]]]:
    """The source of the step, the function, and the arguments of some calls."""
    choices = random.Random(seed)
    constant = f"jnp.float32({choices.choice([0, 1, -1, 2, 0.5])})"
    scalar, vector = choices.choice(["{s}", "{s}", "p", constant]), choices.choice(["{v}", "a", "a"])
    state = f"{scalar}, {{s}}, {vector}, {choices.choice(['{v}', 'b'])}, {choices.choice(_MATRICES)}"
    source = _filled(choices, f"lambda p, q, a, b, m, t, x, y: (({state}), {choices.choice(['{s}', '{v}'])})", 2)
    reverse, size, numbers = choices.random() < 0.2, choices.choice([2, 3, 4, 5, 8]), np.random.default_rng(seed)
    step = eval(source, {"jax": jax, "jnp": jnp, "k": jnp.float32(numbers.uniform(-0.4, 0.4, (size, size)))})

    def function(start: Any, *inputs: Any) -> Any:
        return jax.lax.scan(lambda own, row: step(*own, *row), start, (jnp.arange(STEPS), *inputs), reverse=reverse)

    return source, function, _calls(numbers, (((), (), (size,), (size,), (size, size)), (STEPS,), (STEPS, size)))


def _calls(numbers: Any, shapes: Any, batch: tuple[int, ...] = ()) -> list[tuple[Any, ...]]:
    """`shapes` has those of the state, and then of the two inputs."""

    def arguments(special: list[float], share: float) -> tuple[Any, ...]:
        def values(own: tuple[int, ...]) -> Any:
            plain = numbers.uniform(-1, 1, shape := batch + own)
            return np.where(numbers.random(shape) < share, numbers.choice(special, shape), plain).astype(np.float32)

        return tuple(map(values, shapes[0])), *map(values, shapes[1:])

    tiny, large = [0, -0.0, 2e-38, -1e-25, 1], [np.inf, -np.inf, np.nan, 3e38]
    return [arguments([0], 0), arguments(tiny, 0.5), arguments([*tiny, 1e-40, -1e-40], 0.5), arguments(large, 0.005)]


def bits_of(results: Any) -> list[int]:
    """The compiler decides which NaN comes out."""
    return [hash(np.where(np.isnan(own), np.nan, own).tobytes()) for own in jax.tree.leaves(results)]


_WIDE = [
    *(own for own in _VECTORS if "@" not in own and "m[" not in own and "k[" not in own),
    *("({v} * {v} + {v})", "(0.3 * {v} + 0.7 * {v})", "({v} / (2 + abs({v})))", "jnp.roll({v}, -3)", "jnp.sin({v})"),
    *("jnp.exp(-abs({v}))", "jnp.pad({v}[1:] - {v}[:-1], (1, 0))", "{v}.at[1:-1].add(0.1 * {v}[2:])", "(-{v})"),
    *(
        "jnp.where({v} > 0, {v} * {v}, 0)",
        "jnp.maximum({v}, {v})",
        "{v}[jnp.argmax({v}) // 2 + jnp.arange(len(a)) // 2]",
    ),
    *("({v} * jnp.arange(len(a)))", "({v} + ({v} > 0).sum())", "({v} - {v}.mean())", "(jnp.cumsum({v} > 0) * 0.01)"),
]


def random_wide_loop(seed: int) -> tuple[str, Any, list[tuple[Any, ...]]]:
    """The same for a state that XLA keeps in several kernels: a scan, two in a row, or a loop that data ends."""
    choices, numbers = random.Random(seed), np.random.default_rng(seed)
    state = f"{choices.choice(['p', '{s}'])}, q, jnp.clip({{v}}, -9, 9), {choices.choice(['{v}', 'a', 'b'])}"
    pattern = f"lambda p, q, a, b, t, x, y: (({state}), {choices.choice(['{s}', '{v}', 'a'])})"
    source, size = _filled(choices, pattern, 2, _WIDE), choices.choice([40, 67, 128, 1001])
    kind, rows = choices.choice(["scan", "scan", "both ways", "while"]), choices.choice([0, 0, 3, 18])
    step = eval(source, {"jax": jax, "jnp": jnp})

    def function(start: Any, *inputs: Any) -> Any:
        def scan(own: Any, *rows: Any, reverse: bool) -> Any:
            return jax.lax.scan(lambda own, row: step(*own, *row), own, (jnp.arange(STEPS), *rows), reverse=reverse)

        def turn(own: Any) -> Any:
            return own[0] + 1, step(*own[1], own[0], *(each[own[0]] for each in inputs))[0]

        if kind == "while":
            return jax.lax.while_loop(lambda own: (own[0] < STEPS) & (inputs[0][own[0]] < 0.98), turn, (0, start))
        last, trace = scan(start, *inputs, reverse=seed % 3 == 0)
        again = (trace, inputs[1]) if trace.ndim == 1 else (inputs[0], trace)
        return scan(last, *again, reverse=True) if kind == "both ways" else (last, trace)

    shapes = ((), (), (size,), (size,)), (STEPS,), (STEPS, size)
    calls = _calls(numbers, shapes, (rows,) if rows else ())
    return f"{kind}, {rows} x {size}: {source}", jax.vmap(function) if rows else function, calls
