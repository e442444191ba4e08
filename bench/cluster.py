"""Measures what a Dask task costs on this machine, and projects from it what a cluster would give.

PYTHONPATH=build/python python3 bench/cluster.py

Times are CPU seconds, so that the client and the scheduler, which share this process, count apart from the workers.
"""

import argparse
import pickle
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest import mock

import backsweep
import distributed
from backsweep import _cluster, _core
from backsweep._job import Job, make_job

MILLION = Path(__file__).parent / "workloads" / "million.strategy"
OPTIONS: dict[str, Any] = {"fill": "close", "fee_pct": 0.045, "backend": "cpu", "threads": 1}
GRIDS: dict[str, dict[str, str]] = {
    "1 million": {},
    "100 million": {"stop": "0.05..5 step 0.05", "target": "0.1..10 step 0.1"},
}
TOP = 100
SAMPLES = 3


@dataclass
class TaskCost:
    serial: float  # In the client and the scheduler, through which every task passes.
    worker: float


def cpu_seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def measure_task(client: Any) -> TaskCost:
    """The same small sweep in few tasks and in many, each of which returns TOP rows."""
    bars = backsweep.read_bars("demo")[:300]
    grid = {"fast": range(2, 52), "slow": range(60, 100)}

    def cost(tasks: int) -> tuple[float, float]:
        before = sum(client.run(time.process_time).values())
        with mock.patch.object(_cluster, "count_tasks", return_value=tasks):
            serial = cpu_seconds(lambda: backsweep.sweep(MILLION, bars, params=grid, top=TOP, client=client, **OPTIONS))
        return serial, sum(client.run(time.process_time).values()) - before

    few, many = 50, 650
    cost(few)
    (serial_few, worker_few), (serial_many, worker_many) = (min(cost(tasks) for _ in range(2)) for tasks in (few, many))
    return TaskCost((serial_many - serial_few) / (many - few), (worker_many - worker_few) / (many - few))


def shard_seconds(engine: _core.Prepared, count: int) -> list[float]:
    """Of an even sample of the shards, each on one thread."""
    numbers = [1 + (2 * sample + 1) * count // (2 * SAMPLES) for sample in range(SAMPLES)]
    settings = [{"shard": f"{number}/{count}", "will_merge": True, "top": TOP} for number in numbers]
    return [cpu_seconds(engine.shard, each, _core.Watch()) for each in settings]


def project(job: Job, task: TaskCost, machines: int, cores: int, bytes_per_second: float) -> str:
    engine = _core.Prepared(job.subject())
    combinations, bars, threads = engine.combinations(_core.Watch()), len(job.symbol.bars), machines * cores
    tasks, alone_tasks = (_cluster.count_tasks(combinations, bars, count) for count in (threads, 1))
    alone = sum(shard_seconds(engine, alone_tasks)) / SAMPLES * alone_tasks
    shards = shard_seconds(engine, tasks)
    mean = sum(shards) / SAMPLES + task.worker

    sending = machines * len(pickle.dumps(job)) / bytes_per_second
    scheduling = tasks * task.serial
    # The last tasks end up to one task's time after the rest. No part is taken to overlap another.
    computing = tasks * mean / threads + max(shards)
    total = sending + scheduling + computing
    return (
        f"{alone / cores:.1f} s on one machine. On {machines}, {tasks} tasks of {mean:.2f} s do "
        f"{tasks * mean / alone:.2f} times the work, in {sending:.1f} s sending + {scheduling:.1f} s scheduling + "
        f"{computing:.1f} s computing = {total:.1f} s: {alone / cores / total:.1f}x"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--machines", type=int, default=100)
    parser.add_argument("--cores", type=int, default=16, help="of each machine")
    parser.add_argument("--gigabits", type=float, default=10, help="of the scheduler's network link")
    arguments = parser.parse_args()
    dask: Any = distributed
    with dask.Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as client:
        task = measure_task(client)
    print(f"A task: {task.serial * 1e3:.2f} ms in the client and scheduler, {task.worker * 1e3:.2f} ms in a worker")
    for name, params in GRIDS.items():
        job = make_job(MILLION, "demo", OPTIONS | {"params": params})
        print(f"{name}: {project(job, task, arguments.machines, arguments.cores, arguments.gigabits * 1e9 / 8)}")


if __name__ == "__main__":
    main()
