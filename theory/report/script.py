"""A short Python file that prints both sides of a claim at given points, cut from the claim's own source."""

import ast
import math
import symtable
import sys
import textwrap
import tokenize
from collections.abc import Iterator, Mapping
from pathlib import Path
from pprint import pformat
from typing import Any

import numpy as np

import theory
from sims.support.errors import InputError
from theory.checker.claims import Claim
from theory.checker.loading import PACKAGE, is_shipped
from theory.checker.spaces import Array, Choice, Sweep
from theory.report import standalone

MARK = "Written by `paper-checks inspect --script`."
_VOCABULARY = Path(standalone.__file__)
_DEFINITIONS = ast.FunctionDef, ast.ClassDef


class _Entangled(Exception):
    """The claim cannot be cut out of its file, for the reason given."""


class _Excerpt:
    """The top-level statements that some names need, from their files and from the modules beside those."""

    def __init__(self) -> None:
        self.imports: set[str] = set()
        self.bound: dict[str, str | Path] = {}
        self.taken: dict[Path, dict[int, str]] = {}
        self._parsed: dict[Path, tuple[str, list[ast.stmt]]] = {}

    def parse(self, file: Path) -> tuple[str, list[ast.stmt]]:
        if file not in self._parsed:
            with tokenize.open(file) as stream:
                self._parsed[file] = (text := stream.read()), ast.parse(text).body
        return self._parsed[file]

    def _bind(self, name: str, origin: str | Path) -> None:
        if self.bound.setdefault(name, origin) != origin:
            raise _Entangled(f"two of its files define {name}")

    def need(self, file: Path, name: str) -> bool:
        """False if the file does not define the name."""
        found = False
        for statement in self.parse(file)[1]:
            if isinstance(statement, ast.Import | ast.ImportFrom):
                for alias in statement.names:
                    found |= self._import(file, statement, alias, name)
            elif name in _bound_by(statement):
                self.take(file, statement)
                found = True
        return found

    def take(self, file: Path, statement: ast.stmt) -> None:
        if statement.lineno in (own := self.taken.setdefault(file, {})):
            return
        text = own[statement.lineno] = _cut(self.parse(file)[0], statement)
        for name in _bound_by(statement):
            self._bind(name, file)
        for name in sorted(_globals_used(symtable.symtable(text, file.name, "exec"))):
            self.need(file, name)
        self.taken[file] = self.taken.pop(file)  # after the files that it needs

    def _import(
        self, file: Path, statement: ast.Import | ast.ImportFrom, alias: ast.alias, name: str
    ) -> bool:
        if (alias.asname or alias.name.partition(".")[0]) not in (name, "*"):
            return False
        plain = isinstance(statement, ast.Import)
        module = alias.name if isinstance(statement, ast.Import) else statement.module or ""
        top, beside = module.partition(".")[0], file.with_name(f"{module}.py")
        if top == "theory":
            beside = (
                _VOCABULARY
                if module == top
                else PACKAGE.parent.joinpath(*module.split(".")).with_suffix(".py")
            )
        elif not beside.is_file():
            line = ast.unparse(ast.Import([alias]) if plain else ast.ImportFrom(module, [alias], 0))
            self.imports.add(line)
            return alias.name != "*"
        if alias.name == "*" and (beside != _VOCABULARY or name in theory.__all__):
            if not (found := self.need(beside, name)) and beside == _VOCABULARY:
                raise _Entangled(f"{name} has no stand-alone form")
            return found
        if alias.name == "*":
            return False
        if (
            plain
            or alias.asname
            or "checker" in module
            or not beside.is_file()
            or not self.need(beside, name)
        ):
            raise _Entangled(f"{name} has no stand-alone form")
        return True

    def code(self) -> list[str]:
        """Each file's statements in their order, after those of the files that it needs."""
        order = sorted(self.taken, key=lambda file: file != _VOCABULARY)
        return [text for file in order for _, text in sorted(self.taken[file].items())]


def _bound_by(statement: ast.stmt) -> set[str]:
    """The names that a top-level statement defines or changes."""
    if isinstance(statement, _DEFINITIONS):
        return {statement.name}
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):  # as in TABLE.update(...)
        owner = getattr(statement.value.func, "value", None)
        return {owner.id} if isinstance(owner, ast.Name) else set()
    symbols = symtable.symtable(ast.unparse(statement), "", "exec").get_symbols()
    stored = [
        n.value for n in ast.walk(statement) if isinstance(n, ast.Subscript) and isinstance(n.ctx, ast.Store)
    ]
    names = {symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported()}
    is_main = isinstance(statement, ast.If) and "__name__" in ast.unparse(statement.test)
    return set() if is_main else names | {node.id for node in stored if isinstance(node, ast.Name)}


def _globals_used(table: symtable.SymbolTable) -> set[str]:
    own = {
        symbol.get_name() for symbol in table.get_symbols() if symbol.is_referenced() and symbol.is_global()
    }
    return own.union(*map(_globals_used, table.get_children()))


def _cut(source: str, statement: ast.stmt) -> str:
    """A statement as written, comments included. A function loses its annotations and its @claim."""
    lines = source.split("\n")
    decorators = [f"@{ast.unparse(each)}" for each in getattr(statement, "decorator_list", ())]
    decorators = [text for text in decorators if not text.partition("(")[0].endswith(("@claim", ".claim"))]
    if not isinstance(statement, ast.FunctionDef):
        return "\n".join([*decorators, ast.get_source_segment(source, statement) or ""])
    for argument in ast.walk(statement.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    first, head = statement.body[0], f"def {statement.name}({ast.unparse(statement.args)}):"
    start = min([first.lineno, *(each.lineno for each in getattr(first, "decorator_list", ()))]) - 1
    if lines[start].encode()[: first.col_offset].strip():  # the body shares a line with the signature
        body = [f"    {ast.get_source_segment(source, each)}" for each in statement.body]
    else:
        body = lines[start : statement.end_lineno]
    return "\n".join([*decorators, head, *body])


def _arguments(claim: Claim, params: Mapping[str, Any], excerpt: _Excerpt) -> Iterator[str]:
    for name, entry in params.items():
        space, text = (
            claim.spaces[name],
            pformat(entry, width=100, compact=True).replace("\n", "\n" + " " * 8),
        )
        if isinstance(space, Sweep) and np.array_equal(entry, np.geomspace(entry[0], entry[-1], len(entry))):
            whole = ".astype(int)" * isinstance(entry[0], int)
            text = f"np.geomspace({entry[0]!r}, {entry[-1]!r}, {len(entry)}){whole}"
        elif isinstance(space, Array | Sweep):
            text = f"np.array({text})"
        elif isinstance(space, Choice) and entry in space.labels:
            chosen = space.values[space.labels.index(entry)]
            known = [key for key, value in claim.function.__globals__.items() if value is chosen]
            if isinstance(chosen, float) and not math.isfinite(chosen):
                text = f"float({entry!r})"
            elif isinstance(chosen, np.generic) or _is_literal(chosen):
                text = repr(chosen.item() if isinstance(chosen, np.generic) else chosen)
            elif vars(np).get(entry) is chosen:
                text = f"np.{entry}"
            elif known and excerpt.need(claim.file, known[0]):
                text = known[0]
            else:
                raise _Entangled(f"the value of {name} has no name")
        yield f"{name}={text}"


def _is_literal(value: Any) -> bool:
    try:
        return bool(ast.literal_eval(repr(value)) == value)
    except (ValueError, SyntaxError):
        return False


def _cut_out(claim: Claim, points: Mapping[str, Mapping[str, Any]]) -> tuple[str, list[str]]:
    excerpt = _Excerpt()
    for statement in excerpt.parse(claim.file)[1]:
        if isinstance(statement, ast.FunctionDef):
            start = min([statement.lineno, *(node.lineno for node in statement.decorator_list)])
            if start == claim.facts.line:
                break
    else:
        raise _Entangled("it is not a top-level function")
    excerpt.need(_VOCABULARY, "print_sides")
    excerpt.need(_VOCABULARY, "np")
    excerpt.take(claim.file, statement)
    calls = []
    for title, params in points.items():
        arguments = list(_arguments(claim, params, excerpt))
        if len(listed := ", ".join(arguments)) > 80:
            listed = "".join(f"\n    {argument}," for argument in arguments) + "\n"
        calls.append(f"print({title + ':'!r})\nprint_sides({statement.name}({listed}))")
    packages = {line.split()[1].partition(".")[0] for line in excerpt.imports}
    if "torch" in packages or any("import torch" in block for block in excerpt.code()):
        raise _Entangled("its sides may be torch tensors")
    needs = "It needs the package paper-checks, for its simulations." if "sims" in packages else ""
    return needs, ["\n".join(sorted(excerpt.imports, key=_import_order)), *excerpt.code(), "\n".join(calls)]


def _import_order(line: str) -> tuple[bool, str]:
    module = line.split()[1]
    return module.partition(".")[0] not in sys.stdlib_module_names, module


def _through_package(claim: Claim, points: Mapping[str, Mapping[str, Any]]) -> list[str]:
    target = [claim.id] if is_shipped(claim.file) else [str(claim.file), claim.id]
    head = f"from theory import load\nfrom theory.inspection import Point\n\nfor found in load({target!r}):"
    calls = (
        f"        print({title + ':'!r}, Point.of(found, {dict(params)!r}), sep='\\n')"
        for title, params in points.items()
    )
    return ["\n".join([head, f"    if found.id == {claim.id!r}:", *calls])]


def script(claim: Claim, points: Mapping[str, Mapping[str, Any]]) -> str:
    """`points` has the parameters of each point under its title.

    The script needs only what the claim itself imports. One that cannot be cut out calls this package.
    """
    if not claim.file.is_file():
        raise InputError(f"a script is cut from a claim's file, and {claim.id} has none: save it in one")
    try:
        needs, blocks = _cut_out(claim, points)
    except _Entangled as cause:
        needs, blocks = (
            f"It needs the package paper-checks, because {cause}.",
            _through_package(claim, points),
        )
    facts = claim.facts
    about = f"{facts.id}{f' ({facts.place})' if facts.place else ''}: both sides, in floating point."
    about += f" The last digits are rounding. {needs}"
    comments = [MARK, "", *textwrap.wrap(about, 108)]
    comments += ["", *textwrap.wrap(facts.why, 108)] * bool(facts.why)
    return "\n".join(f"# {line}".rstrip() for line in comments) + "\n\n" + "\n\n\n".join(blocks) + "\n"
