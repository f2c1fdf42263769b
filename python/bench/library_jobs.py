"""Typical calls of libraries whose hot paths are Numba functions, chosen from what each library advertises.

A job prepares its inputs and returns the call to time. It imports its library itself, since some compile at import.
"""

# The linter's Python has none of the libraries.
# mypy: disable-error-code="import"

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

# Returns an array or a tuple of arrays.
Call = Callable[[], Any]
Prepare = Callable[[np.random.Generator], Call]


class Job(NamedTuple):
    library: str
    prepare: Prepare
    # The library then lets the compiler decide the last bits.
    has_fastmath: bool


JOBS: dict[str, Job] = {}


def job(library: str, *, fastmath: bool = False) -> Callable[[Prepare], Prepare]:
    def register(prepare: Prepare) -> Prepare:
        JOBS[prepare.__name__] = Job(library, prepare, fastmath)
        return prepare

    return register


def with_gaps(random: np.random.Generator, *shape: int) -> Any:
    values = random.random(shape)
    values[values < 0.1] = np.nan
    return values


def walks(random: np.random.Generator, *shape: int) -> Any:
    return random.standard_normal(shape).cumsum(axis=-1)


@job("numbagg")
def moving_mean(random: np.random.Generator) -> Call:
    import numbagg

    values = with_gaps(random, 400, 10_000)
    return lambda: numbagg.move_mean(values, window=20, min_count=10)


@job("numbagg")
def exponential_deviation(random: np.random.Generator) -> Call:
    import numbagg

    values = with_gaps(random, 400, 10_000)
    return lambda: numbagg.move_exp_nanstd(values, alpha=0.1)


@job("numbagg")
def monthly_means(random: np.random.Generator) -> Call:
    import numbagg

    values, months = with_gaps(random, 3000, 3600), np.arange(3600) // 30 % 12
    return lambda: numbagg.group_nanmean(values, months, axis=-1)


@job("numbagg")
def deviation_over_time(random: np.random.Generator) -> Call:
    import numbagg

    values = with_gaps(random, 365, 120, 180)
    return lambda: numbagg.nanstd(values, axis=0)


@job("numbagg")
def correlation_matrix(random: np.random.Generator) -> Call:
    import numbagg

    values = with_gaps(random, 100, 2500)
    return lambda: numbagg.nancorrmatrix(values)


@job("quantecon")
def stationary_distribution(random: np.random.Generator) -> Call:
    import quantecon

    transitions = quantecon.markov.random_stochastic_matrix(500, random_state=random)
    # A chain keeps its distributions, so each call needs a new one.
    return lambda: quantecon.MarkovChain(transitions).stationary_distributions


@job("quantecon")
def simulate_chain(random: np.random.Generator) -> Call:
    import quantecon

    chain = quantecon.tauchen(25, 0.9, 0.1)
    return lambda: chain.simulate(10_000, num_reps=100, random_state=0)


@job("quantecon")
def nash_equilibria(random: np.random.Generator) -> Call:
    from quantecon import game_theory

    games = [game_theory.random_game((80, 80), random_state=random) for _ in range(10)]
    return lambda: np.array([game_theory.lemke_howson(game) for game in games])


@job("quantecon")
def linear_program(random: np.random.Generator) -> Call:
    from quantecon.optimize import linprog_simplex

    profits, needs, stocks = random.random(200), random.random((120, 200)), random.random(120) + 10
    return lambda: linprog_simplex(profits, A_ub=needs, b_ub=stocks).x


@job("sparse")
def sparse_times_sparse(random: np.random.Generator) -> Call:
    import sparse

    a = sparse.random((500, 30_000), density=0.02, format="gcxs", random_state=random)
    b = sparse.random((30_000, 500), density=0.02, random_state=random).asformat("gcxs", compressed_axes=(0,))

    def call() -> Any:
        product = a @ b
        return product.data, product.indices, product.indptr

    return call


@job("sparse")
def tensor_times_dense(random: np.random.Generator) -> Call:
    import sparse

    tensor, factor = sparse.random((200, 200, 500), density=0.02, random_state=random), random.random((500, 64))
    return lambda: sparse.tensordot(tensor, factor, axes=1)


@job("sparse")
def select_columns(random: np.random.Generator) -> Call:
    import sparse

    matrix = sparse.random((10_000, 10_000), density=0.005, format="gcxs", random_state=random)
    columns = random.choice(10_000, 200, replace=False)

    def call() -> Any:
        part = matrix[:, columns]
        return part.data, part.indices, part.indptr

    return call


def aggregation(random: np.random.Generator, function: str, values: Any) -> Call:
    from numpy_groupies.aggregate_numba import aggregate

    groups = random.integers(1000, size=len(values))
    return lambda: aggregate(groups, values, function, size=1000)


@job("numpy_groupies")
def group_sums(random: np.random.Generator) -> Call:
    return aggregation(random, "sum", random.random(25_000_000))


@job("numpy_groupies")
def group_deviations(random: np.random.Generator) -> Call:
    return aggregation(random, "std", random.random(20_000_000))


@job("numpy_groupies")
def group_maxima(random: np.random.Generator) -> Call:
    return aggregation(random, "nanmax", with_gaps(random, 2_000_000))


@job("pyts")
def time_warping(random: np.random.Generator) -> Call:
    from pyts.metrics import dtw

    # pyts 0.13 passes an argument that scikit-learn warns about, and rejects from 1.8 on.
    warnings.filterwarnings("ignore", "'force_all_finite'", FutureWarning)
    query, *series = walks(random, 31, 400)
    return lambda: np.array([dtw(query, own) for own in series])


@job("pyts", fastmath=True)
def rocket_features(random: np.random.Generator) -> Call:
    from pyts.transformation import ROCKET

    series = walks(random, 50, 150)
    rocket = ROCKET(n_kernels=500, random_state=0).fit(series)
    return lambda: rocket.transform(series)


@job("pyts")
def angular_field(random: np.random.Generator) -> Call:
    from pyts.image import GramianAngularField

    series = walks(random, 120, 150)
    fields = [GramianAngularField(method=method) for method in ("summation", "difference")]
    return lambda: tuple(field.fit_transform(series) for field in fields)


@job("pyts")
def shapelet_distances(random: np.random.Generator) -> Call:
    from pyts.transformation import ShapeletTransform

    training, series = walks(random, 6, 60), walks(random, 500, 150)
    shapelets = ShapeletTransform(n_shapelets=10, criterion="anova", window_sizes=[12, 24]).fit(training, [0, 1] * 3)
    return lambda: shapelets.transform(series)


@job("antropy")
def sample_entropy(random: np.random.Generator) -> Call:
    import antropy

    # From 5000 samples on, the library uses a tree of scikit-learn's instead.
    epochs = random.standard_normal((2, 3000))
    return lambda: np.apply_along_axis(antropy.sample_entropy, 1, epochs)


@job("antropy")
def higuchi_dimension(random: np.random.Generator) -> Call:
    import antropy

    epochs = random.standard_normal((800, 3000))
    return lambda: np.apply_along_axis(antropy.higuchi_fd, 1, epochs)


@job("antropy")
def detrended_fluctuation(random: np.random.Generator) -> Call:
    import antropy

    epochs = random.standard_normal((40, 3000))
    return lambda: np.apply_along_axis(antropy.detrended_fluctuation, 1, epochs)
