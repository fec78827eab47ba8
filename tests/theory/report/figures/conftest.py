"""Made-up runs with known means, stored as the training commands store theirs."""

import itertools
from dataclasses import asdict

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from sims.experiments.images.results import REVISION
from sims.experiments.store import Record, write_record
from theory.report.figures import draw
from theory.report.figures.sources import Store


class Runs:
    def __init__(self, folder):
        self.folder = folder

    @property
    def store(self):
        return Store(self.folder)

    def images(self, setups, diverged=False):
        """The last test error is 2% plus the number of the run, and the last loss a hundredth of that."""
        for setup in setups:
            errors = np.geomspace(0.9, 0.02 + setup.run / 100, setup.epochs + 1).tolist()
            curves = {"train_loss": errors, "test_accuracy": [1 - e for e in errors], "seconds": errors}
            curves = {name: [values[0], np.nan] if diverged else values for name, values in curves.items()}
            settings = asdict(setup) | {"device": "cpu", "data": "", "revision": REVISION}
            self._write(setup.experiment, settings, curves | {"unpublished": []})

    def rates(self, grid, diverged=0):
        """The mean loss is 1 / (m √N)."""
        for cell in grid.cells():
            spread = np.linspace(0.9, 1.1, grid.trials - diverged) if grid.trials - diverged > 1 else 1
            losses = (np.ones(grid.trials - diverged) * spread / cell.m / cell.N**0.5).tolist()
            flags = [False] * len(losses) + [True] * diverged
            settings = {"cell": asdict(cell), "trials": grid.trials, "device": "cpu"}
            self._write("rates", settings, {"test_loss": losses + [1e9] * diverged, "diverged": flags})

    def _write(self, experiment, settings, result):
        write_record(self.folder, Record(experiment, settings, 1.0, {}, {}, result))


@pytest.fixture
def runs(tmp_path):
    (folder := tmp_path / "runs").mkdir()
    return Runs(folder)


@pytest.fixture
def clashes():
    """The texts of a chart that overlap or leave the sheet, in either style."""

    def find(chart):
        found = []
        for style in draw.STYLES.values():
            with draw.composed(chart, style) as figure:
                renderer = FigureCanvasAgg(figure).get_renderer()
                texts = [*figure.texts, *(text for legend in figure.legends for text in legend.get_texts())]
                for axes in figure.axes:
                    texts += [*axes.texts, *axes.get_xticklabels(), *axes.get_yticklabels()]
                for legend in figure.legends:
                    legend.draw(renderer)
                boxes = [
                    (t.get_text(), t.get_window_extent(renderer).padded(-1)) for t in texts if t.get_text()
                ]
            found += [text for text, box in boxes if figure.bbox.count_contains(box.corners()) < 4]
            found += [
                (a, b) for (a, one), (b, other) in itertools.combinations(boxes, 2) if one.overlaps(other)
            ]
        return found

    return find
