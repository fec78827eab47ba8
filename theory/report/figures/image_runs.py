"""Barboni's Figures 1 to 3, from stored MNIST and CIFAR-10 runs."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from sims.experiments.images.presets import setups
from sims.experiments.images.results import Run, load_runs, repetitions
from sims.experiments.images.settings import Cifar10, Mnist, Setup
from sims.support.arrays import Floats
from theory.report.figures.chart import BLACK, COLOURS, Axis, Chart, Dash, Line, Panel, Skipped, level
from theory.report.figures.sources import Store
from theory.report.wording import plural

_PERCENTS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100)
_DASHES: dict[str, Dash] = {"rkhs": "solid", "shl": "dashed"}
_PRINTED_DASHES: tuple[Dash, ...] = ("dotted", "dashdot")


@dataclass(frozen=True)
class Family:
    """The stored curves that differ only in the settings that a figure varies."""

    curves: dict[Setup, list[Run]]
    caveat: str
    note: str

    def values(self, name: str) -> list[Any]:
        return sorted({getattr(curve, name) for curve in self.curves})

    def row(
        self, title: str, name: Callable[[Any], str], by: str, printed: dict[str, float], **only: Any
    ) -> list[Panel]:
        """The curves with the settings `only`, coloured `by` another. `printed` has the paper's errors."""
        risks, errors = [], []
        for curve in sorted(self.curves, key=lambda curve: getattr(curve, by)):
            if all(getattr(curve, setting) == value for setting, value in only.items()):
                colour = COLOURS[self.values(by).index(getattr(curve, by)) % len(COLOURS)]
                dash = "solid" if "model" in only else _DASHES[curve.model]
                risk, error = _lines(Line(name(curve), colour=colour, dash=dash), self.curves[curve])
                risks.append(risk)
                errors.append(error)
        epochs = [0, next(iter(self.curves)).epochs]
        for (label, percent), dash in zip(printed.items(), _PRINTED_DASHES, strict=False):
            errors.append(level(label, epochs, percent, BLACK, dash))
        across = Axis("epoch", ticks=range(epochs[1] + 1) if epochs[1] < 6 else (), including=epochs)
        return [
            Panel(f"{title}: empirical risk", across, Axis("training loss", log=True), risks),
            Panel(f"{title}: classification error", across, Axis("test error (%)", True, _PERCENTS), errors),
        ]


def _lines(like: Line, runs: list[Run]) -> tuple[Line, Line]:
    finished = [run for run in runs if not run.diverged]
    lost = len(runs) - len(finished)
    count = plural(len(runs), "run") + f", {lost} diverged" * bool(lost)
    if not finished:
        return (replace(like, label=f"{like.label} ({count})"),) * 2
    errors = 100 * (1 - np.array([run.test_accuracy for run in finished]))
    like = replace(like, label=f"{like.label} ({count}): {errors[:, -1].mean():.2f}%")
    return _mean(like, np.array([run.train_loss for run in finished])), _mean(like, errors)


def _mean(like: Line, runs: Floats) -> Line:
    line = replace(like, x=np.arange(runs.shape[1]), y=runs.mean(axis=0))
    if len(runs) == 1:
        return line
    return replace(line, spread=(runs.min(axis=0), runs.max(axis=0)))


def _family(
    store: Store,
    kind: type[Setup],
    presets: list[str],
    name: Callable[[Any], str],
    fits: Callable[[list[Any]], bool] = bool,
) -> Family:
    """The family of the first of `presets` that has a run; or else the largest other one that `fits`."""
    stored, wanted = load_runs(store.folder, kind.experiment), [setups(kind, preset) for preset in presets]
    paper = asdict(wanted[0][0])
    varied = [key for key in paper if len({getattr(setup, key) for setup in wanted[0]}) > 1]

    def shared(setup: Setup) -> Setup:
        return replace(setup.curve, **{key: paper[key] for key in (*varied, "precision")})

    families: dict[Setup, dict[Setup, list[Run]]] = defaultdict(dict)
    for curve in dict.fromkeys(replace(run.setup.curve, precision=paper["precision"]) for run in stored):
        families[shared(curve)][curve] = list(repetitions(stored, curve).values())
    expected = next((curves for curves in wanted if shared(curves[0]) in families), [])
    others = [key for key, curves in families.items() if fits(list(curves))]
    if not (expected or others):
        command = f"{kind.experiment} --preset {presets[-1]}"
        raise store.lacks(f"no {kind.experiment} run for it is stored", command)
    key = shared(expected[0]) if expected else max(others, key=lambda key: (len(families[key]), key.cost))
    curves = families[key]
    runs = [run for repeated in curves.values() for run in repeated]
    if all(run.diverged for run in runs):
        raise Skipped(f"all of its {plural(len(runs), 'stored run')} diverged. Train with a lower --rate.")

    changes = [f"{k} {value} (paper: {paper[k]})" for k, value in asdict(key).items() if value != paper[k]]
    absent = [name(curve) for curve in expected if curve not in curves]
    caveats = [
        "REDUCED RUN, which does not reproduce the paper's figure." * key.reduced,
        f"Other settings than the paper's: {', '.join(changes)}." * bool(changes),
        f"Missing, because no run is stored: {'; '.join(absent)}." * bool(absent),
    ]
    unpublished = sorted({file for run in runs for file in run.unpublished})
    others_stored = len(stored) - len(runs)
    lost = any(run.diverged for run in runs)
    notes = [
        f"{plural(key.epochs, 'epoch')} of SGD at rate {key.rate:g}, in batches of {key.batch}"
        + f", with {key.channels} channels" * ("channels" not in varied)
        + f", on {' and '.join(sorted({run.device.upper() for run in runs}))}.",
        f"Lines are means over the runs{' that did not diverge' * lost}, and bands their range"
        " where there are several; the paper has 20 runs. The legend gives the last epoch's test error.",
        f"Data files that differ from the published ones: {', '.join(unpublished)}." * bool(unpublished),
        f"Not shown: {plural(others_stored, 'other stored run')}." * bool(others_stored),
    ]
    return Family(curves, " ".join(filter(None, caveats)), " ".join(filter(None, notes)))


def _depth(curve: Mnist) -> str:
    return f"{curve.model.upper()}, L = {curve.layers}"


def figure1(store: Store) -> Chart:
    family = _family(store, Mnist, ["figure1"], lambda c: _depth(c) + ", pretrained" * bool(c.pretrain))
    rows = []
    for epochs in family.values("pretrain"):
        title = f"Pretrained for {plural(epochs, 'epoch')}" if epochs else "From scratch"
        printed = {"paper, RKHS: under 1%": 1.0} if epochs else {"paper, RKHS: down to 2%": 2.0}
        rows.append(family.row(title, _depth, "layers", printed, pretrain=epochs))
    gaps = " The paper has SHL ahead of RKHS by 1 point from scratch, and by 0.5 with pretraining."
    return Chart(
        "Barboni, Figure 1: RKHS and SHL residuals on MNIST", rows, family.note + gaps, family.caveat
    )


def figure2(store: Store) -> Chart:
    def name(curve: Mnist) -> str:
        return f"C = {curve.channels}"

    family = _family(store, Mnist, ["figure2"], name, fits=lambda curves: len(curves) > 1)
    first = next(iter(family.curves))
    row = family.row(f"{first.model.upper()}, L = {first.layers}", name, "channels", {})
    printed = " The paper prints no number here: it reports a clear drop at 4 channels."
    title = "Barboni, Figure 2: the number of channels C on MNIST"
    return Chart(title, [row], family.note + printed, family.caveat)


def figure3(store: Store) -> Chart:
    family = _family(store, Cifar10, ["figure3", "reduced"], lambda c: f"{c.model.upper()}, D = {c.layers}")
    rows = []
    for model in family.values("model"):
        one_layer = {"rkhs": 18.0, "shl": 16.0}[model]
        printed = {"paper's full run, best: 12%": 12.0, f"paper's full run, D = 1: {one_layer:g}%": one_layer}
        rows.append(family.row(model.upper(), lambda c: f"D = {c.layers}", "layers", printed, model=model))
    title = "Barboni, Figure 3: CIFAR-10 with D layers in the third block"
    return Chart(title, rows, family.note, family.caveat)
