"""The bars of the portfolio workloads: a row for each symbol, a column for each day, and NaN where it is not listed."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from series import DAYS_A_YEAR, Bars, Integers

SYMBOLS = 500


def walks(days: int, symbols: int = SYMBOLS) -> Bars:
    """A fifth of them list in the first half of the days, and another fifth end in the second."""
    random = np.random.default_rng(44)
    volatility = random.uniform(0.01, 0.03, (symbols, 1))
    close = 50 * np.exp(np.cumsum(0.0002 + volatility * random.standard_normal((symbols, days)), axis=1))
    gap, up, down = volatility / 4 * random.standard_normal((3, symbols, days))
    opens = np.hstack([np.full((symbols, 1), 50), close[:, :-1]]) * np.exp(gap)
    high, low = np.maximum(opens, close) * np.exp(abs(up)), np.minimum(opens, close) * np.exp(-abs(down))

    fifth, day = np.arange(symbols)[:, None] % 5, np.arange(days)
    first = np.where(fifth == 1, random.integers(1, days // 2, (symbols, 1)), 0)
    end = np.where(fifth == 2, random.integers(days // 2, days, (symbols, 1)), days)
    return Bars(*(np.where((first <= day) & (day < end), prices, np.nan) for prices in (opens, high, low, close)))


def weekdays(days: int) -> NDArray[np.datetime64]:
    return np.busday_offset([np.datetime64("2005-01-03")], np.arange(days))


def month_ends(days: int) -> Integers:
    return np.flatnonzero(np.diff(weekdays(days + 1).astype("datetime64[M]").astype(np.int64)))


def days_a_year(days: int) -> float:
    return float(DAYS_A_YEAR * (days - 1) / np.ptp(weekdays(days).astype(np.int64)))


def spans(bars: Bars) -> tuple[Integers, Integers]:
    """Each symbol's first day, and the day after its last."""
    is_listed = ~np.isnan(bars.close)
    first = is_listed.argmax(axis=1)
    return first, first + np.count_nonzero(is_listed, axis=1)


def write_raw(bars: Bars, path: Path) -> None:
    """As the driver reads a file that ends in .universe."""
    symbols, days = bars.close.shape
    np.concatenate([[symbols, days], weekdays(days).astype(np.int64), np.stack(bars, axis=1).ravel()]).tofile(path)
