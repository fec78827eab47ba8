import copy

import numpy as np
import pytest
import torch
from torch.nn import functional as F

from sims.experiments.images import winograd
from sims.experiments.images.cifar10 import DEVIATION, MEAN, Augmented, Block, Cifar10Network
from sims.experiments.images.mnist import MnistNetwork
from sims.experiments.images.settings import Cifar10, Mnist

ROUNDING = 100 * torch.finfo(torch.float32).eps


def distance(found, expected):
    return float(((found - expected).norm() / expected.norm()).detach())


def blocks(network):
    return [module for module in network.modules() if isinstance(module, Block)]


@pytest.mark.parametrize(
    ("batch", "inputs", "outputs", "height", "width"),
    [(1, 64, 64, 4, 4), (3, 64, 128, 8, 12), (35, 128, 64, 8, 8)],
)
@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
def test_winograd_is_the_convolution(batch, inputs, outputs, height, width, layout):
    draws = torch.Generator().manual_seed(0)
    shapes = ((batch, inputs, height, width), (outputs, inputs, 3, 3), (batch, outputs, height, width))
    x, weight, dy = (torch.randn(shape, generator=draws).contiguous(memory_format=layout) for shape in shapes)
    y = winograd.convolve(x.requires_grad_(), weight.requires_grad_())
    exact = F.conv2d(x.double(), weight.double(), padding=1)
    found, expected = ((z, *torch.autograd.grad(z, (x, weight), dy.to(z.dtype))) for z in (y, exact))
    assert max(map(distance, found, expected)) < ROUNDING


@pytest.mark.parametrize(
    ("maps", "filters"),
    [((1, 64, 5, 4), (64, 64, 3, 3)), ((1, 64, 4, 4), (64, 128, 3, 3)), ((1, 48, 4, 4), (64, 48, 3, 3))],
)
def test_winograd_refuses_sizes_that_it_would_overrun(maps, filters):
    with pytest.raises(ValueError, match="Expected float32 sizes"):
        winograd.convolve(torch.zeros(maps), torch.zeros(filters))


def test_cifar10_network_follows_the_formula(small_data):
    network = Cifar10Network(Cifar10(model="shl", layers=2, channels=16))
    draws = torch.Generator().manual_seed(0)
    for block in blocks(network):
        block.W.data.normal_(0, 0.01, generator=draws)
    images = network.examples(small_data["cifar10"])[1].inputs[:4]

    def normalise(x):
        return (x - x.mean((0, 2, 3), True)) / (x.var((0, 2, 3), False, True) + 1e-5).sqrt()

    exact = copy.deepcopy(network).double()
    x = torch.tensor(
        (small_data["cifar10"].test_images[:4].T / 255 - np.c_[list(MEAN)]) / np.c_[list(DEVIATION)]
    )
    x = normalise(F.conv2d(x.permute(3, 2, 1, 0), exact.layers[0].weight, padding=1)).relu()
    for k, block in enumerate(blocks(exact)):
        halves = k in (2, 4, 6)
        residual = F.conv2d(F.conv2d(x, block.U, stride=1 + halves, padding=1).relu(), block.W, padding=1)
        x = residual + (normalise(F.conv2d(x[..., ::2, ::2], block.shortcut[0].weight)) if halves else x)
        x = normalise(x) if k == 3 else x
    assert x.shape == (4, 128, 4, 4)
    expected, found = exact.layers[-1](x.mean((2, 3))), network(images)
    assert distance(found, expected) < ROUNDING
    gradients = [
        torch.autograd.grad(logits.square().sum(), net.layers[0].weight)[0]
        for logits, net in ((found, network), (expected, exact))
    ]
    assert distance(*gradients) < ROUNDING**0.5


@pytest.mark.parametrize(
    ("model", "release", "distinct", "variance"),
    [("rkhs", False, 7, 1 / 32), ("rkhs", True, 11, 1 / (9 * 32)), ("shl", False, 11, 1 / 32)],
)
def test_cifar10_hidden_layers(model, release, distinct, variance):
    found = blocks(Cifar10Network(Cifar10(model=model, layers=5, channels=8, release=release)))
    assert [len(block.W) for block in found] == [8] * 2 + [16] * 2 + [32] * 5 + [64] * 2
    assert len({id(block.U) for block in found}) == distinct
    assert all(block.U.requires_grad == (model == "shl") and not block.W.any() for block in found)
    U = found[6].U.detach()
    assert float(U.var()) == pytest.approx(variance, rel=5 * (2 / U.numel()) ** 0.5)


def test_augmentation_crops_and_mirrors():
    rng = np.random.default_rng(0)
    images = rng.integers(1, 256, (300, 32, 32, 3), np.uint8)
    examples = Augmented(torch.tensor(images), torch.zeros(300))
    plan = examples.plan(rng)
    assert [sorted(set(column)) for column in plan.T] == [list(range(n)) for n in (300, 9, 9, 2)]
    for (index, top, left, mirror), found in zip(plan, examples.pick(torch.tensor(plan)), strict=True):
        crop = np.pad(images[index], [(4, 4), (4, 4), (0, 0)])[top : top + 32, left : left + 32]
        assert np.array_equal(found, crop[:, ::-1] if mirror else crop)


def test_mnist_starts_as_b_after_a_and_pairs_the_models(small_data):
    data = small_data["mnist"]
    logits = []
    for setup in (Mnist(pretrain=2), Mnist(pretrain=2, model="shl", layers=2), Mnist(pretrain=0)):
        network = MnistNetwork(setup)
        network.pretrain(data)
        logits.append(network.train()(network.examples(data)[1].inputs))
        assert distance(logits[-1], network.ends(torch.tensor(data.test_images) / 255)) < ROUNDING
    assert torch.equal(logits[0], logits[1])
    assert not torch.allclose(logits[0], logits[2])
