"""The power with which a quantity grows along a sweep, and how sure a finite sweep can be of it.

The model is log y = a + p·u + c·g(u), where u is the logarithm of the swept variable, counted toward the
limit. The correction g is a lower-order power, a logarithmic factor, or growth beyond any power. A sweep
cannot tell similar corrections apart, so the interval for p covers all that fit the data.
"""

import math
from dataclasses import dataclass

import numpy as np
import scipy

from sims.support.arrays import Floats

# Corrections e^(-decay·u/span). The usual one is a relative order of 1/2 over three decades.
_DECAYS = np.geomspace(0.6, 40, 61)
_USUAL = int(np.abs(_DECAYS - 3.45).argmin())
_CURVATURE_LEVEL = 0.01
_SECOND_ORDER = 0.06  # the share of a correction's effect on the slope that one term may get wrong


@dataclass(frozen=True)
class Slopes:
    """Estimates of a slope, one for each model, with their standard errors."""

    value: Floats
    error: Floats

    def limits(self, quantile: float) -> tuple[float, float]:
        reach = quantile * self.error
        return float((self.value - reach).min()), float((self.value + reach).max())


@dataclass(frozen=True)
class Growth:
    """y grows like e^(power·u)."""

    power: float
    possible: Slopes
    """Every limiting slope that the sweep leaves open."""
    final: Slopes
    """The local slope at the end of the sweep, and its limit under the most usual correction that fits."""
    freedom: float

    def interval(self) -> tuple[float, float]:
        """The 95% interval for the power."""
        return self.possible.limits(self.quantile(0.025))

    def chance_of_at_most(self, power: float) -> float:
        """The p-value of the hypothesis that the true power is no greater."""
        distances = (power - self.possible.value) / np.maximum(self.possible.error, 1e-300)
        return float(scipy.special.stdtr(self.freedom, distances.max()))

    def quantile(self, tail: float) -> float:
        return float(-scipy.special.stdtrit(self.freedom, tail))


def fit_growth(u: Floats, log_y: Floats, variance: float = 0.0, freedom: int = 0) -> Growth:
    """Fit five or more points, `u` increasing.

    If replicates have measured the noise of a point, pass its `variance` and its degrees of `freedom`.
    """
    offsets = np.geomspace(max(u[0] - 2, 0.5), max(u[0], 0) + 3, 61)  # of log(Cx), for C from 1/7 to 20
    u = u - u[0]
    span, centred = u[-1], u - u.mean()
    rates = np.concatenate([-_DECAYS, _DECAYS[:40]]) / span
    shapes = np.concatenate([np.exp(np.outer(rates, u)), np.log(offsets[:, None] + u)])
    end_slopes = np.concatenate([rates * shapes[: len(rates), -1], 1 / (offsets + span)])
    decaying = np.arange(len(shapes)) < len(_DECAYS)
    runaway = ~decaying & (np.arange(len(shapes)) < len(rates))

    # Least squares for all corrections at once: take the straight line out of the data and of each shape.
    line, tilts = centred @ log_y / (centred @ centred), shapes @ centred / (centred @ centred)
    rest = log_y - log_y.mean() - line * centred
    bends = shapes - shapes.mean(axis=1, keepdims=True) - np.outer(tilts, centred)
    norms = np.sum(bends**2, axis=1)
    amounts = bends @ rest / norms
    misfits = np.sum((rest - amounts[:, None] * bends) ** 2, axis=1)
    tame, spare = float(misfits[~runaway].min()), max(len(u) - 4, 1)
    if misfits[runaway].min() > tame / 4 or _is_noise(tame, spare, variance, freedom):
        misfits[runaway] = np.inf  # it would fit any stray last point
    best = int(misfits.argmin())
    noise, dof = _noise(float(misfits[best]), spare, variance, freedom)

    def slopes(weights: Floats, models: Floats | list[int]) -> Slopes:
        """The slope of the line plus `weights` times the amount of each correction."""
        errors = np.sqrt(noise * (1 / (centred @ centred) + weights**2 / norms))
        return Slopes((line + weights * amounts)[models], errors[models])

    if scipy.special.fdtrc(1, dof, max(rest @ rest - misfits[best], 0) / noise) > _CURVATURE_LEVEL:
        noise, dof = _noise(float(misfits[_USUAL]), len(u) - 3, variance, freedom)
        straight = slopes(np.zeros(len(shapes)), [best])
        return Growth(float(line), _joined(straight, slopes(-tilts, [_USUAL])), straight, dof)

    fitting = np.flatnonzero(misfits <= misfits[best] + scipy.special.stdtrit(dof, 0.975) ** 2 * noise)
    ends = end_slopes - tilts
    if runaway[best]:
        final = slopes(ends, [best])
        away = Slopes(np.array([math.copysign(math.inf, amounts[best])]), np.zeros(1))
        return Growth(float(final.value[0]), _joined(final, away), final, dof)
    fitting = fitting[~runaway[fitting]]
    usual = int(fitting[np.abs(fitting - _USUAL).argmin()])
    # Of corrections that fit equally well, keep the decays no slower than usual and the real logarithms.
    natural = np.where(decaying[fitting], fitting >= min(usual, _USUAL), np.abs(amounts[fitting]) >= 0.5)
    fitting = fitting[natural | (fitting == usual)]
    # A slope that is still moving may go on for as far again as the correction predicts.
    onward = slopes(-tilts - end_slopes, fitting[decaying[fitting]])
    second_order = (
        slopes(-tilts * (1 + _SECOND_ORDER), fitting),
        slopes(-tilts * (1 - _SECOND_ORDER), fitting),
    )
    possible = _joined(*second_order, slopes(ends, fitting), onward)
    final = _joined(slopes(ends, [usual]), slopes(-tilts, [usual]))
    return Growth(float(final.value[1]), possible, final, dof)


def _noise(misfit: float, dof: int, variance: float, freedom: int) -> tuple[float, float]:
    """The variance of a point: pooled with the replicates' unless the fit is worse than they explain."""
    if _is_noise(misfit, dof, variance, freedom):
        misfit, dof = misfit + variance * freedom, dof + freedom
    return max(misfit / dof, 1e-20), dof


def _is_noise(misfit: float, dof: int, variance: float, freedom: int) -> bool:
    if not (freedom and variance):
        return False
    return bool(scipy.special.fdtrc(dof, freedom, misfit / dof / variance) > _CURVATURE_LEVEL)


def _joined(*parts: Slopes) -> Slopes:
    return Slopes(np.concatenate([p.value for p in parts]), np.concatenate([p.error for p in parts]))
