"""What a warm call from Python adds to the engine's time on the ladder.

PYTHONPATH=build/python python3 bench/python_call.py

Each call is paired with the engine's own, just before it. Times are CPU time, with the engine on one thread.
"""

import itertools
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import backsweep
from backsweep import _core
from backsweep._job import make_job
from backsweep._keywords import PrepareOptions

LADDER = Path(__file__).parent / "workloads" / "ladder.strategy"
METRICS = ["pnl_pct", "trades"]
OPTIONS: PrepareOptions = {"fill": "close", "round_trip_fee_pct": 0.09, "backend": "cpu", "threads": 1}
PAIRS = 100


def milliseconds(call: Callable[[], object]) -> float:
    start = time.process_time()
    call()
    return (time.process_time() - start) * 1e3


def main() -> None:
    job = make_job(LADDER, "demo", {**OPTIONS, "metrics": METRICS})
    subject = job.subject()
    bars, prepared = backsweep.read_bars("demo"), backsweep.prepare(LADDER, "demo", **OPTIONS)
    # Only the last table's reading is kept.
    tables = itertools.cycle([bars, bars.tz_localize(None)])
    calls: dict[str, Callable[[], object]] = {
        '"demo"': lambda: backsweep.sweep(LADDER, "demo", metrics=METRICS, **OPTIONS),
        "prepared": lambda: prepared.sweep(metrics=METRICS),
        "the same DataFrame": lambda: backsweep.sweep(LADDER, bars, metrics=METRICS, **OPTIONS),
        "another DataFrame": lambda: backsweep.sweep(LADDER, next(tables), metrics=METRICS, **OPTIONS),
    }
    for name, call in calls.items():
        pairs = [
            (milliseconds(lambda: subject.study(job.settings, _core.Watch())), milliseconds(call)) for _ in range(PAIRS)
        ]
        added = statistics.median(whole - engine for engine, whole in pairs)
        print(f"{name:20}{added:+6.2f} ms on {statistics.median(engine for engine, _ in pairs):.1f} ms")


if __name__ == "__main__":
    main()
