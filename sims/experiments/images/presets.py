"""The curves of the paper's figures, and the runs that a command asks for."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, TypeAlias

from sims.experiments.images.settings import MODELS, Cifar10, Mnist, Setup
from sims.support.errors import InputError

Grid: TypeAlias = Mapping[str, Sequence[Any]]
"""For some fields of a setup, the values to combine."""

PRETRAINING_EPOCHS = 3
MOST_RUNS = 10_000

PRESETS: dict[type[Setup], dict[str, Grid]] = {
    Mnist: {
        "figure1": {"model": MODELS, "layers": (5, 10, 20), "pretrain": (0, PRETRAINING_EPOCHS)},
        "figure2": {"layers": (20,), "channels": (4, 8, 32)},
    },
    Cifar10: {
        "figure3": {"model": MODELS, "layers": (1, 10, 20)},
        "reduced": {
            "model": MODELS,
            "layers": (1, 10),
            "channels": (16,),
            "epochs": (8,),
            "batch": (64,),
            "rate": (0.01,),
        },
    },
}


def setups(
    kind: type[Setup], preset: str | None = None, runs: int = 1, **changes: Sequence[Any]
) -> list[Setup]:
    """`runs` runs of each curve of `preset`, whose values `changes` replace; without one, of the defaults.

    Every curve has its first run before any has its second, and cheap curves go first.
    """
    if preset is not None and preset not in PRESETS[kind]:
        raise InputError(f"Expected {' or '.join(PRESETS[kind])} for --preset, got {preset!r}.")
    grid = {**(PRESETS[kind][preset] if preset else {}), **changes}
    curves = dict.fromkeys(product(*grid.values()))
    if not 1 <= runs * len(curves) <= MOST_RUNS:
        raise InputError(f"Expected 1 to {MOST_RUNS} runs in all, got --runs {runs} of {len(curves)} curves.")
    wanted = [
        kind(**dict(zip(grid, values, strict=True)), run=run) for values in curves for run in range(runs)
    ]
    return sorted(wanted, key=lambda setup: (setup.run, setup.cost))
