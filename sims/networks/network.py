"""A fully connected network without biases, of which only the second-last layer is trained (Eq. 7)."""

import copy
import itertools
import math
from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from sims.networks.activations import Activation, ActivationLike, as_activation
from sims.sphere import inputs
from sims.support.arrays import Floats
from sims.support.errors import InputError


class Network:
    """f^1 = W^0 x and f^(l+1) = W^l σ(f^l) / sqrt(m_l) for l = 1..L. The output is f^(L+1), and θ = W^(L-1).

    `weights` are W^0..W^L, of shapes (m_(l+1), m_l) with m_0 = d and m_(L+1) = 1. `activation` is one for
    all layers, or a list of L. Points have shape (n, d) and length 1. A network is never changed in place.
    """

    def __init__(
        self, weights: Sequence[ArrayLike], activation: ActivationLike | list[ActivationLike]
    ) -> None:
        if not isinstance(weights, Sequence):
            raise InputError(f"Expected a list of weight matrices, got {type(weights).__name__}.")
        self.weights = [inputs.finite("Weights", matrix) for matrix in weights]
        shapes = [matrix.shape for matrix in self.weights]
        if (
            len(shapes) < 2
            or any(len(shape) != 2 or 0 in shape for shape in shapes)
            or [rows for rows, _ in shapes] != [*(columns for _, columns in shapes[1:]), 1]
        ):
            raise InputError(f"Expected weights of shapes (m_1, d), (m_2, m_1), ..., (1, m_L), got {shapes}.")
        self.d, self.depth = inputs.dimension(shapes[0][1]), len(shapes) - 1
        each = activation if isinstance(activation, list) else [activation] * self.depth
        if len(each) != self.depth:
            raise InputError(f"Expected one activation or a list of {self.depth}, got {len(each)}.")
        self.activations: list[Activation] = [as_activation(one) for one in each]

    @classmethod
    def random(
        cls,
        d: int,
        widths: Sequence[int],
        activation: ActivationLike | list[ActivationLike],
        rng: np.random.Generator,
    ) -> Self:
        """Standard normal weights, and signs in the last layer. `widths` are m_1..m_L."""
        if np.ndim(widths) != 1 or len(widths) == 0:
            raise InputError(f"widths must list the hidden layers, such as [64, 64], got {widths!r}.")
        sizes = [inputs.dimension(d), *(inputs.whole("A width", width, 1) for width in widths)]
        shapes = [(rows, columns) for columns, rows in itertools.pairwise(sizes)]
        inputs.affordable("These weights", sum(map(math.prod, shapes)), "Take narrower layers.")
        hidden = [rng.standard_normal(shape) for shape in shapes]
        return cls([*hidden, rng.choice([-1.0, 1.0], (1, sizes[-1]))], activation)

    @property
    def theta(self) -> Floats:
        """The trained weights W^(L-1), of shape (m_L, m_(L-1))."""
        return self.weights[-2]

    @property
    def width(self) -> int:
        """The paper's m = m_(L-1)."""
        return self.theta.shape[1]

    def __call__(self, points: ArrayLike) -> Floats:
        """The outputs, of shape (n,)."""
        return self.head(self.features(points))

    def layers(self, points: ArrayLike) -> list[Floats]:
        """f^1..f^(L+1), of shapes (n, m_l)."""
        return [self._inputs(points, l) @ matrix.T for l, matrix in enumerate(self.weights)]

    def features(self, points: ArrayLike) -> Floats:
        """What θ multiplies, of shape (n, m_(L-1)). Training leaves it unchanged."""
        return self._inputs(points, self.depth - 1)

    def head(self, features: Floats) -> Floats:
        """The outputs, from the features."""
        return self.activations[-1].value(self._hidden(features)) @ self._readout()

    def linearise(self, features: Floats) -> tuple[Floats, Floats]:
        """The outputs, and their derivatives in f^L, of shape (n, m_L).

        The gradient of output i in θ is the outer product of row i of the derivatives and of the features.
        """
        sigma, readout, hidden = self.activations[-1], self._readout(), self._hidden(features)
        return sigma.value(hidden) @ readout, sigma.derivative(hidden) * readout

    def gradient(self, points: ArrayLike, multipliers: ArrayLike) -> Floats:
        """The sum of multipliers[i] ∇f(points[i]), of the shape of θ."""
        features = self.features(points)
        factors = inputs.finite("Multipliers", multipliers)
        if factors.shape != (len(features),):
            raise InputError(
                f"Multipliers must be one a point, shape ({len(features)},), got {factors.shape}."
            )
        return (factors[:, None] * self.linearise(features)[1]).T @ features

    def slope(self, points: ArrayLike, direction: ArrayLike) -> Floats:
        """The derivative of the outputs as θ moves along `direction`, of shape (n,)."""
        features = self.features(points)
        return np.sum(self.linearise(features)[1] * (features @ self._like_theta(direction).T), axis=1)

    def tangent_kernel(self, x: ArrayLike, y: ArrayLike | None = None, other: Self | None = None) -> Floats:
        """The empirical NTK Σ_r ∂_r f(x_i) ∂_r g(y_j), where g is `other`. By default y = x and g = f."""
        other = other or self
        self._like_theta(other.theta)
        left = self.features(x)
        right = left if y is None and other is self else other.features(x if y is None else y)
        inputs.affordable("This kernel matrix", len(left) * len(right), "Pass the points in batches.")
        outer = self.linearise(left)[1]
        return (outer @ (outer if right is left else other.linearise(right)[1]).T) * (left @ right.T)

    def moved(self, step: ArrayLike) -> Self:
        """The network at θ + step."""
        network = copy.copy(self)
        network.weights = [*self.weights[:-2], self.theta + self._like_theta(step), self.weights[-1]]
        return network

    def star_norm(self, step: ArrayLike) -> float:
        """The paper's norm on the trained weights: the spectral norm divided by sqrt(m)."""
        return float(np.linalg.norm(self._like_theta(step), 2)) / math.sqrt(self.width)

    def _hidden(self, features: Floats) -> Floats:
        """f^L, from the features."""
        features, (rows, columns) = inputs.finite("Features", features), self.theta.shape
        if features.shape[1:] != (columns,):
            raise InputError(
                f"Expected features of shape (n, {columns}), from `features(points)`, got {features.shape}."
            )
        inputs.affordable("A layer", len(features) * rows, "Take fewer points at once.")
        return features @ self.theta.T

    def _readout(self) -> Floats:
        return self.weights[-1][0] / math.sqrt(len(self.theta))

    def _inputs(self, points: ArrayLike, layer: int) -> Floats:
        """What W^layer multiplies."""
        values = inputs.unit_vectors(points, self.d)
        if values.ndim != 2:
            raise InputError(f"Points must have shape (n, {self.d}), one a row, got {values.shape}.")
        inputs.affordable("A layer", len(values) * max(map(len, self.weights)), "Take fewer points at once.")
        for matrix, sigma in zip(self.weights[:layer], self.activations, strict=False):
            values = sigma.value(values @ matrix.T) / math.sqrt(len(matrix))
        return values

    def _like_theta(self, matrix: ArrayLike) -> Floats:
        array = inputs.finite("Trained weights", matrix)
        if array.shape != self.theta.shape:
            raise InputError(f"Expected the trained layer's shape {self.theta.shape}, got {array.shape}.")
        return array
