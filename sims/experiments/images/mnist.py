"""The network of Barboni's appendix A.1: B ∘ flow ∘ A, where only the flow is trained."""

import torch
from torch import Tensor, nn

from sims.experiments.datasets import Dataset
from sims.experiments.images.flow import SIDE, Flow
from sims.experiments.images.layers import CLASSES, initialise, torch_generator
from sims.experiments.images.settings import Mnist
from sims.experiments.images.sgd import EVALUATION_BATCH, Examples, Sgd
from sims.support.seeds import generator

PRETRAINING_RATE = 0.1


class MnistNetwork(nn.Module):
    """Maps A's output, of shape (batch, 5, 5, C), to logits. A is frozen, so `examples` applies it once.

    A and B depend on the seed, the run and C, and not on the flow: runs of two models form pairs.
    """

    def __init__(self, setup: Mnist):
        super().__init__()
        self.setup, C = setup, setup.channels
        self.A = nn.Sequential(
            nn.Conv2d(1, C, 4, stride=2),
            nn.BatchNorm2d(C),
            nn.ReLU(inplace=True),
            nn.Conv2d(C, C, 4, stride=2),
            nn.BatchNorm2d(C),
        ).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.B = nn.Sequential(nn.BatchNorm2d(C), nn.Flatten(), nn.Linear(C * SIDE**2, CLASSES))
        self.ends = nn.Sequential(self.A, self.B).requires_grad_(False).eval()
        initialise(self.ends, torch_generator(setup.seed, "mnist", setup.run, "A and B"))
        draws = torch_generator(setup.seed, "mnist", setup.run, "U")
        self.flow = Flow(setup.model, setup.layers, C, setup.method, draws, extrapolate=setup.extrapolates)

    def forward(self, z: Tensor) -> Tensor:
        return self.B(self.flow(z.permute(0, 3, 1, 2)))

    def train(self, mode: bool = True) -> "MnistNetwork":
        """The batch norms of A and B stay in evaluation mode."""
        super().train(mode)
        self.ends.eval()
        return self

    def pretrain(self, data: Dataset) -> None:
        """Train B ∘ A alone for `setup.pretrain` epochs, and freeze it again."""
        images = Examples(self._tensor(data.train_images) / 255, self._tensor(data.train_labels))
        sgd = Sgd(self.ends.requires_grad_(True), images, self.setup.batch)
        for epoch in range(self.setup.pretrain):
            sgd.epoch(
                PRETRAINING_RATE, generator(self.setup.seed, "mnist", self.setup.run, "pretrain", epoch)
            )
        self.ends.requires_grad_(False).eval()

    def examples(self, data: Dataset) -> tuple[Examples, Examples]:
        """The training and the test examples after A, on the network's device."""
        return (
            Examples(self._embedded(data.train_images), self._tensor(data.train_labels)),
            Examples(self._embedded(data.test_images), self._tensor(data.test_labels)),
        )

    def _embedded(self, images: object) -> Tensor:
        parts = self._tensor(images).split(EVALUATION_BATCH)
        return torch.cat([self.A(part / 255).permute(0, 2, 3, 1) for part in parts]).contiguous()

    def _tensor(self, array: object) -> Tensor:
        return torch.tensor(array, device=self.flow.W.device)
