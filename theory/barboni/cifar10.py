"""Appendix A.2: what the paper reports of its CIFAR-10 experiment. Reduced runs are no evidence for it."""

from functools import partial

from sims.experiments.images.settings import MODELS, Cifar10
from theory import Conclusions, at_least, claim, mean_of
from theory.barboni.image_runs import CLEAR, ROUNDING, accuracies, best, lacking, within

COMMAND = "--preset figure3 --device cuda"

finding = partial(
    claim,
    place="Appendix A.2, Figure 3",
    kind="experiment",
    expected="inconclusive",
    why="A full run needs a GPU, and only reduced ones are stored. `paper-checks reproduce cifar10"
    f" {COMMAND} --runs 3 --out figures/data` would settle it.",
)


def curves(*depths: int) -> list[Cifar10]:
    return [Cifar10(model=model, layers=D) for model in MODELS for D in depths]


@finding("barboni.cifar10.accuracy")
def accuracy() -> Conclusions:
    """On CIFAR-10, both RKHS and SHL residuals reach up to 88% test accuracy.

    For each kind, the better of the means at $D = 10$ and $D = 20$ after 300 epochs rounds to 88% or more.
    """
    return lacking(COMMAND, *curves(10, 20)) or [
        at_least(best(Cifar10(model=model, layers=D) for D in (10, 20)), 0.88 - ROUNDING, name=model)
        for model in MODELS
    ]


@finding("barboni.cifar10.one_layer")
def one_layer() -> Conclusions:
    """With one layer in the third block, RKHS residuals reach 82% and SHL residuals 84%.

    Each mean after 300 epochs rounds to the printed figure or more.
    """
    if missing := lacking(COMMAND, *curves(1)):
        return missing
    rkhs, shl = accuracies(*curves(1))
    return at_least(mean_of(rkhs), 0.82 - ROUNDING, name="rkhs"), at_least(
        mean_of(shl), 0.84 - ROUNDING, name="shl"
    )


@finding("barboni.cifar10.depth", source="reconstructed")
def depth() -> Conclusions:
    """On CIFAR-10, 10 layers are clearly better than 1, and 20 are like 10.

    For both kinds of residual, the first gain in accuracy is one point or more, and the second is within
    one point of zero. The paper gives no numbers for this, so the thresholds are ours.
    """
    if missing := lacking(COMMAND, *curves(1, 10, 20)):
        return missing
    conclusions = []
    for model in MODELS:
        one, ten, twenty = accuracies(*(Cifar10(model=model, layers=D) for D in (1, 10, 20)))
        conclusions.append(at_least(mean_of(ten - one), CLEAR, name=f"{model}, 10 against 1"))
        conclusions += within(mean_of(twenty - ten), 0, CLEAR, f"{model}, 20 against 10")
    return conclusions
