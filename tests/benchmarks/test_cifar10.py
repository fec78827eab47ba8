"""A CIFAR-10 training step at full size (D = 10, 256 images), beside the plain formulation.

The plain one is eager float32 modules, fed by a DataLoader that crops and mirrors image by image. On the
CPU both have one core. Run with -s to see the ratios.
"""

import copy
import math
import time

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn.functional import cross_entropy, pad

from sims.experiments.images.cifar10 import DEVIATION, MEAN, Augmented, Block, Cifar10Network
from sims.experiments.images.settings import Cifar10
from sims.experiments.images.sgd import Sgd
from sims.experiments.images.training import alone_on

ROUNDING = 100 * torch.finfo(torch.float32).eps
ON_CUDA = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def convolution(weight, stride=1):
    layer = nn.Conv2d(weight.shape[1], len(weight), 3, stride, padding=1, bias=False)
    layer.weight = weight
    return layer


class PlainBlock(nn.Module):
    def __init__(self, block):
        super().__init__()
        stride = 1 if block.shortcut is None else 2
        self.residual = nn.Sequential(convolution(block.U, stride), nn.ReLU(), convolution(block.W))
        self.shortcut = block.shortcut or nn.Identity()

    def forward(self, x):
        return self.residual(x) + self.shortcut(x)


def plain_copy(network):
    layers = copy.deepcopy(network.layers)
    for stage in layers:
        if isinstance(stage, nn.Sequential):
            for k, block in enumerate(list(stage)):
                stage[k] = PlainBlock(block)
    for weight in layers.parameters():
        weight.data = weight.data.clone(memory_format=torch.contiguous_format)
    return layers


def normalised(image):
    return (image.permute(2, 0, 1) / 255 - torch.tensor(MEAN)[:, None, None]) / torch.tensor(DEVIATION)[
        :, None, None
    ]


class PlainImages(torch.utils.data.TensorDataset):
    def __getitem__(self, index):
        image, label = super().__getitem__(index)
        top, left = torch.randint(9, (2,))
        image = pad(image, (0, 0, 4, 4, 4, 4))[top : top + 32, left : left + 32]
        return normalised(image.flip(1) if torch.rand(()) < 0.5 else image).contiguous(), label


def outputs_and_gradients(network, inputs, labels):
    logits = network(inputs)
    trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
    gradients = torch.autograd.grad(cross_entropy(logits, labels), trained)
    return logits.detach(), torch.cat([gradient.flatten() for gradient in gradients])


@pytest.mark.parametrize("model", ["rkhs", "shl"])
@pytest.mark.parametrize(
    ("device", "precision", "steps"),
    [
        ("cpu", "float32", 1),
        pytest.param("cuda:0", "float32", 50, marks=ON_CUDA),
        pytest.param("cuda:0", "bfloat16", 50, marks=ON_CUDA),
    ],
)
def test_training_step(benchmark, model, device, precision, steps):
    draws, setup, device = torch.Generator().manual_seed(0), Cifar10(model=model), torch.device(device)
    network = Cifar10Network(setup)
    for block in network.modules():
        if isinstance(block, Block):
            block.W.data.normal_(0, 0.01 / math.sqrt(len(block.W)), generator=draws)
    images = torch.randint(256, (steps * setup.batch, 32, 32, 3), generator=draws, dtype=torch.uint8)
    labels = torch.randint(10, (len(images),), generator=draws)
    plain = plain_copy(network)
    clock = time.process_time if device.type == "cpu" else time.perf_counter
    seconds = {}

    def epoch():
        start = clock()
        sgd.epoch(setup.rate, np.random.default_rng(0))
        seconds["ours"] = clock() - start

    def plain_epoch():
        start = clock()
        for inputs, classes in loader:
            optimiser.zero_grad()
            loss = cross_entropy(plain(inputs.to(device)), classes.to(device))
            loss.backward()
            optimiser.step()
        loss.item()
        seconds["plain"] = clock() - start

    with alone_on(device):
        found = outputs_and_gradients(network, images[:8], labels[:8])
        plain_inputs = torch.stack(list(map(normalised, images[:8]))).contiguous()
        expected = outputs_and_gradients(plain, plain_inputs, labels[:8])
        errors = [float((a - b).norm() / b.norm()) for a, b in zip(found, expected, strict=True)]
        assert errors[0] < ROUNDING
        # Rounding switches that share of the ReLUs, and each one switched adds or drops a whole term.
        assert errors[1] < math.sqrt(ROUNDING)

        sgd = Sgd(network.to(device), Augmented(images.to(device), labels.to(device)), setup.batch, precision)
        optimiser = torch.optim.SGD(plain.to(device).parameters(), lr=setup.rate)
        workers = {} if device.type == "cpu" else {"num_workers": 4, "persistent_workers": True}
        loader = torch.utils.data.DataLoader(
            PlainImages(images, labels), setup.batch, shuffle=True, **workers
        )
        if device.type == "cuda":  # Choose the algorithms and capture the graph.
            plain_epoch()
            epoch()
        plain_epoch()
        benchmark.pedantic(epoch)
    ours, theirs = seconds["ours"] / steps, seconds["plain"] / steps
    benchmark.extra_info["speed-up"] = theirs / ours
    print(
        f"\n{model} on {device} in {precision}: {1e3 * ours:.0f} ms against {1e3 * theirs:.0f} ms,"
        f" {theirs / ours:.2f}x; on the CPU outputs differ by {errors[0]:.1e}, gradients by {errors[1]:.1e}"
    )
