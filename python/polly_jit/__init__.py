"""A polyhedral loop optimizer for Numba and JAX. See `polly_jit.numba` and `polly_jit.jax`."""

import importlib.metadata

from polly_jit._native import PollyWarning
from polly_jit._overview import report

__all__ = ["PollyWarning", "report"]
__version__ = importlib.metadata.version(__name__)
