"""The grid a tile at a time: averages that stay in cache, comparisons packed into bits, and work only at a change."""

import numpy as np

from peers import Peer, Task, as_table
from peers.jit import jit, prange, trailing_zeros, use_threads
from series import Floats, Integers, Table

WORD = 64
TILE = 4 * WORD


@jit(fastmath=True)
def _average_tile(x: Floats, windows: Integers, sums: Floats, out: Floats) -> None:
    """`x` starts the longest window before the tile. Sums start afresh, so that their rounding stays small."""
    for at in range(len(sums) - 1):
        sums[at + 1] = sums[at] + (x[at] - x[-1])
    newest = sums[-TILE:]
    for line, n in enumerate(windows):
        oldest, scale = sums[-TILE - n :], 1 / n
        for at in range(TILE):
            out[line, at] = (newest[at] - oldest[at]) * scale


@jit(fastmath=True, inline=True)
def _above(lines: Floats, a: int, b: int, start: int) -> int:
    bits = 0
    for at in range(WORD):
        place = np.uint64(start + at)
        bits |= (1 << at) * (lines[np.uint64(a), place] > lines[np.uint64(b), place])
    return bits


@jit(fastmath=True)
def _share(close: Floats, x: Floats, fast: Integers, slow: Integers) -> tuple[Floats, Floats]:
    """Each row's sum of returns, and its trades. `x` is `close` padded at both ends."""
    windows = np.unique(np.concatenate((fast, slow)))
    fast_line, slow_line = np.searchsorted(windows, fast), np.searchsorted(windows, slow)
    reach = len(x) - len(close) - TILE
    sums, lines = np.zeros(reach + TILE + 1), np.empty((len(windows), TILE))
    sides, entries = np.zeros(len(fast), np.int64), np.ones(len(fast))
    profits, trades = np.zeros(len(fast)), np.full(len(fast), -1.0)
    for tile in range(0, len(close), TILE):
        _average_tile(x[tile : tile + reach + TILE], windows, sums, lines)
        for row in range(len(fast)):
            side, first = sides[row], slow[row] - 1
            for start in range(tile, min(tile + TILE, len(close)), WORD):
                bits = _above(lines, fast_line[row], slow_line[row], start - tile)
                changes = bits ^ (bits << 1 | (side > 0))
                if start <= first:
                    changes = (changes | 1 << (first - start)) & -1 << (first - start) if first < start + WORD else 0
                while changes:
                    at = trailing_zeros(changes)
                    if start + at >= len(close):
                        break
                    price = close[np.uint64(start + at)]
                    profits[row] += side * (price / entries[row] - 1)
                    trades[row] += 1
                    side, entries[row] = 2 * (bits >> at & 1) - 1, price
                    changes &= changes - 1
            sides[row] = side
    return profits, trades


@jit(parallel=True)
def _rows(close: Floats, x: Floats, fast: Integers, slow: Integers, fee_pct: float, threads: int) -> Floats:
    out = np.empty((len(fast), 2))
    for thread in prange(threads):
        begin, end = thread * len(out) // threads, (thread + 1) * len(out) // threads
        profits, trades = _share(close, x, fast[begin:end], slow[begin:end])
        for row in range(begin, end):
            out[row, 0], out[row, 1] = 100 * profits[row - begin] - fee_pct * trades[row - begin], trades[row - begin]
    return out


def crossing(task: Task) -> Peer:
    def sweep() -> Table:
        close = task.bars.close
        fast, slow = (task.parameters[name].astype(np.int64) for name in ("fast", "slow"))
        x = np.pad(close, (slow.max(), TILE), "edge")
        # Short windows trade more, so they are dealt out in turn.
        order = np.argsort(fast % task.threads, kind="stable")
        out = np.empty((len(order), 2))
        out[order] = _rows(close, x, fast[order], slow[order], task.costs.round_trip_fee_pct, task.threads)
        return as_table(out)

    use_threads(task.threads)
    return Peer(sweep)
