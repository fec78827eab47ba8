"""Real commands, workers and a real Dask scheduler on loopback, stopped at a known step."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from sims.experiments.images.reproduce import reproduce
from sims.experiments.images.settings import Mnist
from sims.experiments.jobs import run_jobs
from sims.experiments.rates.grid import Grid
from sims.experiments.rates.training import plan, train_cell
from sims.experiments.store import Job, load_records
from sims.support.errors import InputError

distributed = pytest.importorskip("distributed")
psutil = pytest.importorskip("psutil")
pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends signals to process groups")

ALL_STEPS = [(seed, step) for seed in range(4) for step in range(3)]
PATIENCE = 60


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


class Bench:
    """A folder for the toy command, and the processes that a test started in it."""

    def __init__(self, folder):
        self.folder, self.gate, self.processes = folder, folder / "gate", ExitStack()
        (folder / "steps").touch()

    def spawn(self, *arguments, **options):
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            cwd=self.folder,
            start_new_session=True,
            **options,
        )
        self.processes.enter_context(process)
        self.processes.callback(process.kill)
        return process

    def start(self, **options):
        script = Path(__file__).with_name("toy_command.py")
        return self.spawn(script, self.folder, json.dumps(options), stderr=subprocess.PIPE, text=True)

    def start_and_hold(self, **options):
        """Start with two workers, and return when jobs 2 and 3 stand at the gate with a checkpoint here."""
        self.gate.touch()
        command = self.start(**options)

        def held():
            assert command.poll() is None, command.stderr.read()
            return {(2, 1), (3, 1)} <= set(self.steps()) and len(self.results()) == 2

        until(held)
        until(
            lambda: all(
                Job("toy", {"seed": s}).path(self.folder / "out", ".checkpoint").exists() for s in (2, 3)
            )
        )
        return command

    def finish(self, command):
        errors = command.communicate(timeout=PATIENCE)[1]
        assert command.returncode == 0, errors
        assert {path.suffix for path in (self.folder / "out" / "toy").iterdir()} == {".json"}
        return self.results()

    def log(self):
        return [tuple(map(int, line.split())) for line in (self.folder / "steps").read_text().splitlines()]

    def steps(self):
        return sorted(line[:2] for line in self.log())

    def results(self):
        return {record.settings["seed"]: record.result for record in load_records(self.folder / "out", "toy")}


@pytest.fixture
def bench(tmp_path):
    bench = Bench(tmp_path)
    with bench.processes:
        yield bench
        bench.gate.unlink(missing_ok=True)


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    bench = Bench(tmp_path_factory.mktemp("unbroken"))
    with bench.processes:
        results = bench.finish(bench.start())
    assert len(results) == 4
    return results


@pytest.mark.parametrize("how", ["ctrl-c", "kill"])
def test_a_stopped_command_leaves_no_worker_and_repeats_only_the_unsaved_steps(bench, unbroken, how):
    command = bench.start_and_hold(workers=2)
    children = psutil.Process(command.pid).children(recursive=True)
    assert {pid for _, _, pid in bench.log()} <= {child.pid for child in children}
    if how == "ctrl-c":
        os.killpg(command.pid, signal.SIGINT)
    else:
        command.kill()
    assert command.wait(PATIENCE) != 0
    until(lambda: all(map(ended, children)))
    bench.gate.unlink()
    assert bench.finish(bench.start()) == unbroken
    assert bench.steps() == sorted([*ALL_STEPS, (2, 1), (3, 1)])


def test_two_commands_on_one_folder_do_each_step_once(bench, unbroken):
    first = bench.start_and_hold(workers=2, threads=True)
    second = bench.start()
    until((bench.folder / "waiting").exists)
    bench.gate.unlink()
    first.wait(PATIENCE)
    assert bench.finish(second) == bench.finish(first) == unbroken
    assert bench.steps() == ALL_STEPS


def test_a_waiting_command_takes_over_from_a_killed_one(bench, unbroken):
    first = bench.start_and_hold(workers=2, threads=True)
    second = bench.start()
    until((bench.folder / "waiting").exists)
    first.kill()
    first.wait()
    bench.gate.unlink()
    assert bench.finish(second) == unbroken


@pytest.fixture
def cluster(bench):
    """A scheduler and two one-thread workers: its address, its process, and theirs by pid."""
    card = bench.folder / "scheduler.json"
    common = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    scheduler = bench.spawn("-m", "dask", "scheduler", *common, "--port", 0, "--scheduler-file", card)
    until(lambda: card.exists() and card.read_text().endswith("}"))
    address = json.loads(card.read_text())["address"]
    options = ("--nthreads", 1, "--no-nanny", "--local-directory", bench.folder / "scratch")
    workers = [bench.spawn("-m", "dask", "worker", address, *common, *options) for _ in range(2)]
    with distributed.Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, PATIENCE)
    return address, scheduler, {worker.pid: worker for worker in workers}


def test_a_cluster_that_loses_a_worker_gives_the_local_results(bench, unbroken, cluster):
    address, _, workers = cluster
    command = bench.start_and_hold(scheduler=address)
    with distributed.Client(address, set_as_default=False) as client:
        until(
            lambda: not any(client.has_what().values())
        )  # A result that the cluster still held would be computed again.
    victim = workers[next(pid for *step, pid in bench.log() if step == [2, 1])]
    victim.kill()
    victim.wait()
    bench.gate.unlink()
    assert bench.finish(command) == unbroken
    assert bench.steps() == sorted([*ALL_STEPS, (2, 1)])

    def refuse(settings, context):
        raise InputError("This worker has no GPU.")

    with pytest.raises(InputError, match="no GPU"):
        run_jobs(refuse, [Job("toy", {})], bench.folder / "other", scheduler=address)


def test_the_real_experiments_give_the_local_numbers_on_a_cluster(cluster, small_data, tmp_path):
    cells = plan([Grid(depths=(3,), widths=(8,), samples=(20,), trials=2, steps=50)])
    digits = [Mnist(layers=1, channels=4, epochs=2, batch=16)]

    def numbers(folder, scheduler):
        [run] = reproduce(digits, small_data["mnist"], folder, scheduler=scheduler)
        records = run_jobs(train_cell, cells, folder, scheduler=scheduler)
        return list(run.train_loss), [record.result for record in records]

    assert numbers(tmp_path / "there", cluster[0]) == numbers(tmp_path / "here", None)


def test_checkpoints_outlive_a_command_and_its_cluster(bench, unbroken, cluster):
    address, scheduler, workers = cluster
    command = bench.start_and_hold(scheduler=address)
    os.killpg(command.pid, signal.SIGINT)
    assert command.wait(PATIENCE) != 0
    bench.gate.unlink()
    with distributed.Client(address, set_as_default=False) as client:
        until(lambda: not any(client.run(lambda dask_worker: len(dask_worker.active_keys)).values()))
    assert (2, 2) not in bench.steps(), "an abandoned job went on past its next checkpoint"

    bench.gate.touch()
    command = bench.start(scheduler=address)
    until(lambda: bench.steps().count((2, 1)) == bench.steps().count((3, 1)) == 2)
    for process in (scheduler, *workers.values()):
        process.kill()
    assert f"Lost the scheduler at {address}" in command.communicate(timeout=PATIENCE)[1].splitlines()[-1]

    bench.gate.unlink()
    assert bench.finish(bench.start()) == unbroken
    assert bench.steps() == sorted(ALL_STEPS + 2 * [(2, 1), (3, 1)])


def test_an_address_without_a_scheduler_is_refused(tmp_path):
    import dask

    with socket.socket() as silent, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(InputError, match=f"scheduler at '{address}'"):
            run_jobs(dict, [Job("toy", {})], tmp_path, scheduler=address)
