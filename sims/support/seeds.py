"""Random streams that depend on a seed and a name, and on nothing else."""

import hashlib

import numpy as np


def derive(seed: int, *names: object) -> int:
    """A 63-bit seed for the job called `names`, the same in every process and on every machine."""
    digest = hashlib.sha256("\0".join(map(str, (seed, *names))).encode()).digest()
    return int.from_bytes(digest[:8], "big") >> 1


def generator(seed: int, *names: object) -> np.random.Generator:
    """The random stream of the job called `names`."""
    return np.random.default_rng(derive(seed, *names))
