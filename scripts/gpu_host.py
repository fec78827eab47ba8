"""On a GPU host: check CUDA against the CPU in all three experiments, time them, and train until time is up.

    python scripts/gpu_host.py --minutes 60 --data-dir DATA

The runs that it stores merge with figures/data/ by copying. It has been run with `--device cpu` only.
"""

import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import torch
import typer

from sims.experiments.datasets import Dataset, load_dataset
from sims.experiments.images.presets import setups
from sims.experiments.images.reproduce import reproduce
from sims.experiments.images.results import load_runs
from sims.experiments.images.settings import MODELS, PRECISIONS, Cifar10, Mnist, Setup
from sims.experiments.images.training import Training, alone_on, usable_device
from sims.experiments.jobs import Progress
from sims.experiments.rates import batched, fused
from sims.experiments.rates.grid import Grid
from sims.experiments.rates.problem import draw_trial, generalisation_loss
from sims.support.errors import InputError

AGREEMENT = 0.01
"""The largest relative difference that passes. Rounding that switches a ReLU moves a result by about 1e-3."""
MNIST_STREAMS = 8


class TimeIsUp(Exception):
    pass


def first(data: Dataset, count: int) -> Dataset:
    names = ("train_images", "train_labels", "test_images", "test_labels")
    return replace(data, **{name: getattr(data, name)[:count] for name in names})


def trained(setup: Setup, data: Dataset, device: torch.device) -> tuple[Training, torch.Tensor]:
    """A finished run, and how far each of its weights moved."""
    with alone_on(device):
        training = Training(setup, data, device)
        before = torch.cat([weight.detach().flatten().cpu() for weight in training.network.parameters()])
        while not training.over:
            training.advance()
        after = torch.cat([weight.detach().flatten().cpu() for weight in training.network.parameters()])
    return training, after - before


def compare(name: str, found: torch.Tensor, expected: torch.Tensor) -> None:
    difference = float((found - expected).norm() / expected.norm())
    print(f"{name}: differs from the CPU by {difference:.1e}", flush=True)
    if not difference <= AGREEMENT:
        raise SystemExit(f"That is more than {AGREEMENT}. Nothing was trained.")


def check_and_time_rates(device: torch.device, steps: int) -> None:
    for cell in Grid(widths=(48,), samples=(150,)).cells():
        name, trials = (
            f"Rates, depth {cell.depth}, {cell.loss_kind}",
            [draw_trial(cell, n) for n in range(20)],
        )
        results = (
            batched.descend(trials[:2], 200, cell.learning_rate, str(device)),
            [fused.descend(trial, 200, cell.learning_rate) for trial in trials[:2]],
        )
        compare(name, *(torch.tensor(list(map(generalisation_loss, nets, trials))) for nets in results))
        start = time.perf_counter()
        batched.descend(trials, steps, cell.learning_rate, str(device))
        print(f"{name}: {(time.perf_counter() - start) / steps * 1e6:.0f} µs a step of 20 trials")


def check_images(setup: Setup, data: Dataset, device: torch.device) -> None:
    """Five steps, the last on a short batch, without the TF32 that CUDA's convolutions use otherwise."""
    setup, data = replace(setup, epochs=1, batch=16), first(data, 72)
    with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
        moves = [trained(setup, data, place)[1] for place in (device, torch.device("cpu"))]
    compare(f"{data.name}, {setup.model}", *moves)


def time_images(setup: Setup, data: Dataset, device: torch.device) -> tuple[float, float]:
    """Time the last of three epochs, and return its training loss and test accuracy."""
    history = trained(replace(setup, epochs=3), data, device)[0].history
    loss, accuracy, seconds = history["train_loss"][-1], history["test_accuracy"][-1], history["seconds"]
    print(
        f"{data.name}, {setup.label}: {seconds[-1] - seconds[-2]:.2f} s an epoch of {len(data.train_labels)}"
        f" images, with its test; loss {loss:.4f}, accuracy {accuracy:.2%}"
    )
    return loss, accuracy


def main(
    minutes: Annotated[float, typer.Option(min=0, help="For everything, the checks included.")],
    device: str = "cuda",
    out: Path = Path("results"),
    data_dir: Path | None = None,
    seed: Annotated[int, typer.Option(help="The committed runs have seed 0; another adds to them.")] = 1,
    timed: Annotated[
        int, typer.Option(min=1, help="Images in a timed epoch; the rates get a step for each 60.")
    ] = 60_000,
) -> None:
    """Check, time, then train Barboni's Figures 1 to 3: 3 runs of each curve, and then the paper's 20."""
    deadline, place = time.monotonic() + 60 * minutes, usable_device(device)
    mnist, cifar10 = (load_dataset(name, data_dir) for name in ("mnist", "cifar10"))
    check_and_time_rates(place, max(1, timed // 60))
    for model in MODELS:
        check_images(Mnist(model=model), mnist, place)
        check_images(Cifar10(model=model, layers=3), cifar10, place)
        time_images(Mnist(model=model, layers=20), first(mnist, timed), place)
    (loss, accuracy), mixed = (
        time_images(Cifar10(precision=p), first(cifar10, timed), place) for p in PRECISIONS
    )
    unchanged = abs(mixed[0] / loss - 1) <= AGREEMENT and abs(mixed[1] - accuracy) <= AGREEMENT
    precision = "bfloat16" if unchanged and place.type == "cuda" else "float32"
    print(f"Training, CIFAR-10 in {precision}.", flush=True)

    def watch(progress: Progress) -> None:
        if time.monotonic() > deadline:
            raise TimeIsUp

    streams = MNIST_STREAMS if place.type == "cuda" else 1
    with suppress(TimeIsUp):
        for runs in (3, 20):
            digits = [
                s for figure in ("figure1", "figure2") for s in setups(Mnist, figure, runs, seed=[seed])
            ]
            reproduce(digits, mnist, out, device=device, workers=streams, on_progress=watch)
            pictures = setups(Cifar10, "figure3", runs, seed=[seed], precision=[precision])
            reproduce(pictures, cifar10, out, device=device, on_progress=watch)
    for name in ("mnist", "cifar10"):
        print(f"{out / name} holds {len(load_runs(out, name))} finished runs.")


if __name__ == "__main__":
    try:
        typer.run(main)
    except InputError as error:
        typer.echo(error, err=True)
        raise SystemExit(2) from None
