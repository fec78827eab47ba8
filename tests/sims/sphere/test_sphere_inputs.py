"""Wrong calls are named, and sizes past the limit are refused."""

import subprocess
import sys

import numpy as np
import pytest

from sims import sphere
from sims.support.errors import InputError

BASIS, RULE = sphere.Harmonics(3, 2), sphere.quadrature(3, 4)
MODEL = sphere.LinearModel(3, [0, 1], 1)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (sphere.harmonic_count, (1, 1), "ambient dimension"),
        (sphere.harmonic_count, (-1, 3), "at least 0"),
        (sphere.harmonic_count, (1.5, 3), "integer"),
        (sphere.gegenbauer, (-1, 3, 0.5), "at least 0"),
        (sphere.gegenbauer, (10**9, 3, 0.5), "at most"),
        (sphere.gegenbauer, (2, 3.5, 0.5), "integer"),
        (sphere.gegenbauer, (2, 3, 1.1), "must lie in"),
        (sphere.gegenbauer, (2, 3, [0, np.nan]), "NaN"),
        (sphere.gegenbauer, (2, 3, 1j), "real numbers"),
        (sphere.gegenbauer, ([1, 2], 3, [0, 0, 0]), "broadcast"),
        (sphere.gegenbauer_table, (10**6, 3, np.zeros(1000)), "limit"),
        (sphere.zonal_kernel, ([[1.0]], 3, 0), "one eigenvalue a degree"),
        (sphere.zonal_kernel, (np.ones(900), 784, 0), "overflow"),
        (sphere.funk_hecke, (np.sum, 3, 4), "one value an angle"),
        (sphere.funk_hecke, (lambda a: a * np.nan, 3, 4), "NaN"),
        (sphere.funk_hecke, (np.cos, 3, 4, 0), "width"),
        (sphere.quadrature, (10, 40), "limit"),
        (sphere.quadrature, (784, 4), "limit"),
        (sphere.uniform, (10**9, 3, np.random.default_rng(0)), "limit"),
        (sphere.angle_between, ([1, 1], [1, 0]), "length 1"),
        (sphere.angle_between, ([1, 0], [1, 0, 0]), "shape"),
        (sphere.Harmonics, (100, 20), "limit"),
        (sphere.Harmonics, (3, 2000), "at most"),
        (BASIS, ([1, 0],), "shape"),
        (BASIS.analyse, (np.ones(3), RULE), "shape"),
        (BASIS.analyse, (np.ones(2), sphere.quadrature(3, 1)), "finer rule"),
        (BASIS.synthesise, (np.ones(3), RULE.points), "shape"),
        (BASIS.sobolev_norm, (np.ones(9), np.nan), "finite"),
        (sphere.heat_kernel, (0, 0, 3), "above 0"),
        (sphere.heat_kernel, (0, np.nan, 3), "finite"),
        (sphere.heat_kernel, (90, 0.1, 3), "radians"),
        (sphere.heat_kernel, (0, 1e-6, 784), "float64"),
        (sphere.heat_norm, (1e-20, 3, 0.25), "limit"),
        (sphere.heat_eigenvalues, (1, -1, 3), "above 0"),
        (sphere.gaussian.on_line, (0, 0), "above 0"),
        (sphere.laplace.on_sphere, (0, 1e-9, 784), "float64"),
        (sphere.LinearModel, (3, [0, 1], [1, 1, 1]), "one number or 2"),
        (MODEL.norm, (np.ones(3), 0), "shape"),
        (sphere.heat_norm, (5e-324, 3, 0), "limit"),
        (sphere.LinearModel, (3, [0, 1], -1), "negative"),
        (sphere.harmonic_count, (10**9, 10**9), "limit"),
        (sphere.harmonic_count, (2**63, 3), "below 2"),
        (sphere.harmonic_count, ([[1], [1, 2]], 3), "different lengths"),
        (sphere.quadrature, (10**9, 10), "limit"),
        (sphere.angle_rule, (3, 10**400), "limit"),
        (sphere.Harmonics, (2, 10**30), "limit"),
        (sphere.uniform, (1, 3, 0), "generator"),
        (sphere.funk_hecke, (np.ones(3), 3, 4), "function of the angle"),
        (sphere.zonal_kernel, (np.ones(10**5), 10**4, 0), "overflow"),
        (sphere.heat_series, (0, 1e-11, 3), "at most"),
        (sphere.heat_kernel, (np.broadcast_to(0.0, (10**6, 10**6)), 0.1, 3), "limit"),
        (sphere.heat_kernel, (0, 10**400, 3), "finite"),
        (sphere.heat_kernel, (0, np.float32("inf"), 3), "finite"),
        (sphere.heat_kernel, (0, True, 3), "number"),
        (sphere.heat_norm_constant, (3, 1000), "float64"),
        (sphere.sobolev_norm, ([1, 0], [0, 5], 3, 1000), "float64"),
        (sphere.gaussian.on_line, (0, 1e-320), "at least"),
        (BASIS.analyse, (np.ones(15), RULE.points), "Rule"),
        (BASIS.analyse, (np.ones(15), RULE._replace(weights=np.ones(1))), "one weight a point"),
        (BASIS.analyse, (np.ones(15), RULE._replace(weights=np.full(15, np.nan))), "NaN"),
        (MODEL.norm, ([1, np.nan], 0), "NaN"),
        (MODEL.gradient, (["a", "b"],), "real numbers"),
        (MODEL.inner, (np.ones((3, 2)), np.ones((4, 2)), 0), "broadcast"),
        (MODEL.inner, (np.ones((10**5, 1, 2)), np.ones((10**5, 2)), 0), "limit"),
    ],
)
def test_a_wrong_call_says_what_is_wrong(function, arguments, message):
    with pytest.raises(InputError, match=message):
        function(*arguments)


def test_importing_the_package_loads_nothing_slow():
    code = (
        "import sys, sims.sphere; print([m for m in ('numba', 'scipy.special', 'torch') if m in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
