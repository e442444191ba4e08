"""What the numba portfolios share. Money is a share of the starting equity."""

import numpy as np

from peers import CASH
from peers.jit import jit
from series import Floats

Tally = tuple[int, int, float, float]  # trades, wins, money won and money lost


@jit(inline=True)
def with_trade(tally: Tally, net: float) -> Tally:
    trades, wins, won, lost = tally
    return trades + 1, wins + (net > 0), won + max(net, 0), lost - min(net, 0)


@jit(fastmath=True)
def _sharpe(equity: Floats, days_a_year: float) -> float:
    """The first day's return is 0, since nothing is held on it."""
    days, total, squares = len(equity), 0.0, 0.0
    for day in range(days - 1):
        gain = equity[day + 1] / equity[day] - 1
        total, squares = total + gain, squares + gain * gain
    mean = total / days
    return float(mean / np.sqrt((squares - total * mean) / (days - 1) / days_a_year))


@jit()
def summarise(tally: Tally, equity: Floats, days_held: int, days_a_year: float, out: Floats) -> None:
    """Writes ORDER_METRICS to `out`."""
    trades, wins, won, lost = tally
    peak = trough = 1.0
    for money in equity:
        peak = max(peak, money)
        trough = min(trough, money / peak)
    out[0], out[1], out[2], out[3] = CASH * (won - lost), trades, 100 * (equity[-1] - 1), _sharpe(equity, days_a_year)
    out[4], out[5] = 100 * (1 - trough), 100 * wins / trades
    out[6], out[7] = won / lost if lost else np.nan, 100 * days_held / len(equity)
