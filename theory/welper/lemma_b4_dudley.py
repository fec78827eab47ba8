"""The entropy integral in the proof of Lemma B.4."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from sims.support.arrays import Floats
from theory import Conclusion, Conclusions, Integer, Mutant, Real, at_most, claim, equal, note

BALLS: dict[str, Any] = {"h": Real(1e-4, 1, log=True), "R": Integer(1, 10**8, log=True)}


def integral(f: Callable[[Floats], Floats], h: float) -> Any:
    """∫ f over (0, h), by the trapezoidal rule in u for ε = h / (1 + e^u), from u = -40 to 80."""
    growth = np.exp(np.arange(-160, 321) / 4)
    return np.sum(f(h / (1 + growth)) * h * growth / (1 + growth) ** 2) / 4


def majorant_is(value: float, h: float, R: int) -> Conclusion:
    majorant = integral(lambda epsilon: np.sqrt(R * 3 * h / epsilon), h)
    ends_left_out = 6 * math.exp(-40) * h * math.sqrt(R)
    return equal(majorant, value, error=ends_left_out, name="the majorant")


@claim(
    "welper.lemmaB4.dudley",
    place="Proof of Lemma B.4",
    expected="refuted",
    grade="proof step",
    why="The antiderivative of ε^(-1/2) is 2√ε, so the factor 1/2 should be 2. The printed value is even "
    "below the entropy integral that it bounds. The proof discards the constant at once.",
    slips=["The bound (3h/ε)^R on the covering number is for ε ≤ h, not for every ε ≥ 0."],
    evaluations=20,
    **BALLS,
)
def dudley(h: float, R: int) -> Conclusions:
    r"""The majorant $R^{1/2} \int_0^h \sqrt{3h/\epsilon} \, d\epsilon$ is $\frac12 (3hR)^{1/2} h^{1/2}$."""
    return majorant_is(math.sqrt(3 * h * R) * math.sqrt(h) / 2, h, R)


@claim(
    "welper.lemmaB4.dudley.corrected",
    place="Proof of Lemma B.4",
    evaluations=100,
    mutants=[
        Mutant("the printed value", {"2 * math.sqrt(3 * h * R)": "0.5 * math.sqrt(3 * h * R)"}),
        Mutant("the printed value as a bound", {"entropy, bound": "entropy, bound / 4"}),
    ],
    **BALLS,
)
def dudley_corrected(h: float, R: int) -> Conclusions:
    r"""The majorant is $2 (3hR)^{1/2} h^{1/2}$, and it bounds the entropy integral.

    That integral, $\int_0^h \sqrt{R \log(3h/\epsilon)} \, d\epsilon$, is $1.4157 h \sqrt R$, so the order
    $m h$ that the proof needs is right.
    """
    entropy = integral(lambda epsilon: np.sqrt(R * np.log(3 * h / epsilon)), h)
    bound = 2 * math.sqrt(3 * h * R) * math.sqrt(h)
    note(entropy_integral=entropy / (h * math.sqrt(R)))
    return majorant_is(bound, h, R), at_most(entropy, bound, name="the entropy integral")
