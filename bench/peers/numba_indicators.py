"""O(1) indicators, each NaN during its warm-up."""

from collections.abc import Callable

import numpy as np

from peers.jit import jit, prange
from series import Bars, Floats, Integers

Indicator = Callable[[Floats, int, Floats], None]


@jit()
def sma(x: Floats, n: int, out: Floats) -> None:
    out[: n - 1] = np.nan
    total = x[: n - 1].sum()
    for bar in range(n - 1, len(x)):
        total += x[bar]
        out[bar] = total / n
        total -= x[bar - n + 1]


@jit()
def smooth(x: Floats, n: int, alpha: float, out: Floats) -> None:
    out[: n - 1] = np.nan
    out[n - 1] = level = x[:n].mean()
    for bar in range(n, len(x)):
        level += alpha * (x[bar] - level)
        out[bar] = level


@jit()
def ema(x: Floats, n: int, out: Floats) -> None:
    smooth(x, n, 2 / (n + 1), out)


@jit()
def rsi(x: Floats, n: int, out: Floats) -> None:
    out[:n] = np.nan
    up = down = 0.0
    for bar in range(1, len(x)):
        move = x[bar] - x[bar - 1]
        alpha = 1 / min(bar, n)
        up += alpha * (max(move, 0) - up)
        down += alpha * (max(-move, 0) - down)
        if bar >= n:
            out[bar] = 100 * up / (up + down)


@jit()
def atr(ranges: Floats, n: int, out: Floats) -> None:
    out[0] = np.nan
    smooth(ranges[1:], n, 1 / n, out[1:])


def true_ranges(bars: Bars) -> Floats:
    before = np.append(np.nan, bars.close[:-1])
    ranges: Floats = np.maximum(bars.high, before) - np.minimum(bars.low, before)
    return ranges


@jit(parallel=True, cache=False)
def _fill(indicator: Indicator, x: Floats, windows: Integers, out: Floats) -> None:
    for row in prange(len(windows)):
        indicator(x, windows[row], out[row])


def once_each(indicator: Indicator, x: Floats, windows: Floats) -> tuple[Floats, Integers]:
    """A series for each distinct window, and which of them each of `windows` is."""
    distinct, which = np.unique(windows.astype(np.int64), return_inverse=True)
    out = np.empty((len(distinct), len(x)))
    _fill(indicator, x, distinct, out)
    return out, which
