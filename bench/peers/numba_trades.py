"""Trade loops. Each knows only the rules that its workloads reach: none has slippage, leverage or liquidation."""

import numpy as np
from numpy.typing import NDArray

from peers.jit import jit
from series import DAYS_A_YEAR, MINUTES_A_DAY, Bars, Floats

Signals = NDArray[np.int8]

LONG, SHORT, HOLD, EXIT = 1, -1, 0, 2


@jit()
def reverse_at_close(close: Floats, a: Floats, b: Floats, round_trip_fee_pct: float) -> tuple[float, float]:
    """pnl_pct and trades of being long while a > b and short while a < b."""
    side, entry, profit, trades = 0, 0.0, 0.0, 0
    for bar in range(len(close)):
        wanted = LONG if a[bar] > b[bar] else SHORT if a[bar] < b[bar] else side
        if wanted != side:
            if side:
                profit += side * (close[bar] / entry - 1) * 100 - round_trip_fee_pct
                trades += 1
            side, entry = wanted, close[bar]
    return profit, float(trades)


@jit()
def sharpe(day_ends: Floats) -> float:
    """`day_ends` starts with the starting equity."""
    returns = day_ends[1:] / day_ends[:-1] - 1
    return float(returns.mean() / returns.std() * np.sqrt(DAYS_A_YEAR * (len(returns) - 1) / len(returns)))


@jit()
def summarise(tally: tuple[int, int, float, float], day_ends: Floats, trough: float, held: float, out: Floats) -> None:
    """Writes METRICS to `out`. `trough` is the least equity as a share of its peak, and `held` a share of the bars."""
    trades, wins, won, lost = tally
    out[0], out[1], out[2], out[3] = 100 * (won - lost), trades, 100 * (day_ends[-1] - 1), sharpe(day_ends)
    out[4], out[5] = 100 * (1 - trough), 100 * wins / trades
    out[6], out[7] = won / lost if lost else np.nan, 100 * held


@jit()
def trade_at_next_open(bars: Bars, signals: Signals, fee: float, trail: Floats, k: float, out: Floats) -> None:
    """Writes METRICS to `out`. Unless `k` is 0, a long trails its best price by `k * trail` as of its signal."""
    opens, high, low, close = bars
    count = len(close)
    day_ends = np.ones((count - 1) // MINUTES_A_DAY + 2)
    cash = equity = peak = trough = 1.0
    units = entry = best = distance = won = lost = 0.0
    side = wanted = trades = wins = held = 0
    for day in range(len(day_ends) - 1):
        # An unsigned index spares each access numba's test for a negative one.
        for bar in range(np.uint64(day * MINUTES_A_DAY), np.uint64(min(count, (day + 1) * MINUTES_A_DAY))):
            if wanted != side:
                price = opens[bar]
                if side:
                    cash += units * price * (side - fee)
                    net = side * (price / entry - 1) - fee * (1 + price / entry)
                    trades, wins, won, lost = trades + 1, wins + (net > 0), won + max(net, 0), lost - min(net, 0)
                side, units = wanted, abs(wanted) * cash / (price * (1 + fee))
                cash -= units * price * (side + fee)
                entry, best, distance = price, price, k * trail[np.int64(bar) - 1]
            if k and side:
                if low[bar] <= best - distance:
                    price = min(opens[bar], best - distance)
                    cash += units * price * (1 - fee)
                    net = price / entry - 1 - fee * (1 + price / entry)
                    trades, wins, won, lost = trades + 1, wins + (net > 0), won + max(net, 0), lost - min(net, 0)
                    side = 0
                best = max(best, high[bar])
            held += side != 0
            equity = cash + side * units * close[bar]
            if equity > peak:
                peak = equity
            elif equity < trough * peak:
                trough = equity / peak
            signal = signals[bar]
            wanted = side if signal == HOLD else 0 if signal == EXIT else signal
        day_ends[day + 1] = equity
    summarise((trades, wins, won, lost), day_ends, trough, held / count, out)
