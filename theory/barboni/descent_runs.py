"""The conclusions of Theorem 1, Eq. 10, along a run of gradient descent."""

import numpy as np

from sims.flows import Descent
from sims.flows.descent import Curves
from theory import Conclusions, at_least, at_most, note

EXACT = Curves(np.zeros(1), np.zeros(1))


def eq10(run: Curves, rate: float, R: float, errors: Curves = EXACT) -> Conclusions:
    """L_k <= (1 - rate)^k L_0 at every step k, and no iterate is farther than R from the first.

    The first is compared as a mean decrease per step. Compared as losses, it would look tightest where
    the step is smallest and nothing happens.
    """
    losses, error, k = run.losses, errors.losses, np.arange(len(run.losses))
    note(step=k, loss=losses, guaranteed=(1 - rate) ** k * losses[0], distance=run.distances, radius=R)
    low, factor, high = (
        (np.maximum(losses + side * error, 0)[1:] / (losses - side * error)[0]) ** (1 / k[1:])
        for side in (-1, 0, 1)
    )
    return (
        at_least(1 - factor, rate, error=high - low, name="decrease of the loss per step"),
        at_most(run.distances.max(), R, error=errors.distances.max(), name="radius"),
    )


def obeys_eq10(run: Descent, rate: float, R: float) -> Conclusions:
    """Eq. 10 for descent on a flow, within the solver's error."""
    note(eta=run.step_size)
    return eq10(Curves(run.losses, run.distances), rate, R, run.error)
