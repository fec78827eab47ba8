"""Every numbered result that the appendix of Barboni, Peyré and Vialard states or proves has a claim."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from theory.barboni.cross_entropy import cross_entropy
from theory.checker.loading import load

NUMBERED = {
    "theorem": [1, 2, 3, 4],
    "property": [1, 2, 3, 4],
    "proposition": [1, 2, 3, 4, 5],
    "lemma": [1, 2],
    "remark": [2, 6, 7, 8],  # the others are in the main text, and the appendix says nothing of them
}
UNNUMBERED = ["ce", "interpolation", "lift", "scaling", "bochner", "eq30", "gauss", "matern", "linear"]


@pytest.fixture(scope="module")
def ids():
    return {claim.id for claim in load(["barboni"])}


@pytest.mark.parametrize("result", [f"{kind}{n}" for kind, numbers in NUMBERED.items() for n in numbers])
def test_a_numbered_result_has_a_claim(result, ids):
    assert f"barboni.{result}" in ids


@pytest.mark.parametrize("passage", UNNUMBERED)
def test_an_unnumbered_passage_has_a_claim(passage, ids):
    assert passage in {name.split(".")[1] for name in ids}


def test_cross_entropy_reference_values():
    loss, gradient = cross_entropy(np.array([2, 0.5, -1]))
    assert_allclose([loss, gradient @ gradient], [0.24131129665715706, 0.0782251465413749039], rtol=1e-13)
    assert_allclose(gradient, [-0.214402965410724142, 0.17529039214003669, 0.039112573270687452], rtol=1e-13)
