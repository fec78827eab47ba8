"""A whole MNIST training step on one core, beside the plain formulation. Run with -s to see the ratios.

The plain formulation is torchdiffeq on eager float32 convolutions whose outputs are blended. Both sides are
given A's output, so the saving of applying A only once is not counted.
"""

import copy
import math
import time
import timeit

import numpy as np
import pytest
import torch
from torch import nn

from sims.experiments.images.mnist import MnistNetwork
from sims.experiments.images.settings import Mnist
from sims.experiments.images.sgd import Examples, Sgd
from sims.experiments.images.training import alone_on

torchdiffeq = pytest.importorskip("torchdiffeq")

ROUNDING = 100 * torch.finfo(torch.float32).eps
RATE = 1e-3


def convolutions(weights):
    layers = [nn.Conv2d(w.shape[1], w.shape[0], 3, padding=1, bias=False) for w in weights]
    for layer, w in zip(layers, weights, strict=True):
        layer.weight = nn.Parameter(w.detach().clone(), requires_grad=weights.requires_grad)
    return nn.ModuleList(layers)


class PlainNetwork(nn.Module):
    def __init__(self, network):
        super().__init__()
        self.U, self.W = convolutions(network.flow.U), convolutions(network.flow.W)
        self.B, self.L = copy.deepcopy(network.B), network.flow.layers

    def field(self, t, z):
        k = min(int(t * self.L), self.L - 1)
        share = float(t) * self.L - k
        hidden = self.U[k % len(self.U)](z).relu()
        next_hidden = hidden if len(self.U) == 1 else self.U[k + 1](z).relu()
        return (1 - share) * self.W[k](hidden) + share * self.W[k + 1](next_hidden)

    def forward(self, z):
        grid = torch.linspace(0, 1, self.L + 1, device=z.device)
        options = {"grid_constructor": lambda *_: grid}
        path = torchdiffeq.odeint(self.field, z, grid[[0, -1]], method="midpoint", options=options)
        return self.B(path[-1])


def outputs_and_gradients(network, z, labels):
    logits = network(z)
    trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
    gradients = torch.autograd.grad(nn.functional.cross_entropy(logits, labels), trained)
    return logits.detach(), torch.cat([gradient.flatten() for gradient in gradients])


@pytest.mark.parametrize("model", ["rkhs", "shl"])
@pytest.mark.parametrize(("layers", "channels"), [(5, 32), (10, 32), (20, 32), (20, 8), (20, 4)])
def test_training_step(benchmark, model, layers, channels):
    draws = torch.Generator().manual_seed(0)
    network = MnistNetwork(Mnist(model=model, layers=layers, channels=channels))
    with torch.no_grad():
        network.flow.W.normal_(0, 0.1 / math.sqrt(channels), generator=draws)
    z, labels = torch.randn(256, 5, 5, channels, generator=draws), torch.randint(10, (256,), generator=draws)
    plain, plain_z = PlainNetwork(network), z.permute(0, 3, 1, 2).contiguous()
    sgd, rows = Sgd(network, Examples(z, labels), len(z)), torch.arange(len(z))[:, None]
    optimiser = torch.optim.SGD(plain.parameters(), lr=RATE)

    def step():
        sgd.step(rows, RATE)

    def plain_step():
        optimiser.zero_grad()
        nn.functional.cross_entropy(plain(plain_z), labels).backward()
        optimiser.step()

    with alone_on(torch.device("cpu")):
        found = outputs_and_gradients(network, z, labels)
        expected = outputs_and_gradients(plain, plain_z, labels)
        errors = [float((a - b).norm() / b.norm()) for a, b in zip(found, expected, strict=True)]
        assert errors[0] < ROUNDING
        # Rounding switches that share of the ReLUs, and each one switched adds or drops a whole term.
        assert errors[1] < math.sqrt(ROUNDING)

        rounds = [
            [
                min(timeit.repeat(call, timer=time.process_time, number=1, repeat=2))
                for call in (step, plain_step)
            ]
            for _ in range(2)
        ]
        benchmark.pedantic(step, rounds=3)
    ours, theirs = np.min(rounds, axis=0)
    benchmark.extra_info["speed-up"] = theirs / ours
    print(
        f"\n{model}, L = {layers}, C = {channels}: {1e3 * ours:.1f} ms against {1e3 * theirs:.1f} ms,"
        f" {theirs / ours:.1f}x; outputs differ by {errors[0]:.1e}, gradients by {errors[1]:.1e}"
    )


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("model", ["rkhs", "shl"])
@pytest.mark.parametrize(("device", "steps"), [("cuda:0", 50)])
def test_epoch_of_one_run(benchmark, model, device, steps):
    """By the wall clock. The test above checks on the CPU that the two sides compute the same."""
    draws, setup = torch.Generator().manual_seed(0), Mnist(model=model, layers=20)
    z = torch.randn(steps * setup.batch, 5, 5, setup.channels, generator=draws)
    labels = torch.randint(10, (len(z),), generator=draws)
    loader = torch.utils.data.DataLoader(
        torch.utils.data.TensorDataset(z.permute(0, 3, 1, 2), labels), setup.batch, shuffle=True
    )

    def epoch():
        sgd.epoch(RATE, np.random.default_rng(0))

    def plain_epoch():
        for inputs, classes in loader:
            optimiser.zero_grad()
            loss = nn.functional.cross_entropy(plain(inputs.to(device)), classes.to(device))
            loss.backward()
            optimiser.step()
        loss.item()

    with alone_on(torch.device(device)):
        network = MnistNetwork(setup).to(device)
        plain = PlainNetwork(network)
        sgd = Sgd(network, Examples(z.to(device), labels.to(device)), setup.batch)
        optimiser = torch.optim.SGD(plain.parameters(), lr=RATE)
        ours, theirs = (min(timeit.repeat(call, number=1, repeat=2)) / steps for call in (epoch, plain_epoch))
        benchmark.pedantic(epoch)
    benchmark.extra_info["speed-up"] = theirs / ours
    print(f"\n{model} on {device}: {1e3 * ours:.1f} ms against {1e3 * theirs:.1f} ms, {theirs / ours:.1f}x")
