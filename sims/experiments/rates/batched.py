"""Gradient descent on all trials of a cell at once, in PyTorch. On CUDA a step is one graph launch.

This has been tested on the CPU only: it has never run on a GPU.
"""

from collections.abc import Callable, Sequence

import numpy as np
import torch

from sims.experiments.rates.problem import Cell, Network, Trial
from sims.support.errors import InputError

WARM_UP = 3
"""Steps before a graph is recorded, in which cuBLAS and autograd allocate what they need."""


def descend(trials: Sequence[Trial], steps: int, learning_rate: float, device: str) -> list[Network]:
    """Each trial's network after `steps` steps on its own training loss."""

    def stacked(arrays: Sequence[np.ndarray]) -> torch.Tensor:
        return torch.from_numpy(np.stack(arrays)).to(device)

    x = stacked([trial.x for trial in trials]).flatten(1, 2)
    y = stacked([trial.y for trial in trials])
    layers = [stacked(layer).mT for layer in zip(*(trial.network for trial in trials), strict=True)]
    biases = [layer[:, :1].clone(memory_format=torch.contiguous_format) for layer in layers]
    weights = [layer[:, 1:].clone(memory_format=torch.contiguous_format) for layer in layers]
    parameters = [parameter.requires_grad_() for parameter in (*biases, *weights)]
    optimiser = torch.optim.SGD(parameters, learning_rate)

    def step() -> None:
        f = torch.baddbmm(biases[0], x, weights[0])
        for b, W in zip(biases[1:], weights[1:], strict=True):
            f = torch.baddbmm(b, f.relu(), W)
        losses = (f.view_as(y) - y).mean(dim=2).square().mean(dim=1)
        losses.sum().backward()  # Trials share no weight, so each gets the gradient of its own loss.
        optimiser.step()
        optimiser.zero_grad()

    if device.startswith("cuda") and steps > WARM_UP:
        with torch.cuda.device(device):
            repeat_as_graph(step, steps)
    else:
        for _ in range(steps):
            step()
    trained = [torch.cat(pair, dim=1).mT.numpy(force=True) for pair in zip(biases, weights, strict=True)]
    return [list(network) for network in zip(*trained, strict=True)]


def repeat_as_graph(step: Callable[[], None], times: int) -> None:
    """Do `step` that many times: first on a side stream, as recording requires, and then as a CUDA graph."""
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for _ in range(WARM_UP):
            step()
    torch.cuda.current_stream().wait_stream(side)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()  # recorded, not done
    for _ in range(times - WARM_UP):
        graph.replay()


def gpu_with_room(cell: Cell, trials: int) -> str:
    """The name of the GPU, if there is one and it can hold the weights and activations of all trials."""
    if not torch.cuda.is_available():
        raise InputError("Expected a GPU for --device cuda, but PyTorch finds none. Use --device cpu.")
    gpu = torch.cuda.get_device_properties()
    needed = (
        4 * trials * (4 * cell.weight_count + cell.N * cell.draws * (cell.dim + (cell.depth + 2) * cell.m))
    )
    if needed > gpu.total_memory:
        raise InputError(
            f"Expected a cell that fits in the GPU's {gpu.total_memory / 1e9:.0f} GB, but --trials {trials}"
            f" with --widths {cell.m} and --samples {cell.N} take about {needed / 1e9:.0f} GB. Lower one."
        )
    return gpu.name
