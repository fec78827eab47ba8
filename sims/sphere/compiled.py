"""The door to the compiled loops, which loads numba on first use and costs nothing after that."""

import functools
import importlib
from types import ModuleType


@functools.cache
def loops() -> ModuleType:
    """The module `sims.sphere.loops`."""
    return importlib.import_module("sims.sphere.loops")
