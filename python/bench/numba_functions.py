"""Functions as Numba's users write them. A docstring gives the arguments: a shape makes an array."""

# ruff: noqa: ANN001, ANN201, ANN202
# mypy: ignore-errors

import numpy as np
from numba import njit


def product(a, b, c):
    """(600, 600), (600, 600), (600, 600)"""
    for i in range(a.shape[0]):
        for j in range(b.shape[1]):
            for k in range(a.shape[1]):
                c[i, j] += a[i, k] * b[k, j]


def gram(x):
    """(900, 400),"""
    n, d = x.shape
    out = np.zeros((d, d))
    for i in range(d):
        for j in range(i + 1):
            total = 0.0
            for k in range(n):
                total += x[k, i] * x[k, j]
            out[i, j] = total
    return out


def distances(x, y):
    """(900, 64), (900, 64)"""
    out = np.empty((len(x), len(y)))
    for i in range(len(x)):
        for j in range(len(y)):
            d = 0.0
            for k in range(x.shape[1]):
                d += (x[i, k] - y[j, k]) ** 2
            out[i, j] = np.sqrt(d)
    return out


@njit
def _dot(u, v):
    total = 0.0
    for k in range(len(u)):
        total += u[k] * v[k]
    return total


def similarities(x, y, out):
    """(700, 128), (700, 128), (700, 700)"""
    for i in range(x.shape[0]):
        for j in range(y.shape[0]):
            out[i, j] = _dot(x[i], y[j])


def min_plus(a, b, c):
    """(400, 400), (400, 400), (400, 400)"""
    for i in range(len(a)):
        for j in range(len(a)):
            for k in range(len(a)):
                c[i, j] = min(c[i, j], a[i, k] + b[k, j])


def shortest_paths(d):
    """(400, 400),"""
    n = len(d)
    for k in range(n):
        for i in range(n):
            for j in range(n):
                d[i, j] = min(d[i, j], d[i, k] + d[k, j])


def lu(a):
    """(600, 600),"""
    n = len(a)
    for i in range(n):
        a[i, i] += n
    for k in range(n):
        for i in range(k + 1, n):
            a[i, k] /= a[k, k]
            for j in range(k + 1, n):
                a[i, j] -= a[i, k] * a[k, j]


def column_means(x):
    """(3000, 2000),"""
    out = np.empty(x.shape[1])
    for j in range(x.shape[1]):
        total = 0.0
        for i in range(x.shape[0]):
            total += x[i, j]
        out[j] = total / x.shape[0]
    return out


def weighted_means(x, weights, out):
    """(2000, 2000), (2000,), (2000,)"""
    for j in range(x.shape[1]):
        for i in range(x.shape[0]):
            out[j] += x[i, j] / weights[i]


def matrix_vector(a, x, y):
    """(2000, 2000), (2000,), (2000,)"""
    for i in range(a.shape[0]):
        for j in range(a.shape[1]):
            y[i] += a[i, j] * x[j]


def heat(u, v, steps):
    """(1500, 1500), (1500, 1500), 16"""
    n, m = u.shape
    for _ in range(steps):
        for i in range(1, n - 1):
            for j in range(1, m - 1):
                v[i, j] = 0.25 * (u[i - 1, j] + u[i + 1, j] + u[i, j - 1] + u[i, j + 1])
        for i in range(1, n - 1):
            for j in range(1, m - 1):
                u[i, j] = v[i, j]


def gauss_seidel(u, steps):
    """(800, 800), 10"""
    for _ in range(steps):
        for i in range(1, u.shape[0] - 1):
            for j in range(1, u.shape[1] - 1):
                u[i, j] = 0.25 * (u[i - 1, j] + u[i + 1, j] + u[i, j - 1] + u[i, j + 1])


def correlate(image, weights, out):
    """(806, 806), (7, 7), (800, 800)"""
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            total = 0.0
            for dy in range(weights.shape[0]):
                for dx in range(weights.shape[1]):
                    total += image[y + dy, x + dx] * weights[dy, dx]
            out[y, x] = total


def smooth_rows(x, alpha):
    """(1000, 2000), 0.3"""
    for i in range(x.shape[0]):
        for t in range(1, x.shape[1]):
            x[i, t] = alpha * x[i, t] + (1 - alpha) * x[i, t - 1]


def transpose(a, b):
    """(2048, 2048), (2048, 2048)"""
    for i in range(a.shape[0]):
        for j in range(a.shape[1]):
            b[j, i] = a[i, j]


def histogram(x):
    """(1000, 2000),"""
    counts = np.zeros(64)
    for i in range(x.shape[0]):
        for j in range(x.shape[1]):
            counts[int(x[i, j] * 32)] += 1
    return counts


def escape_times(out):
    """(300, 300),"""
    for i in range(out.shape[0]):
        for j in range(out.shape[1]):
            z, c, n = 0j, complex(i / 100 - 2, j / 150 - 1), 0
            while n < 80 and z.real * z.real + z.imag * z.imag < 4:
                z, n = z * z + c, n + 1
            out[i, j] = n


def array_diffusion(a, b, steps):
    """(200000,), (200000,), 100"""
    for _ in range(steps):
        a[1:-1] = 0.2 * (b[:-2] + b[2:])
        b[1:-1] = 0.2 * (a[:-2] + a[2:]) + 0.6 * a[1:-1]


def array_heat(u, v, steps):
    """(1000, 1000), (1000, 1000), 10"""
    for _ in range(steps):
        v[1:-1, 1:-1] = 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])
        u[1:-1, 1:-1] = 0.25 * (v[:-2, 1:-1] + v[2:, 1:-1] + v[1:-1, :-2] + v[1:-1, 2:])


def array_waves(e, h, source):
    """(600, 700), (600, 700), (30,)"""
    for t in range(len(source)):
        e[0, :] = source[t]
        e[1:, :] -= 0.5 * (h[1:, :] - h[:-1, :])
        h[:-1, :] -= 0.5 * (e[1:, :] - e[:-1, :])


def array_advection(u, steps):
    """(100000,), 100"""
    for _ in range(steps):
        old = u.copy()
        u[1:] = old[1:] - 0.4 * (old[1:] - old[:-1])


def array_smooth_in_place(u, steps):
    """(100000,), 100"""
    for _ in range(steps):
        u[1:-1] = 0.5 * (u[:-2] + u[2:])


def array_distances(x, y, out):
    """(500, 32), (500, 32), (500, 500)"""
    for i in range(len(x)):
        for j in range(len(y)):
            out[i, j] = np.sum((x[i] - y[j]) ** 2)


def array_product(a, b, c):
    """(400, 400), (400, 400), (400, 400)"""
    for i in range(a.shape[0]):
        for k in range(a.shape[1]):
            c[i, :] += a[i, k] * b[k, :]


def array_elimination(a):
    """(500, 500),"""
    n = len(a)
    for k in range(n):
        for i in range(k + 1, n):
            a[i, k:] -= 0.001 * a[k, k:]


def array_centre_rows(x, out):
    """(4000, 500), (4000, 500)"""
    for i in range(len(x)):
        mean = x[i].sum() / x.shape[1]
        out[i] = x[i] - mean


def array_scale(x, rows, columns, out):
    """(1500, 1500), (1500,), (1500,), (1500, 1500)"""
    out[:] = x * rows[:, None] + columns


def array_window(image, weights, out):
    """(304, 304), (5, 5), (300, 300)"""
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            out[y, x] = (image[y : y + 5, x : x + 5] * weights).sum()


def array_particles(position, velocity, steps):
    """(30000, 3), (30000, 3), 100"""
    for _ in range(steps):
        velocity -= 0.01 * position
        position += 0.01 * velocity


def array_downsample(image, out):
    """(2000, 2000), (1000, 1000)"""
    out[:, :] = 0.25 * (image[::2, ::2] + image[1::2, ::2] + image[::2, 1::2] + image[1::2, 1::2])


def array_running_columns(x):
    """(1500, 1500),"""
    for j in range(1, x.shape[1]):
        x[:, j] += 0.5 * x[:, j - 1]


def array_softmax(x):
    """(2000, 500),"""
    out = np.empty_like(x)
    for i in range(len(x)):
        e = np.exp(x[i] - x[i].max())
        out[i] = e / e.sum()
    return out


def array_polynomial(x):
    """(2000000,),"""
    return (x * 3 + 2) * x * x - 1
