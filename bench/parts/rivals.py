"""Other tools. Backsweep is timed anew beside them, so that both times of a ratio are from the same run."""

import sys
from functools import partial

import numpy as np

from baselines import BASELINES, Baseline
from engine import DEFAULT_REPEATS, Engine, Rows
from environments import TARGETS
from equality import require_known_totals
from parts import Case
from parts.cpu import time_against
from peers import Task
from results import Record
from series import STANDARD_BARS, Integers, take
from session import Session
from suite import WORKLOADS, Workload
from worker import Job
from workers import Worker, workers

TARGET_THREADS = 2


def sample_rows(count: int, sample: int | None) -> Integers:
    """One row from each of `sample` equal stretches; a fixed step could keep landing on one value of a parameter."""
    if sample is None:
        return np.arange(count)
    edges = np.arange(sample + 1) * count // sample
    return np.random.default_rng(0).integers(edges[:-1], edges[1:])


def by_version(baseline: Baseline, session: Session) -> dict[str, Worker] | str:
    """Where each version of the baseline's package is, or why there is none."""
    if baseline.on_gpu and not session.has_gpu:
        return "it needs a GPU"
    candidates = workers(session, "torch") if baseline.on_gpu else workers(session, TARGETS, "newest")
    found: dict[str, Worker] = {}
    for worker in candidates:
        if version := worker.ask(baseline.package):
            found.setdefault(version, worker)
    refusal = candidates[-1].environment.refusals.get(baseline.package)
    return found or (f"it would not install: {refusal}" if refusal else "it is not installed")


def engine_beside(baseline: Baseline, session: Session) -> Engine:
    threads = 1 if baseline.one_thread else session.options.rival_threads
    return session.engine("cuda" if baseline.on_gpu else "cpu", threads)


def time_baseline(baseline: Baseline, workload: Workload, ours: Rows, session: Session) -> list[Record]:
    found = by_version(baseline, session)
    if isinstance(found, str):
        return [{"absent": found}]
    threads, rows = engine_beside(baseline, session).threads, sample_rows(workload.combinations, baseline.sample)
    task = Task(session.bars, take(ours.parameters, rows), workload.costs, threads)
    job = Job(baseline, task, take(ours.metrics, rows), session.options.repeats or DEFAULT_REPEATS)
    as_set = session.options.bars == STANDARD_BARS and (baseline.one_thread or threads == TARGET_THREADS)
    records = []
    for version, worker in found.items():
        print(f"  {baseline.label}, {baseline.package} {version}", file=sys.stderr)
        target = baseline.target if as_set and worker.environment.name == TARGETS else None
        about = {"version": f"{baseline.package} {version}", "target": target, "rows_timed": len(rows)}
        records.append(about | worker.ask(job))
    return records


def measure(workload: Workload, session: Session) -> list[Record]:
    sweep = session.sweep(workload)
    our_seconds: dict[Engine, float] = {}
    cold = session.engine(threads=session.options.rival_threads).run_cold(sweep)
    require_known_totals(workload, cold.bars, cold.rows.metrics)
    records = []
    for baseline in BASELINES[workload.name]:
        engine = engine_beside(baseline, session)
        for record in time_baseline(baseline, workload, cold.rows, session):
            if "seconds" in record:
                if engine not in our_seconds:
                    our_seconds[engine] = time_against(cold.rows, engine, sweep)["seconds"]
                record["seconds"] *= workload.combinations / record["rows_timed"]
                record |= {"backend": engine.backend, "threads": engine.threads, "our_seconds": our_seconds[engine]}
            records.append({"workload": workload.name, "baseline": baseline.label} | record)
    return records


def cases(session: Session) -> dict[str, Case]:
    return {name: partial(measure, WORKLOADS[name], session) for name in BASELINES}
