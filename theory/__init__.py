"""What the papers say, and how a statement is judged. These names are the vocabulary of a claim."""

from pkgutil import extend_path

from theory.checker.claims import Claim, Mutant, claim
from theory.checker.comparisons import at_least, at_most, equal, loewner_at_most
from theory.checker.estimates import Estimate, mean_of, probability
from theory.checker.hypotheses import assume, note
from theory.checker.judge import judge
from theory.checker.limits import for_some, untestable
from theory.checker.loading import load
from theory.checker.rates import big_o, big_omega, big_theta, least_size, suffices
from theory.checker.readings import Conclusion, Conclusions
from theory.checker.results import Result
from theory.checker.spaces import Array, Choice, Integer, Real, Seed, Sweep

# Another project's folder of this name, without an __init__.py, would otherwise be hidden by this package.
__path__ = extend_path(__path__, __name__)

__all__ = [
    "Array",
    "Choice",
    "Claim",
    "Conclusion",
    "Conclusions",
    "Estimate",
    "Integer",
    "Mutant",
    "Real",
    "Result",
    "Seed",
    "Sweep",
    "assume",
    "at_least",
    "at_most",
    "big_o",
    "big_omega",
    "big_theta",
    "claim",
    "equal",
    "for_some",
    "judge",
    "least_size",
    "load",
    "loewner_at_most",
    "mean_of",
    "note",
    "probability",
    "suffices",
    "untestable",
]
