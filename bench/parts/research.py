"""Walk-forward, the audit and the searches, through the command."""

import csv
import io
import math
import random
import re
import statistics
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from engine import Finished, call
from parts import Case
from results import Record
from session import Session
from suite import AT_CLOSE, WORKLOADS

TIMED_CALLS = 5
DAYS_A_YEAR = 252
DAILY_DEVIATION = 0.01
PLANTED_FAST, PLANTED_SLOW = 20, 100
SHARPE_STEP = 0.25
WALKS, WALK_DAYS = 200, 5 * DAYS_A_YEAR
BUDGETS = (100, 500)
SEEDS = 21


def run(session: Session, *arguments: str | Path) -> Finished:
    where = ("--backend", "cpu", "--threads", str(session.threads[-1]))
    return call(session.options.program, *arguments, *where, "--format", "csv")


def sharpes(session: Session, *arguments: str | Path) -> list[float]:
    rows = csv.DictReader(io.StringIO(run(session, *arguments, "--metrics", "sharpe").output))
    return [float(row["sharpe"] or "-inf") for row in rows]


def measure_cost(session: Session) -> list[Record]:
    def computing_seconds(line: str) -> float:
        verb, *options = line.split()
        # This workload reads only closes, and those of `demo` are the standard series'.
        done = run(session, verb, WORKLOADS["metrics"].path, "demo", *AT_CLOSE.arguments(), *options)
        return float(re.findall(r"([\d.]+) s$", done.messages)[-1])

    limits = {"sweep": "", "walk-forward --train 14d --test 7d": "3", "sweep --audit": "2"}
    # Taking turns spreads any noise of the machine over all three.
    rounds = [[computing_seconds(line) for line in limits] for _ in range(TIMED_CALLS)]
    best = [min(times) for times in zip(*rounds, strict=True)]
    return [
        {"command": f"`{line}`", "seconds": seconds, "plain sweeps": seconds / best[0], "at most": limit}
        for (line, limit), seconds in zip(limits.items(), best, strict=True)
    ]


def planted_walk(seed: int, days: int, sharpe: float) -> str:
    """Weekday closes that drift with one crossover's position, so that its true annual Sharpe is `sharpe`."""
    draw = random.Random(seed)
    closes = [100.0]
    for _ in range(days - 1):
        side = 0
        if len(closes) >= PLANTED_SLOW:
            side = 1 if statistics.fmean(closes[-PLANTED_FAST:]) > statistics.fmean(closes[-PLANTED_SLOW:]) else -1
        closes.append(closes[-1] * (1 + DAILY_DEVIATION * draw.gauss(side * sharpe / math.sqrt(DAYS_A_YEAR), 1)))
    monday = date(2001, 1, 1)
    lines = (f"{monday + timedelta(days=day // 5 * 7 + day % 5)},{close!r}\n" for day, close in enumerate(closes))
    return "time,close\n" + "".join(lines)


def measure_power(session: Session) -> list[Record]:
    """Raises the planted edge until the audit finds it half the time."""
    data, summary = session.options.work / "planted.csv", session.options.work / "audit.csv"
    records: list[Record] = []
    for step in range(41):
        real = 0
        for seed in range(WALKS):
            data.write_text(planted_walk(seed, WALK_DAYS, step * SHARPE_STEP))
            run(session, "sweep", "sma-cross", data, "--fill", "close", "--audit", "--top", "1", "--summary", summary)
            real += int(next(csv.DictReader(io.StringIO(summary.read_text())))["is_real"])
        records.append({"planted annual Sharpe": f"{step * SHARPE_STEP:g}", f"called real, of {WALKS}": real})
        if 2 * real >= WALKS:
            break
    return records


def compare_searches(session: Session, data: Path) -> list[Record]:
    sweep = ("sweep", str(WORKLOADS["stops"].path), str(data), *AT_CLOSE.arguments())
    every, records = sharpes(session, *sweep), []
    for budget in BUDGETS:
        for search in ("random", "sobol", "descent"):
            line = (*sweep, "--search", search, "--budget", str(budget), "--top", "1")
            found = [sharpes(session, *line, "--seed", str(seed))[0] for seed in range(SEEDS)]
            places = [1 + sum(other > sharpe for other in every) for sharpe in found]
            records.append(
                {"data": data.name.partition(".")[0], "best Sharpe": max(every), "search": search, "budget": budget}
                | {"median Sharpe": statistics.median(found), "median place": statistics.median_low(places)}
                | {f"found the best, of {SEEDS}": places.count(1)}
            )
    return records


def measure_searches(session: Session) -> list[Record]:
    return [record for data in session.options.prices for record in compare_searches(session, data)]


def cases(session: Session) -> dict[str, Case]:
    measures = {"cost": measure_cost, "power": measure_power}
    if session.has_prices("searches"):
        measures["searches"] = measure_searches
    return {name: partial(measure, session) for name, measure in measures.items()}
