"""Real numbers with rigorous error bounds that refuse to be used as floats.

A bare `arb` would certify falsely: `math.cos` drops it to a float, a rounded constant counts as exact, and an
undecided comparison is False. A Ball raises in the first and last case and keeps account of the second.
"""

import math
import operator
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, fmpq

from theory.checker.readings import ROUNDING

_MOST_OPERATIONS = 60_000


class Undecided(BaseException):
    """The balls overlap, so the claim's control flow is not known."""


class OnAJump(Undecided):
    """A ball holds an integer at which a floor, a rank or a count jumps. Floats cannot tell either."""


class Unsupported(BaseException):
    """The claim cannot run in balls."""


@dataclass
class Account:
    """One evaluation in balls."""

    operations: int = 0
    estimated: bool = False
    """Whether a float computed elsewhere took part, with an error that is assumed and not proved."""
    foreign: bool = False
    """Whether code ran that is neither the claim's own nor a numerical library's."""


ACCOUNT: ContextVar[Account] = ContextVar("account")


def estimated(value: float, radius: float) -> "Ball":
    ACCOUNT.get().estimated = True
    return Ball(arb(value, radius) if math.isfinite(value) else arb(value))


def enclosure(value: Any) -> arb:
    """A ball around any real number. A float is exact only if it is as short as 0.5 or 3.0."""
    if isinstance(value, Ball):
        return value.enclosure
    if isinstance(value, int | np.integer | np.bool_):
        return arb(int(value))
    if isinstance(value, Fraction):
        return arb(fmpq(value.numerator, value.denominator))
    if not isinstance(value, float):
        raise TypeError(f"no ball for {type(value).__name__}")
    value = float(value)
    if value in CONSTANTS:
        return CONSTANTS[value]()
    return arb(value) if is_short(value) else estimated(value, ROUNDING * abs(value)).enclosure


def is_short(value: float) -> bool:
    """Few bits alone are not enough: cancellation leaves few too."""
    few_bits = (math.frexp(value)[0] * 2**24).is_integer()
    return not math.isfinite(value) or (few_bits and (value % 1 * 1024).is_integer())


CONSTANTS: dict[float, Callable[[], arb]] = {
    math.pi: arb.pi,
    math.e: arb.const_e,
    math.tau: lambda: 2 * arb.pi(),
    float(np.euler_gamma): arb.const_euler,
}


def power(base: arb, exponent: arb) -> arb:
    """Unlike arb's own, this is finite for a base that contains zero and a positive exponent."""
    if not base.contains(0) or base.is_zero() or not exponent > 0:
        return base**exponent
    reach = base.abs_upper() ** exponent
    return reach.union(-reach if exponent.is_integer() else arb(0))


def _binary(operation: Callable[[arb, arb], Any], reflected: bool = False) -> Callable[["Ball", Any], Any]:
    def method(self: "Ball", other: Any) -> Any:
        try:
            pair = self.enclosure, enclosure(other)
        except TypeError:
            return NotImplemented
        result = operation(*(pair[::-1] if reflected else pair))
        return Ball(result) if isinstance(result, arb) else result

    return method


def _decided(relation: Callable[[arb, arb], bool], opposite: Callable[[arb, arb], bool]) -> Any:
    def decide(left: arb, right: arb) -> bool:
        if relation(left, right) == opposite(left, right):
            raise Undecided
        return relation(left, right)

    return _binary(decide)


def _floor_divide(left: arb, right: arb) -> arb:
    return (left / right).floor()


def _remainder(left: arb, right: arb) -> arb:
    return left - right * _floor_divide(left, right)


FUNCTIONS: dict[str, Callable[..., arb]] = {
    **{name: getattr(arb, name) for name in ("exp", "expm1", "log1p", "sin", "cos", "tan", "sinh", "cosh")},
    **{name: getattr(arb, name) for name in ("tanh", "erf", "erfc", "gamma", "lgamma", "digamma")},
    **{
        prefix + name: getattr(arb, "a" + name)
        for prefix in ("a", "arc")
        for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")
    },
    "sqrt": lambda x: power(x, arb(0.5)) if x.contains(0) else x.sqrt(),
    "log": lambda x, base=None: x.log() if base is None else x.log() / base.log(),
    "log2": lambda x: x.log_base(2),
    "log10": lambda x: x.log_base(10),
    "hypot": lambda *xs: power(sum(x * x for x in xs), arb(0.5)),
    "gammaln": lambda x: abs(x.gamma()).log(),
    "logaddexp": lambda x, y: (x.exp() + y.exp()).log(),
    "fabs": abs,
    "pow": power,
    "power": power,
    "maximum": arb.max,
    "minimum": arb.min,
    "reciprocal": lambda x: 1 / x,
    "divide": operator.truediv,
}
"""By their names in math, NumPy and scipy.special."""


class Ball:
    """NumPy treats it as an object, and finds the methods that its ufuncs need by their names."""

    __slots__ = ("enclosure",)

    def __init__(self, value: arb) -> None:
        self.enclosure = value
        account = ACCOUNT.get()
        account.operations += 1
        if account.operations > _MOST_OPERATIONS:
            raise Unsupported

    @property
    def midpoint(self) -> float:
        return float(self.enclosure.mid())

    __add__ = __radd__ = _binary(operator.add)
    __mul__ = __rmul__ = _binary(operator.mul)
    __sub__, __rsub__ = _binary(operator.sub), _binary(operator.sub, True)
    __truediv__, __rtruediv__ = _binary(operator.truediv), _binary(operator.truediv, True)
    __floordiv__, __rfloordiv__ = _binary(_floor_divide), _binary(_floor_divide, True)
    __mod__, __rmod__ = _binary(_remainder), _binary(_remainder, True)
    __pow__, __rpow__ = _binary(power), _binary(power, True)
    __lt__, __le__ = _decided(operator.lt, operator.ge), _decided(operator.le, operator.gt)
    __gt__, __ge__ = _decided(operator.gt, operator.le), _decided(operator.ge, operator.lt)
    __eq__, __ne__ = _decided(operator.eq, operator.ne), _decided(operator.ne, operator.eq)

    def __neg__(self) -> "Ball":
        return Ball(-self.enclosure)

    def __abs__(self) -> "Ball":
        return Ball(abs(self.enclosure))

    def __pos__(self) -> "Ball":
        return self

    conjugate = item = __pos__
    real = property(__pos__)

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __floor__(self) -> int:
        whole = self.enclosure.floor().unique_fmpz()
        if whole is None:
            raise OnAJump
        return int(whole)

    def __ceil__(self) -> int:
        return -math.floor(-self)

    def rint(self) -> int:
        whole = math.floor(above := self + 0.5)
        return whole - whole % 2 if above.enclosure.is_integer() else whole  # a tie goes to the even one

    __round__ = rint

    def __int__(self) -> int:
        return math.floor(self) if self >= 0 else math.ceil(self)

    def __float__(self) -> float:
        raise TypeError("a ball is not a float")

    def __format__(self, specification: str) -> str:
        return format(self.midpoint, specification)

    def __getattr__(self, name: str) -> Callable[..., "Ball"]:
        if name not in FUNCTIONS:
            raise AttributeError(name)
        return lambda *others: Ball(FUNCTIONS[name](self.enclosure, *map(enclosure, others)))
