"""How far random features are from their kernel, over many independent draws of the frequencies."""

import math

import numpy as np
from numpy.typing import ArrayLike

from sims.kernels import Kernel
from sims.kernels.inputs import (
    MOST_STEPS,
    as_matrix,
    as_vector,
    require_count,
    require_instance,
    require_positive,
    require_room,
)
from sims.random_features import derivative_bounds
from sims.support.arrays import Floats
from sims.support.errors import InputError

_BISECTIONS = 4  # kappa-hat is then a little too large, and the failures below err on the safe side


def frequency_draws(kernel: Kernel, draws: int, r: int, q: int, rng: np.random.Generator) -> Floats:
    """Independent sets of frequencies, of shape (draws, r, q)."""
    require_instance("kernel", kernel, Kernel)
    require_count("draws", draws)
    require_count("r", r)
    return kernel.frequencies(draws * r, q, rng).reshape(draws, r, q)


def sampled_kappas(kernel: Kernel, draws: int, r: int, q: int, rng: np.random.Generator) -> Floats:
    """Kappa-hat for each of `draws` sets of r features on R^q."""
    first, second = derivative_bounds(frequency_draws(kernel, draws, r, q, rng), _BISECTIONS)
    return 1 + first + second


def kappa_failures(
    kernel: Kernel, q: int, kappa: float, sizes: Floats, draws: int, rng: np.random.Generator
) -> Floats:
    """Whether kappa-hat exceeds `kappa`, for each number of features and each draw: (len(sizes), draws)."""
    require_positive("kappa", kappa)
    _require_draws(draws, sizes, q)
    return np.array([sampled_kappas(kernel, draws, r, q, rng) > kappa for r in sizes])


def features_needed(sizes: Floats, failures: Floats, chances: Floats) -> Floats:
    """For each chance, the least r from which on `failures` are no more frequent than that.

    `sizes` ascend, and the crossings are interpolated between them. A result is infinite if even the last
    size fails too often, and the first size if none does.
    """
    sizes, chances = as_vector("sizes", sizes, positive=True), as_vector("chances", chances, positive=True)
    failures = as_matrix("failures", failures)
    if len(failures) != len(sizes) or (np.diff(sizes) <= 0).any():
        raise InputError(
            f"Expected ascending sizes and a row of failures for each, got {sizes} and {len(failures)} rows."
        )
    frequencies = (failures.sum(axis=1) + 0.5) / (failures.shape[1] + 1)
    from_there_on = np.maximum.accumulate(frequencies[::-1])
    return np.exp(np.interp(np.log(chances), np.log(from_there_on), np.log(sizes[::-1]), left=math.inf))


def uniform_errors(
    kernel: Kernel, offsets: ArrayLike, sizes: Floats, draws: int, rng: np.random.Generator
) -> Floats:
    """The largest |k-hat - k| over the rows of `offsets` (n, q), of shape (len(sizes), draws)."""
    offsets = as_matrix("offsets", offsets)
    require_instance("kernel", kernel, Kernel)
    _require_draws(draws, sizes, max(offsets.shape))
    exact = kernel(np.linalg.norm(offsets, axis=-1))
    samples = (frequency_draws(kernel, draws, r, offsets.shape[-1], rng) for r in sizes)
    waves = (np.cos(_single(w @ offsets.T)) for w in samples)
    return np.array([abs(wave.mean(axis=1, dtype=float) - exact).max(axis=-1) for wave in waves])


def eigenvalue_deficits(
    kernel: Kernel, z0: ArrayLike, R: float, r: int, draws: int, rng: np.random.Generator, steps: int = 3
) -> Floats:
    """For each draw, the most by which the features' least Gram eigenvalue falls short of the kernel's.

    The points z0 (N, q) move by Euler steps along a control of norm R in the features' own RKHS. At each
    step it is the field that raises the shortfall the fastest, which needs nu > 1/2. A surplus counts as 0.
    """
    z0 = as_matrix("z0", z0)
    require_positive("R", R)
    require_count("steps", steps, 1, MOST_STEPS)
    _require_draws(draws, [r], max(z0.shape))
    require_room("Gram matrices", draws, len(z0), z0.size)
    w = _single(frequency_draws(kernel, draws, r, z0.shape[-1], rng))
    z, deficits = np.broadcast_to(z0, (draws, *z0.shape)), np.zeros(draws)
    for _ in range(steps + 1):
        phases = _single(z) @ w.mT
        cos, sin = np.cos(phases), np.sin(phases)
        gram = (cos @ cos.mT + sin @ sin.mT) / r
        (exact, a), (sampled, b) = _least_eigenpair(kernel.gram(z)), _least_eigenpair(gram)
        deficits = np.maximum(deficits, exact - sampled)
        exact_slope = a * np.einsum("dijk,dj->dik", kernel.gradient(z), a[..., 0])
        uphill = exact_slope + b * (sin * (b.mT @ cos) - cos * (b.mT @ sin)) @ w / r
        velocity = gram @ uphill
        squared_norm = (uphill * velocity).sum(axis=(1, 2), keepdims=True)
        z = z + R / steps * velocity / np.sqrt(np.maximum(squared_norm, 1e-12))
    return deficits


def _least_eigenpair(grams: Floats) -> tuple[Floats, Floats]:
    """Of shapes (draws,) and (draws, N, 1)."""
    values, vectors = np.linalg.eigh(grams)
    return values[:, 0], vectors[..., :1]


def _require_draws(draws: int, sizes: ArrayLike, entries_per_feature: int) -> None:
    """Check every size before the first is drawn."""
    require_count("draws", draws)
    require_room("draws", draws, int(as_vector("sizes", sizes, positive=True).max()), entries_per_feature)


def _single(values: Floats) -> Floats:
    """Single precision makes sines many times faster, and its error is far below that of sampling."""
    return values.astype(np.float32)
