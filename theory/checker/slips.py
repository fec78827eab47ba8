"""Slips that Python lets pass and that would decide a verdict.

Looking for them is slow, so it is done at the cases that are reported, on the claim compiled once more.
"""

import ast
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from sims.support.errors import InputError
from theory.checker.readings import Conclusion
from theory.checker.source import helper_call

_OPERATORS = {ast.Add: "add", ast.Mult: "mul", ast.Pow: "pow", ast.MatMult: "matmul"}
_CONCLUSIONS = {
    "at_most",
    "at_least",
    "equal",
    "loewner_at_most",
    "big_o",
    "big_omega",
    "big_theta",
    "suffices",
}
_ROUTINES = {"sum", "cumsum", "prod", "cumprod", "dot", "power", "square"}


class Slip(InputError):
    """The claim does not compute what its text suggests."""


class Watched(ast.NodeTransformer):
    """Routes whatever can slip through the functions in HELPERS."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        self.generic_visit(node)
        match node.value:
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)) if name in _CONCLUSIONS:
                node.value = ast.copy_location(helper_call("__unused__", node.value), node)
        return node

    def visit_MatchValue(self, node: ast.MatchValue) -> ast.AST:
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        name = _OPERATORS.get(type(node.op))
        return _operation(name, node.left, node.right) if name else node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        self.generic_visit(node)
        name = _OPERATORS.get(type(node.op))
        if not (name and isinstance(node.target, ast.Name)):
            return node
        value = _operation(f"i{name}", ast.Name(node.target.id, ast.Load()), node.value)
        return ast.copy_location(ast.Assign([node.target], value), node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.Call(func=ast.Attribute(attr="all" | "any"), args=[ast.GeneratorExp()]):
                node.args.insert(0, node.func)
                node.func = ast.Name("__truth__", ast.Load())
            case ast.Call(func=ast.Attribute(attr=name) | ast.Name(id=name)) if name in _ROUTINES:
                node.args.insert(0, node.func)
                node.func = ast.Name("__in_range__", ast.Load())
        return node


def _operation(name: str, left: ast.expr, right: ast.expr) -> ast.expr:
    function = ast.Attribute(ast.Name("__operator__", ast.Load()), name, ast.Load())
    return ast.copy_location(helper_call("__in_range__", function, left, right), right)


def _unused(value: Any) -> None:
    if isinstance(value, Conclusion):
        raise Slip("this comparison is neither returned nor assumed, so it would not be checked")


def _truth(function: Any, values: Any) -> Any:
    if function in (np.all, np.any):
        raise Slip(f"np.{function.__name__} of a generator is always true: use the built-in, or a list")
    return function(values)


def _in_range(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Call `function`, and refuse the answer if NumPy's integers wrap around in it."""
    owner = getattr(function, "__self__", None)
    operands = [owner] if isinstance(owner, np.ndarray) else args
    if not (operands and all(map(_is_whole, operands))) or {"out", "dtype"} & set(kwargs):
        return function(*args, **kwargs)
    in_floats = np.array(operands[0], dtype=float)  # before an operator in place changes it
    result = function(*args, **kwargs)
    if getattr(result, "dtype", None) == np.int64:
        if isinstance(owner, np.ndarray):
            size = getattr(in_floats, function.__name__)(*args, **kwargs)
        else:
            size = function(in_floats[()], *args[1:], **kwargs)
        if np.any(np.abs(size) >= 2.0**63):
            raise Slip("NumPy's integers overflow here: convert them to floats, or use Python's ints")
    return result


def _is_whole(value: Any) -> bool:
    if isinstance(value, list | range):
        return all(np.isscalar(entry) and _is_whole(entry) for entry in value)
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype.kind == "i"
    return isinstance(value, int) and -(2**63) < value < 2**63


HELPERS = {"__unused__": _unused, "__truth__": _truth, "__in_range__": _in_range, "__operator__": operator}
