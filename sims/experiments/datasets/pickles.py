"""CIFAR-10's Python batches, read without running anything that a pickle names."""

import io
import pickle
from typing import Any

import numpy as np

_ARRAY_NAMES = {
    "numpy.core.multiarray._reconstruct",
    "numpy._core.multiarray._reconstruct",
    "numpy.ndarray",
    "numpy.dtype",
}


class _Inert:
    """Stands in for NumPy's constructors, which would take an array of pointers from a pickle."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type:
        if f"{module}.{name}" not in _ARRAY_NAMES:
            raise pickle.UnpicklingError(f"it names {module}.{name}, which is never run")
        return _Inert


def binary_batch(content: bytes, count: int) -> bytes:
    """The pickled batch of `count` images in the binary version's form. Raises ValueError if it is none."""
    try:
        batch = _Unpickler(io.BytesIO(content), encoding="bytes").load()
        batch = {_text(key): value for key, value in batch.items()}
        _, shape, dtype, by_columns, pixels = batch["data"].state
        if (found := (shape, _text(dtype.arguments[0]))) != ((count, 3072), "u1"):
            raise ValueError(f"its array has the shape and type {found}")
        images = np.frombuffer(pixels, np.uint8).reshape(shape, order="F" if by_columns else "C")
        return np.column_stack([np.frombuffer(bytes(list(batch["labels"])), np.uint8), images]).tobytes()
    except Exception as error:  # A damaged pickle can raise any kind.
        raise ValueError(f"expected a pickled batch of {count:,} CIFAR-10 images ({error!r})") from error


def _text(name: Any) -> Any:
    """Python 2's strings arrive as bytes."""
    return name.decode() if isinstance(name, bytes) else name
