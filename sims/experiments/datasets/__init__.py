"""MNIST and CIFAR-10, from the user's own files or from a checksummed download."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sims.experiments.datasets.download import fill_cache
from sims.experiments.datasets.layouts import read_cifar10, read_mnist
from sims.experiments.datasets.sources import SOURCES
from sims.support.errors import InputError

__all__ = ["Dataset", "load_dataset"]


@dataclass(frozen=True)
class Dataset:
    """Images of shape (n, channels, height, width), and their labels 0 to 9 of shape (n,).

    `checksums` has the SHA-1 of each published file's unpacked binary form, which is the same in every
    layout. `unpublished` names those that differ from the publisher's.
    """

    name: str
    train_images: NDArray[np.uint8]
    train_labels: NDArray[np.int64]
    test_images: NDArray[np.uint8]
    test_labels: NDArray[np.int64]
    checksums: dict[str, str]
    unpublished: tuple[str, ...]

    @property
    def fingerprint(self) -> str:
        """A digest of the whole data set, for a job's settings."""
        return hashlib.sha256(" ".join(self.checksums.values()).encode()).hexdigest()[:16]


def load_dataset(name: str, data_dir: Path | None = None) -> Dataset:
    """Read "mnist" or "cifar10" from `data_dir`, else from $PAPER_CHECKS_DATA, else from the user's cache.

    Only the cache is ever written to, or filled by a download.
    """
    if name not in SOURCES:
        raise InputError(f"Expected one of the data sets {', '.join(SOURCES)}, got {name!r}.")
    source = SOURCES[name]
    place = Path(data_dir or os.environ.get("PAPER_CHECKS_DATA") or fill_cache(source)).expanduser()
    parts = (read_mnist if name == "mnist" else read_cifar10)(place, source)

    checksums = {file: hashlib.sha1(part.content).hexdigest() for file, part in parts.items()}
    owners = {checksum: file for file, checksum in source.checksums.items()}
    for file, checksum in checksums.items():
        if (owner := owners.setdefault(checksum, file)) != file:
            raise InputError(f"Cannot use {parts[file].origin}: expected {file}, got a copy of {owner}.")

    splits = [[part for part in parts.values() if part.test == test] for test in (False, True)]
    train_images, test_images = (
        np.concatenate([p.images for p in s if p.images is not None]) for s in splits
    )
    train_labels, test_labels = (
        np.concatenate([p.labels for p in s if p.labels is not None], dtype=np.int64) for s in splits
    )
    unpublished = tuple(file for file, checksum in checksums.items() if checksum != source.checksums[file])
    return Dataset(name, train_images, train_labels, test_images, test_labels, checksums, unpublished)
