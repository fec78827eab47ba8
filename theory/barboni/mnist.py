"""Appendix A.1: what the paper reports of its MNIST experiment, judged on the last epoch of stored runs.

The text names no depth for its figures, and Figure 1 shows three. So a figure holds if one depth gives it,
and is refuted only if all three exclude it.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from sims.experiments.images.presets import PRETRAINING_EPOCHS
from sims.experiments.images.settings import MODELS, Mnist
from theory import Conclusions, Mutant, at_least, at_most, claim, mean_of, note
from theory.barboni.image_runs import (
    CLEAR,
    CLEAR_LOSS_RATIO,
    GAP_SHARE,
    ROUNDING,
    accuracies,
    best,
    extreme,
    finished,
    lacking,
)

DEPTHS = (5, 10, 20)

TOO_FEW = "With three runs of a curve at most, where the paper averages 20, the intervals are too wide."

finding = partial(claim, kind="experiment", expected="inconclusive", why=TOO_FEW)


def curves(depths: Sequence[int], pretrain: int, models: Sequence[str] = ("rkhs",)) -> list[Mnist]:
    return [Mnist(model=model, layers=L, pretrain=pretrain) for L in depths for model in models]


def drop_of(printed: float, depths: Sequence[int], pretrain: int) -> Conclusions:
    """The range over `depths` of SHL's lead in accuracy meets what the `printed` drop stands for."""
    if missing := lacking("--preset figure1", *curves(depths, pretrain, MODELS)):
        return missing
    pairs = [accuracies(*curves([L], pretrain, ("shl", "rkhs"))) for L in depths]
    drops = [mean_of(shl - rkhs) for shl, rkhs in pairs]
    note(**{f"drop at L = {L}": f"{drop.value:.2%}" for L, drop in zip(depths, drops, strict=True)})
    return (
        at_least(extreme(max, drops), printed * (1 - GAP_SHARE), name="as large as printed"),
        at_most(extreme(min, drops), printed * (1 + GAP_SHARE), name="no larger"),
    )


@finding(
    "barboni.mnist.scratch",
    place="Appendix A.1, Figure 1a",
    mutants=[Mutant("99% at L = 5", {"0.98": "0.99", "DEPTHS": "[5]"})],
)
def scratch() -> Conclusions:
    r"""Without pretraining $A$ and $B$, RKHS residuals reach up to 98% test accuracy on MNIST.

    The best of the means at $L = 5, 10, 20$ after 40 epochs rounds to 98% or more.
    """
    rkhs = curves(DEPTHS, 0)
    return lacking("--preset figure1", *rkhs) or at_least(best(rkhs), 0.98 - ROUNDING)


@finding(
    "barboni.mnist.pretrained",
    place="Appendix A.1, Figure 1b",
    source="reconstructed",
    why="No depth's mean reaches 99%, but L = 10 and 20 have one run each, which excludes nothing.",
    mutants=[Mutant("99.5% at L = 5", {"0.99": "0.995", "DEPTHS": "[5]"})],
)
def pretrained() -> Conclusions:
    r"""With $A$ and $B$ pretrained, RKHS residuals reach more than 99% test accuracy on MNIST.

    The best of the means at $L = 5, 10, 20$ after 40 epochs is 99% or more. The appendix does not say how
    far $A$ and $B$ were pretrained, so that recipe is ours.
    """
    rkhs = curves(DEPTHS, PRETRAINING_EPOCHS)
    return lacking("--preset figure1", *rkhs) or at_least(best(rkhs), 0.99)


@finding(
    "barboni.mnist.pretrained.improves",
    place="Appendix A.1, Figure 1b",
    source="reconstructed",
    mutants=[
        Mutant("by two points at L = 5", {"gains), 0)": "gains), 0.02)", "DEPTHS": "[5]"}, survives=TOO_FEW)
    ],
)
def improves() -> Conclusions:
    r"""With $A$ and $B$ pretrained, training the RKHS flow still improves on the starting accuracy.

    At one of $L = 5, 10, 20$, the mean gain from epoch 0 to epoch 40 is positive.
    """
    rkhs = curves(DEPTHS, PRETRAINING_EPOCHS)
    if missing := lacking("--preset figure1", *rkhs):
        return missing
    repeated = [finished(curve)[0] for curve in rkhs]
    gains = [mean_of([run.test_accuracy[-1] - run.test_accuracy[0] for run in runs]) for runs in repeated]
    note(start=f"{np.mean([run.test_accuracy[0] for run in repeated[0]]):.2%}")
    return at_least(extreme(max, gains), 0)


@finding(
    "barboni.mnist.scratch.gap",
    place="Appendix A.1, Figure 1a",
    mutants=[Mutant("4% at L = 5", {"0.01": "0.04", "DEPTHS": "[5]"})],
)
def scratch_gap() -> Conclusions:
    r"""Without pretraining, RKHS residuals are 1% less accurate on MNIST than SHL residuals.

    Runs of the two models are paired by their $A$, $B$ and order of images. The mean drops at
    $L = 5, 10, 20$ are not all below 0.5 points, and not all above 1.5.
    """
    return drop_of(0.01, DEPTHS, 0)


@claim(
    "barboni.mnist.pretrained.gap",
    kind="experiment",
    place="Appendix A.1, Figure 1b",
    source="reconstructed",
    mutants=[Mutant("2% at L = 5", {"0.005": "0.02", "DEPTHS": "[5]"})],
)
def pretrained_gap() -> Conclusions:
    r"""With pretraining, RKHS residuals are 0.5% less accurate on MNIST than SHL residuals.

    Runs of the two models are paired by their $A$, $B$ and order of images. The mean drops at
    $L = 5, 10, 20$ are not all below 0.25 points, and not all above 0.75.
    """
    return drop_of(0.005, DEPTHS, PRETRAINING_EPOCHS)


def four_channels_behind(channels: int) -> Conclusions:
    four, wider = Mnist(layers=20, channels=4), Mnist(layers=20, channels=channels)
    if missing := lacking("--preset figure2", four, wider):
        return missing
    pairs = list(zip(*finished(four, wider), strict=True))
    log_ratio = mean_of([np.log(narrow.train_loss[-1] / wide.train_loss[-1]) for narrow, wide in pairs])
    drop = mean_of([wide.test_accuracy[-1] - narrow.test_accuracy[-1] for narrow, wide in pairs])
    return (
        at_least(log_ratio, np.log(CLEAR_LOSS_RATIO), name="logarithm of the ratio of risks"),
        at_least(drop, CLEAR, name="drop in accuracy"),
    )


@finding(
    "barboni.mnist.channels.8",
    place="Appendix A.1, Figure 2",
    source="reconstructed",
    mutants=[Mutant("the two swapped", {"finished(four, wider)": "finished(wider, four)"}, survives=TOO_FEW)],
)
def channels_8() -> Conclusions:
    r"""With 4 channels the empirical risk converges clearly less than with 8, and accuracy is poorer.

    RKHS residuals, $L = 20$, no pretraining. The last epoch's training loss is 1.5 times as high or more
    (a geometric mean over runs), and the test accuracy is one point lower or more. The thresholds are ours.
    """
    return four_channels_behind(8)


@finding(
    "barboni.mnist.channels.32",
    place="Appendix A.1, Figure 2",
    source="reconstructed",
    mutants=[Mutant("the two swapped", {"finished(four, wider)": "finished(wider, four)"})],
)
def channels_32() -> Conclusions:
    r"""With 4 channels the empirical risk converges clearly less than with 32, and accuracy is poorer.

    RKHS residuals, $L = 20$, no pretraining. The last epoch's training loss is 1.5 times as high or more
    (a geometric mean over runs), and the test accuracy is one point lower or more. The thresholds are ours.
    """
    return four_channels_behind(32)
