import numpy as np
import pytest

from sims.experiments.datasets import Dataset


def brightness_classes(name, shape):
    """A small stand-in that can be learnt: an image is as bright as its class is high."""
    rng = np.random.default_rng(0)
    labels = rng.integers(10, size=60)
    images = (25 * labels[:, None, None, None] + rng.integers(30, size=(60, *shape))).astype(np.uint8)
    return Dataset(name, images[:40], labels[:40], images[40:], labels[40:], {"file": name}, ("file",))


@pytest.fixture
def small_data():
    return {
        "mnist": brightness_classes("mnist", (1, 28, 28)),
        "cifar10": brightness_classes("cifar10", (3, 32, 32)),
    }
