"""Stops a trade at a time. Rows with the same averages share the stretches between crossings, and their extremes."""

import numpy as np

from peers import METRICS, Peer, Task, as_table
from peers.jit import jit, prange, use_threads
from peers.numba_trades import summarise
from series import MINUTES_A_DAY, Bars, Floats, Integers, Table

# From a crossing to the next: its bar, its side, and the extremes of what a position would meet.
Stretch = tuple[int, int, float, float, float, float]
Marks = tuple[float, float]  # the peak of equity, and the least equity as a share of the peak before it


@jit(fastmath=True)
def _stretches(bars: Bars, fast: int, slow: int) -> list[Stretch]:
    _, high, low, close = bars
    fast_sum, slow_sum = close[slow - fast : slow].sum(), close[:slow].sum()
    side, begin = 1 if fast_sum * slow > slow_sum * fast else -1, 0
    lowest = highest = least = most = 0.0
    found = []
    for bar in range(slow, len(close)):
        at = np.uint64(bar)
        fast_sum += close[at] - close[np.uint64(bar - fast)]
        slow_sum += close[at] - close[np.uint64(bar - slow)]
        lowest, highest = min(lowest, low[at]), max(highest, high[at])
        if (fast_sum * slow > slow_sum * fast) != (side > 0):
            found.append((begin, side, lowest, highest, least, most))
            begin, side = bar, -side
            lowest = highest = least = most = close[at]
        least, most = min(least, close[at]), max(most, close[at])
    found.append((begin, side, lowest, highest, least, most))
    return found[1:]


@jit(fastmath=True, inline=True)
def _first_touch(bars: Bars, begin: int, lower: float, upper: float) -> tuple[int, float, float]:
    """The bar that reaches a level, and the least and greatest close before it."""
    least = most = bars.close[begin]
    at = np.uint64(begin + 1)
    while bars.low[at] > lower and bars.high[at] < upper:
        least, most = min(least, bars.close[at]), max(most, bars.close[at])
        at += np.uint64(1)
    return int(np.int64(at)), least, most


@jit(fastmath=True, inline=True)
def _touch_price(bars: Bars, bar: int, side: int, lower: float, upper: float) -> float:
    if not lower < bars.open[bar] < upper:
        return float(bars.open[bar])
    if side > 0:
        return lower if bars.low[bar] <= lower else upper
    return upper if bars.high[bar] >= upper else lower


@jit(fastmath=True, inline=True)
def _mark(marks: Marks, equity: float) -> Marks:
    peak, trough = marks
    return max(peak, equity), equity / peak if equity < trough * peak else trough


@jit(fastmath=True)
def _row(bars: Bars, stretches: list[Stretch], stop: float, target: float, fee: float, out: Floats) -> None:
    close, count = bars.close, len(bars.close)
    day_ends = np.ones((count - 1) // MINUTES_A_DAY + 2)
    equity, marks, won, lost = 1.0, (1.0, 1.0), 0.0, 0.0
    trades = wins = held = 0
    day = stretches[0][0] // MINUTES_A_DAY + 1
    for index, (begin, side, lowest, highest, least, most) in enumerate(stretches):
        leave = end = stretches[index + 1][0] if index + 1 < len(stretches) else count
        entry, price = close[begin], close[min(end, count - 1)]
        lower, upper = entry * (1 - (stop if side > 0 else target)), entry * (1 + (target if side > 0 else stop))
        if lowest <= lower or highest >= upper:
            leave, least, most = _first_touch(bars, begin, lower, upper)
            price = _touch_price(bars, leave, side, lower, upper)
        units = equity / (entry * (1 + fee))
        cash, slope = equity - units * entry * (side + fee), side * units
        if cash + slope * (most if side > 0 else least) <= marks[0]:
            marks = _mark(marks, cash + slope * (least if side > 0 else most))
        else:
            for bar in range(begin, leave):
                marks = _mark(marks, cash + slope * close[np.uint64(bar)])
        held += leave - begin
        if leave < count:
            equity = cash + units * price * (side - fee)
            net = side * (price / entry - 1) - fee * (1 + price / entry)
            trades, wins, won, lost = trades + 1, wins + (net > 0), won + max(net, 0), lost - min(net, 0)
        if leave < end:
            marks = _mark(marks, equity)
        while day < len(day_ends) and min(day * MINUTES_A_DAY, count) <= end:
            last = min(day * MINUTES_A_DAY, count) - 1
            day_ends[day] = cash + slope * close[last] if last < leave else equity
            day += 1
    summarise((trades, wins, won, lost), day_ends, marks[1], held / count, out)


@jit()
def _pair(bars: Bars, grid: Floats, fee: float, out: Floats) -> None:
    stretches = _stretches(bars, int(grid[0, 0]), int(grid[0, 1]))
    for row in range(len(grid)):
        _row(bars, stretches, grid[row, 2] / 100, grid[row, 3] / 100, fee, out[row])


@jit(parallel=True)
def _rows(prices: tuple[Floats, ...], grid: Floats, edges: Integers, fee: float, threads: int) -> Floats:
    opens, high, low, close = prices
    out = np.empty((len(grid), len(METRICS)))
    # Short windows trade more, so pairs are dealt out in turn.
    for thread in prange(threads):
        for pair in range(thread, len(edges) - 1, threads):
            begin, end = edges[pair], edges[pair + 1]
            _pair(Bars(opens, high, low, close), grid[begin:end], fee, out[begin:end])
    return out


def stops(task: Task) -> Peer:
    def sweep() -> Table:
        grid = np.column_stack([task.parameters[name] for name in ("fast", "slow", "stop", "target")])
        edges = np.flatnonzero(np.diff(grid[:, :2], axis=0, prepend=0, append=0).any(axis=1))
        return as_table(_rows(tuple(task.bars), grid, edges, task.costs.fee_pct / 100, task.threads))

    use_threads(task.threads)
    return Peer(sweep)
