import os

import numpy as np
import pytest

from sims.experiments.datasets import load_dataset

pytestmark = pytest.mark.skipif(
    not os.environ.get("PAPER_CHECKS_DATA"), reason="PAPER_CHECKS_DATA is not set"
)


def test_mnist_is_the_published_one():
    data = load_dataset("mnist")
    assert not data.unpublished
    assert (data.train_images.shape, data.test_images.shape) == ((60_000, 1, 28, 28), (10_000, 1, 28, 28))
    assert data.train_labels[:5].tolist() == [5, 0, 4, 1, 9]
    assert data.train_images.mean() / 255 == pytest.approx(0.1307, abs=5e-5)


def test_cifar10_has_its_known_classes_and_colours():
    data = load_dataset("cifar10")
    assert set(data.unpublished) <= {"test_batch.bin"}
    assert np.bincount(data.train_labels).tolist() == [5000] * 10
    assert np.bincount(data.test_labels).tolist() == [1000] * 10
    assert data.train_images.mean(axis=(0, 2, 3)) / 255 == pytest.approx([0.4914, 0.4822, 0.4465], abs=5e-5)
