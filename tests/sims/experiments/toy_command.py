"""A command for the tests to interrupt: `python toy_command.py FOLDER OPTIONS`, four jobs of three steps.

Each step is logged in FOLDER/steps. While FOLDER/gate exists, jobs 2 and 3 stop in their second step.
"""

import json
import os
import sys
import time
from pathlib import Path

import numpy as np

from sims.experiments.jobs import run_jobs
from sims.experiments.store import Job
from sims.support.seeds import generator

folder = Path(sys.argv[1])


def work(settings, context):
    seed = settings["seed"]
    walk = json.loads(context.checkpoint or b"[]")
    for step in range(len(walk), 3):
        with (folder / "steps").open("a") as log:
            log.write(f"{seed} {step} {os.getpid()}\n")
        while seed >= 2 and step == 1 and (folder / "gate").exists():
            time.sleep(0.02)
        walk.append(sum(walk) + float(context.data @ generator(seed, step).normal(size=100_000)))
        context.save(json.dumps(walk).encode(), (step + 1) / 3)
    return {"walk": walk}


def show(progress):
    if progress.elsewhere == 2:
        (folder / "waiting").touch()


jobs = [Job("toy", {"seed": seed}) for seed in range(4)]
data = np.linspace(0, 1, 100_000)
run_jobs(work, jobs, folder / "out", data=data, on_progress=show, **json.loads(sys.argv[2]))
