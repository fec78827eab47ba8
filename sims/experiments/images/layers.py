"""What the two image networks share."""

import torch
from torch import nn

from sims.support.seeds import derive

CLASSES = 10


def torch_generator(seed: int, *names: object) -> torch.Generator:
    """The stream called `names`. It lives on the CPU, so that every device starts from the same weights."""
    return torch.Generator().manual_seed(derive(seed, *names))


def initialise(network: nn.Module, generator: torch.Generator) -> None:
    """Redraw each convolution and linear layer from `generator`, by PyTorch's default law."""
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d | nn.Linear):
            bound = layer.weight[0].numel() ** -0.5
            for parameter in layer.parameters():
                nn.init.uniform_(parameter, -bound, bound, generator)
