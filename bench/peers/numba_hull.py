"""The Hull workloads in numba, on direct window sums."""

from collections.abc import Callable
from functools import cache

import numpy as np

from peers import Peer, Task, as_table, hull, pools
from peers.jit import jit, prange, use_threads
from peers.numba_trades import reverse_at_close
from series import Floats, Table

Lines = Callable[[Floats, int, int], tuple[Floats, Floats]]  # (close, length, frame) to (hma3, hma)


hull_windows = jit()(hull.windows)


@jit(inline=True)
def wma_at(x: Floats, at: int, n: int) -> float:
    if at < n - 1:
        return np.nan
    window = x[at - n + 1 : at + 1]
    total = 0.0
    for age in range(n):
        total += (age + 1) * window[age]
    return total / (n * (n + 1) / 2)


@cache
def _plain_lines(*, fastmath: bool) -> Lines:
    @jit(fastmath=fastmath, cache=False)
    def wma(x: Floats, n: int) -> Floats:
        out = np.empty_like(x)
        out[: n - 1] = np.nan
        weights = np.arange(1, n + 1) / (n * (n + 1) / 2)
        for start in range(len(x) - n + 1):
            window = x[start : start + n]
            total = 0.0
            for age in range(n):
                total += weights[age] * window[age]
            out[start + n - 1] = total
        return out

    @jit(cache=False)
    def lines(close: Floats, n: int, _frame: int) -> tuple[Floats, Floats]:
        sixth, quarter, half, root = hull_windows(n)
        by_half = wma(close, half)
        hma3 = wma(3 * wma(close, sixth) - wma(close, quarter) - by_half, half)
        return hma3, wma(2 * by_half - wma(close, n), root)

    return lines


def _live_lines(keep_closed: bool) -> Lines:
    """With `keep_closed`, the inner averages of closed candles are kept; otherwise each bar recomputes all it needs."""

    @jit(cache=False)
    def lines(close: Floats, n: int, frame: int) -> tuple[Floats, Floats]:
        sixth, quarter, half, root = hull_windows(n)
        hma3, hma = np.empty_like(close), np.empty_like(close)
        candles = np.empty(len(close) // frame + 1)
        inner3, inner = np.empty_like(candles), np.empty_like(candles)
        for bar in range(len(close)):
            live = bar // frame
            candles[live] = close[bar]
            for at in range(live if keep_closed else max(0, live - max(half, root) + 1), live + 1):
                by_half = wma_at(candles, at, half)
                inner3[at] = 3 * wma_at(candles, at, sixth) - wma_at(candles, at, quarter) - by_half
                if at > live - root:
                    inner[at] = 2 * by_half - wma_at(candles, at, n)
            hma3[bar], hma[bar] = wma_at(inner3, live, half), wma_at(inner, live, root)
        return hma3, hma

    return lines


@cache
def _rows(lines: Lines) -> Callable[[Floats, Floats, Floats, float, int], Floats]:
    @jit(parallel=True, cache=False)
    def rows(close: Floats, lengths: Floats, frames: Floats, fee_pct: float, threads: int) -> Floats:
        out = np.empty((len(lengths), 2))
        # Long windows cost more, so rows are dealt out in turn: prange alone would give one thread all the longest.
        for thread in prange(threads):
            for row in range(thread, len(out), threads):
                hma3, hma = lines(close, int(lengths[row]), int(frames[row]))
                out[row, 0], out[row, 1] = reverse_at_close(close, hma3, hma, fee_pct)
        return out

    return rows


def _peer(task: Task, lines: Lines) -> Peer:
    def sweep() -> Table:
        lengths = task.parameters["length"]
        frames = task.parameters.get("frame", np.ones_like(lengths))
        return as_table(_rows(lines)(task.bars.close, lengths, frames, task.costs.round_trip_fee_pct, task.threads))

    use_threads(task.threads)
    return Peer(sweep)


def ladder(task: Task) -> Peer:
    return _peer(task, _plain_lines(fastmath=False))


def ladder_fastmath(task: Task) -> Peer:
    return _peer(task, _plain_lines(fastmath=True))


def _pooled_row(task: Task, row: int) -> tuple[float, float]:
    close = task.bars.close
    hma3, hma = _plain_lines(fastmath=False)(close, int(task.parameters["length"][row]), 1)
    return reverse_at_close(close, hma3, hma, task.costs.round_trip_fee_pct)


def ladder_in_processes(task: Task) -> Peer:
    return pools.peer(task, _pooled_row, warm_up=True)


def live_whole(task: Task) -> Peer:
    return _peer(task, _live_lines(keep_closed=False))


def live_newest(task: Task) -> Peer:
    return _peer(task, _live_lines(keep_closed=True))
