"""A polyhedral loop optimizer for Numba and JAX. See `polly_jit.numba` and `polly_jit.jax`."""

from polly_jit._native import PollyWarning

__all__ = ["PollyWarning"]
__version__ = "0.1.0"
