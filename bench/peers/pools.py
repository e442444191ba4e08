"""Rows dealt out to processes that are started, and given the bars, before the clock."""

import multiprocessing
from collections.abc import Callable
from multiprocessing.synchronize import Barrier

import numpy as np

from peers import Peer, Task, as_table
from series import Table, row_count

RunRow = Callable[[Task, int], tuple[float, float]]
PATIENCE_SECONDS = 300

_given: list[tuple[Task, RunRow]] = []


def _start(task: Task, run_row: RunRow, warm_up: bool, ready: Barrier) -> None:
    _given.append((task, run_row))
    if warm_up:
        run_row(task, 0)
    ready.wait()


def _run(row: int) -> tuple[float, float]:
    task, run_row = _given[0]
    return run_row(task, row)


def peer(task: Task, run_row: RunRow, warm_up: bool = False) -> Peer:
    context = multiprocessing.get_context("spawn")  # numba's threads do not survive a fork.
    ready = context.Barrier(task.threads + 1)
    pool = context.Pool(task.threads, _start, (task, run_row, warm_up, ready))
    ready.wait(PATIENCE_SECONDS)

    def sweep() -> Table:
        # The last rows have the longest windows, so they go first.
        backwards = pool.map(_run, range(row_count(task.parameters))[::-1], chunksize=1)
        return as_table(np.array(backwards[::-1]))

    def close() -> None:
        pool.close()
        pool.join()

    return Peer(sweep, close=close)
