"""Train the runs that a folder lacks, and bring its table up to date."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from sims.experiments.datasets import Dataset
from sims.experiments.images.results import Run, job_of, write_epochs
from sims.experiments.images.settings import Setup
from sims.experiments.images.training import train, usable_device
from sims.experiments.jobs import Progress, run_jobs
from sims.support.errors import InputError

MOST_STREAMS = 16


def check_device(device: str, scheduler: str | None) -> None:
    """Refuse a device that is absent. On a cluster only the workers can tell, so they are asked later."""
    if scheduler is None:
        usable_device(device)
    elif not re.fullmatch(r"cpu|cuda(:\d+)?", device):
        raise InputError(f"Expected cpu, cuda or cuda:N for --device, got {device!r}.")


def reproduce(
    setups: Sequence[Setup],
    data: Dataset,
    out: Path,
    *,
    device: str = "cpu",
    workers: int = 1,
    scheduler: str | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> list[Run]:
    """The runs of `setups`, `workers` at once: in processes on the CPU, and in streams on one GPU.

    The table is written also when training is interrupted, from the runs that had finished.
    """
    check_device(device, scheduler)
    if device != "cpu" and workers > MOST_STREAMS:
        raise InputError(f"Expected at most {MOST_STREAMS} for --jobs on a GPU, got {workers}.")
    if strangers := {setup.experiment for setup in setups} - {data.name}:
        raise InputError(f"Expected the data set {strangers.pop()}, got {data.name}.")
    jobs = [job_of(setup, data, device) for setup in setups]
    try:
        records = run_jobs(
            train,
            jobs,
            out,
            data=(data, device),
            workers=workers,
            threads=device != "cpu",
            scheduler=scheduler,
            on_progress=on_progress,
        )
    finally:
        write_epochs(out, data.name)
    return [Run.of(record) for record in records]
