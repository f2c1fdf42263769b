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


def _filled(choices: random.Random, pattern: str, depth: int) -> str:
    while "{" in pattern:
        before, _, rest = pattern.partition("{")
        leaves, forms = (["p", "q", "x"], _SCALARS) if rest[0] == "s" else (["a", "b", "y"], _VECTORS)
        is_leaf = depth == 0 or choices.random() < 0.3
        pattern = before + _filled(choices, choices.choice(leaves if is_leaf else forms), depth - 1) + rest[2:]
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

    def arguments(special: list[float], share: float) -> tuple[Any, ...]:
        def values(*shape: int) -> Any:
            plain = numbers.uniform(-1, 1, shape)
            return np.where(numbers.random(shape) < share, numbers.choice(special, shape), plain).astype(np.float32)

        return (values(), values(), values(size), values(size), values(size, size)), values(STEPS), values(STEPS, size)

    tiny, large = [0, -0.0, 1e-40, -1e-40, 2e-38, -1e-25], [np.inf, -np.inf, np.nan, 3e38]
    return source, function, [arguments([0], 0), arguments(tiny, 0.5), arguments(large, 0.005)]


def bits_of(results: Any) -> list[int]:
    """The compiler decides which NaN comes out."""
    return [hash(np.where(np.isnan(own), np.nan, own).tobytes()) for own in jax.tree.leaves(results)]
