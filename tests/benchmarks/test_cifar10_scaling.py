"""Whether the deepest RKHS network starts to train with the paper's U, and with the release's.

Full width and the full rate on the real images, in small batches. Run with -s to see the losses.
"""

import os

import numpy as np
import pytest
import torch

from sims.experiments.datasets import load_dataset
from sims.experiments.images.cifar10 import Augmented, Cifar10Network
from sims.experiments.images.settings import Cifar10
from sims.experiments.images.sgd import Sgd
from sims.experiments.images.training import alone_on

STEPS, STRETCHES = 20, 3


@pytest.mark.skipif(not os.environ.get("PAPER_CHECKS_DATA"), reason="needs the data: set PAPER_CHECKS_DATA")
@pytest.mark.parametrize("release", [False, True], ids=["paper", "release"])
def test_the_loss_falls_on_unseen_images(release):
    setup, rng = Cifar10(layers=20, batch=32, release=release), np.random.default_rng(0)
    network = Cifar10Network(setup)
    images = network.examples(load_dataset("cifar10"))[0]
    with alone_on(torch.device("cpu")):
        losses = [
            Sgd(network, Augmented(images.inputs[part], images.labels[part]), setup.batch).epoch(
                setup.rate, rng
            )
            for part in torch.arange(STRETCHES * STEPS * setup.batch).chunk(STRETCHES)
        ]
    print(f"\n{setup.label}: mean loss of each {STEPS} steps {np.round(losses, 3)}")
    assert losses[-1] < losses[0]
