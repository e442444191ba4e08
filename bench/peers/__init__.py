"""The workloads as other tools' users would write them. A module is imported only if its package is installed."""

from collections.abc import Callable
from typing import NamedTuple

from series import Bars, Integers, Table


class Costs(NamedTuple):
    """Named after the command line's options."""

    fill: str = "next-open"
    fee_pct: float = 0
    round_trip_fee_pct: float = 0

    def arguments(self) -> list[str]:
        given = {name: value for name, value in self._asdict().items() if value}
        return [word for name, value in given.items() for word in ("--" + name.replace("_", "-"), str(value))]


class Task(NamedTuple):
    bars: Bars
    parameters: Table  # a row for each combination to run
    costs: Costs
    threads: int


class Peer(NamedTuple):
    sweep: Callable[[], Table]  # what is timed
    comparable: Callable[[], Integers] | None = None  # the rows that no difference of rules touched


Prepare = Callable[[Task], Peer]
