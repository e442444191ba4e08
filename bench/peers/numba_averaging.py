"""Averaging down: the crossings and the ATR once, then prange over the combinations."""

import numpy as np
from numpy.typing import NDArray

from peers import CASH, ORDER_METRICS, Peer, Task
from peers import numba_indicators as indicators
from peers.jit import jit, prange, use_threads
from peers.numba_trades import summarise
from series import MINUTES_A_DAY, Bars, Floats, Integers, Table

Flags = NDArray[np.bool_]

SIZE, MOST_ENTRIES, STOP = 0.2, 5, 0.97


@jit(parallel=True)
def _crossings(close: Floats, windows: Integers, slow: Floats) -> Flags:
    out = np.zeros((len(windows), len(close)), np.bool_)
    for row in prange(len(windows)):
        fast, crosses = np.empty_like(close), out[row]
        indicators.ema(close, windows[row], fast)
        for bar in range(1, len(close)):
            crosses[bar] = (fast[bar] > slow[bar]) & (fast[bar - 1] <= slow[bar - 1])
    return out


@jit()
def _average_down(bars: Bars, crosses: Flags, atr: Floats, gap: float, gain: float, fee: float, out: Floats) -> None:
    """Money is a share of the starting equity. A bar that touches no order costs two tests and the mark."""
    opens, high, low, close = bars
    count = len(close)
    day_ends = np.ones((count - 1) // MINUTES_A_DAY + 2)
    cash = equity = peak = trough = cash_when_flat = 1.0
    units = cost = last_fill = won = lost = to_buy = 0.0
    add = stop = -np.inf
    target = np.inf
    entries = trades = wins = held = 0
    for day in range(len(day_ends) - 1):
        # An unsigned index spares each access numba's test for a negative one.
        for bar in range(np.uint64(day * MINUTES_A_DAY), np.uint64(min(count, (day + 1) * MINUTES_A_DAY))):
            if entries:
                if low[bar] <= max(add, stop) or high[bar] >= target:
                    start = opens[bar]
                    meets_add = start <= add or (start < target and stop < add and low[bar] <= add)
                    if meets_add:
                        bought, last_fill = SIZE * equity / (add * (1 + fee)), min(start, add)
                        units, cost, entries = units + bought, cost + bought * last_fill, entries + 1
                        cash -= bought * last_fill * (1 + fee)
                    sold_at = 0.0
                    if start >= target:
                        sold_at = start
                    elif low[bar] <= stop:
                        sold_at = min(start, stop)
                    elif high[bar] >= target and not (meets_add and start > add):
                        sold_at = target
                    if sold_at:
                        cash += units * sold_at * (1 - fee)
                        net, cash_when_flat = cash - cash_when_flat, cash
                        trades, wins, won, lost = trades + 1, wins + (net > 0), won + max(net, 0), lost - min(net, 0)
                        units, entries = 0.0, 0
                    else:
                        stop, target = cost / units * STOP, cost / units * (1 + gain / 100)
            elif to_buy:
                units, last_fill, entries, to_buy = to_buy, opens[bar], 1, 0.0
                cost, stop, target = units * last_fill, last_fill * STOP, last_fill * (1 + gain / 100)
                cash -= cost * (1 + fee)
            equity = cash + units * close[bar]
            if equity > peak:
                peak = equity
            elif equity < trough * peak:
                trough = equity / peak
            if entries:
                held += 1
                add = last_fill - gap * atr[bar] if entries < MOST_ENTRIES else -np.inf
            elif crosses[bar]:
                to_buy = SIZE * equity / (close[bar] * (1 + fee))
        day_ends[day + 1] = equity
    summarise((trades, wins, won, lost), day_ends, trough, held / count, out)
    out[0] = CASH * (won - lost)


@jit(parallel=True)
def _averaging(
    prices: tuple[Floats, ...], shared: tuple[Flags, Integers], atr: Floats, gap: Floats, gain: Floats, fee: float
) -> Floats:
    opens, high, low, close = prices
    crosses, crosses_of = shared
    out = np.empty((len(gap), len(ORDER_METRICS)))
    for row in prange(len(out)):
        _average_down(Bars(opens, high, low, close), crosses[crosses_of[row]], atr, gap[row], gain[row], fee, out[row])
    return out


def averaging(task: Task) -> Peer:
    def sweep() -> Table:
        bars, grid = task.bars, task.parameters
        slow, atr = np.empty((2, len(bars.close)))
        indicators.ema(bars.close, 200, slow)
        indicators.atr(indicators.true_ranges(bars), 14, atr)
        windows, window_of = np.unique(grid["fast"].astype(np.int64), return_inverse=True)
        crosses = _crossings(bars.close, windows, slow), window_of
        rows = _averaging(tuple(bars), crosses, atr, grid["gap"], grid["gain"], task.costs.fee_pct / 100)
        return dict(zip(ORDER_METRICS, rows.T, strict=True))

    use_threads(task.threads)
    return Peer(sweep)
