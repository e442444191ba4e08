"""Each workload's rivals, and the targets against them. A new peer is a module in peers/ and a line here."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Baseline:
    label: str
    prepare: str = ""  # "module.function" in peers/, a peers.Prepare
    package: str = "numba"  # it is timed once for each version of this that is installed
    target: float | None = None  # our least speed-up over the version in the targets' environment
    sample: int | None = None  # rows to run, where the whole grid would take too long
    one_thread: bool = False  # holds backsweep to one thread too
    on_gpu: bool = False
    published: bool = False  # a rung of the published ladder
    note: str = ""


VECTORBT_NOTE = "vectorbt runs on one thread, and its averages are computed before its clock starts."
DROPPED_NOTE = "It drops a signal on a bar where a stop fires; rows where it did so are timed but not compared."
VECTORBT = Baseline("vectorbt", "vectorbt_signals.crossing", "vectorbt", sample=24, note=VECTORBT_NOTE)
VECTORBT_STOPS = replace(VECTORBT, prepare="vectorbt_signals.stops", note=f"{VECTORBT_NOTE} {DROPPED_NOTE}")

BASELINES = {
    "ladder": [
        Baseline("numba prange, direct sums", "numba_hull.ladder", target=150, published=True),
        Baseline("numba prange, direct sums, fastmath", "numba_hull.ladder_fastmath"),
        Baseline("TA-Lib WMA, numba trades", "talib_hull.ladder", "TA-Lib", target=8, one_thread=True),
    ],
    "grid": [Baseline("numba prange, averages once", "numba_grids.crossing", target=10)],
    "metrics": [replace(VECTORBT, target=1000)],
    "stops": [replace(VECTORBT_STOPS, target=500)],
    "recursive": [Baseline("numba prange, indicators once", "numba_grids.recursive", target=5)],
    "timeframes": [
        Baseline("numba, averages at each bar", "numba_hull.live_whole", target=100, sample=12, one_thread=True),
        Baseline("numba, newest values only", "numba_hull.live_newest", sample=61, one_thread=True),
    ],
    "supertrend": [Baseline("numba prange, ATRs once", "numba_grids.supertrend")],
}
