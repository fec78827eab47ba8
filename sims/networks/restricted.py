"""Networks too wide to store, known only at a few points."""

import numpy as np
from numpy.typing import ArrayLike

from sims.networks.activations import ActivationLike
from sims.networks.network import Network
from sims.sphere import inputs
from sims.support.arrays import Floats
from sims.support.errors import InputError


class RestrictedNetwork(Network):
    """A random network with two hidden layers of one width m, at n fixed points, in n·m numbers for m².

    The features of the points span at most n directions. Only θ's part in them acts on the points or is
    trained, and in an orthonormal basis of them it is again standard normal. So outputs, tangent kernels,
    descent and distances at these points have exactly the law that they have for the whole network.
    """

    def __init__(self, points: ArrayLike, width: int, activation: ActivationLike, rng: np.random.Generator):
        self._points = inputs.unit_vectors(points)
        if self._points.ndim != 2 or len(self._points) == 0:
            raise InputError(f"Expected at least one point, in shape (n, d), got {self._points.shape}.")
        (count, d), width = self._points.shape, inputs.whole("width", width, 1)
        entries = count * max(count, width)
        inputs.affordable(f"Width {width} at {count} points", entries, "Take fewer of either.")
        shallow = Network.random(d, [width], activation, rng)
        features = shallow._inputs(self._points, 1)
        squares, directions = np.linalg.eigh(features @ features.T)
        self._features = directions * np.sqrt(np.maximum(squares, 0))
        theta = rng.standard_normal((width, count))
        super().__init__([np.zeros((count, d)), theta, shallow.weights[-1]], activation)

    @property
    def width(self) -> int:
        return len(self.theta)

    def _inputs(self, points: ArrayLike, layer: int) -> Floats:
        if layer != 1 or not np.array_equal(inputs.unit_vectors(points), self._points):
            raise InputError(
                "A restricted network has outputs only at its own points. Use Network for others."
            )
        return self._features
