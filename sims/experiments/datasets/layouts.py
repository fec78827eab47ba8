"""Find and check the data sets' files, laid out as users have them. Nothing is unpacked onto the disk."""

import gzip
import math
import struct
import tarfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from sims.experiments.datasets.pickles import binary_batch
from sims.experiments.datasets.sources import Source
from sims.experiments.store import reading
from sims.support.errors import InputError

_REMEDY = "Replace it with the published file."
_MNIST_FOLDERS = ("", "MNIST/raw", "raw", "mnist", "MNIST")
_CIFAR_FOLDERS = ("", "cifar10", "CIFAR10", "cifar-10-binary", "cifar-10-python")
_CIFAR_UNPACKED = ("", "cifar-10-batches-bin", "cifar-10-batches-py")
_CIFAR_ARCHIVES = [f"cifar-10-{kind}.tar{suffix}" for kind in ("binary", "python") for suffix in (".gz", "")]


@dataclass(frozen=True)
class Part:
    """One published file: where it was found, its unpacked binary form, and views of what it holds."""

    origin: Path
    test: bool
    content: bytes
    images: NDArray[np.uint8] | None = None
    labels: NDArray[np.uint8] | None = None

    def __post_init__(self) -> None:
        if self.labels is not None and self.labels.max() > 9:
            raise ValueError(f"expected labels from 0 to 9, got {self.labels.max()}")


def read_mnist(place: Path, source: Source) -> dict[str, Part]:
    """The four IDX files, in the order of `source`. Some unpackers write ".idx" for "-idx"."""
    folders = [place / folder for folder in _MNIST_FOLDERS]
    parts = {}
    for file in source.checksums:
        path = _first(folders, [file, f"{file}.gz", file.replace("-idx", ".idx")])
        if path is None:
            raise _missing(f"{file} or {file}.gz", place)
        with _opened(path) as stream:
            parts[file] = _idx_part(stream, path, file, source)
    return parts


def read_cifar10(place: Path, source: Source) -> dict[str, Part]:
    """The six batches, in the order of `source`, from a whole unpacked set or else from an archive."""
    folders = [place / folder / unpacked for folder in _CIFAR_FOLDERS for unpacked in _CIFAR_UNPACKED]
    paths = {file: _first(folders, _batch_names(file)) for file in source.checksums}
    archive = place if place.is_file() else _first(folders, _CIFAR_ARCHIVES)
    if archive and None in paths.values():
        return _archive_parts(archive, source)
    parts = {}
    for file, path in paths.items():
        if path is None:
            raise _missing(f"cifar-10-binary.tar.gz, cifar-10-python.tar.gz or the unpacked {file}", place)
        with _opened(path) as stream:
            parts[file] = _batch_part(stream, path, file, source)
    return parts


def _archive_parts(archive: Path, source: Source) -> dict[str, Part]:
    files = {name: file for file in source.checksums for name in _batch_names(file)[:2]}
    parts = {}
    with _opened(archive) as stream, tarfile.open(fileobj=stream, mode="r:") as tar:
        for member in tar:
            file = files.get(name := PurePosixPath(member.name).name)
            if file and member.isfile() and (batch := tar.extractfile(member)):
                try:
                    parts[file] = _batch_part(batch, archive / name, file, source)
                except ValueError as error:
                    raise ValueError(f"in {name}, {error}") from error
        while stream.read(1 << 20):  # gzip checks its CRC only at the very end.
            pass
        if absent := [file for file in source.checksums if file not in parts]:
            raise ValueError(f"expected the CIFAR-10 batches, but it lacks {', '.join(absent)}")
    return {file: parts[file] for file in source.checksums}


def _idx_part(stream: IO[bytes], origin: Path, file: str, source: Source) -> Part:
    test = file.startswith("t10k")
    count = source.test_count if test else source.train_count
    shape = (count, 28, 28) if "images" in file else (count,)
    header = struct.pack(f">{1 + len(shape)}I", 0x800 + len(shape), *shape)
    if (start := stream.read(len(header))) != header:
        raise ValueError(f"expected the IDX header of an array of shape {shape}, got {start!r}")
    content = header + _exactly(stream.read(math.prod(shape) + 1), math.prod(shape))
    values = np.frombuffer(content, np.uint8, offset=len(header))
    if len(shape) == 1:
        return Part(origin, test, content, labels=values)
    return Part(origin, test, content, images=values.reshape(count, 1, 28, 28))


def _batch_part(stream: IO[bytes], origin: Path, file: str, source: Source) -> Part:
    """A binary batch has a row for each image: its label, then its red, green and blue planes."""
    test = file.startswith("test")
    count = source.test_count if test else source.train_count
    size = count * (1 + 3 * 32 * 32)
    content = stream.read(2 * size)  # Room for a pickle's labels and file names.
    if ".bin" not in origin.suffixes:
        content = binary_batch(content, count)
    rows = np.frombuffer(_exactly(content, size), np.uint8).reshape(count, -1)
    return Part(origin, test, content, rows[:, 1:].reshape(count, 3, 32, 32), rows[:, 0])


def _batch_names(file: str) -> list[str]:
    """The names of a batch in the binary version, in the Python version, and gzipped."""
    return [file, file.removesuffix(".bin"), f"{file}.gz"]


def _exactly(content: bytes, size: int) -> bytes:
    if len(content) != size:
        got = "more" if len(content) > size else f"only {len(content):,}"
        raise ValueError(f"expected {size:,} bytes of data, got {got}")
    return content


def _first(folders: Sequence[Path], names: Sequence[str]) -> Path | None:
    return next((folder / name for folder in folders for name in names if (folder / name).is_file()), None)


def _missing(what: str, place: Path) -> InputError:
    found = "none" if place.is_dir() else "no such folder"
    return InputError(
        f"Expected {what} in {place}, found {found}. Give the data set's folder with --data-dir or"
        " PAPER_CHECKS_DATA, or neither of them to download it."
    )


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    """The unzipped content. Browsers unzip a download and keep its ".gz", so the name does not decide."""
    with reading(path, _REMEDY), path.open("rb") as stream:
        try:
            yield gzip.GzipFile(fileobj=stream) if stream.peek(2).startswith(b"\x1f\x8b") else stream
        except (EOFError, tarfile.TarError, zlib.error) as error:
            raise ValueError(f"it is cut off, damaged or of another kind ({error})") from error
