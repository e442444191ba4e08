"""Other tools. Backsweep is timed anew beside them, so that both times of a ratio are from the same run."""

import sys
from functools import cache, partial

import numpy as np

from baselines import BASELINES, Baseline
from engine import DEFAULT_REPEATS, Engine, EngineError, Rows, in_turns
from environments import TARGETS
from equality import MismatchError
from parts import Case
from parts.cpu import checked_rows, require_same_rows
from peers import Task
from results import Record
from series import Integers, row_count, take
from session import Session
from suite import WORKLOADS, Workload
from worker import Job
from workers import Worker, workers

# A peer that is less than this many times slower is timed again, in turns with backsweep.
CLOSE_RATIO = 5


def sample_rows(count: int, sample: int | None) -> Integers:
    """One row from each of `sample` equal stretches; a fixed step could keep landing on one value of a parameter."""
    if sample is None:
        return np.arange(count)
    edges = np.arange(sample + 1) * count // sample
    return np.random.default_rng(0).integers(edges[:-1], edges[1:])


def by_version(baseline: Baseline, session: Session) -> dict[str, Worker] | str:
    """Where each version of the baseline's package is, or why it cannot run."""
    if baseline.cannot:
        return baseline.cannot
    if baseline.on_gpu and not session.has_gpu:
        return "it needs a GPU"
    candidates = workers(session, "torch") if baseline.on_gpu else workers(session, TARGETS, "newest")
    found: dict[str, Worker] = {}
    for worker in candidates:
        if version := worker.version(baseline.package):
            found.setdefault(version, worker)
    if not found:
        refusal = candidates[-1].environment.refusals.get(baseline.package)
        return f'pip answered "{refusal}"' if refusal else "it is not installed"
    return found if baseline.prepare else "it installs, but peers/ has no code for it"


def engine_beside(baseline: Baseline, session: Session) -> Engine:
    threads = 1 if baseline.one_thread else session.options.rival_threads
    return session.engine("cuda" if baseline.on_gpu else "cpu", threads)


def job_for(baseline: Baseline, workload: Workload, ours: Rows, session: Session) -> Job:
    threads = engine_beside(baseline, session).threads
    sample = baseline.sample and min(baseline.sample * (threads if baseline.sample_each else 1), workload.combinations)
    rows = sample_rows(workload.combinations, sample)
    task = Task(session.bars_of(workload), take(ours.parameters, rows), workload.costs, threads)
    expected = {name: ours.metrics[name][rows] for name in baseline.metrics or ours.metrics}
    return Job(baseline, task, expected, session.options.repeats or DEFAULT_REPEATS)


def time_peer(job: Job, workload: Workload, worker: Worker) -> Record:
    record: Record = worker.call("worker.measure", job)
    rows = row_count(job.ours)
    return record | {"seconds": record["seconds"] * workload.combinations / rows, "rows_timed": rows}


def measure(workload: Workload, session: Session) -> list[Record]:
    ours, sweep = checked_rows(workload, session), session.sweep(workload)

    @cache
    def beside(engine: Engine) -> Record:
        require_same_rows(ours, engine.run_cold(sweep))
        return {"backend": engine.backend, "threads": engine.threads, "our_seconds": engine.warm_seconds(sweep)}

    def compare(baseline: Baseline, worker: Worker) -> Record:
        job, engine = job_for(baseline, workload, ours, session), engine_beside(baseline, session)
        record = dict(beside(engine))
        try:
            record |= time_peer(job, workload, worker)
            if record["seconds"] < CLOSE_RATIO * record["our_seconds"]:
                record["our_seconds"], record["seconds"] = in_turns(
                    partial(engine.warm_seconds, sweep), lambda: time_peer(job, workload, worker)["seconds"]
                )
        except (EngineError, MismatchError) as error:
            return {"failure": f"{baseline.label}: {error}", "absent": f"it failed: {error}"}
        return record

    records = []
    for baseline in BASELINES[workload.name]:
        about = {"workload": workload.name, "baseline": baseline.label}
        found = by_version(baseline, session)
        if isinstance(found, str):
            records.append(about | {"absent": found})
            continue
        for version, worker in found.items():
            print(f"  {baseline.label}, {baseline.package} {version}", file=sys.stderr)
            records.append(about | {"version": f"{baseline.package} {version}"} | compare(baseline, worker))
    return records


def cases(session: Session) -> dict[str, Case]:
    return {name: partial(measure, WORKLOADS[name], session) for name in BASELINES}
