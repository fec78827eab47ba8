"""Data sets of six and four images in the publishers' formats, and a mirror on loopback."""

import gzip
import hashlib
import io
import os
import pickle
import struct
import tarfile
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pooch
import pytest

from sims.experiments.datasets import load_dataset
from sims.experiments.datasets.sources import SOURCES
from sims.support.errors import InputError

RNG = np.random.default_rng(0)
DIGITS = RNG.integers(256, size=(10, 1, 28, 28), dtype=np.uint8)
PHOTOS = RNG.integers(256, size=(34, 3, 32, 32), dtype=np.uint8)
LABELS = RNG.integers(10, size=34).tolist()
BATCHES = {f"data_batch_{n + 1}": slice(6 * n, 6 * n + 6) for n in range(5)} | {"test_batch": slice(30, 34)}


def python2_pickle(images, labels):
    """Protocol 2 as Python 2 wrote it, with strings that are bytes."""

    def string(content):
        return b"T" + struct.pack("<I", len(content)) + content

    dtype = b"cnumpy\ndtype\nU\x02u1K\x00K\x01\x87R(K\x03U\x01|NNNJ\xff\xff\xff\xffJ\xff\xff\xff\xffK\x00tb"
    empty = b"cnumpy.core.multiarray\n_reconstruct\ncnumpy\nndarray\nK\x00\x85U\x01b\x87R"
    shape = b"K" + bytes([len(images)]) + b"M\x00\x0c\x86"
    array = empty + b"(K\x01" + shape + dtype + b"\x89" + string(images.tobytes()) + b"tb"
    items = b"".join(b"K" + bytes([label]) for label in labels)
    return b"\x80\x02}(" + string(b"data") + array + string(b"labels") + b"](" + items + b"eu."


def archive(files):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as tar:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return content.getvalue()


def renamed(files, pattern):
    return {pattern.format(name): content for name, content in files.items()}


def zipped(files):
    return {f"{name}.gz": gzip.compress(content) for name, content in files.items()}


IDX = {
    "train-images-idx3-ubyte": struct.pack(">4I", 2051, 6, 28, 28) + DIGITS[:6].tobytes(),
    "train-labels-idx1-ubyte": struct.pack(">2I", 2049, 6) + bytes(LABELS[:6]),
    "t10k-images-idx3-ubyte": struct.pack(">4I", 2051, 4, 28, 28) + DIGITS[6:].tobytes(),
    "t10k-labels-idx1-ubyte": struct.pack(">2I", 2049, 4) + bytes(LABELS[6:10]),
}
BINARY = {
    f"{name}.bin": b"".join(bytes([y]) + x.tobytes() for x, y in zip(PHOTOS[rows], LABELS[rows], strict=True))
    for name, rows in BATCHES.items()
}
PICKLED = {name: python2_pickle(PHOTOS[rows], LABELS[rows]) for name, rows in BATCHES.items()}
PICKLED_AGAIN = {
    name: pickle.dumps({"data": np.asfortranarray(PHOTOS[rows].reshape(-1, 3072)), "labels": LABELS[rows]}, 4)
    for name, rows in BATCHES.items()
}
BINARY_TAR = {"cifar-10-binary.tar": archive(renamed(BINARY, "cifar-10-batches-bin/{}"))}
PYTHON_TAR = {
    "cifar-10-python.tar": archive(renamed(dict(reversed(PICKLED.items())), "cifar-10-batches-py/{}"))
}
DOWNLOADS = {"mnist": zipped(IDX), "cifar10": zipped(BINARY_TAR)}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """Shrinks the sources, and takes the real mirrors and the real cache out of every test's reach."""
    for name, files in {"mnist": IDX, "cifar10": BINARY}.items():
        hashes = {
            file: f"md5:{hashlib.md5(content).hexdigest()}" for file, content in DOWNLOADS[name].items()
        }
        checksums = {file: hashlib.sha1(content).hexdigest() for file, content in files.items()}
        assert (list(hashes), list(checksums)) == (
            list(SOURCES[name].downloads),
            list(SOURCES[name].checksums),
        )
        small = replace(
            SOURCES[name], mirrors=(), downloads=hashes, checksums=checksums, train_count=6, test_count=4
        )
        monkeypatch.setitem(SOURCES, name, small)
    monkeypatch.delenv("PAPER_CHECKS_DATA", raising=False)
    monkeypatch.setattr(pooch, "os_cache", lambda project: tmp_path / "cache")
    return tmp_path / "cache"


def lay_out(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def assert_is_the_published(data):
    images = DIGITS if data.name == "mnist" else PHOTOS
    np.testing.assert_array_equal(data.train_images, images[:-4], strict=True)
    np.testing.assert_array_equal(data.test_images, images[-4:], strict=True)
    assert [*data.train_labels, *data.test_labels] == LABELS[: len(images)]
    assert data.train_labels.dtype == data.test_labels.dtype == np.int64
    assert not data.unpublished


LAYOUTS = {
    "mnist plain": IDX,
    "mnist gzipped": zipped(IDX),
    "mnist torchvision": renamed(IDX | zipped(IDX), "MNIST/raw/{}"),
    "mnist unzipped by a browser": renamed(IDX, "{}.gz"),
    "mnist dotted": {name.replace("-idx", ".idx"): content for name, content in IDX.items()},
    "cifar10 loose": BINARY,
    "cifar10 gzipped": zipped(BINARY),
    "cifar10 binary folder": renamed(BINARY, "cifar-10-batches-bin/{}"),
    "cifar10 torchvision": renamed(PICKLED, "cifar-10-batches-py/{}"),
    "cifar10 pickled by Python 3": PICKLED_AGAIN,
    "cifar10 binary archive": zipped(BINARY_TAR),
    "cifar10 python archive": zipped(PYTHON_TAR),
    "cifar10 tar": PYTHON_TAR,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_data(tmp_path, layout):
    assert_is_the_published(load_dataset(layout.split()[0], lay_out(tmp_path, LAYOUTS[layout])))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_the_python2_fixture_is_what_numpy_reads():
    batch = pickle.loads(PICKLED["test_batch"], encoding="bytes")
    np.testing.assert_array_equal(batch[b"data"], PHOTOS[30:].reshape(4, 3072), strict=True)


def test_the_option_outranks_the_variable_and_may_name_the_archive(tmp_path, monkeypatch):
    monkeypatch.setenv("PAPER_CHECKS_DATA", str(lay_out(tmp_path / "digits", IDX)))
    assert_is_the_published(load_dataset("mnist"))
    lay_out(tmp_path, {"mine.tgz": DOWNLOADS["cifar10"]["cifar-10-binary.tar.gz"]})
    assert_is_the_published(load_dataset("cifar10", tmp_path / "mine.tgz"))


def test_a_well_formed_file_with_another_checksum_is_used_and_recorded(tmp_path):
    published = load_dataset("cifar10", lay_out(tmp_path, BINARY))
    changed = BINARY["test_batch.bin"][:-1] + bytes([PHOTOS[-1, -1, -1, -1] ^ 1])
    data = load_dataset("cifar10", lay_out(tmp_path, {"test_batch.bin": changed}))
    assert data.unpublished == ("test_batch.bin",)
    assert data.fingerprint != published.fingerprint
    assert (data.test_images != published.test_images).sum() == 1


@pytest.mark.parametrize("layout", [layout for layout in LAYOUTS if layout != "mnist torchvision"])
def test_a_cut_or_foreign_file_is_refused_by_name(tmp_path, layout):
    lay_out(tmp_path, LAYOUTS[layout])
    file, content = next(iter(LAYOUTS[layout].items()))
    whole = len(content.rstrip(b"\0")) if file.endswith(".tar") else len(content)
    cuts = [0, whole - 1, *np.random.default_rng(1).integers(whole, size=8)]
    for damaged in (b"<html>403 Forbidden</html>", *(content[:cut] for cut in cuts)):
        with pytest.raises(InputError, match=f"Cannot use .*{file}"):
            load_dataset(layout.split()[0], lay_out(tmp_path, {file: damaged}))


@pytest.mark.parametrize(
    ("name", "files", "cause"),
    [
        ("mnist", IDX | {"train-labels-idx1-ubyte": IDX["t10k-labels-idx1-ubyte"]}, r"shape \(6,\)"),
        ("mnist", IDX | {"t10k-labels-idx1-ubyte": IDX["t10k-labels-idx1-ubyte"] + b"\0"}, "got more"),
        ("mnist", BINARY, "Expected train-images-idx3-ubyte"),
        ("cifar10", BINARY | {"test_batch.bin": b"\x0a" + BINARY["test_batch.bin"][1:]}, "0 to 9, got 10"),
        ("cifar10", BINARY | {"data_batch_2.bin": BINARY["data_batch_1.bin"]}, "a copy of data_batch_1"),
        ("cifar10", PICKLED | {"test_batch": python2_pickle(PHOTOS[:4], [1, 2])}, "pickled batch of 4"),
        ("cifar10", {"cifar-10-binary.tar": archive(dict(list(BINARY.items())[1:]))}, "lacks data_batch_1"),
        ("cifar10", dict(list(BINARY.items())[:5]), "unpacked test_batch.bin"),
        ("imagenet", {}, "mnist, cifar10"),
    ],
)
def test_a_wrong_or_missing_file_is_refused_with_its_cause(tmp_path, name, files, cause):
    with pytest.raises(InputError, match=cause):
        load_dataset(name, lay_out(tmp_path, files))


def test_a_pickle_runs_no_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    with pytest.raises(InputError, match=r"test_batch.*mkdir, which is never run"):
        load_dataset("cifar10", lay_out(tmp_path, PICKLED | {"test_batch": pickle.dumps(Trap())}))
    assert not (tmp_path / "ran").exists()


class Mirror(BaseHTTPRequestHandler):
    """Answers /<manner>/<file>."""

    def do_GET(self):
        _, manner, file = self.path.split("/")
        self.server.asked.append(manner)
        content = (DOWNLOADS["mnist"] | DOWNLOADS["cifar10"])[file]
        self.send_response(403 if manner == "forbidden" else 200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write({"cut": content[: len(content) // 2], "wrong": content[::-1]}.get(manner, content))


@pytest.fixture
def mirrors(monkeypatch):
    """Points the sources at mirrors of the given manners, and returns the list of those asked."""

    def use(*manners):
        urls = tuple(f"http://127.0.0.1:{server.server_port}/{manner}/" for manner in manners)
        for name, source in SOURCES.items():
            monkeypatch.setitem(SOURCES, name, replace(source, mirrors=urls))
        return server.asked

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield use
        server.shutdown()


@pytest.mark.parametrize("name", DOWNLOADS)
@pytest.mark.parametrize("manner", ["forbidden", "wrong", "cut"])
def test_the_next_mirror_is_used_and_a_valid_cache_asks_nothing(mirrors, name, manner):
    asked = mirrors(manner, "good", "unneeded")
    for _ in range(2):
        assert_is_the_published(load_dataset(name))
        assert asked == [manner, "good"] * len(DOWNLOADS[name])


def test_a_cut_off_download_leaves_nothing_and_a_retry_succeeds(mirrors, cache):
    mirrors("forbidden", "cut")
    with pytest.raises(InputError) as refusal:
        load_dataset("cifar10")
    for fact in (*SOURCES["cifar10"].downloads, *SOURCES["cifar10"].downloads.values(), str(cache), "403"):
        assert fact in str(refusal.value)
    assert list(cache.iterdir()) == []
    mirrors("good")
    assert_is_the_published(load_dataset("cifar10"))


def test_a_damaged_cache_is_fetched_again_but_a_users_folder_never_is(mirrors, cache):
    asked = mirrors("good")
    lay_out(cache, DOWNLOADS["mnist"] | {"t10k-labels-idx1-ubyte.gz": b"half"})
    with pytest.raises(InputError, match="t10k-labels"):
        load_dataset("mnist", cache)
    assert asked == []
    assert_is_the_published(load_dataset("mnist"))
    assert asked == ["good"]
