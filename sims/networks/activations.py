"""Activation functions with their derivatives: by name, or the user's own."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
import scipy

from sims.sphere import inputs
from sims.support.arrays import Floats
from sims.support.errors import InputError

Elementwise: TypeAlias = Callable[[Floats], Floats]


class Activation(NamedTuple):
    """σ and σ', which act on each entry of a NumPy array."""

    value: Elementwise
    derivative: Elementwise


ActivationLike: TypeAlias = str | Activation | Elementwise


def normal_density(x: Floats) -> Floats:
    """The standard normal density."""
    return np.exp(-x * x / 2) / math.sqrt(2 * math.pi)


def _silu_derivative(x: Floats) -> Floats:
    gate = scipy.special.expit(x)
    return gate * (1 + x * (1 - gate))


def _saturation(x: Floats) -> Floats:
    square = np.maximum(x, 0) ** 2
    return square / (1 + square)


def _quintic_derivative(x: Floats) -> Floats:
    r = _saturation(x)
    return r * r * (15 - 12 * r)


ACTIVATIONS = {
    "relu": Activation(lambda x: np.maximum(x, 0), lambda x: (x > 0).astype(float)),
    "erf": Activation(lambda x: scipy.special.erf(x), lambda x: 2 / math.sqrt(math.pi) * np.exp(-x * x)),
    "tanh": Activation(np.tanh, lambda x: 1 - np.tanh(x) ** 2),
    "gelu": Activation(
        lambda x: x * scipy.special.ndtr(x), lambda x: scipy.special.ndtr(x) + x * normal_density(x)
    ),
    "silu": Activation(lambda x: x * scipy.special.expit(x), _silu_derivative),
    "sin": Activation(np.sin, np.cos),
    "identity": Activation(np.positive, np.ones_like),
    "quintic": Activation(lambda x: 3 * x * _saturation(x) ** 2, _quintic_derivative),
}
"""None is rescaled. "quintic" is 3 max(x, 0)^5 / (1 + x^2)^2, whose fifth derivative jumps at 0."""

_PROBES = np.array([[-2.3, -0.71, -0.13], [0.17, 0.83, 1.9]])


def as_activation(activation: ActivationLike) -> Activation:
    """Look up a name, or check the user's `Activation(value, derivative)`.

    A bare function is differentiated by central differences, to about ten digits where it is smooth.
    """
    if isinstance(activation, str) and activation.lower() in ACTIVATIONS:
        return ACTIVATIONS[activation.lower()]
    if isinstance(activation, Activation):
        return activation if activation in ACTIVATIONS.values() else _checked(activation)
    if callable(activation):
        return _checked(Activation(activation, _central_difference(activation)))
    raise InputError(
        f"Expected one of {', '.join(ACTIVATIONS)}, a function or an Activation, got {activation!r}."
    )


def _central_difference(function: Elementwise, step: float = 2.0**-17) -> Elementwise:
    return lambda x: (function(x + step) - function(x - step)) / (2 * step)


def _checked(activation: Activation) -> Activation:
    remedy = "An activation must act on each entry of a NumPy array, as np.tanh does."
    try:
        value, derivative = (inputs.finite("An activation's values", part(_PROBES)) for part in activation)
    except (TypeError, ValueError) as error:
        raise InputError(f"{remedy} This one failed: {error}") from error
    if not value.shape == derivative.shape == _PROBES.shape:
        raise InputError(f"{remedy} It took shape {_PROBES.shape} to {value.shape} and {derivative.shape}.")
    slope = _central_difference(activation.value)(_PROBES)
    worst = np.abs(derivative - slope).argmax()
    if not np.allclose(derivative, slope, rtol=1e-4, atol=1e-6 * np.abs(value).max()):
        raise InputError(
            f"At x = {_PROBES.flat[worst]:g} the activation has slope {slope.flat[worst]:.6g}, but its "
            f"derivative gives {derivative.flat[worst]:.6g}. Correct it, or pass the function alone."
        )
    return activation
