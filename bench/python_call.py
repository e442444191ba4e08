"""What a warm call from Python adds to the engine's time on the ladder.

PYTHONPATH=build/python python3 bench/python_call.py build/backsweep-bench
"""

import argparse
import itertools
import json
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import backsweep
from backsweep._keywords import PrepareOptions

LADDER = Path(__file__).parent / "workloads" / "ladder.strategy"
METRICS = ["pnl_pct", "trades"]
OPTIONS: PrepareOptions = {"fill": "close", "round_trip_fee_pct": 0.09, "backend": "cpu"}
ROUNDS, REPEATS = 20, 8


def engine_seconds(driver: str) -> float:
    flags = ["--fill", "close", "--round-trip-fee-pct", "0.09", "--backend", "cpu", "--repeats", str(REPEATS)]
    flags += [word for metric in METRICS for word in ("--metric", metric)]
    printed = subprocess.run([driver, LADDER, "demo", *flags], check=True, capture_output=True).stdout
    return float(json.loads(printed)["best_seconds"])


def best_seconds(call: Callable[[], object]) -> float:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("driver", help="the backsweep-bench program")
    driver = parser.parse_args().driver
    bars, prepared = backsweep.read_bars("demo"), backsweep.prepare(LADDER, "demo", **OPTIONS)
    # Only the last table's reading is kept.
    tables = itertools.cycle([bars, bars.tz_localize(None)])
    timers: dict[str, Callable[[], float]] = {
        "C++": lambda: engine_seconds(driver),
        '"demo"': lambda: best_seconds(lambda: backsweep.sweep(LADDER, "demo", metrics=METRICS, **OPTIONS)),
        "the same DataFrame": lambda: best_seconds(lambda: backsweep.sweep(LADDER, bars, metrics=METRICS, **OPTIONS)),
        "another DataFrame": lambda: best_seconds(
            lambda: backsweep.sweep(LADDER, next(tables), metrics=METRICS, **OPTIONS)
        ),
        "prepared": lambda: best_seconds(lambda: prepared.sweep(metrics=METRICS)),
    }
    # In turns, so that a slow spell of the machine falls on all alike.
    rounds = [{name: timer() for name, timer in timers.items()} for _ in range(ROUNDS)]
    best = {name: min(each[name] for each in rounds) for name in timers}
    for name, seconds in best.items():
        print(f"{name:20}{seconds * 1e3:7.2f} ms {(seconds - best['C++']) * 1e3:+7.2f} ms")


if __name__ == "__main__":
    main()
