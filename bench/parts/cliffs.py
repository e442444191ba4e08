"""Looks for sweeps that take far longer than their work explains."""

import re
import shlex
import sys
from functools import cache, partial
from pathlib import Path

from engine import Engine, EngineError, Sweep, call
from options import BENCH, ROOT, STANDARD_BARS
from parts import Case
from results import Record
from session import Session
from suite import AT_NEXT_OPEN, WORKLOADS
from universe import SYMBOLS

# What a bundled strategy needs beside its bars. The same file stands in for the other symbol.
OTHER_SYMBOLS = {"altcoin-trend": "btc"}
NEEDS_SHORTER_BARS = "is not a multiple of the bars' interval"
TEN_MILLION = 10_000_000
VERIFIED_BARS = 15_000  # The reference would take too long on a whole shape.
SCALING_BARS = 50_000
TENTHS = {
    "grid": "fast=10..100 step 10",
    "stops": "fast=25,75",
    "recursive": "fast=25",
    "supertrend": "n=10..40 step 10",
    "averaging": "fast=25",
}
PORTFOLIO_TENTHS = {"rotation": "days=30..480 step 50", "slots": "level=5..45 step 10"}
SMALL_UNIVERSE = (2500, SYMBOLS // 10)  # days and symbols


@cache
def time_sweep(engine: Engine, sweep: Sweep, verify: int) -> Record:
    run = engine.run_warm(sweep, verify)
    return {
        "backend": run.backend,
        "bars": run.bars,
        "combinations": run.combinations,
        "trades": run.trades,
        "seconds": run.seconds,
        "nanoseconds": 1e9 * run.seconds / run.bars / run.combinations,
    }


def time_case(name: str, engine: Engine, sweep: Sweep, verify: int = 0) -> Record:
    record = time_sweep(engine, sweep, verify)
    print(f"{name}: {record['nanoseconds']:.3g} ns\n    {shlex.join(engine.command(sweep))}", file=sys.stderr)
    return record


def time_bundled(name: str, data: Path, engine: Engine) -> Record:
    other = ("--with", f"{OTHER_SYMBOLS[name]}={data}") if name in OTHER_SYMBOLS else ()
    sweep = Sweep(name, str(data), (*AT_NEXT_OPEN.arguments(), *other))
    about = {"strategy": name, "data": data.name.partition(".")[0]}
    try:
        return about | time_case(f"{name} on {data.name}", engine, sweep, verify=1)
    except EngineError as error:
        if NEEDS_SHORTER_BARS not in str(error):
            raise
        return about


def measure_bundled(engine: Engine, session: Session) -> list[Record]:
    paths = sorted((ROOT / "strategies").glob("*.strategy"))
    portfolios = [path.stem for path in paths if re.search(r"(?m)^portfolio\(", path.read_text())]
    others = [path.stem for path in paths if path.stem not in portfolios]
    cases = [(name, data) for data in session.options.prices for name in others]
    cases += [(name, session.universe_file(*SMALL_UNIVERSE)) for name in portfolios]
    return [time_bundled(name, data, engine) for name, data in cases]


def measure_shapes(engine: Engine, session: Session) -> list[Record]:
    def own(strategy: str) -> Sweep:
        return Sweep(str(BENCH / "workloads" / f"{strategy}.strategy"), str(session.walk_file(STANDARD_BARS)))

    def time_shape(name: str, sweep: Sweep) -> Record:
        short = sweep if sweep is million else sweep._replace(data=str(session.walk_file(VERIFIED_BARS)))
        call(*engine.command(short), "--verify", "1", "--repeats", "0")
        return time_case(name, engine, sweep)

    crossing = session.sweep(WORKLOADS["metrics"], "fast=5", "slow=20", bars=TEN_MILLION)
    recursive = session.sweep(WORKLOADS["recursive"], "fast=20", "slow=100", "n=14", "k=3", bars=TEN_MILLION)
    million = session.sweep(WORKLOADS["million"], bars=2000)
    shapes = {
        "one crossover, ten million bars": crossing,
        "one recursive, ten million bars": recursive,
        "a million combinations, 2,000 bars": million,
        "a trade on every bar": own("every-bar"),
        "windows of 10,000": own("long-windows"),
        "parameters that share nothing": own("unshared"),
    }
    return [{"shape": name} | time_shape(name, sweep) for name, sweep in shapes.items()]


def measure_scaling(engine: Engine, session: Session) -> list[Record]:
    """The rows are not verified here: the other parts check these workloads."""
    records = []

    def compare(name: str, grown: str, small: Sweep, large: Sweep) -> None:
        before = time_case(f"{name}, small", engine, small)
        after = time_case(f"{name}, ten times the {grown}", engine, large)
        records.append({"workload": name, "grown": grown, "before": before, "after": after})

    for name in ("ladder", "timeframes", *TENTHS):
        tenth = [TENTHS[name]] if name in TENTHS else []
        small = session.sweep(WORKLOADS[name], *tenth, bars=SCALING_BARS)
        compare(name, "bars", small, session.sweep(WORKLOADS[name], *tenth, bars=10 * SCALING_BARS))
        if tenth:
            compare(name, "combinations", small, session.sweep(WORKLOADS[name], bars=SCALING_BARS))
    days, symbols = SMALL_UNIVERSE
    for name, rows in PORTFOLIO_TENTHS.items():
        small = session.sweep(WORKLOADS[name], rows, bars=days, symbols=symbols)
        compare(name, "bars", small, session.sweep(WORKLOADS[name], rows, bars=10 * days, symbols=symbols))
        compare(name, "symbols", small, session.sweep(WORKLOADS[name], rows, bars=days, symbols=10 * symbols))
        compare(name, "combinations", small, session.sweep(WORKLOADS[name], bars=days, symbols=symbols))
    million = partial(session.sweep, WORKLOADS["million"], bars=2000)
    compare("million", "combinations", million(TENTHS["grid"]), million())
    return records


def cases(session: Session, backend: str = "cpu") -> dict[str, Case]:
    measures = {"bundled": measure_bundled, "shapes": measure_shapes, "scaling": measure_scaling}
    if not session.has_prices("bundled"):
        del measures["bundled"]
    return {name: partial(measure, session.engine(backend), session) for name, measure in measures.items()}
