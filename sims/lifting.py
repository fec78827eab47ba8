"""The input and output matrices of Barboni's section D.1, and the convergence condition, Eq. 15."""

import bisect
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike

from sims.kernels import Kernel
from sims.kernels.inputs import as_matrix, require_count, require_instance, require_positive, require_room
from sims.support.arrays import Floats
from sims.support.errors import InputError


def lifting_matrices(q: int, d: int, d_out: int) -> tuple[Floats, Floats]:
    """A (q, d), which stacks q // d identities over q^(1/4), and B (d_out, q) = q^(1/4) (Id, 0)."""
    _require_dimensions(q, d, d_out)
    require_room("a lifting matrix", q, max(d, d_out), remedy="Use reduced_lifting_matrices.")
    return _first_rows(q, d, q), q**0.25 * np.eye(d_out, q)


def reduced_lifting_matrices(q: int, d: int, d_out: int) -> tuple[Floats, Floats]:
    """The lifting matrices in an orthonormal basis of a space that holds A's columns and B's rows.

    The shapes are (d + d_out, d) and (d_out, d + d_out) however large q is. With a radial kernel, gradient
    descent from v = 0 never leaves that space, so it is the same for these as for the full matrices.
    """
    _require_dimensions(q, d, d_out)
    require_room("a lifting matrix", d + d_out, max(d, d_out), remedy="Use smaller dimensions.")
    read = _first_rows(q, d, d_out)
    copies_left = float(q // d) - np.count_nonzero(read, axis=0)
    A = np.concatenate([read, q**-0.25 * np.diag(np.sqrt(copies_left))])
    return A, q**0.25 * np.eye(d_out, d + d_out)


def scaling_matrices(alpha: float, d: int, d_out: int) -> tuple[Floats, Floats]:
    """A = alpha (Id, 0)ᵀ and B = alpha (0, Id) in dimension d + d_out, so that BA = 0."""
    require_positive("alpha", alpha)
    require_count("d", d)
    require_count("d_out", d_out)
    require_room("a scaling matrix", d + d_out, max(d, d_out), remedy="Use smaller dimensions.")
    return alpha * np.eye(d + d_out, d), alpha * np.eye(d_out, d + d_out, d)


def separation(x: ArrayLike) -> float:
    """Delta: the least distance between two rows of x (N, d); infinite for one row."""
    x = as_matrix("x", x)
    require_room("distances", len(x), len(x))
    return float(scipy.spatial.distance.pdist(x).min(initial=math.inf))


class Gains(NamedTuple):
    """The least singular value of A, and the least and the greatest of Bᵀ."""

    a_min: float
    b_min: float
    b_max: float

    @classmethod
    def of(cls, A: ArrayLike, B: ArrayLike) -> "Gains":
        """The gains of A (q, d) and B (d_out, q). The least is inf |Ax| / |x|: zero for a wide matrix."""
        A, B = as_matrix("A", A), as_matrix("B", B)
        if len(A) != B.shape[1]:
            raise InputError(
                f"Expected A of shape (q, d) and B of shape (d_out, q), got {A.shape}, {B.shape}."
            )
        a, b = np.linalg.svdvals(A), np.linalg.svdvals(B)
        return cls(float(a[-1]) * (len(a) == A.shape[1]), float(b[-1]) * (len(b) == len(B)), float(b[0]))

    @classmethod
    def lifted(cls, q: int, d: int) -> "Gains":
        """The gains of the lifting matrices, without building them."""
        _require_dimensions(q, d, 1)
        return cls(q**-0.25 * math.sqrt(q // d), q**0.25, q**0.25)


class Condition(NamedTuple):
    """Eq. 15, lhs <= R, with the Polyak-Łojasiewicz constants m and M and the eigenvalue floor behind it."""

    lhs: float
    R: float
    m: float
    M: float
    floor: float

    @property
    def met(self) -> bool:
        return self.lhs <= self.R


def convergence_condition(
    kernel: Kernel,
    gains: Gains,
    N: int,
    delta: float,
    loss: float,
    R: float,
    R0: float = 0.0,
    *,
    kappa: float | None = None,
    floor: float | None = None,
) -> Condition:
    """Eq. 15 for N inputs at least delta apart, from a control of norm R0 at which the loss is `loss`.

    The Gram spectrum is bounded by N above, and below by Gershgorin's circles at the least separation that
    the flow can reach. These are valid bounds, so the condition is met only if the paper's is. `kappa` and
    `floor` replace the kernel's constant and that lower bound, as for random features.
    """
    require_instance("kernel", kernel, Kernel)
    require_instance("gains", gains, Gains)
    kappa = kernel.kappa if kappa is None else kappa
    require_count("N", N)
    require_positive("R", R)
    require_positive("kappa (a Matérn kernel needs nu > 2)", kappa)
    require_positive("delta", delta, zero=True, infinite=True)
    for name, value in {"loss": loss, "R0": R0, "floor": floor or 0.0, **gains._asdict()}.items():
        require_positive(name, value, zero=True)
    a_min, b_min, b_max = gains
    if b_min > b_max:
        raise InputError(f"Expected b_min <= b_max, got {gains}.")
    shrink = math.exp(-kappa * (R + R0))
    if floor is None:
        floor = kernel.eigenvalue_floor(N, a_min * delta * shrink if a_min * shrink else 0.0)
    low, high = b_min * shrink, b_max / shrink if shrink else math.inf
    m, M = low * floor * low / N, high * high
    return Condition(math.sqrt(8 * loss) * N * (high / low) / low / floor if m else math.inf, R, m, M, floor)


def threshold(is_enough: Callable[[float], bool], start: float = 1.0) -> float:
    """The least size from `start` on that is enough, within 0.01%, or infinity if 1e300 is not.

    Larger sizes must be enough too. Bisecting the logarithm suits the lifting dimensions that Eq. 15 asks
    for, which run to dozens of digits.
    """
    require_positive("start", start)
    if start >= 1e300:
        raise InputError(f"Expected a start below 1e300, got {start}.")
    rungs = range(math.ceil(1e4 * (math.log(1e300) - math.log(start))))
    least = bisect.bisect(rungs, False, key=lambda rung: is_enough(start * math.exp(rung / 1e4)))
    return start * math.exp(least / 1e4) if least < len(rungs) else math.inf


def _require_dimensions(q: int, d: int, d_out: int) -> None:
    require_count("d", d)
    require_count("d_out", d_out)
    require_count("q", q, max(d, d_out))


def _first_rows(q: int, d: int, count: int) -> Floats:
    rows = np.arange(count)[:, None]
    return q**-0.25 * ((rows % d == np.arange(d)) & (rows < min(count, q // d * d)))
