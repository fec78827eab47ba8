import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

from sims.experiments.store import Job, Record, load_records, read_record, write_record
from sims.support.errors import InputError


def store(folder, result, seed=0):
    write_record(folder, Record("toy", {"seed": seed}, 1.5, {"python": "3.11"}, {"cores": 2}, result))
    return Job("toy", {"seed": seed}).path(folder)


def test_a_name_depends_on_the_settings_alone_and_never_changes():
    name = Job("toy", {"a": (1, 2), "b": np.int64(3)}, cost=5, label="x").name
    assert name == Job("toy", {"b": 3, "a": [1, 2]}).name == "6f9038112cd4774b"
    assert name != Job("toy", {"a": [2, 1], "b": 3}).name


@pytest.mark.parametrize(
    "arguments", [("../toy", {}), ("toy", {"rate": np.nan}), ("toy", {"f": print}), ("toy", {}, 0.0)]
)
def test_bad_jobs_are_refused(arguments):
    with pytest.raises(InputError, match="Expected"):
        Job(*arguments)


def test_records_are_strict_json_and_keep_every_bit(tmp_path):
    doubles = np.random.default_rng(0).lognormal(0, 10, 200)
    singles = doubles.astype(np.float32)
    path = store(tmp_path, {"doubles": doubles, "singles": singles, "odd": np.float32([np.nan, np.inf, 0.1])})
    json.loads(path.read_text(), parse_constant=pytest.fail)
    result = read_record(path).result
    assert result["doubles"] == doubles.tolist()
    assert np.array_equal(np.float32(result["singles"]), singles)
    assert result["odd"] == [None, None, 0.1]


def test_folders_merge_by_copying(tmp_path):
    for machine, seeds in {"a": (0, 1), "b": (1, 2)}.items():
        for seed in seeds:
            store(tmp_path / machine, {}, seed)
    shutil.copytree(tmp_path / "b", tmp_path / "a", dirs_exist_ok=True)
    (tmp_path / "a" / "toy" / "._resource-fork.json").write_bytes(b"\0")
    assert sorted(record.settings["seed"] for record in load_records(tmp_path / "a", "toy")) == [0, 1, 2]
    assert load_records(tmp_path / "a", "other") == []


def test_a_record_saved_again_on_windows_reads_the_same(tmp_path):
    path = store(tmp_path, {"loss": 1e-5})
    record = read_record(path)
    text = json.dumps(json.loads(path.read_text()), indent=2, sort_keys=True)
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert read_record(path) == record


def test_any_changed_byte_is_named_or_changes_nothing(tmp_path):
    path = store(tmp_path, {"losses": [0.125, 3e-5]})
    record, content, rng = read_record(path), path.read_bytes(), np.random.default_rng(0)
    refusals = []
    for place in range(len(content)):
        path.write_bytes(
            content[:place] + bytes([content[place] ^ 1 << rng.integers(8)]) + content[place + 1 :]
        )
        try:
            assert read_record(path) == record
        except InputError as error:
            refusals.append(str(error))
    assert len(refusals) > 0.95 * len(content)
    assert all(str(path) in refusal for refusal in refusals)


def test_a_newer_or_renamed_record_is_named(tmp_path):
    path = store(tmp_path, {})
    with pytest.raises(InputError, match=r"copy\.json: its settings are those of"):
        read_record(shutil.copy(path, tmp_path / "copy.json"))
    path.write_text(path.read_text().replace('"format":1', '"format":2'))
    with pytest.raises(InputError, match="expected format 1, got 2"):
        load_records(tmp_path, "toy")


def test_a_record_copied_among_another_experiments_is_named(tmp_path):
    (tmp_path / "rates").mkdir()
    shutil.copy(store(tmp_path, {}), tmp_path / "rates")
    with pytest.raises(InputError, match=r"rates.\w+\.json: its settings are those of toy"):
        load_records(tmp_path, "rates")


def test_reading_and_running_need_no_heavy_import():
    code = "import sys, sims.experiments.jobs, sims.experiments.datasets; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "joblib", "distributed", "pooch", "filelock"} & set(modules)
