"""Controls: vector fields on R^q that depend on time, as elements of the Hilbert space L²([0, 1], V)."""

import copy
import math
from abc import ABC, abstractmethod
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from sims.flows.collocation import ROUNDING, Field, TimeGrid
from sims.kernels import Kernel
from sims.kernels.inputs import as_matrix, as_points, require_count, require_instance, require_room
from sims.random_features import RandomFeatures
from sims.support.arrays import Floats
from sims.support.errors import InputError

DEFAULT_GRID = TimeGrid()


class Control(ABC):
    """v_t(z) = sum over m of b_m(t, z) a_m(t), for scalar functions b and `coefficients` a (nodes, M, q).

    Between the nodes of `grid` the parameters are polynomials in t. Controls of one space can be added,
    subtracted and multiplied by a number, also when their grids differ. `field`, `pullback` and
    `representer` serve the solver, and check no shapes.
    """

    __array_ufunc__ = None  # so that a NumPy number times a control is a control

    def __init__(self, space: object, coefficients: Floats, grid: TimeGrid) -> None:
        self._space, self.coefficients, self.grid = space, coefficients, grid
        self.q: int = coefficients.shape[-1]

    @abstractmethod
    def field(self, piece: slice) -> Field:
        """z -> v(z), at the nodes `piece`."""

    @abstractmethod
    def pullback(self, piece: slice, z: Floats) -> Field:
        """p -> Dv(z)ᵀ p, at the nodes `piece`."""

    @abstractmethod
    def representer(self, z: Floats, p: Floats) -> Self:
        """The control sum_i K(., z_i) p_i of this space, for z and p (nodes, N, q)."""

    def __call__(self, t: float, z: ArrayLike) -> Floats:
        """v_t(z), for z (N, q)."""
        frozen = self._with(
            **{name: self.grid.interpolate(values, [t]) for name, values in self._parameters().items()}
        )
        return frozen.field(slice(None))(as_matrix("z", z, self.q)[None])[0]

    def on(self, grid: TimeGrid) -> Self:
        """This control at the nodes of another grid. Nothing is lost on a grid that refines its own."""
        if grid == self.grid:
            return self
        require_instance("grid", grid, TimeGrid)
        require_room("a control", len(grid.nodes), self.coefficients[0].size, remedy="Use a coarser grid.")
        moved = {name: self.grid.resample(values, grid) for name, values in self._parameters().items()}
        return self._with(grid=grid, **moved)

    def inner(self, other: Self) -> float:
        """The inner product of L²([0, 1], V)."""
        mine, theirs = self._aligned(other)
        return float(mine.grid.weights @ mine._products(theirs))

    def pointwise_norms(self) -> Floats:
        """The norm in V at each node."""
        return np.sqrt(np.maximum(self._products(self), 0.0))

    def norm(self) -> float:
        """The norm of L²([0, 1], V)."""
        return math.sqrt(max(self.inner(self), 0.0))

    def norm_rounding(self) -> float:
        """A bound on the rounding error of the norms, which is largest where the terms cancel."""
        return ROUNDING * math.sqrt(np.square(self.coefficients).sum(axis=(1, 2)).max())

    def flow_rounding(self) -> float:
        """How far rounding in the sum over m can move a point, also one that the exact field leaves alone."""
        return ROUNDING * float(self.grid.weights @ np.abs(self.coefficients).sum(axis=(1, 2)))

    def __add__(self, other: Self) -> Self:
        mine, theirs = self._aligned(other)
        return mine._sum(theirs)

    def __sub__(self, other: Self) -> Self:
        return self + -1.0 * other

    def __rmul__(self, factor: float) -> Self:
        if not math.isfinite(factor):
            raise InputError(f"Expected to multiply a control by a finite number, got {factor}.")
        return self._with(coefficients=factor * self.coefficients)

    def _parameters(self) -> dict[str, Floats]:
        return {"coefficients": self.coefficients}

    def _products(self, other: Self) -> Floats:
        return np.einsum("nmk,nmk->n", self.coefficients, other.coefficients)

    def _sum(self, other: Self) -> Self:
        return self._with(coefficients=self.coefficients + other.coefficients)

    def _with(self, **changes: object) -> Self:
        changed = copy.copy(self)
        vars(changed).update(changes)
        return changed

    def _aligned(self, other: Self) -> tuple[Self, Self]:
        require_instance("the other term", other, Control)
        if (self._space, self.q) != (other._space, other.q):
            raise InputError(
                f"Expected two controls of one space, got {self._space} on R^{self.q} "
                f"and {other._space} on R^{other.q}. Build both from the same kernel or features."
            )
        grid = self.grid if self.grid == other.grid else self.grid.join(other.grid)
        return self.on(grid), other.on(grid)


class KernelControl(Control):
    """v_t = sum over m of k(|. - c_m(t)|) a_m(t), with the true norm of the kernel's RKHS.

    `centres` and `coefficients` are (nodes, M, q), or (M, q) when constant in time.
    """

    def __init__(
        self, kernel: Kernel, centres: ArrayLike, coefficients: ArrayLike, grid: TimeGrid = DEFAULT_GRID
    ) -> None:
        require_instance("kernel", kernel, Kernel)
        if kernel.nu <= 1:
            raise InputError(f"Expected nu > 1, so that the fields are Lipschitz, got nu = {kernel.nu}.")
        self.kernel, self.centres = kernel, _at_nodes("centres", centres, grid)
        super().__init__(kernel, _at_nodes("coefficients", coefficients, grid, self.centres.shape[1:]), grid)

    @classmethod
    def zero(cls, kernel: Kernel, q: int, grid: TimeGrid = DEFAULT_GRID) -> Self:
        require_count("q", q)
        require_room("a control", q, remedy="Use reduced_lifting_matrices.")
        return cls(kernel, np.zeros((1, q)), np.zeros((1, q)), grid)

    def field(self, piece: slice) -> Field:
        centres, a = self._columns(piece), self.coefficients[piece]
        return lambda z: self._profile(z, centres)[0] @ a

    def pullback(self, piece: slice, z: Floats) -> Field:
        _, slope, offsets = self._profile(z, self._columns(piece))
        transposed_jacobian = (slope[:, :, None] * offsets) @ self.coefficients[piece, None]
        return lambda p: np.einsum("nikl,nil->nik", transposed_jacobian, p)

    def representer(self, z: Floats, p: Floats) -> Self:
        return self._with(centres=z, coefficients=p)

    def norm_rounding(self) -> float:
        terms = np.linalg.norm(self.coefficients, axis=-1).sum(axis=-1).max()
        return math.sqrt(ROUNDING) * float(terms)

    def _parameters(self) -> dict[str, Floats]:
        return {"centres": self.centres, "coefficients": self.coefficients}

    def _products(self, other: Self) -> Floats:
        return np.einsum("nmk,nmk->n", self.field(slice(None))(other.centres), other.coefficients)

    def _sum(self, other: Self) -> Self:
        if self.centres is other.centres:
            return super()._sum(other)
        return self.representer(
            np.concatenate([self.centres, other.centres], axis=1),
            np.concatenate([self.coefficients, other.coefficients], axis=1),
        )

    def _columns(self, piece: slice) -> Floats:
        """The centres as (nodes, 1, q, M): the long axis is last, where NumPy is fast."""
        return np.ascontiguousarray(self.centres[piece, None].mT)

    def _profile(self, z: Floats, centres: Floats) -> tuple[Floats, Floats, Floats]:
        require_room("offsets", z.size, centres.shape[-1], remedy="Use a FeatureControl, or fewer points.")
        offsets = z[..., None] - centres
        return *self.kernel.value_and_slope(np.einsum("nikm,nikm->nim", offsets, offsets)), offsets


class FeatureControl(Control):
    """v_t = W_t phi, with the Frobenius norm. W is (nodes, q, 2r), or (q, 2r) when constant in time."""

    def __init__(self, features: RandomFeatures, W: ArrayLike, grid: TimeGrid = DEFAULT_GRID) -> None:
        require_instance("features", features, RandomFeatures)
        self.features = features
        super().__init__(features, _at_nodes("W", W, grid, (features.q, 2 * features.r)).mT, grid)

    @classmethod
    def zero(cls, features: RandomFeatures, grid: TimeGrid = DEFAULT_GRID) -> Self:
        require_instance("features", features, RandomFeatures)
        return cls(features, np.zeros((features.q, 2 * features.r)), grid)

    def field(self, piece: slice) -> Field:
        a = self.coefficients[piece]
        return lambda z: self._profile(z)[0] @ a

    def pullback(self, piece: slice, z: Floats) -> Field:
        W, rate = self.coefficients[piece].mT, self._profile(z)[1]
        return lambda p: (p @ W * rate) @ self.features.paired_frequencies

    def representer(self, z: Floats, p: Floats) -> Self:
        return self._with(coefficients=self._profile(z)[0].mT @ p)

    def _profile(self, z: Floats) -> tuple[Floats, Floats]:
        require_room("features", z.size // self.q, 2 * self.features.r, remedy="Use fewer points.")
        return self.features.value_and_rate(z)


class LinearControl(Control):
    """v_t(z) = W_t z, with the Frobenius norm. W is (nodes, q, q), or (q, q) when constant in time."""

    def __init__(self, W: ArrayLike, grid: TimeGrid = DEFAULT_GRID) -> None:
        q = as_points("W", W).shape[-1]
        super().__init__("linear fields", _at_nodes("W", W, grid, (q, q)).mT, grid)

    @property
    def W(self) -> Floats:
        """The matrix at each node."""
        return self.coefficients.mT

    def field(self, piece: slice) -> Field:
        a = self.coefficients[piece]
        return lambda z: z @ a

    def pullback(self, piece: slice, z: Floats) -> Field:
        W = self.W[piece]
        return lambda p: p @ W

    def representer(self, z: Floats, p: Floats) -> Self:
        return self._with(coefficients=z.mT @ p)

    def flow_rounding(self) -> float:
        return 0.0  # it is in proportion to the point, and the solver allows for that


def _at_nodes(name: str, values: ArrayLike, grid: TimeGrid, shape: tuple[int, ...] | None = None) -> Floats:
    require_instance("grid", grid, TimeGrid)
    values = as_points(name, values)
    full = (len(grid.nodes), *(shape or values.shape[-2:]))
    if values.shape not in (full, full[1:]):
        raise InputError(
            f"Expected {name} of shape {full}, one matrix for each node of the grid, or {full[1:]} "
            f"if constant in time, got {values.shape}."
        )
    require_room(name, *full, remedy="Use a coarser grid.")
    return np.broadcast_to(values, full).copy()
