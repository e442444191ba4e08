"""A monthly rotation: the ranks once, then prange over the lookbacks, whose rows share their leaders' prices."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from peers import ORDER_METRICS, Peer, Task
from peers.jit import jit, prange, use_threads
from peers.numba_portfolio import summarise, with_trade
from series import Floats, Integers, Table
from universe import days_a_year, month_ends, spans

Symbols = NDArray[np.int16]

NOBODY = -1  # ends a list of leaders


class Leaders(NamedTuple):
    """One lookback's, with their prices side by side by rank, so that a row marks its holdings with a dot product."""

    symbols: Symbols  # by month and rank, as are the next two
    per_money: Floats  # the units that 1 was worth at the decision; 0 if that was the symbol's last day
    opens: Floats
    closes: Floats  # by day and rank; a delisted symbol keeps what its sale brought


@jit(parallel=True)
def _rises(close: Floats, lookbacks: Integers, decisions: Integers) -> Floats:
    """By lookback, month and symbol, negated so that the strongest sorts first. It is infinite for what fell."""
    out = np.empty((len(lookbacks), len(decisions), len(close)))
    for month in prange(len(decisions)):
        day = decisions[month]
        for symbol in range(len(close)):
            for which, lookback in enumerate(lookbacks):
                rise = close[symbol, day] / close[symbol, day - lookback] if lookback <= day else 0
                out[which, month, symbol] = -rise if rise > 1 else np.inf
    return out


def _leaders(rises: Floats, most: int) -> Symbols:
    """NumPy's vectorised sort is several times as fast as numba's. The symbol rides in the lowest bits of its key."""
    mask = (1 << rises.shape[-1].bit_length()) - 1
    keys = rises.view(np.int64)
    np.minimum(rises, 0, out=rises)
    keys &= ~mask
    keys |= np.arange(rises.shape[-1])
    rises.sort()
    return np.where(rises[..., :most] < 0, keys[..., :most] & mask, NOBODY).astype(np.int16)


@jit()
def _with_prices(
    symbols: Symbols, opens: Floats, close: Floats, ends: Integers, starts: Integers, fee: float
) -> Leaders:
    days = close.shape[1]
    out = Leaders(symbols, np.zeros(symbols.shape), np.zeros(symbols.shape), np.zeros((days, symbols.shape[1])))
    for month in range(len(symbols)):
        start, end = starts[month], starts[month + 1]
        for rank in range(symbols.shape[1]):
            symbol = symbols[month, rank]
            if symbol == NOBODY or ends[symbol] == start:
                continue
            out.per_money[month, rank], out.opens[month, rank] = 1 / close[symbol, start - 1], opens[symbol, start]
            sold = ends[symbol] - (ends[symbol] < days)
            for day in range(start, end):
                out.closes[day, rank] = close[symbol, day] if day < sold else close[symbol, sold] * (1 - fee)
    return out


@jit(fastmath=True)
def _rotate(
    leaders: Leaders, opens: Floats, ends: Integers, starts: Integers, n: int, fee: float, year: float, out: Floats
) -> None:
    """A month starts on the day after a decision. `opens` are by month and symbol."""
    symbols, per_money, leaders_opens, closes = leaders
    days, ranks = len(closes), np.uint64(n)
    equity, by_rank = np.ones(days), np.empty(n)
    units, booked, chosen_on = np.zeros(len(ends)), np.zeros(len(ends)), np.full(len(ends), NOBODY)
    held, chosen = np.empty(n, np.uint16), np.empty(n, np.uint16)
    cash, held_count, days_held, tally = 1.0, 0, 0, (0, 0, 0.0, 0.0)
    # An unsigned index spares each access numba's test for a negative one.
    for month in range(np.uint64(len(symbols))):
        start, end = starts[month], starts[month + np.uint64(1)]
        each, count, held_until, delisted_cash = equity[start - 1] / n, 0, start, 0.0
        for rank in range(ranks):
            by_rank[rank] = wanted = each * per_money[month, rank]
            if not wanted:
                continue
            symbol = np.uint16(symbols[month, rank])
            value = (wanted - units[symbol]) * leaders_opens[month, rank]
            paid = value + fee * abs(value)
            cash, booked[symbol], units[symbol], chosen_on[symbol] = cash - paid, booked[symbol] - paid, wanted, start
            held_until = max(held_until, ends[symbol] - (ends[symbol] < days))
            if ends[symbol] > min(end, days - 1):
                chosen[np.uint64(count)], count = symbol, count + 1
                continue
            brought = wanted * closes[end - 1, rank]
            delisted_cash, tally = delisted_cash + brought, with_trade(tally, booked[symbol] + brought)

        leaving = 0
        for place in range(np.uint64(held_count)):
            held[np.uint64(leaving)] = symbol = held[place]
            leaving += chosen_on[symbol] != start
        for place in range(np.uint64(leaving)):
            symbol = held[place]
            brought = units[symbol] * opens[month, symbol] * (1 - fee)
            cash, tally = cash + brought, with_trade(tally, booked[symbol] + brought)
            units[symbol] = booked[symbol] = 0

        for day in range(np.uint64(start), np.uint64(end)):
            worth = 0.0
            for rank in range(ranks):
                worth += by_rank[rank] * closes[day, rank]
            equity[day] = cash + worth
        cash, days_held = cash + delisted_cash, days_held + min(held_until, end) - start
        held, chosen, held_count = chosen, held, count
    summarise(tally, equity, days_held, year, out)


@jit(parallel=True)
def _rotation(
    prices: tuple[Floats, Floats],
    ends: Integers,
    starts: Integers,
    symbols: Symbols,
    grid: tuple[Integers, Integers],
    fee: float,
    year: float,
) -> Floats:
    opens, close = prices
    symbols_of, n = grid
    first_opens = opens[:, starts[:-1]].T.copy()
    out = np.empty((len(n), len(ORDER_METRICS)))
    for lookback in prange(len(symbols)):
        leaders = _with_prices(symbols[lookback], opens, close, ends, starts, fee)
        for row in range(len(n)):
            if symbols_of[row] == lookback:
                _rotate(leaders, first_opens, ends, starts, n[row], fee, year, out[row])
    return out


def rotation(task: Task) -> Peer:
    def sweep() -> Table:
        bars, fee, n = task.bars, task.costs.fee_pct / 100, task.parameters["n"].astype(np.int64)
        days = bars.close.shape[1]
        starts = np.union1d(month_ends(days) + 1, days)
        lookbacks, lookback_of = np.unique(task.parameters["days"].astype(np.int64), return_inverse=True)
        symbols = _leaders(_rises(bars.close, lookbacks, starts[:-1] - 1), int(n.max()))
        prices, grid = (bars.open, bars.close), (lookback_of, n)
        rows = _rotation(prices, spans(bars)[1], starts, symbols, grid, fee, days_a_year(days))
        return dict(zip(ORDER_METRICS, rows.T, strict=True))

    use_threads(task.threads)
    return Peer(sweep)
