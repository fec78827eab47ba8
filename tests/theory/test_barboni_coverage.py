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
def claims():
    return load(["barboni"])


@pytest.fixture(scope="module")
def ids(claims):
    return {claim.id for claim in claims}


@pytest.mark.parametrize("result", [f"{kind}{n}" for kind, numbers in NUMBERED.items() for n in numbers])
def test_a_numbered_result_has_a_claim(result, ids):
    assert f"barboni.{result}" in ids


@pytest.mark.parametrize("passage", UNNUMBERED)
def test_an_unnumbered_passage_has_a_claim(passage, ids):
    assert passage in {name.split(".")[1] for name in ids}


def test_each_erratum_is_graded_and_has_a_correction(claims, ids):
    errata = [c.facts for c in claims if c.facts.expected == "refuted" and c.facts.source != "ours"]
    errata = [facts for facts in errata if facts.kind != "experiment"]
    assert all(f.source == "printed" and f.grade and f"{f.id}.corrected" in ids for f in errata)
    assert [facts.id for facts in errata if facts.grade == "false statement"] == ["barboni.theorem4"]


def test_each_claim_that_holds_has_a_mutant_to_kill(claims):
    holding = [claim for claim in claims if claim.facts.expected == "holds"]
    assert [claim.id for claim in holding if all(mutant.survives for mutant in claim.mutants)] == []


def test_proofs_use_only_claims_that_exist(claims, ids):
    assert {used for claim in claims for used in claim.facts.uses} <= ids


def test_cross_entropy_reference_values():
    loss, gradient = cross_entropy(np.array([2, 0.5, -1]))
    assert_allclose([loss, gradient @ gradient], [0.24131129665715706, 0.0782251465413749039], rtol=1e-13)
    assert_allclose(gradient, [-0.214402965410724142, 0.17529039214003669, 0.039112573270687452], rtol=1e-13)
