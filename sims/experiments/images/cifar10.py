"""The network of Barboni's appendix A.2: ResNet-18 with bare residuals x + W ⋆ ReLU(U ⋆ x)."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, pad

from sims.experiments.datasets import Dataset
from sims.experiments.images.layers import CLASSES, initialise, torch_generator
from sims.experiments.images.settings import Cifar10
from sims.experiments.images.sgd import Examples

MARGIN = 4
WINOGRAD_CHANNELS = 64
# Of the red, green and blue values in [0, 1], as the authors normalise them.
MEAN = (0.4914, 0.4822, 0.4465)
DEVIATION = (0.2023, 0.1994, 0.2010)


class Block(nn.Module):
    """x ↦ shortcut(x) + W ⋆ ReLU(U ⋆ x), W = 0 at first. A U that widens x also halves its sides."""

    def __init__(self, U: Tensor, trained: bool):
        super().__init__()
        channels, incoming = U.shape[:2]
        self.U = nn.Parameter(U, requires_grad=trained)
        self.W = nn.Parameter(torch.zeros(channels, channels, 3, 3))
        self.shortcut = None
        if channels != incoming:
            projection = nn.Conv2d(incoming, channels, 1, stride=2, bias=False)
            self.shortcut = nn.Sequential(projection, nn.BatchNorm2d(channels))

    def forward(self, x: Tensor) -> Tensor:
        if self.shortcut is None:
            return _convolve(_convolve(x, self.U).relu_(), self.W).add_(x)
        return _convolve(conv2d(x, self.U, stride=2, padding=1).relu_(), self.W).add_(self.shortcut(x))


class Cifar10Network(nn.Module):
    """Maps uint8 images (batch, 32, 32, 3) to logits, through stages of C, 2C, 4C and 8C channels."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, setup: Cifar10):
        super().__init__()
        C = setup.channels
        self.register_buffer("mean", 255 * torch.tensor(MEAN))
        self.register_buffer("deviation", 255 * torch.tensor(DEVIATION))
        self.layers = nn.Sequential(
            nn.Conv2d(3, C, 3, padding=1, bias=False),
            nn.BatchNorm2d(C),
            nn.ReLU(inplace=True),
            _stage(setup, C, C, 2),
            _stage(setup, C, 2 * C, 2),
            nn.BatchNorm2d(2 * C),
            _stage(setup, 2 * C, 4 * C, setup.layers),
            _stage(setup, 4 * C, 8 * C, 2),
            nn.AdaptiveAvgPool2d(1),
            nn.Flatten(),
            nn.Linear(8 * C, CLASSES),
        )
        initialise(self, torch_generator(setup.seed, "cifar10", setup.run, "layers"))
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, images: Tensor) -> Tensor:
        return self.layers(((images - self.mean) / self.deviation).permute(0, 3, 1, 2))

    def pretrain(self, data: Dataset) -> None:
        """Nothing here is trained beforehand."""

    def examples(self, data: Dataset) -> tuple[Examples, Examples]:
        """The training and the test examples, on the network's device."""
        device = self.mean.device
        train, test = (
            (torch.tensor(images.transpose(0, 2, 3, 1), device=device), torch.tensor(labels, device=device))
            for images, labels in (
                (data.train_images, data.train_labels),
                (data.test_images, data.test_labels),
            )
        )
        return Augmented(*train), Examples(*test)


class Augmented(Examples):
    """Each time, an image is shifted by up to `MARGIN` pixels over black, and mirrored with chance 1/2."""

    def plan(self, rng: np.random.Generator) -> np.ndarray:
        """Columns: the index, the crop's top and left in the padded image, and 1 to mirror."""
        order = super().plan(rng)
        return np.hstack([order, rng.integers([2 * MARGIN + 1, 2 * MARGIN + 1, 2], size=(len(self), 3))])

    def pick(self, rows: Tensor) -> Tensor:
        padded = pad(super().pick(rows), (0, 0, MARGIN, MARGIN, MARGIN, MARGIN))
        _, top, left, mirror = rows[:, :, None].unbind(1)
        steps = torch.arange(self.inputs.shape[1], device=rows.device)
        y, x = top + steps, left + torch.where(mirror == 1, steps.flip(0), steps)
        image = torch.arange(len(rows), device=rows.device)
        return padded[image[:, None, None], y[:, :, None], x[:, None, :]]


def _stage(setup: Cifar10, incoming: int, channels: int, count: int) -> nn.Sequential:
    """`count` blocks. Those that share U are the ones that can: the first is apart if it widens."""
    generator = torch_generator(setup.seed, "cifar10", setup.run, "U", channels)
    blocks: list[Block] = []
    for width in [incoming] + [channels] * (count - 1):
        variance = 1 / (9 * width) if setup.release else 1 / channels
        U = torch.randn(channels, width, 3, 3, generator=generator) * variance**0.5
        block = Block(U, trained=setup.model == "shl")
        if setup.model == "rkhs" and not setup.release and blocks and U.shape == blocks[-1].U.shape:
            block.U = blocks[-1].U
        blocks.append(block)
    return nn.Sequential(*blocks)


def _convolve(x: Tensor, weight: Tensor) -> Tensor:
    """A padded 3×3 convolution: by Winograd's method where that is faster than torch's."""
    if x.is_cpu and len(weight) >= WINOGRAD_CHANNELS and not torch.is_autocast_enabled("cpu"):
        from sims.experiments.images import winograd  # loads numba

        if winograd.suits(x, weight):
            return winograd.convolve(x, weight)
    return conv2d(x, weight, padding=1)
