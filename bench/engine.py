"""Runs backsweep-bench and the backsweep command."""

import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from series import Table, row_count

DEFAULT_REPEATS = 3
TURNS = 5
LEAST_SECONDS = 0.2  # short calls repeat for this long
LONG_CALL_SECONDS = 4


class EngineError(Exception):
    pass


class Sweep(NamedTuple):
    strategy: str
    data: str
    options: tuple[str, ...] = ()


class Rows(NamedTuple):
    parameters: Table
    metrics: Table


@dataclass(frozen=True)
class Run:
    """A process of the driver. The rows and the peak are those of its first call."""

    rows: Rows
    backend: str
    bars: int
    process_seconds: float
    first_seconds: float
    peak_megabytes: float | None
    seconds: float  # of the best warm call, or else of the first
    repeats: int

    @property
    def combinations(self) -> int:
        return row_count(self.rows.metrics)

    @property
    def trades(self) -> int:
        return int(self.rows.metrics["trades"].sum())


class Finished(NamedTuple):
    seconds: float
    output: str
    messages: str


def call(*command: str | Path) -> Finished:
    started = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise EngineError(done.stderr.strip() or f"{command[0]} ended with status {done.returncode}")
    return Finished(time.perf_counter() - started, done.stdout, done.stderr)


@dataclass(frozen=True)
class Engine:
    driver: Path
    backend: str
    threads: int
    widest: str | None = None
    repeats: int | None = None  # None: the default, but none of a long call

    def command(self, sweep: Sweep) -> Sequence[str]:
        where = ["--backend", self.backend, "--threads", str(self.threads)]
        limit = ["--widest", self.widest] if self.widest else []
        return [str(self.driver), sweep.strategy, sweep.data, *sweep.options, *where, *limit]

    def run_cold(self, sweep: Sweep) -> Run:
        """One call. Parts that need the same rows share it."""
        return _run_shared(*self.command(sweep), "--repeats", "0")

    def run_warm(self, sweep: Sweep, verify: int = 0) -> Run:
        """The first call reruns `verify` rows on the reference."""
        return _run(*self._warm_command(sweep), "--verify", str(verify))

    def warm_seconds(self, sweep: Sweep) -> float:
        return self.run_warm(sweep).seconds

    def time(self, sweep: Sweep) -> Run:
        """Warm, unless a call is long. Parts that need the same time share it."""
        cold = self.run_cold(sweep)
        is_long = self.repeats is None and cold.seconds > LONG_CALL_SECONDS
        return cold if is_long else _run_shared(*self._warm_command(sweep))

    def _warm_command(self, sweep: Sweep) -> Sequence[str]:
        repeats = self.repeats or DEFAULT_REPEATS
        return [*self.command(sweep), "--repeats", str(repeats), "--seconds", str(LEAST_SECONDS)]


def in_turns(*timings: Callable[[], float]) -> list[float]:
    """The best time of each. A shared machine's speed drifts within a minute, which would decide a close ratio."""
    turns = [[timing() for timing in timings] for _ in range(TURNS)]
    return [min(seconds) for seconds in zip(*turns, strict=True)]


def _run(*command: str) -> Run:
    with tempfile.NamedTemporaryFile() as file:
        done = call(*command, "--rows", file.name)
        values = np.fromfile(file.name)
    found = json.loads(done.output)
    names = found["parameters"] + found["metrics"]
    columns = dict(zip(names, values.reshape(len(names), found["rows"]), strict=True))
    return Run(
        rows=Rows(*({name: columns[name] for name in found[kind]} for kind in Rows._fields)),
        backend=found["backend"],
        bars=found["bars"],
        process_seconds=done.seconds,
        first_seconds=found["first_seconds"],
        peak_megabytes=found["peak_bytes"] and found["peak_bytes"] / 1e6,
        seconds=found["best_seconds"] or found["first_seconds"],
        repeats=found["repeats"],
    )


_run_shared = cache(_run)
