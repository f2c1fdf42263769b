import time

import numba
import numpy as np

import polly_jit.numba

polly_jit.numba.enable()


@numba.njit  # type: ignore[misc]
def energy(charges: np.ndarray, couplings: np.ndarray) -> float:
    total = 0.0
    for j in range(couplings.shape[1]):
        for i in range(couplings.shape[0]):
            total += charges[i] * charges[j] * couplings[i, j]
    return total


arguments = np.ones(3000), np.ones((3000, 3000))
energy(*arguments)
start = time.perf_counter()
energy(*arguments)
print(f"{1000 * (time.perf_counter() - start):.0f} ms")
print(polly_jit.numba.report(energy))
