"""Plain SGD on the cross entropy, for any classifier, on the CPU or with CUDA graphs."""

import math
import threading
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

EVALUATION_BATCH = 256

not_capturing = threading.RLock()
"""Held for all CUDA work but replays. That work may wait for the whole device, which breaks a capture."""


@dataclass(frozen=True)
class Examples:
    """Inputs and their classes, on the device that trains."""

    inputs: Tensor
    labels: Tensor

    def __len__(self) -> int:
        return len(self.labels)

    def plan(self, rng: np.random.Generator) -> np.ndarray:
        """All the randomness of an epoch: a row of integers for each example, its index first."""
        return rng.permutation(len(self))[:, None]

    def pick(self, rows: Tensor) -> Tensor:
        """The inputs that some rows of a plan ask for."""
        return self.inputs.index_select(0, rows[:, 0])


class Sgd:
    """Trains the parameters of `network` that require a gradient. Between epochs it has no state of its own.

    With `precision="bfloat16"` the products are rounded to it; weights and their updates stay in float32.
    """

    def __init__(self, network: nn.Module, examples: Examples, batch: int, precision: str = "float32"):
        self.network, self.examples, self.batch, self.precision = network, examples, batch, precision
        self.device = examples.labels.device
        self._parameters = [parameter for parameter in network.parameters() if parameter.requires_grad]
        self._loss = torch.zeros((), dtype=torch.float64, device=self.device)
        self._graphs: dict[tuple[int, float], tuple[torch.cuda.CUDAGraph, Tensor]] = {}

    def epoch(self, rate: float, rng: np.random.Generator) -> float:
        """One pass over the examples. Returns the mean of their losses, each taken before its own step."""
        self.network.train()
        self._loss.zero_()
        for rows in torch.from_numpy(self.examples.plan(rng)).to(self.device).split(self.batch):
            if self.device.type == "cuda":
                self._replay(rows, rate)
                continue
            self.step(rows, rate)
            if not math.isfinite(self._loss):  # On CUDA this look would wait for the device.
                break
        return float(self._loss) / len(self.examples)

    def step(self, rows: Tensor, rate: float) -> None:
        """One update on some rows of a plan. Nothing in it passes between the host and the device."""
        loss = cross_entropy(self._logits(self.examples.pick(rows)), self.examples.labels[rows[:, 0]])
        gradients = torch.autograd.grad(loss, self._parameters)
        with torch.no_grad():
            self._loss.add_(loss, alpha=len(rows))
            for parameter, gradient in zip(self._parameters, gradients, strict=True):
                parameter.sub_(gradient, alpha=rate)

    def evaluate(self, inputs: Tensor, labels: Tensor) -> tuple[float, float]:
        """The mean loss, and the share of `labels` that the network predicts."""
        self.network.eval()
        with not_capturing, torch.no_grad():
            logits = torch.cat([self._logits(part) for part in inputs.split(EVALUATION_BATCH)])
            return float(cross_entropy(logits, labels)), int((logits.argmax(1) == labels).sum()) / len(labels)

    def _logits(self, inputs: Tensor) -> Tensor:
        mixed = self.precision == "bfloat16"
        with torch.autocast(self.device.type, torch.bfloat16, enabled=mixed, cache_enabled=False):
            return self.network(inputs).float()

    def _replay(self, rows: Tensor, rate: float) -> None:
        key = (len(rows), rate)
        if key not in self._graphs:
            self._graphs[key] = self._capture(rows.clone(), rate)
        graph, slot = self._graphs[key]
        slot.copy_(rows)
        graph.replay()

    def _capture(self, slot: Tensor, rate: float) -> tuple[torch.cuda.CUDAGraph, Tensor]:
        """Record a step on the rows in `slot`. The real steps that must precede a capture are undone."""
        graph, stream = torch.cuda.CUDAGraph(), torch.cuda.current_stream()
        if stream == torch.cuda.default_stream():  # That one cannot be captured.
            stream = torch.cuda.Stream()
        with not_capturing:
            torch.cuda.synchronize()
            with torch.cuda.stream(stream):
                state = [self._loss, *self.network.state_dict().values()]
                before = [tensor.clone() for tensor in state]
                for _ in range(3):
                    self.step(slot, rate)
                for tensor, saved in zip(state, before, strict=True):
                    tensor.copy_(saved)
            with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
                self.step(slot, rate)
        return graph, slot
