"""Runs inside one environment. It reads pickled calls, as ("module.function", arguments), and writes their results."""

import importlib
import importlib.metadata
import os
import pickle
import timeit
import traceback
from typing import Any, NamedTuple

import numpy as np

from baselines import Baseline
from engine import LEAST_SECONDS, EngineError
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


def find(name: str) -> Any:
    module, _, function = name.rpartition(".")
    return getattr(importlib.import_module(module), function)


def check(peer: Peer, theirs: Table, job: Job) -> dict[str, Any]:
    found: dict[str, Any] = {}
    if peer.rounding:
        exact, shifted = peer.rounding()
        found |= {"trades": int(exact["trades"].sum()), "trades_shifted": shifted}
        found["most_pnl_pct_shift"] = float(abs(theirs["pnl_pct"] - exact["pnl_pct"]).max())
        theirs = exact
    alike = peer.comparable() if peer.comparable else np.arange(row_count(job.ours))
    require_equal(take(job.task.parameters, alike), take(job.ours, alike), take(theirs, alike), job.baseline.label)
    return found | {"rows_compared": len(alike)}


def measure(job: Job) -> dict[str, Any]:
    """The first call warms the peer up, and gives the rows to check."""
    prepare: Prepare = find(f"peers.{job.baseline.prepare}")
    peer = prepare(job.task)
    try:
        found = check(peer, peer.sweep(), job)
        timer, seconds = timeit.Timer(peer.sweep, "gc.enable()"), list[float]()
        while len(seconds) < job.repeats or sum(seconds) < LEAST_SECONDS:
            seconds.append(timer.timeit(1))
        return found | {"seconds": min(seconds)}
    finally:
        if peer.close:
            peer.close()


def answer(name: str, arguments: tuple[Any, ...]) -> object:
    try:
        return find(name)(*arguments)
    except MismatchError as error:
        return error
    except Exception as error:  # Whatever a peer raises, the others still run.
        traceback.print_exc()
        return EngineError(f"{type(error).__name__}: {error}".splitlines()[0])


def main() -> None:
    with open(0, "rb") as requests, open(os.dup(1), "wb") as answers:
        os.dup2(2, 1)  # Peers print.
        while requests.peek():
            pickle.dump(answer(*pickle.load(requests)), answers)
            answers.flush()


if __name__ == "__main__":
    main()
