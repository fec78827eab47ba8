"""Importing a user's file, so that it sees the modules beside it and not those beside another one."""

import ast
import hashlib
import importlib.util
import sys
from pathlib import Path
from types import ModuleType

from sims.support.errors import InputError

_visited: set[Path] = set()
_added: set[str] = set()


def original_path() -> list[str]:
    """sys.path without the folders that were added here."""
    return [entry for entry in sys.path if entry not in _added]


def import_by_path(file: Path) -> ModuleType:
    """Import `file` once. Until the next call, imports find its neighbours."""
    root, package = file.parent, list[str]()
    while (root / "__init__.py").is_file() and root != root.parent:
        root, package = root.parent, [root.name, *package]
    for folder in dict.fromkeys([root, file.parent]):
        _prefer(folder)
    name = f"claims_{hashlib.sha256(bytes(file)).hexdigest()[:12]}"
    if name not in sys.modules:
        tree = ast.parse(file.read_bytes(), file)  # cached bytecode can outlive a quick edit
        _refuse_slips(tree, file)
        module = sys.modules[name] = ModuleType(name)
        module.__file__, module.__package__ = str(file), ".".join(package)
        try:
            exec(compile(tree, file, "exec", dont_inherit=True), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _prefer(folder: Path) -> None:
    """Two drafts may each have a utils.py: put this one's first, and forget the other's."""
    rivals = _visited - {folder}
    _visited.add(folder)
    earlier = [index for index, entry in enumerate(sys.path) if Path(entry) in _visited]
    if str(folder) not in sys.path:
        _added.add(str(folder))
    position = min(earlier, default=len(sys.path)) if str(folder) in _added else 0  # pytest puts it first
    sys.path[:] = [entry for entry in sys.path if Path(entry) != folder]
    sys.path.insert(position, str(folder))
    for name in [path.stem for path in folder.iterdir() if path.suffix == ".py" or path.is_dir()]:
        origin = Path(getattr(sys.modules.get(name), "__file__", None) or "")
        home = origin.parent.parent if origin.name == "__init__.py" else origin.parent
        if home in rivals and name not in ("theory", "sims"):
            for module in [module for module in sys.modules if module.partition(".")[0] == name]:
                del sys.modules[module]


def _refuse_slips(tree: ast.Module, file: Path) -> None:
    for node in ast.walk(tree):
        match node:
            case ast.Expr(value=ast.Call(func=ast.Name(id="claim"))):
                raise InputError(f"line {node.lineno} declares no claim: it lacks the @ before claim")
            case ast.Import(names=[ast.alias(name=name), *_]) | ast.ImportFrom(module=str(name), level=0):
                neighbour = file.with_name(f"{name.partition('.')[0]}.py")
                found = neighbour.exists() and neighbour != file and importlib.util.find_spec(neighbour.stem)
                if (
                    found
                    and not (file.parent / "__init__.py").exists()
                    and Path(found.origin or "").resolve() != neighbour
                ):
                    raise InputError(
                        f"{neighbour.name} is hidden by an installed module of that name: rename it"
                    )
