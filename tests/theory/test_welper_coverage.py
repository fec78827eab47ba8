"""Every theorem, lemma and load-bearing equation of the Welper paper has a claim."""

import pytest

from theory.checker.loading import load

NUMBERED = {
    "theorem": ["2_2", "2_3", "A1"],
    "lemma": ["A2", "B1", "B2", "B3", "B4", "C1", "C2", "C3", "C4", "C5", "D1", "D2", "D3", "D4", "D5"],
    "eq": [2, 5, 8, 10, 11, 12, 15, 16, 17, 18, 19, 24, 26, 28, 29, 37],
}
PASSAGES = {
    "section2_4": [
        "dirac",
        "flat_heat",
        "gaussian_mass",
        "gaussian_transform",
        "laplace_transform",
        "flat_bounds",
        "flat_norms",
    ],
    "section2_5": ["mean_value", "dual_norm"],
    "theoremA1": ["interpolation", "thresholds", "decay", "sum", "radius", "eq31"],
    "lemmaB4": ["dudley"],
    "eq18": ["heat_samples"],
}
RESULTS = [
    *(f"{kind}{number}" for kind, numbers in NUMBERED.items() for number in numbers),
    *(f"{section}.{part}" for section, parts in PASSAGES.items() for part in parts),
    "remark",
]


@pytest.fixture(scope="module")
def facts():
    return {claim.id: claim.facts for claim in load(["welper"])}


@pytest.mark.parametrize("result", RESULTS)
def test_a_result_has_a_claim(result, facts):
    assert f"welper.{result}" in facts


def test_every_erratum_has_a_correction(facts):
    assert [name for name, each in facts.items() if each.grade and f"{name}.corrected" not in facts] == []
