"""What becomes of a claim's literals, divisions and calls when it is compiled for ball arithmetic."""

import ast
import builtins
import math
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
from flint import arb, arb_mat

from theory.checker import balls
from theory.checker.balls import ACCOUNT, CONSTANTS, FUNCTIONS, Ball, OnAJump, Unsupported, enclosure
from theory.checker.comparisons import floats
from theory.checker.readings import ROUNDING
from theory.checker.source import helper_call

_LIBRARIES = ("math", "numpy", "scipy")
_PLUMBING = ("builtins", "collections", "fractions", "functools", "_functools", "itertools", "_operator")
_EXACT_ARRAYS = {"zeros", "ones", "empty", "eye", "identity", "arange", "zeros_like", "ones_like", "tri"}
_DISTRIBUTIONS = {"cdf", "sf", "pdf", "pmf", "ppf", "isf", "logcdf", "logsf", "logpdf", "logpmf"}
_PERTURBATIONS = 3


class InBalls(ast.NodeTransformer):
    """Routes everything that could round in floats through the functions in HELPERS."""

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        return helper_call("__literal__", node) if isinstance(node.value, float) else node

    def visit_MatchValue(self, node: ast.MatchValue) -> ast.AST:
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        node.left, node.right = _operand(node.left), _operand(node.right)
        if isinstance(node.op, ast.Pow):
            return helper_call("__power__", node.left, node.right)
        if isinstance(node.op, ast.Div):
            node.left = helper_call("__lift__", node.left)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.op, ast.Div | ast.Pow):
            node.value = helper_call("__lift__", node.value)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        return ast.Call(ast.Name("__call__", ast.Load()), [node.func, *node.args], node.keywords)


def _operand(node: ast.expr) -> ast.expr:
    """Without this, 2 * math.pi would be rounded before it meets a ball."""
    return helper_call("__constant__", node) if isinstance(node, ast.Attribute | ast.Name) else node


def _constant(value: Any) -> Any:
    return _lift(value) if isinstance(value, float) and value in CONSTANTS else value


def entrywise(function: Callable[..., Any], *arguments: Any) -> Any:
    """`function` of numbers, broadcast over arrays of objects."""
    return np.frompyfunc(function, len(arguments), 1)(*arguments)


def written(value: float) -> Ball:
    """A float that a person wrote: the decimal itself, or a rounded constant if it has 15 digits or more."""
    if balls.is_short(value):
        return Ball(arb(value))
    return Ball(arb(repr(value)) if float(f"{value:.14g}") == value else arb(value, 2 * math.ulp(value)))


def _lift(value: Any) -> Any:
    return entrywise(lambda entry: Ball(enclosure(entry)), value)


def _power(base: Any, exponent: Any) -> Any:
    whole = isinstance(base, int) and isinstance(exponent, int) and exponent >= 0
    return base**exponent if whole else _lift(base) ** exponent


def _call(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    name, owner = getattr(function, "__name__", ""), getattr(function, "__self__", None)
    module = getattr(function, "__module__", None) or type(function if owner is None else owner).__module__
    if function is builtins.float and isinstance(args[0], Ball | int | np.integer | np.ndarray):
        return _lift(args[0])
    if function in (builtins.max, builtins.min) and not kwargs:
        values = args if len(args) > 1 else list(args[0])
        if any(isinstance(value, Ball) for value in values):
            return Ball(reduce(getattr(arb, name), map(enclosure, values)))
        return function(values)
    if module.partition(".")[0] not in _LIBRARIES:
        own = "__call__" in getattr(function, "__globals__", ())
        result, account = function(*args, **kwargs), ACCOUNT.get()
        if not (own or module in _PLUMBING or module.startswith("theory.checker")):
            account.foreign = True
            account.estimated |= _has_floats(result)
        return result
    if module.startswith("scipy.stats") and name in _DISTRIBUTIONS:
        return _estimate(function, args, kwargs, whole_arrays=False)
    is_method = owner is not None and owner is not math
    if not is_method and not kwargs and "random" not in module:
        if name in FUNCTIONS and (module == "math" or isinstance(function, np.ufunc)):
            return entrywise(lambda *entries: Ball(FUNCTIONS[name](*map(enclosure, entries))), *args)
        if function is math.fsum:
            return _lift(sum(args[0]))
        if function is np.linalg.det and np.ndim(args[0]) == 2:
            return Ball(arb_mat([[enclosure(entry) for entry in row] for row in args[0]]).det())
    if "linalg" in module and function not in (np.linalg.norm, np.linalg.matrix_power):
        return _estimate(function, args, kwargs, whole_arrays=True)
    try:
        result = function(*args, **kwargs)
    except (TypeError, ValueError, AttributeError):
        if is_method:  # calling it again could change its state, as it would a random generator's
            raise Unsupported from None
        return _estimate(function, args, kwargs, whole_arrays=not isinstance(function, np.ufunc))
    return _enclosed(result, [], not isinstance(function, np.ufunc), exact=name in _EXACT_ARRAYS)


def _has_floats(value: Any) -> bool:
    if isinstance(value, tuple | list):
        return any(map(_has_floats, value))
    return isinstance(value, float | complex) or getattr(value, "dtype", object) not in (object, int, bool)


def _estimate(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any], whole_arrays: bool) -> Any:
    """Run a library routine in floats, and take its error from how it answers to perturbed input."""
    rng = np.random.default_rng(0)
    ACCOUNT.get().estimated = True

    def lowered(value: Any, noise: float) -> Any:
        if callable(value) and not isinstance(value, type):
            raise Unsupported
        if not isinstance(value, Ball | np.ndarray | list | tuple):
            return value
        array = np.asarray(value)
        if array.dtype != object and array.ndim < 2:
            return value
        middle = floats(array)
        radius = np.asarray(entrywise(lambda entry: float(enclosure(entry).rad()), array), dtype=float)
        if not array.ndim and not radius and middle % 1 == 0:  # an order or a count
            return float(middle)
        size = np.abs(middle).max() if whole_arrays else np.abs(middle)
        return (middle + noise * (radius + ROUNDING * size) * rng.uniform(-2, 2, middle.shape))[()]

    def run(noise: float) -> Any:
        keywords = {key: lowered(value, noise) for key, value in kwargs.items()}
        return function(*(lowered(value, noise) for value in args), **keywords)

    return _enclosed(run(0), [run(1) for _ in range(_PERTURBATIONS)], whole_arrays)


def _enclosed(result: Any, others: list[Any], whole_arrays: bool, exact: bool = False) -> Any:
    """Floats in `result` become balls wide enough for rounding and for the `others`."""
    if isinstance(result, tuple):
        parts = [_enclosed(part, [o[i] for o in others], whole_arrays) for i, part in enumerate(result)]
        return getattr(result, "_make", tuple)(parts)
    if not isinstance(result, int | float | complex | np.generic | np.ndarray):
        return result
    array = np.asarray(result)
    if array.dtype.kind not in "fc":
        if array.dtype.kind in "iub" and not all(np.array_equal(other, array) for other in others):
            raise OnAJump
        return result
    if array.dtype != float:
        raise Unsupported
    if exact and np.all(np.nan_to_num(array) % 1 == 0):
        return _lift(array)
    size = np.abs(array).max(initial=0) if whole_arrays else np.abs(array)
    radius = ROUNDING * size + 2 * sum(np.abs(other - array) for other in others) + 5e-324
    if not np.isfinite(radius).all():
        raise Unsupported
    return entrywise(balls.estimated, array, radius)


HELPERS = {
    "__literal__": written,
    "__constant__": _constant,
    "__lift__": _lift,
    "__power__": _power,
    "__call__": _call,
}
