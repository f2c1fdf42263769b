import time

import numba
import numpy as np

import polly_jit.numba

polly_jit.numba.enable()


@numba.njit  # type: ignore[misc]
def potential(charges: np.ndarray, distances: np.ndarray, out: np.ndarray) -> None:
    for j in range(out.shape[0]):
        for i in range(charges.shape[0]):
            out[j] += charges[i] / (distances[i, j] + 1.0)


arguments = np.ones(3000), np.ones((3000, 3000)), np.zeros(3000)
potential(*arguments)
start = time.perf_counter()
potential(*arguments)
print(f"{1000 * (time.perf_counter() - start):.0f} ms")
print(polly_jit.numba.report(potential))
