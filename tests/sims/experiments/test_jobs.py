import errno
import os
import threading
import time

import pytest
import threadpoolctl

from sims.experiments.jobs import run_jobs
from sims.experiments.store import Job, load_records
from sims.support.errors import InputError

JOBS = [Job("toy", {"seed": seed}, cost=1 + seed, label=f"seed {seed}") for seed in range(3)]


def square(settings, context):
    """Notes each call in the shared list."""
    context.data.append(settings["seed"])
    return {"square": settings["seed"] ** 2}


def halt(settings, context):
    time.sleep(0.05)
    context.save(b"half\nway", 0.5)
    raise KeyboardInterrupt


def test_only_missing_jobs_run_and_each_runs_once(tmp_path):
    calls = []
    run_jobs(square, JOBS[1:2], tmp_path, data=calls)
    records = run_jobs(square, JOBS + JOBS[:1], tmp_path, data=calls)
    assert calls == [1, 0, 2]
    assert [record.result["square"] for record in records] == [0, 1, 4, 0]
    assert {"python", "numpy"} <= records[0].versions.keys()
    assert records[0].hardware["cores"] >= 1


def test_changed_settings_neither_reuse_nor_overwrite(tmp_path):
    calls = []
    for steps in (10, 20, 10):
        run_jobs(square, [Job("toy", {"seed": 3, "steps": steps})], tmp_path, data=calls)
    assert calls == [3, 3]
    assert sorted(record.settings["steps"] for record in load_records(tmp_path, "toy")) == [10, 20]


def test_a_damaged_record_stops_the_command_before_any_work(tmp_path):
    run_jobs(square, JOBS[2:], tmp_path, data=[])
    path, calls = JOBS[2].path(tmp_path), []
    path.write_bytes(half := path.read_bytes()[:50])
    with pytest.raises(InputError, match=path.name):
        run_jobs(square, JOBS, tmp_path, data=calls)
    assert (calls, path.read_bytes()) == ([], half)


def test_a_full_disk_loses_only_the_job_in_hand(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    calls = []
    run_jobs(square, JOBS[:1], tmp_path, data=calls)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(InputError, match=f"{JOBS[1].name}.json: No space left"):
            run_jobs(square, JOBS, tmp_path, data=calls)
    assert len(load_records(tmp_path, "toy")) == 1
    run_jobs(square, JOBS, tmp_path, data=calls)
    assert calls == [0, 1, 1, 2]


def test_a_job_resumes_with_its_state_and_its_seconds(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        run_jobs(halt, JOBS, tmp_path)
    records = run_jobs(lambda _, context: {"state": repr(context.checkpoint)}, JOBS, tmp_path)
    assert [record.result["state"] for record in records] == [repr(b"half\nway"), "None", "None"]
    assert records[0].seconds >= 0.05


@pytest.mark.parametrize("keep", [0, 20, -1])
def test_a_damaged_checkpoint_is_named_and_kept(tmp_path, keep):
    with pytest.raises(KeyboardInterrupt):
        run_jobs(halt, JOBS[2:], tmp_path)
    path, calls = JOBS[2].path(tmp_path, ".checkpoint"), []
    path.write_bytes(cut := path.read_bytes()[:keep])
    with pytest.raises(InputError, match=path.name):
        run_jobs(square, JOBS, tmp_path, data=calls)
    assert (calls, path.read_bytes()) == ([], cut)


def test_another_jobs_checkpoint_is_refused(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        run_jobs(halt, JOBS, tmp_path)
    JOBS[0].path(tmp_path, ".checkpoint").rename(JOBS[1].path(tmp_path, ".checkpoint"))
    with pytest.raises(InputError, match="another job's"):
        run_jobs(square, JOBS, tmp_path, data=[])


def test_after_a_failure_the_running_job_is_stored_and_no_other_starts(tmp_path):
    failure_seen = threading.Event()

    def work(settings, context):
        if settings["seed"] == 0:
            raise ZeroDivisionError
        return {"in time": failure_seen.wait(60)}

    def watch(progress):
        if progress.running == ("seed 1",):
            failure_seen.set()

    with pytest.raises(ZeroDivisionError, match="seed 0"):
        run_jobs(work, JOBS, tmp_path, workers=2, threads=True, on_progress=watch)
    assert [(r.settings["seed"], r.result) for r in load_records(tmp_path, "toy")] == [(1, {"in time": True})]


def test_ctrl_c_ends_threads_at_their_next_checkpoint(tmp_path):
    def endless(settings, context):
        while True:
            context.save(b"", 0.5)

    def interrupt(progress):
        if progress.done:
            raise KeyboardInterrupt

    before = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        run_jobs(endless, JOBS, tmp_path, workers=2, threads=True, on_progress=interrupt)
    assert set(threading.enumerate()) <= before


@pytest.fixture
def clock(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    return now


def test_time_left_weighs_costs_and_checkpoints_and_ignores_earlier_commands(tmp_path, clock):
    def work(settings, context):  # Ten seconds for each unit of cost.
        clock[0] += 5 * (1 + settings["seed"])
        context.save(b"", 0.5)
        clock[0] += 5 * (1 + settings["seed"])
        return {}

    run_jobs(square, JOBS[:1], tmp_path, data=[])
    seen = {}
    run_jobs(work, JOBS, tmp_path, on_progress=lambda progress: seen.update({clock[0]: progress}))
    assert list(seen) == [0, 10, 20, 35, 50]
    assert [6 * progress.done for progress in seen.values()] == pytest.approx([1, 2, 3, 4.5, 6])
    assert [progress.seconds_left for progress in seen.values()] == pytest.approx([None, 40, 30, 15, 0])


def test_no_job_starts_after_the_time_allowed(tmp_path, clock):
    def work(settings, context):
        clock[0] += 10
        return {}

    assert [record.settings["seed"] for record in run_jobs(work, JOBS, tmp_path, start_within=15)] == [0, 1]


def test_a_job_has_one_thread(tmp_path):
    def work(settings, context):
        return {"threads": [pool["num_threads"] for pool in threadpoolctl.threadpool_info()]}

    with threadpoolctl.threadpool_limits(2):
        assert set(run_jobs(work, JOBS[:1], tmp_path)[0].result["threads"]) == {1}


@pytest.mark.parametrize("options", [{"workers": 0}, {"start_within": float("nan")}, {"scheduler": ""}])
def test_bad_options_are_refused(tmp_path, options):
    with pytest.raises(InputError, match="Expected"):
        run_jobs(square, JOBS, tmp_path, **options)


def test_a_file_in_place_of_the_folder_is_named(tmp_path):
    (tmp_path / "out").write_text("mine")
    with pytest.raises(InputError, match=r"Cannot write .*out"):
        run_jobs(square, JOBS, tmp_path / "out", on_progress=lambda progress: None)
