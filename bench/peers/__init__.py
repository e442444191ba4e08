"""The workloads as other tools' users would write them. A module is imported only if its package is installed."""

from collections.abc import Callable
from typing import NamedTuple

from series import Bars, Floats, Integers, Table

METRICS = (
    "pnl_pct",
    "trades",
    "return_pct",
    "sharpe",
    "max_drawdown_pct",
    "win_rate_pct",
    "profit_factor",
    "exposure_pct",
)
PROFIT_AND_TRADES = METRICS[:2]
ORDER_METRICS = ("profit", *METRICS[1:])  # the default eight of a strategy with order statements or a portfolio
CASH = 100_000


class Costs(NamedTuple):
    """Named after the command line's options."""

    fill: str = "next-open"
    fee_pct: float = 0
    round_trip_fee_pct: float = 0

    def arguments(self) -> list[str]:
        given = {name: value for name, value in self._asdict().items() if value}
        return [word for name, value in given.items() for word in ("--" + name.replace("_", "-"), str(value))]


class Task(NamedTuple):
    bars: Bars  # a portfolio's are as universe.py has them
    parameters: Table  # a row for each combination to run
    costs: Costs
    threads: int


class Rounding(NamedTuple):
    exact: Table  # from the same code in f64
    trades_shifted: int  # of those, the trades that f32 does not begin on the same bar


class Peer(NamedTuple):
    sweep: Callable[[], Table]  # what is timed
    comparable: Callable[[], Integers] | None = None  # the rows that no difference of rules touched
    rounding: Callable[[], Rounding] | None = None  # for a peer in f32
    close: Callable[[], None] | None = None


Prepare = Callable[[Task], Peer]


def as_table(rows: Floats) -> Table:
    """Names the columns, which are the first of METRICS."""
    return dict(zip(METRICS, rows.T, strict=False))
