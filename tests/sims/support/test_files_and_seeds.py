import os

import pytest

from sims.support.files import write_atomically
from sims.support.seeds import derive, generator


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError("No space left on device")

    write_atomically(tmp_path / "result", "old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        write_atomically(tmp_path / "result", "new")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("result", "old")]


def test_streams_depend_on_the_seed_and_on_every_name():
    assert len({derive(0, "a", "b"), derive(1, "a", "b"), derive(0, "ab"), derive(0, "b", "a")}) == 4
    assert generator(3, "job").random() == generator(3, "job").random()
