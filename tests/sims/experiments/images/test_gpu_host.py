import importlib.util
from pathlib import Path

import pytest
import torch

from sims.experiments.images.results import load_runs
from sims.experiments.images.settings import Mnist
from sims.experiments.images.training import Training


@pytest.fixture
def script():
    spec = importlib.util.spec_from_file_location(
        "gpu_host", Path(__file__).parents[4] / "scripts/gpu_host.py"
    )
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


def test_it_checks_times_and_trains_until_time_is_up(script, small_data, tmp_path, monkeypatch, capsys):
    narrow = script.Cifar10
    monkeypatch.setattr(script, "Cifar10", lambda **settings: narrow(channels=2, **settings))
    monkeypatch.setattr(script, "load_dataset", lambda name, _: small_data[name])
    monkeypatch.setattr(script, "check_and_time_rates", lambda *_: None)
    # The clock passes the deadline when the first run is stored.
    stored = type("Clock", (), {"monotonic": lambda: 100 * len(load_runs(tmp_path, "mnist"))})
    monkeypatch.setattr(script, "time", stored)
    script.main(1, "cpu", tmp_path, timed=8)
    assert capsys.readouterr().out.count("differs from the CPU by 0.0e+00") == 4
    [run] = load_runs(tmp_path, "mnist")
    assert (run.setup, len(run.train_loss)) == (Mnist(seed=1), 41)


def test_its_check_of_the_rates_passes_and_notices_lost_steps(script, monkeypatch, capsys):
    small = script.Grid(depths=(3,), widths=(8,), samples=(20,))
    monkeypatch.setattr(script, "Grid", lambda **_: small)
    script.check_and_time_rates(torch.device("cpu"), 1)
    assert capsys.readouterr().out.count("µs a step") == 2
    descend = script.batched.descend
    monkeypatch.setattr(script.batched, "descend", lambda trials, n, *rest: descend(trials, n // 2, *rest))
    with pytest.raises(SystemExit, match="Nothing was trained"):
        script.check_and_time_rates(torch.device("cpu"), 1)


def test_its_check_notices_a_lost_step(script, small_data, monkeypatch):
    class Faulty(Training):
        def __init__(self, setup, data, device):
            super().__init__(setup, data, device)
            if device.index is not None:
                step = self.sgd.step
                self.sgd.step = lambda rows, rate: step(rows, rate * (len(rows) == 16))

    monkeypatch.setattr(script, "Training", Faulty)
    with pytest.raises(SystemExit, match="Nothing was trained"):
        script.check_images(Mnist(), small_data["mnist"], torch.device("cpu:0"))
