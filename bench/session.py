"""What the parts of one run share."""

import json
import os
import sys
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import universe
from engine import Engine, EngineError, Sweep, call
from options import Options
from series import Bars, walk, write_csv, write_raw
from suite import Workload

PROBE = Sweep("sma-cross", "demo", ("--param", "fast=5", "--param", "slow=20"))
BARS_FOR_A_DAY = 30  # of the universe, which has 5,000 days beside the standard series
LEAST_DAYS = 600  # The longest lookback needs most of them.


class Session:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self.threads = sorted(set(options.threads) or {1, min(2, self.cores), self.cores})
        options.work.mkdir(parents=True, exist_ok=True)

    def engine(self, backend: str = "cpu", threads: int | None = None, widest: str | None = None) -> Engine:
        return Engine(self.options.driver, backend, threads or self.threads[-1], widest, self.options.repeats)

    @cached_property
    def has_gpu(self) -> bool:
        try:
            self.engine("cuda").run_cold(PROBE)
        except EngineError:
            return False
        return True

    @cached_property
    def bars(self) -> Bars:
        return walk(self.options.bars)

    @cached_property
    def days(self) -> int:
        return max(LEAST_DAYS, self.options.bars // BARS_FOR_A_DAY)

    def bars_of(self, workload: Workload) -> Bars:
        return universe.walks(self.days) if workload.is_portfolio else self.bars

    def has_prices(self, case: str) -> bool:
        if not self.options.prices:
            print(f"'{case}' is left out: it needs real bars, from --prices", file=sys.stderr)
        return bool(self.options.prices)

    def bench(self, *arguments: str) -> Any:
        """What `backsweep bench` finds."""
        options = ("--threads", str(self.threads[-1]), "--format", "json")
        return json.loads(call(self.options.program, "bench", *arguments, *options).output)

    def kept(self, name: str, write: Callable[[Path], None]) -> Path:
        """A file that later runs reuse, and with which a case can be repeated by hand."""
        path = self.options.work / name
        if not path.exists():
            draft = path.with_suffix(f".{os.getpid()}")
            write(draft)
            draft.rename(path)
        return path

    def walk_file(self, count: int, ending: str = "f64") -> Path:
        write = write_csv if ending == "csv" else write_raw
        return self.kept(f"walk-{count}.{ending}", lambda path: write(walk(count)._asdict(), path))

    def universe_file(self, days: int, symbols: int) -> Path:
        name = f"walks-{symbols}-{days}.universe"
        return self.kept(name, lambda path: universe.write_raw(universe.walks(days, symbols), path))

    def sweep(
        self, workload: Workload, *params: str, bars: int | None = None, symbols: int = universe.SYMBOLS
    ) -> Sweep:
        """For a portfolio, `bars` counts days."""
        if workload.is_portfolio:
            data = self.universe_file(bars or self.days, symbols)
        else:
            data = self.walk_file(bars) if bars else self.walk_file(self.options.bars, "csv")
        options = [*workload.costs.arguments()]
        options += [word for metric in workload.metrics for word in ("--metric", metric)]
        by_name = {values.partition("=")[0]: values for values in (*workload.params, *params)}
        options += [word for values in by_name.values() for word in ("--param", values)]
        return Sweep(str(workload.path), str(data), tuple(options))
