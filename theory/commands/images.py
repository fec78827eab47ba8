"""`paper-checks reproduce mnist` and `cifar10`: the experiments of Barboni's appendix A."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from theory.commands.settings import comma_separated, given

if TYPE_CHECKING:
    from sims.experiments.images.results import Run

Out = Annotated[Path, typer.Option(help="Folder for the stored runs and their table.")]
Models = Annotated[
    str | None, typer.Option(help="rkhs (U fixed; the default), shl (U trained), or rkhs,shl.")
]
Runs = Annotated[int, typer.Option(help="Runs of each curve. The paper averages 20.")]
Seed = Annotated[int, typer.Option(help="Seed of the weights and of the order of the images.")]
Batch = Annotated[int | None, typer.Option(help="Images in a step; 256 in the paper.")]
Release = Annotated[
    bool, typer.Option("--release", help="Follow the authors' code where it departs from their paper.")
]
Device = Annotated[str, typer.Option(help="cpu, cuda or cuda:N.")]
Jobs = Annotated[int, typer.Option(help="Runs at once: each on one core, or in one CUDA stream.")]
Scheduler = Annotated[str | None, typer.Option(help="Address of a Dask scheduler to train on.")]
DataDir = Annotated[
    Path | None, typer.Option(help="Where the data set is. Else $PAPER_CHECKS_DATA, else it is downloaded.")
]


def mnist(
    preset: Annotated[str | None, typer.Option(help="figure1 or figure2. Other options change it.")] = None,
    model: Models = None,
    layers: Annotated[
        str | None, typer.Option(help="Steps L of the flow, as 5 (the default) or 5,10.")
    ] = None,
    channels: Annotated[str | None, typer.Option(help="Channels C, as 32 (the default) or 4,8.")] = None,
    pretrain: Annotated[
        str | None,
        typer.Option(help="Epochs of pretraining A and B: 0 (the default), 3 as in Figure 1b, or 0,3."),
    ] = None,
    method: Annotated[str | None, typer.Option(help="euler, midpoint (the default) or rk4.")] = None,
    epochs: Annotated[int | None, typer.Option(help="Epochs; 40 in the paper.")] = None,
    rate: Annotated[float | None, typer.Option(help="Learning rate; 0.5 by default.")] = None,
    batch: Batch = None,
    release: Release = False,
    runs: Runs = 1,
    seed: Seed = 0,
    out: Out = Path("results"),
    device: Device = "cpu",
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    data_dir: DataDir = None,
) -> None:
    """Train flows with RKHS or SHL residuals on MNIST (Barboni, Figures 1 and 2)."""
    changes = _lists(str, model=model, method=method)
    changes |= _lists(int, layers=layers, channels=channels, pretrain=pretrain)
    changes |= _singles(epochs=epochs, rate=rate, batch=batch, release=release, seed=seed)
    _train("mnist", preset, changes, runs, out, device, jobs, scheduler, data_dir)


def cifar10(
    preset: Annotated[
        str | None,
        typer.Option(help="figure3 (needs a GPU) or reduced (for a CPU). Other options change it."),
    ] = None,
    model: Models = None,
    layers: Annotated[
        str | None, typer.Option(help="Blocks D of the third stage, as 10 (the default) or 1,10.")
    ] = None,
    channels: Annotated[
        str | None, typer.Option(help="Channels of the first stage; 64 in the paper.")
    ] = None,
    precision: Annotated[str | None, typer.Option(help="float32 (the default) or bfloat16 products.")] = None,
    epochs: Annotated[int | None, typer.Option(help="Epochs; 300 in the paper.")] = None,
    rate: Annotated[float | None, typer.Option(help="Learning rate; 0.003 by default.")] = None,
    batch: Batch = None,
    release: Release = False,
    runs: Runs = 1,
    seed: Seed = 0,
    out: Out = Path("results"),
    device: Device = "cpu",
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    data_dir: DataDir = None,
) -> None:
    """Train ResNets with RKHS or SHL residuals on CIFAR-10 (Barboni, Figure 3)."""
    changes = _lists(str, model=model, precision=precision)
    changes |= _lists(int, layers=layers, channels=channels)
    changes |= _singles(epochs=epochs, rate=rate, batch=batch, release=release, seed=seed)
    _train("cifar10", preset, changes, runs, out, device, jobs, scheduler, data_dir)


def _train(
    experiment: str,
    preset: str | None,
    changes: dict[str, Any],
    runs: int,
    out: Path,
    device: str,
    jobs: int,
    scheduler: str | None,
    data_dir: Path | None,
) -> None:
    from sims.experiments.images.presets import setups
    from sims.experiments.images.results import SETUPS

    wanted = setups(SETUPS[experiment], preset, runs, **changes)

    from sims.experiments.datasets import load_dataset
    from sims.experiments.images.reproduce import check_device, reproduce
    from theory.commands.progress import progress_bar

    check_device(device, scheduler)
    data = load_dataset(experiment, data_dir)
    if data.unpublished:
        typer.echo(f"Not the published files, and recorded as such: {', '.join(data.unpublished)}.", err=True)
    if device == "cpu" and experiment == "cifar10" and not all(setup.reduced for setup in wanted):
        typer.echo("A full run takes days on a CPU. `--preset reduced` takes under an hour.", err=True)
    with progress_bar(experiment) as show:
        finished = reproduce(
            wanted, data, out, device=device, workers=jobs, scheduler=scheduler, on_progress=show
        )
    for line in _summary(finished):
        typer.echo(line)
    typer.echo(f"Every epoch is in {out / experiment}.csv.")


def _summary(runs: list["Run"]) -> list[str]:
    """A line for each curve, with its last test accuracy, and one for each run that diverged."""
    from statistics import mean, stdev

    lines = []
    for curve in dict.fromkeys(run.setup.curve for run in runs):
        own = [run for run in runs if run.setup.curve == curve]
        if accuracies := [100 * run.test_accuracy[-1] for run in own if not run.diverged]:
            spread = f" (standard deviation {stdev(accuracies):.2f})" if len(accuracies) > 1 else ""
            count = f"{len(accuracies)} run" + "s" * (len(accuracies) > 1)
            lines.append(f"{curve.label}: test accuracy {mean(accuracies):.2f}%{spread}, {count}")
        lines += [
            f"{curve.label}: run {run.setup.run} diverged and was stopped. Its loss turned NaN in epoch"
            f" {len(run.train_loss) - 1}; a lower --rate may help."
            for run in own
            if run.diverged
        ]
    return lines


def _lists(kind: type, **options: str | None) -> dict[str, Any]:
    return given(**{name: comma_separated(f"--{name}", text, kind) for name, text in options.items()})


def _singles(**options: object) -> dict[str, Any]:
    return {name: [value] for name, value in given(**options).items()}
