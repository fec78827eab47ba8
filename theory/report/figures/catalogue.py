"""The figures by name."""

import difflib
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

from sims.support.errors import InputError
from theory.checker.claims import Claim
from theory.checker.loading import load
from theory.report import wording
from theory.report.figures import barboni, false_statements, image_runs, rate_runs, welper
from theory.report.figures.chart import Chart
from theory.report.figures.sources import Store, shipped_claims

Subject: TypeAlias = Callable[[], Chart] | Claim
"""What makes a figure, or a claim to judge and then to draw in the common form."""


def sections(store: Store) -> dict[str, dict[str, Subject]]:
    """The whole set, in the gallery's order. A false statement gets the common form if it has no other."""
    false: dict[str, Subject] = {
        name_of(claim): claim
        for claim in shipped_claims().values()
        if claim.facts.grade == "false statement" and wording.origin(claim.facts) == "printed"
    }
    return {
        "False statements": false
        | {
            "barboni_theorem4": false_statements.theorem4,
            "welper_lemmaA2": false_statements.lemma_a2,
            "welper_theoremA1": false_statements.theorem_a1,
        },
        "The papers' experiments": {
            "barboni_figure1": partial(image_runs.figure1, store),
            "barboni_figure2": partial(image_runs.figure2, store),
            "barboni_figure3": partial(image_runs.figure3, store),
            **{
                f"welper_figure{n}": partial(rate_runs.figure, store, *shape)
                for shape, n in rate_runs.FIGURES.items()
            },
            **{
                f"welper_dim{dim}_depth{depth}": partial(rate_runs.figure, store, dim, depth)
                for dim, depth in sorted(
                    {(r.cell.dim, r.cell.depth) for r in store.rates} - set(rate_runs.FIGURES)
                )
            },
        },
        "Figures that the papers lack": {
            "barboni_guaranteed_rate": barboni.guaranteed_rate,
            "barboni_lifting": barboni.lifting,
            "barboni_random_features": barboni.random_features,
            "welper_guaranteed_rate": welper.guaranteed_rate,
            "welper_heat_kernel": welper.heat_kernel,
            "welper_ntk_spectra": welper.ntk_spectra,
            "welper_monte_carlo": welper.monte_carlo,
        },
    }


def name_of(claim: Claim) -> str:
    return claim.id.replace(".", "_")


def choose(targets: Sequence[str], store: Store) -> dict[str, Subject]:
    """By the name of their files, the figures for names, papers, ids and files of claims; with none, all."""
    figures = {name: subject for section in sections(store).values() for name, subject in section.items()}
    if any(target.endswith(".py") for target in targets):
        claims = load([target for target in targets if target not in figures])
        chosen_figures = {name: figures[name] for name in targets if name in figures}
        taken = Counter(name.lower() for name in (*chosen_figures, *map(name_of, claims)))
        return chosen_figures | {name_of(c) if taken[name_of(c).lower()] == 1 else c.id: c for c in claims}
    known: dict[str, Subject] = {name_of(claim): claim for claim in shipped_claims().values()} | figures
    chosen = [] if targets else list(figures)
    for target in targets:
        key = target.lower().replace(".", "_").replace("-", "_")
        exact = [name for name in known if name.lower() == key]
        chosen += (
            exact
            or [name for name in figures if name.startswith(f"{key}_")]
            or _no_such(target, key, figures, known)
        )
    return {name: known[name] for name in chosen}


def _no_such(target: str, key: str, *groups: dict[str, Subject]) -> list[str]:
    """The nearest of the figures, and then the very nearest of all names."""
    figures, known = ({name.lower(): name for name in group} for group in groups)
    nearest = [name for name in figures if key and key in name]
    nearest += difflib.get_close_matches(key, figures, n=3, cutoff=0)
    closest = difflib.get_close_matches(key, known, n=1, cutoff=0.85)
    names = list(dict.fromkeys(known[name] for name in closest + nearest))[:4]
    raise InputError(
        f"no figure is called {target!r}. Nearest names: {', '.join(names)}. `figures --list` shows them all"
    )
