"""The ladder in one pass a row: six running weighted averages and the trades, with no array between them."""

import numpy as np

from peers import Peer, Task, as_table, hull
from peers.jit import jit, prange, use_threads
from series import Floats, Integers, Table

RING = 256  # a power of two, above the longest window

Sums = tuple[float, float]  # of a window: plain, and weighted


@jit(fastmath=True, inline=True)
def _slide(sums: Sums, n: float, newest: float, leaving: float) -> Sums:
    return sums[0] + (newest - leaving), sums[1] + (n * newest - sums[0])


@jit(fastmath=True)
def _row(close: Floats, x: Floats, shape: Integers, fee_pct: float) -> tuple[float, float]:
    """`x` is `close` centred, after RING zeros. Indices are unsigned, which spares numba's test for negative ones."""
    n, sixth, quarter, half, root, first = shape
    now, less_sixth, less_quarter = x[RING:], x[RING - sixth :], x[RING - quarter :]
    less_half, less_n = x[RING - half :], x[RING - n :]
    per_sixth, per_quarter, per_half = 2 / (sixth * (sixth + 1)), 2 / (quarter * (quarter + 1)), 2 / (half * (half + 1))
    per_n, per_root = 2 / (n * (n + 1)), 2 / (root * (root + 1))
    inner3, inner = np.zeros(RING), np.zeros(RING)
    by_sixth = by_quarter = by_half = by_n = hma3 = hma = (0.0, 0.0)
    side, entry, profit, trades = 0, 1.0, 0.0, -1
    for bar in range(len(close)):
        at = np.uint64(bar)
        by_sixth = _slide(by_sixth, sixth, now[at], less_sixth[at])
        by_quarter = _slide(by_quarter, quarter, now[at], less_quarter[at])
        by_half = _slide(by_half, half, now[at], less_half[at])
        by_n = _slide(by_n, n, now[at], less_n[at])
        mix3 = 3 * per_sixth * by_sixth[1] - per_quarter * by_quarter[1] - per_half * by_half[1]
        mix = 2 * per_half * by_half[1] - per_n * by_n[1]
        hma3 = _slide(hma3, half, mix3, inner3[(bar - half) & (RING - 1)])
        hma = _slide(hma, root, mix, inner[(bar - root) & (RING - 1)])
        inner3[bar & (RING - 1)], inner[bar & (RING - 1)] = mix3, mix
        wanted = 1 if per_root * hma[1] < per_half * hma3[1] else -1
        if wanted != side and bar >= first:
            profit += side * (close[at] / entry - 1)
            side, entry, trades = wanted, close[at], trades + 1
    return 100 * profit - fee_pct * trades, float(trades)


@jit(parallel=True)
def _rows(close: Floats, x: Floats, shapes: Integers, fee_pct: float, threads: int) -> Floats:
    out = np.empty((len(shapes), 2))
    # Short windows trade more, so rows are dealt out in turn.
    for thread in prange(threads):
        for row in range(thread, len(out), threads):
            out[row, 0], out[row, 1] = _row(close, x, shapes[row], fee_pct)
    return out


def ladder(task: Task) -> Peer:
    def sweep() -> Table:
        close = task.bars.close
        shapes = np.array([(n, *hull.windows(n), hull.first_bar(n)) for n in map(int, task.parameters["length"])])
        x = np.append(np.zeros(RING), hull.centred(close))
        return as_table(_rows(close, x, shapes, task.costs.round_trip_fee_pct, task.threads))

    use_threads(task.threads)
    return Peer(sweep)
