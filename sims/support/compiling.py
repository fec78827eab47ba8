"""Compiling with numba, into the user's cache rather than the installed package."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba


def cached_njit(folder: str, **options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit` with `options`, cached in `folder` under NUMBA_CACHE_DIR or the user's cache."""

    def decorate(function: Callable[..., Any]) -> Any:
        chosen = numba.config.CACHE_DIR  # type: ignore[attr-defined, unused-ignore]
        home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "paper-checks"
        numba.config.CACHE_DIR = str(Path(chosen or home) / folder)
        try:
            return numba.njit(function, cache=True, **options)
        finally:
            numba.config.CACHE_DIR = chosen

    return decorate
