#!/usr/bin/env python3
"""Checks indicators against TA-Lib on real bars, values and first bar alike, and against published tables.

Usage: indicators.py PROGRAM SHARED_DIR, where SHARED_DIR/data holds prices/ and indicators/.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import talib

from support import Check, Floats, run_checks
from support.evaluation import as_csv, evaluate, require_close
from support.published import published_checks

ta: Any = talib

# Ticks in a unit of price.
SERIES = {"goog-1d": 100, "btcperp-1m": 4, "filusdt-1m": 1000}
MOST_BARS = 5000
WINDOWS = (2, 14, 51)
TOLERANCE = 1e-9  # of the largest value in the series

Columns = dict[str, Floats]


def hull(x: Floats, n: int, half: int, root: int) -> Floats:
    return weighted(2 * weighted(x, half) - weighted(x, n), root)


def weighted(x: Floats, n: int) -> Floats:
    average: Floats = ta.WMA(x, n) if n > 1 else x
    return average


def over_windows(function: Callable[[Floats], Any], x: Floats, n: int) -> Floats:
    """For what TA-Lib lacks."""
    return np.array([np.nan] * (n - 1) + [function(x[end - n : end]) for end in range(n, len(x) + 1)])


def without_window(bars: Columns) -> Columns:
    opens, high, low, close, volume = bars.values()
    # MACD starts its fast average 14 bars late, so that it ends its warm-up with the slow one. APO does not.
    late_macd = "ema(close + 0 * close[14], 12) - ema(close, 26)"
    return {
        "hl2": ta.MEDPRICE(high, low),
        "hlc3": ta.TYPPRICE(high, low, close),
        "ohlc4": ta.AVGPRICE(opens, high, low, close),
        "tr": ta.TRANGE(high, low, close),
        "sqrt(close)": ta.SQRT(close),
        "log(close)": ta.LN(close),
        "floor(close)": ta.FLOOR(close),
        "macd(close, 12, 26)": ta.APO(close, 12, 26, ta.MA_Type.EMA),
        f"ema({late_macd}, 9)": ta.MACD(close, 12, 26, 9)[1],
        "ceil(close)": ta.CEIL(close),
        "exp(close / open)": ta.EXP(close / opens),
        "sin(close)": ta.SIN(close),
        "cos(close)": ta.COS(close),
        "tan(close / open)": ta.TAN(close / opens),
        "atan(close - open)": ta.ATAN(close - opens),
        "asin(low / high - 0.5)": ta.ASIN(low / high - 0.5),
        "acos(low / high - 0.5)": ta.ACOS(low / high - 0.5),
        "obv": ta.OBV(close, volume),
    }


def in_price(bars: Columns, n: int) -> Columns:
    _, high, low, close, volume = bars.values()
    traded = ta.SUM(volume, n)
    bell = np.exp(-(((np.arange(n) - 0.85 * (n - 1)) / (n / 6)) ** 2) / 2)
    return {
        f"sma(close, {n})": ta.SMA(close, n),
        f"sum(volume, {n})": traded,
        f"wma(close, {n})": ta.WMA(close, n),
        f"ema(close, {n})": ta.EMA(close, n),
        f"rma(tr, {n})": ta.ATR(high, low, close, n),
        f"atr({n})": ta.ATR(high, low, close, n),
        f"dema(close, {n})": ta.DEMA(close, n),
        f"tema(close, {n})": ta.TEMA(close, n),
        f"linreg(close, {n})": ta.LINEARREG(close, n),
        f"linreg_slope(close, {n})": ta.LINEARREG_SLOPE(close, n),
        f"highest(high, {n})": ta.MAX(high, n),
        f"lowest(low, {n})": ta.MIN(low, n),
        f"midprice({n})": ta.MIDPRICE(high, low, n),
        f"change(close, {n})": ta.MOM(close, n),
        f"roc(close, {n})": ta.ROC(close, n),
        f"bars_since_highest(high, {n} + 1)": n - ta.AROON(high, low, n)[1] * n / 100,
        f"bars_since_lowest(low, {n} + 1)": n - ta.AROON(high, low, n)[0] * n / 100,
        f"median(close, {n})": over_windows(np.median, close, n),
        f"percent_rank(close, {n})": over_windows(lambda x: 100 * np.mean(x[:-1] <= x[-1]), close, n + 1),
        f"alma(close, {n}, 0.85, 6)": over_windows(partial(np.average, weights=bell), close, n),
        f"hma(close, {n})": hull(close, n, round(n / 2), round(n**0.5)),
        f"hma_trunc(close, {n})": hull(close, n, n // 2, int(n**0.5)),
    }


def in_ticks(bars: Columns, n: int, ticks: int) -> Columns:
    """Where rounding noise would decide TA-Lib's comparisons or swamp its sums, it gets whole ticks."""
    high, low, close = (np.rint(bars[name] * ticks) for name in ("high", "low", "close"))
    # Three times the prices keep the typical price whole too. Moving them near 0 keeps their squares small.
    middle = np.rint(close.mean())
    tripled, centred = (3 * high, 3 * low, 3 * close), close - middle
    upper, _, lower = ta.BBANDS(centred, n, 2, 2)
    has_moved = np.maximum.accumulate(close != close[0])
    strength = ta.RSI(close, n)
    return {
        f"stddev(close, {n})": ta.STDDEV(centred, n) / ticks,
        f"rsi(close, {n})": np.where(has_moved, strength, strength + 50),
        f"stoch({n})": ta.STOCHF(high, low, close, n, 1)[0],
        f"willr({n})": ta.WILLR(high, low, close, n),
        f"cci({n})": ta.CCI(*tripled, n),
        f"adx({n})": ta.ADX(high, low, close, n),
        f"plus_di({n})": ta.PLUS_DI(high, low, close, n),
        f"minus_di({n})": ta.MINUS_DI(high, low, close, n),
        f"kama(close, {n}, 2, 30)": ta.KAMA(close, n) / ticks,
        f"sar({n} / 1000, {n} / 1000, 0.2)": ta.SAR(high, low, n / 1000, 0.2) / ticks,
        f"correlation(close, high, {n})": ta.CORREL(centred, high - np.rint(high.mean()), n),
        f"bollinger_upper(close, {n}, 2)": (upper + middle) / ticks,
        f"bollinger_lower(close, {n}, 2)": (lower + middle) / ticks,
        f"mfi({n})": ta.MFI(*tripled, bars["volume"], n),
    }


def compare(program: str, expression: str, bars_csv: str, expected: Floats) -> None:
    require_close(evaluate(program, expression, bars_csv), expected, TOLERANCE * np.nanmax(abs(expected)))


def list_checks(program: str, data: Path) -> Iterator[Check]:
    for name, ticks in SERIES.items():
        path = data / "prices" / f"{name}.csv.gz"
        table = np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(1, 6), max_rows=MOST_BARS)
        bars = dict(zip(("open", "high", "low", "close", "volume"), table.T.copy(), strict=True))
        expected = without_window(bars)
        for n in WINDOWS:
            expected |= in_price(bars, n) | in_ticks(bars, n, ticks)
        bars_csv = as_csv(bars)
        for expression, values in expected.items():
            yield f"{expression} on {name}", partial(compare, program, expression, bars_csv, values)
    yield from published_checks(program, data / "indicators")


if __name__ == "__main__":
    run_checks(__doc__, list_checks)
