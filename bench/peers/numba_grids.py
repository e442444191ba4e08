"""Grids as a numba user writes them: each indicator once, then prange over the combinations."""

import numpy as np

from peers import METRICS, Peer, Task, as_table
from peers import numba_indicators as indicators
from peers.jit import jit, prange, use_threads
from peers.numba_indicators import once_each
from peers.numba_trades import EXIT, HOLD, LONG, SHORT, Signals, reverse_at_close, trade_at_next_open
from series import Bars, Floats, Integers, Table

Shared = tuple[Floats, Integers]  # as from once_each


@jit(parallel=True)
def _crossing(close: Floats, fast: Shared, slow: Shared, fee_pct: float) -> Floats:
    (fasts, fast_of), (slows, slow_of) = fast, slow
    out = np.empty((len(fast_of), 2))
    for row in prange(len(out)):
        out[row, 0], out[row, 1] = reverse_at_close(close, fasts[fast_of[row]], slows[slow_of[row]], fee_pct)
    return out


def crossing(task: Task) -> Peer:
    def sweep() -> Table:
        close = task.bars.close
        fast, slow = (once_each(indicators.sma, close, task.parameters[name]) for name in ("fast", "slow"))
        return as_table(_crossing(close, fast, slow, task.costs.round_trip_fee_pct))

    use_threads(task.threads)
    return Peer(sweep)


@jit()
def _trail_trend(bars: Bars, lines: tuple[Floats, Floats, Floats, Floats], k: float, fee: float, out: Floats) -> None:
    fast, slow, strength, atr = lines
    signals = np.empty(len(fast), np.int8)
    for bar in range(len(signals)):
        signals[bar] = LONG * ((fast[bar] > slow[bar]) & (strength[bar] < 70)) + EXIT * (fast[bar] < slow[bar])
    trade_at_next_open(bars, signals, fee, atr, k, out)


@jit(parallel=True)
def _recursive(
    prices: tuple[Floats, ...], fast: Shared, slow: Shared, rsi: Shared, atr: Floats, k: Floats, fee: float
) -> Floats:
    opens, high, low, close = prices
    (fasts, fast_of), (slows, slow_of), (strengths, strength_of) = fast, slow, rsi
    out = np.empty((len(k), len(METRICS)))
    for row in prange(len(out)):
        lines = fasts[fast_of[row]], slows[slow_of[row]], strengths[strength_of[row]], atr
        _trail_trend(Bars(opens, high, low, close), lines, k[row], fee, out[row])
    return out


def recursive(task: Task) -> Peer:
    def sweep() -> Table:
        bars, grid = task.bars, task.parameters
        fast, slow = (once_each(indicators.ema, bars.close, grid[name]) for name in ("fast", "slow"))
        rsi = once_each(indicators.rsi, bars.close, grid["n"])
        atr = np.empty_like(bars.close)
        indicators.atr(indicators.true_ranges(bars), 14, atr)
        return as_table(_recursive(tuple(bars), fast, slow, rsi, atr, grid["k"], task.costs.fee_pct / 100))

    use_threads(task.threads)
    return Peer(sweep)


@jit()
def _supertrend_signals(bars: Bars, atr: Floats, n: int, k: float) -> Signals:
    _, high, low, close = bars
    signals = np.full(len(close), HOLD, np.int8)
    lower, upper, rising = -np.inf, np.inf, False
    for bar in range(n, len(close)):
        middle, reach = (high[bar] + low[bar]) / 2, k * atr[bar]
        lower = middle - reach if close[bar - 1] < lower else max(middle - reach, lower)
        upper = middle + reach if close[bar - 1] > upper else min(middle + reach, upper)
        rising = close[bar] >= lower if rising else close[bar] > upper
        signals[bar] = LONG if rising else SHORT
    return signals


@jit()
def _follow_supertrend(bars: Bars, atr: Floats, n: int, k: float, fee: float, out: Floats) -> None:
    trade_at_next_open(bars, _supertrend_signals(bars, atr, n, k), fee, atr, 0.0, out)


@jit(parallel=True)
def _supertrend(prices: tuple[Floats, ...], atr: Shared, n: Floats, k: Floats, fee: float) -> Floats:
    opens, high, low, close = prices
    atrs, atr_of = atr
    out = np.empty((len(k), len(METRICS)))
    for row in prange(len(out)):
        _follow_supertrend(Bars(opens, high, low, close), atrs[atr_of[row]], int(n[row]), k[row], fee, out[row])
    return out


def supertrend(task: Task) -> Peer:
    def sweep() -> Table:
        bars, grid = task.bars, task.parameters
        atr = once_each(indicators.atr, indicators.true_ranges(bars), grid["n"])
        return as_table(_supertrend(tuple(bars), atr, grid["n"], grid["k"], task.costs.fee_pct / 100))

    use_threads(task.threads)
    return Peer(sweep)
