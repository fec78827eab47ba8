import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from sims.landscapes import Landscape
from sims.support.errors import InputError

WELLS = ["quadratic", "wavy", "exponential"]


@pytest.mark.parametrize("well", WELLS)
def test_the_constants_are_valid_and_sharp(well):
    landscape, v = Landscape(well, [2.0]), np.linspace(-3, 3, 6000)[:, None]
    m, M, beta = landscape.constants(3)
    gradient = landscape.gradient(v)[:, 0]
    assert_allclose(gradient, landscape.loss(v + 1e-20j).imag / 1e-20, rtol=1e-12)
    ratios = gradient**2 / (2 * landscape.loss(v))
    curvature = landscape.gradient(v + 1e-20j).imag / 1e-20
    margins = np.array([ratios.min() / m, M / ratios.max(), beta / curvature.max()]) - 1
    assert ((margins > -1e-12) & (margins < 1e-3)).all()


@pytest.mark.parametrize("well", WELLS)
def test_the_start_takes_its_share_of_the_radius(well):
    landscape = Landscape(well, [1.0, 2.0])
    v = landscape.start(np.array([1.0, -2.0]), 0.7, 0.9)
    m, M, _ = landscape.constants(np.linalg.norm(v) + 0.7)
    assert_allclose(math.sqrt(8 * M * landscape.loss(v)) / m, 0.9 * 0.7, rtol=1e-9)


def test_descent_on_a_quadratic_is_geometric():
    path = Landscape("quadratic", [1.0, 3.0]).descend(np.ones(2), 0.1, 5)
    assert_allclose(path, np.array([0.9, 0.7]) ** np.arange(6)[:, None])


@pytest.mark.parametrize(
    "call",
    [
        lambda: Landscape("cubic", [1]),
        lambda: Landscape("wavy", [1]).start(np.ones(1), 1e-200, 1),
        lambda: Landscape("quadratic", [1]).descend(np.ones(1), 10, 1000),
        lambda: Landscape("wavy", ["heavy"]),
        lambda: Landscape("wavy", [1, 2]).gradient(np.ones(1)),
        lambda: Landscape("wavy", [1]).loss(np.array([math.nan])),
        lambda: Landscape("wavy", [1]).start(np.ones(2), 1, 1),
        lambda: Landscape("exponential", [1]).constants(1000),
        lambda: Landscape("wavy", [1]).descend(np.ones(1), 0.1, 10**12),
        lambda: Landscape("wavy", [1, 0]),
        lambda: Landscape("wavy", [1]).start(np.zeros(1), 1, 1),
        lambda: Landscape("wavy", [1]).descend(np.ones(2), 0.1, 3),
    ],
)
def test_bad_input_is_refused(call):
    with pytest.raises(InputError, match="Expected"), np.errstate(all="ignore"):
        call()
