"""How far random features are from their kernel, over many independent draws of the frequencies."""

import math

import numpy as np
from numpy.typing import ArrayLike

from sims.kernels import Kernel
from sims.kernels.inputs import as_points, require_count, require_positive, require_room
from sims.random_features import derivative_bounds
from sims.support.arrays import Floats

_BISECTIONS = 4  # kappa-hat is then a little too large, and the failures below err on the safe side


def frequency_draws(kernel: Kernel, draws: int, r: int, q: int, rng: np.random.Generator) -> Floats:
    """Independent sets of frequencies, of shape (draws, r, q)."""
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
    return np.array([sampled_kappas(kernel, draws, r, q, rng) > kappa for r in sizes])


def features_needed(sizes: Floats, failures: Floats, chances: Floats) -> Floats:
    """For each chance, the least r from which on `failures` are no more frequent than that.

    `sizes` ascend, and the crossings are interpolated between them. A result is infinite if even the last
    size fails too often, and the first size if none does.
    """
    require_positive("the least chance", float(min(chances)))
    frequencies = (failures.sum(axis=1) + 0.5) / (failures.shape[1] + 1)
    from_there_on = np.maximum.accumulate(frequencies[::-1])
    return np.exp(np.interp(np.log(chances), np.log(from_there_on), np.log(sizes[::-1]), left=math.inf))


def uniform_errors(
    kernel: Kernel, offsets: ArrayLike, sizes: Floats, draws: int, rng: np.random.Generator
) -> Floats:
    """The largest |k-hat - k| over the rows of `offsets` (n, q), of shape (len(sizes), draws)."""
    offsets = as_points("offsets", offsets)
    require_room("phases", draws, max(sizes), len(offsets))
    exact = kernel(np.linalg.norm(offsets, axis=-1))
    samples = (frequency_draws(kernel, draws, r, offsets.shape[-1], rng) for r in sizes)
    return np.array([abs(_wave(np.cos, w @ offsets.T).mean(axis=1) - exact).max(axis=-1) for w in samples])


def eigenvalue_deficits(
    kernel: Kernel, z0: ArrayLike, R: float, r: int, draws: int, rng: np.random.Generator, steps: int = 3
) -> Floats:
    """For each draw, the most by which the features' least Gram eigenvalue falls short of the kernel's.

    The points z0 (N, q) move by Euler steps along a control of norm R in the features' own RKHS, a sum of
    representers at the moving points with random coefficients. A surplus counts as zero.
    """
    z0 = as_points("z0", z0)
    require_positive("R", R)
    require_count("steps", steps)
    w = frequency_draws(kernel, draws, r, z0.shape[-1], rng)
    require_room("features", draws, len(z0), max(2 * r, len(z0)))
    coefficients = rng.standard_normal((draws, *z0.shape))
    z, deficits = np.broadcast_to(z0, coefficients.shape), np.zeros(draws)
    for _ in range(steps + 1):
        phases = z @ w.mT
        cos, sin = _wave(np.cos, phases), _wave(np.sin, phases)
        gram = (cos @ cos.mT + sin @ sin.mT) / r
        deficits = np.maximum(deficits, kernel.spectrum(z)[:, 0] - np.linalg.eigvalsh(gram)[:, 0])
        velocity = gram @ coefficients
        norm = np.sqrt((coefficients * velocity).sum(axis=(1, 2), keepdims=True))
        z = z + R / steps * velocity / norm
    return deficits


def _wave(function: np.ufunc, phases: Floats) -> Floats:
    """Single precision is many times faster, and its error is far below that of sampling."""
    return function(phases.astype(np.float32)).astype(float)
