"""polly_jit.jax computes what JAX does, in jaxlib's own runtime."""

import unittest
import warnings
from typing import Any
from unittest import mock

import jax
import jax.numpy as jnp
import numpy as np

import polly_jit.jax
from polly_jit import PollyWarning, _native
from polly_jit._literals import for_llvm_22

A = np.random.default_rng(0).integers(0, 9, (150, 150)).astype(np.float32)


def min_plus(a: Any, b: Any) -> Any:
    return (a[:, :, None] + b[None]).min(axis=1)


class JaxTest(unittest.TestCase):
    def setUp(self) -> None:
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("error", PollyWarning)
        _native.warn_once.cache_clear()
        polly_jit.jax._works.cache_clear()
        # No test depends on a clock: the last candidate wins.
        self.race = self.enterContext(mock.patch.object(polly_jit.jax, "_race"))
        self.race.side_effect = lambda programs, _: [2.0**-place for place in range(len(programs))]

    def compare(self, function: Any, *arguments: Any, **options: Any) -> str:
        ours = polly_jit.jax.jit(function, **options)
        for scale in (1, 2):
            scaled = jax.tree.map(lambda leaf, scale=scale: leaf * scale, arguments)
            jax.tree.map(np.testing.assert_array_equal, ours(*scaled), jax.jit(function)(*scaled))
        return str(polly_jit.jax.report(ours))

    def test_optimized_kernels_run_in_jaxlib(self) -> None:
        for function, arguments in (
            (min_plus, (A, A.T)),
            (min_plus, (A.astype(np.int32), A.astype(np.int32))),
            (lambda x, y: jnp.abs(x[:, None] - y[None] * 0.5).sum(-1), (A, A)),
            (lambda both: {"sums": ((both[0][:, None] - both[1][None]) ** 2).sum(-1), "same": both[0]}, ([A, A],)),
        ):
            with self.subTest(function):
                self.assertRegex(self.compare(function, *arguments), "(?s)runs optimized kernels.*packed")

    def test_jaxs_own_path_stays_where_it_is_faster(self) -> None:
        self.race.side_effect = lambda programs, _: [1.0] * len(programs)
        self.assertIn("as JAX compiles it, since optimized kernels are 1.00", self.compare(min_plus, A, A))
        self.assertIn("no kernel was optimized", self.compare(jnp.matmul, A, A))
        self.assertIn("as JAX compiles it", self.compare(min_plus, A, A, reorder=False))

    def test_xlas_own_mathematics_stays_xlas(self) -> None:
        report = self.compare(lambda a, b: jnp.exp(a[:, :, None] - b[None]).max(axis=1), A, A)
        self.assertIn("XLA has its own version", report)

    def test_transformations_effects_and_errors_are_jaxs(self) -> None:
        ours = polly_jit.jax.jit(lambda a: min_plus(a, a).sum())
        np.testing.assert_array_equal(jax.grad(ours)(A[:9, :9]), jax.grad(lambda a: min_plus(a, a).sum())(A[:9, :9]))
        calls: list[object] = []
        jax.block_until_ready(polly_jit.jax.jit(lambda a: jax.debug.callback(calls.append, min_plus(a, a)))(A))
        jax.effects_barrier()
        self.assertEqual(len(calls), 1)
        with self.assertRaisesRegex((TypeError, ValueError), "broadcast"):
            polly_jit.jax.jit(min_plus)(A, A[:7])
        with self.assertRaisesRegex(ValueError, "cannot be used with JAX"):
            polly_jit.jax.jit(min_plus, flags="-polly-parallel")

    def test_another_version_must_pass_the_self_test(self) -> None:
        with mock.patch.object(jax, "__version__", "0.99.0"):
            self.assertIn("runs optimized kernels", self.compare(min_plus, A, A))
            polly_jit.jax._works.cache_clear()
            with (
                mock.patch("polly_jit._xla.replace_objects", side_effect=KeyError("gone")),
                self.assertWarnsRegex(PollyWarning, "jax 0.99.0.*gone"),
            ):
                self.assertIn("fails the self-test", self.compare(min_plus, A, A))

    def test_literals_keep_their_bits(self) -> None:
        for new, old in (
            ("fmul float %a, 3.000000e-01", "fmul float %a, 0x3FD3333340000000"),
            ("float 7.038531e-26", "float 0x3AB5C87FA0000000"),
            ("float f0xBEAAAAAB, double f0x3FD5555555555555", "float 0xBFD5555560000000, double 0x3FD5555555555555"),
            ("phi float [ +inf, %b ]", "phi float [ 0x7FF0000000000000, %b ]"),
            ('double 1.000000e-01, %float.1 = "float +inf"', 'double 1.000000e-01, %float.1 = "float +inf"'),
        ):
            self.assertEqual(for_llvm_22(new), old)


if __name__ == "__main__":
    unittest.main(verbosity=2)
