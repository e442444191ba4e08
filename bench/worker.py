"""Checks and times peers inside one environment. It reads pickled jobs and writes pickled records."""

import importlib
import importlib.metadata
import os
import pickle
import timeit
import traceback
from typing import Any, NamedTuple

import numpy as np

from baselines import Baseline
from equality import MismatchError, require_equal
from peers import Peer, Prepare, Task
from series import Table, row_count, take


class Job(NamedTuple):
    baseline: Baseline
    task: Task
    ours: Table  # our metrics for the task's rows
    repeats: int


def installed_version(package: str) -> str | None:
    try:
        return importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError:
        return None


def check(peer: Peer, job: Job) -> dict[str, Any]:
    """Also warms the peer up."""
    theirs = peer.sweep()
    alike = peer.comparable() if peer.comparable else np.arange(row_count(job.ours))
    require_equal(take(job.task.parameters, alike), take(job.ours, alike), take(theirs, alike), job.baseline.label)
    return {"rows_compared": len(alike)}


def measure(job: Job) -> dict[str, Any]:
    module, function = job.baseline.prepare.split(".")
    prepare: Prepare = getattr(importlib.import_module(f"peers.{module}"), function)
    peer = prepare(job.task)
    checked = check(peer, job)
    return checked | {"seconds": min(timeit.repeat(peer.sweep, "gc.enable()", number=1, repeat=job.repeats))}


def answer(request: str | tuple[Any, ...]) -> object:
    """A package's name asks for its version."""
    if isinstance(request, str):
        return installed_version(request)
    try:
        return measure(Job(*request))
    except MismatchError as error:
        return error
    except Exception as error:  # Whatever a peer raises, the others still run.
        traceback.print_exc()
        return {"absent": f"it failed with {type(error).__name__}"}


def main() -> None:
    with open(0, "rb") as requests, open(os.dup(1), "wb") as answers:
        os.dup2(2, 1)  # Peers print.
        while requests.peek():
            pickle.dump(answer(pickle.load(requests)), answers)
            answers.flush()


if __name__ == "__main__":
    main()
