"""RSI(2) with slots: each day's best candidates and the trades they would make once, then prange over the rows."""

import numpy as np
from numpy.typing import NDArray

from peers import ORDER_METRICS, Peer, Task
from peers import numba_indicators as indicators
from peers.jit import jit, prange, use_threads
from peers.numba_portfolio import summarise, with_trade
from series import Bars, Floats, Integers, Table
from universe import days_a_year, spans

Flags = NDArray[np.bool_]
Candidates = NDArray[np.void]

TREND, RECOVERY, STOP = 200, 5, 0.92
NEVER = 101.0  # an RSI above any level
USUAL_DAYS = 8  # Few trades last longer.
CANDIDATE = np.dtype(
    [
        ("rsi", "f8"),
        ("per_money", "f8"),  # the units that 1 buys
        ("cost", "f8"),  # of a unit, with its fee
        ("net", "f8"),  # a unit's profit
        ("symbol", "u2"),
        ("frees", "u2"),  # the day whose decision has its slot again
        ("ends", "u2"),  # the first day at whose close it is not held
        ("gains", "f8", USUAL_DAYS),  # a unit's profit at each close, then 0
    ],
    align=True,
)


@jit(parallel=True)
def _signals(close: Floats, first: Integers, ends: Integers) -> tuple[Floats, Flags]:
    """By symbol and day: the RSI where it may be bought, else NEVER; and whether it is to be sold."""
    rsi, recovered = np.empty_like(close), np.empty(close.shape, np.bool_)
    for symbol in prange(len(close)):
        start, end = first[symbol], ends[symbol]
        x, strength, is_up = close[symbol, start:end], rsi[symbol, start:end], recovered[symbol, start:end]
        trend, recent = np.empty_like(x), np.empty_like(x)
        indicators.sma(x, TREND, trend)
        indicators.sma(x, RECOVERY, recent)
        indicators.rsi(x, 2, strength)
        for day in range(len(x)):
            is_up[day] = x[day] > recent[day]
            strength[day] = strength[day] if (x[day] > trend[day]) & (x[day] <= recent[day]) else NEVER
        rsi[symbol, :start], rsi[symbol, end - 1 :] = NEVER, NEVER
    return rsi, recovered


@jit(inline=True)
def _exit(prices: tuple[Floats, ...], recovered: Flags, symbol: int, entry: int, end: int) -> tuple[int, int, float]:
    """The `frees` and `ends` of a trade that starts on the day `entry`, and its last price."""
    opens, _, low, close = prices
    days, stop = close.shape[1], STOP * opens[symbol, entry]
    for day in range(entry, end):
        if low[symbol, day] <= stop:
            return day, day, min(stop, opens[symbol, day])
        if recovered[symbol, day] and day + 1 < end:
            return day, day + 1, opens[symbol, day + 1]
    return (end - 1, end - 1, close[symbol, end - 1]) if end < days else (days, days, np.nan)


@jit(parallel=True)
def _fill_candidates(
    prices: tuple[Floats, ...], signals: tuple[Floats, Flags], ends: Integers, fee: float, out: Candidates
) -> None:
    """Each day's, from the lowest RSI. A row of n slots takes or already holds each that it passes, so n are enough."""
    opens, _, _, close = prices
    rsi, recovered = signals
    for day in prange(len(out)):
        lowest, symbols = np.full(out.shape[1], NEVER), np.empty(out.shape[1], np.int64)
        for symbol in range(len(rsi)):
            if rsi[symbol, day] < lowest[-1]:
                place = len(lowest) - 1
                while place and rsi[symbol, day] < lowest[place - 1]:
                    lowest[place], symbols[place], place = lowest[place - 1], symbols[place - 1], place - 1
                lowest[place], symbols[place] = rsi[symbol, day], symbol
        for place in range(len(symbols)):
            trade, symbol = out[day, place], symbols[place]
            trade["rsi"] = lowest[place]
            if lowest[place] < NEVER:
                trade["frees"], trade["ends"], price = _exit(prices, recovered, symbol, int(day) + 1, ends[symbol])
                trade["symbol"], trade["per_money"] = symbol, 1 / (close[symbol, day] * (1 + fee))
                trade["cost"] = opens[symbol, day + 1] * (1 + fee)
                trade["net"] = price * (1 - fee) - trade["cost"]
                for held in range(min(USUAL_DAYS, trade["ends"] - int(day) - 1)):
                    trade["gains"][held] = close[symbol, int(day) + 1 + held] - trade["cost"]


@jit(fastmath=True)
def _trade(close: Floats, candidates: Candidates, level: float, n: int, year: float, out: Floats) -> None:
    """An entry writes its whole trade into the days ahead, so no day visits what is held."""
    symbols, days = close.shape
    equity, booked, freed = np.zeros(days + USUAL_DAYS), np.zeros(days + 1), np.zeros(days + 1, np.int16)
    busy_until = np.zeros(symbols, np.uint16)
    money, free, held_until, days_held, tally = 1.0, n, 0, 0, (0, 0, 0.0, 0.0)
    # An unsigned index spares each access numba's test for a negative one.
    for day in range(np.uint64(days)):
        money, free, days_held = money + booked[day], free + freed[day], days_held + (day < held_until)
        equity[day] += money
        each = equity[day] / n
        for place in range(np.uint64(n)):
            trade = candidates[day, place]
            if not free or trade["rsi"] >= level:
                break
            symbol, ends, cost = trade["symbol"], trade["ends"], trade["cost"]
            if day < busy_until[symbol]:
                continue
            units = each * trade["per_money"]
            for held in range(USUAL_DAYS):
                equity[day + np.uint64(1 + held)] += units * trade["gains"][held]
            for later in range(day + np.uint64(1 + USUAL_DAYS), np.uint64(ends)):
                equity[later] += units * (close[symbol, later] - cost)
            busy_until[symbol], held_until, free = trade["frees"], max(held_until, ends), free - 1
            freed[trade["frees"]] += 1
            if ends < days:
                booked[ends] += units * trade["net"]
                tally = with_trade(tally, units * trade["net"])
    summarise(tally, equity[:days], days_held, year, out)


@jit(parallel=True)
def _slots(close: Floats, candidates: Candidates, level: Floats, n: Integers, order: Integers, year: float) -> Floats:
    out = np.empty((len(n), len(ORDER_METRICS)))
    for turn in prange(len(order)):
        row = order[turn]
        _trade(close, candidates, level[row], n[row], year, out[row])
    return out


def _candidates(bars: Bars, most: int, fee: float) -> Candidates:
    first, ends = spans(bars)
    out = np.zeros((bars.close.shape[1], most), CANDIDATE)
    _fill_candidates(tuple(bars), _signals(bars.close, first, ends), ends, fee, out)
    return out


def slots(task: Task) -> Peer:
    def sweep() -> Table:
        close, level, n = task.bars.close, task.parameters["level"], task.parameters["n"].astype(np.int64)
        candidates = _candidates(task.bars, int(n.max()), task.costs.fee_pct / 100)
        # prange gives each thread one stretch, and low levels make few trades.
        order = np.random.default_rng(0).permutation(len(n))
        rows = _slots(close, candidates, level, n, order, days_a_year(close.shape[1]))
        return dict(zip(ORDER_METRICS, rows.T, strict=True))

    use_threads(task.threads)
    return Peer(sweep)
