"""A claim's source, compiled again with changes.

A statement is written once. Its mutants, the margins of its plain hypotheses and its evaluation in ball
arithmetic all come from rewriting that one text, together with the plain functions of its file that it calls.
"""

import __future__

import ast
import copy
import inspect
import re
import textwrap
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from types import CodeType, FunctionType
from typing import Any, TypeGuard

from sims.support.errors import InputError
from theory.checker import hypotheses

_RELATIONS = {ast.Lt: "<=", ast.LtE: "<=", ast.Gt: ">=", ast.GtE: ">=", ast.Eq: "=="}
_ENTRY = "__claim__"
_NEGATIVE_POWER = re.compile(r"\*\*\s*\(-([\w.]+)\)(?!\s*\*\*)")


def names_used(code: CodeType) -> Iterator[str]:
    """The global and attribute names in a function and in those nested in it."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_used(constant)


def own_functions(function: FunctionType) -> dict[str, FunctionType]:
    """The undecorated functions of its own file that `function` reaches, by their global names."""
    found: dict[str, FunctionType] = {}
    waiting = [function]
    while waiting:
        for name in names_used(waiting.pop().__code__):
            other = function.__globals__.get(name)
            if name in found or not _is_plain(other) or other.__closure__:
                continue
            if other.__globals__ is function.__globals__:
                found[name] = other
                waiting.append(other)
    return found


def _is_plain(function: object) -> TypeGuard[FunctionType]:
    return (
        isinstance(function, FunctionType)
        and function.__name__ != "<lambda>"
        and not hasattr(function, "__wrapped__")
    )


def definition(function: FunctionType) -> ast.FunctionDef:
    """The syntax tree of a function, at its true line numbers, without decorators or docstring."""
    lines, first = inspect.getsourcelines(function)
    indented = lines[0][:1].isspace()  # dedenting would fail on a docstring that starts in column 0
    module = ast.parse("if 1:\n" * indented + "".join(lines))
    ast.increment_lineno(module, first - 1 - indented)
    tree = next(node for node in ast.walk(module) if isinstance(node, ast.FunctionDef))
    tree.decorator_list = []
    if ast.get_docstring(tree) is not None:
        tree.body = tree.body[1:] or [ast.copy_location(ast.Pass(), tree)]
    return tree


class Source:
    """The definitions behind a claim. It has none where Python keeps no source, as at a bare prompt."""

    def __init__(self, function: FunctionType, edits: Mapping[str, str]) -> None:
        self.function = function
        self.originals = {_ENTRY: function, **own_functions(function)}
        self.trees: dict[str, ast.FunctionDef] = {}
        if _is_plain(function):
            with suppress(OSError, SyntaxError, StopIteration):
                self.trees = {name: definition(original) for name, original in self.originals.items()}
        if any(isinstance(node, ast.Nonlocal) for tree in self.trees.values() for node in tree.body):
            self.trees = {}
        for old, new in edits.items():
            self._edit(old, new)

    def mentions(self, *names: str) -> bool:
        return any(name in names for each in self.originals.values() for name in names_used(each.__code__))

    def _edit(self, old: str, new: str) -> None:
        bodies = {name: "\n".join(map(ast.unparse, tree.body)) for name, tree in self.trees.items()}
        # Python prints x**-s as x ** (-s). Both spellings come down to the first.
        bodies = {name: _NEGATIVE_POWER.sub(r"** -\1", body) for name, body in bodies.items()}
        spellings = [old]
        with suppress(SyntaxError):
            bare = textwrap.dedent(old).rstrip(", ")
            spellings.append(ast.unparse(ast.parse(bare)) + "," * old.rstrip().endswith(","))
        for scope in ([_ENTRY] if bodies else [], list(bodies)):
            for pattern in (_pattern(_NEGATIVE_POWER.sub(r"** -\1", text)) for text in spellings):
                found = [(name, match) for name in scope for match in pattern.finditer(bodies[name])]
                if len(found) > 1:
                    raise InputError(f"the mutant's text {old!r} occurs {len(found)} times: quote more of it")
                for name, match in found:
                    edited = ast.parse(bodies[name][: match.start()] + new + bodies[name][match.end() :])
                    self.trees[name].body = ast.increment_lineno(edited, self.trees[name].lineno).body
                    return
        raise InputError(f"the mutant's text {old!r} is not in the claim or a plain function of its file")

    def compile(self, *rewrites: ast.NodeTransformer, **extra: Any) -> Callable[..., Any]:
        """The claim's function after `rewrites`, with `extra` global names."""
        if not self.trees:
            return self.function
        closure = inspect.getclosurevars(self.function).nonlocals if self.function.__closure__ else {}
        namespace = {**self.function.__globals__, **closure, **extra}
        namespace |= {"__operand__": hypotheses.operand, "__stated__": hypotheses.stated}
        for name, original in self.originals.items():
            tree = copy.deepcopy(self.trees[name])
            for rewrite in (_Margins(namespace), *rewrites):
                tree.body = [rewrite.visit(statement) for statement in tree.body]
            module = ast.fix_missing_locations(ast.Module([tree], []))
            flags = original.__code__.co_flags & __future__.annotations.compiler_flag
            compiled = compile(module, original.__code__.co_filename, "exec", flags, dont_inherit=True)
            code = [constant for constant in compiled.co_consts if isinstance(constant, CodeType)][-1]
            namespace[name] = FunctionType(code, namespace, argdefs=original.__defaults__)
            namespace[name].__kwdefaults__ = original.__kwdefaults__
        return namespace[_ENTRY]


def _pattern(text: str) -> re.Pattern[str]:
    """Matches `text` as whole words, however it is spaced and quoted."""
    tokens = ["['\"]" if token in "'\"" else re.escape(token) for token in re.findall(r"\w+|\S", text)]
    ends = [r"\b" if re.match(r"\w", letter) else "" for letter in (text.strip()[:1], text.strip()[-1:])]
    return re.compile(ends[0] + r"\s*".join(tokens) + ends[1])


def helper_call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


class _Margins(ast.NodeTransformer):
    """Makes `assume(a <= b)` record its text, a and b, without changing what is evaluated or when."""

    def __init__(self, namespace: Mapping[str, Any]) -> None:
        self.namespace = namespace

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        head, *attributes = ast.unparse(node.func).split(".")
        called = self.namespace.get(head)
        for attribute in attributes:
            called = getattr(called, attribute, None) if inspect.ismodule(called) else None
        if called is hypotheses.assume and node.args and not isinstance(node.args[0], ast.Starred):
            text = ast.unparse(node.args[0])
            self._record(node.args[0])
            node.args[0] = helper_call("__stated__", ast.Constant(text), node.args[0])
        return node

    def _record(self, node: ast.expr) -> None:
        match node:
            case ast.Compare(ops=operators) if all(type(operator) in _RELATIONS for operator in operators):
                node.left = helper_call("__operand__", ast.Constant(""), node.left)
                node.comparators = [
                    helper_call("__operand__", ast.Constant(_RELATIONS[type(operator)]), right)
                    for operator, right in zip(operators, node.comparators, strict=True)
                ]
            case ast.BoolOp(op=ast.And(), values=parts):
                for part in parts:
                    self._record(part)
            case ast.Call(func=ast.Name(id="all") | ast.Attribute(attr="all"), args=[inner]):
                self._record(inner)
            case ast.Call(func=ast.Attribute(value=inner, attr="all"), args=[]):
                self._record(inner)
