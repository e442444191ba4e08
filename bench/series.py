"""The benchmark's bars, and the shape of a table of results."""

from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Table = dict[str, Floats]

MINUTES_A_DAY = 1440
DAYS_A_YEAR = 365.25


class Bars(NamedTuple):
    """One bar a minute, without gaps, from a midnight."""

    open: Floats
    high: Floats
    low: Floats
    close: Floats


def walk(count: int) -> Bars:
    """At the standard length, the closes are those of `demo` and of the ladder published by marketmaker.cc."""
    close = 30000 * np.exp(np.cumsum(np.random.default_rng(42).normal(0, 0.0008, count)))
    gap, up, down = np.random.default_rng(43).normal(0, 0.0002, (3, count))
    opens = np.append(30000, close[:-1]) * np.exp(gap)
    return Bars(opens, np.maximum(opens, close) * np.exp(abs(up)), np.minimum(opens, close) * np.exp(-abs(down)), close)


def minutes(count: int) -> NDArray[np.datetime64]:
    return np.datetime64("2024-01-01T00:00:00") + np.arange(count) * np.timedelta64(1, "m")


def write_csv(columns: Table, path: Path) -> None:
    """Keeps every bit of every value."""
    times = np.datetime_as_string(minutes(row_count(columns)), timezone="UTC").tolist()
    rows = zip(times, *(map(repr, column.tolist()) for column in columns.values()), strict=True)
    with path.open("w") as file:
        file.writelines(",".join(row) + "\n" for row in chain([("time", *columns)], rows))


def write_raw(columns: Table, path: Path) -> None:
    """As the driver reads a file that ends in .f64."""
    np.array(list(columns.values())).tofile(path)


def row_count(table: Table) -> int:
    return len(next(iter(table.values())))


def take(table: Table, rows: Integers) -> Table:
    return {name: column[rows] for name, column in table.items()}
