"""The ladder in pandas and in NumPy, on direct window sums."""

from collections.abc import Callable

import numpy as np

from peers import Peer, Task, as_table, hull
from series import Floats, Table


def _peer(task: Task, wma: Callable[[Floats, int], Floats]) -> Peer:
    def row(n: int) -> tuple[float, float]:
        hma3, hma = hull.lines(wma, task.bars.close, n)
        first = hull.first_bar(n)
        is_long = hma[first:] < hma3[first:]
        entries = np.flatnonzero(np.append(True, is_long[1:] != is_long[:-1]))
        prices = task.bars.close[first + entries]
        moves = np.where(is_long[entries[:-1]], 100, -100) * (prices[1:] / prices[:-1] - 1)
        return moves.sum() - task.costs.round_trip_fee_pct * len(moves), len(moves)

    def sweep() -> Table:
        return as_table(np.array([row(int(n)) for n in task.parameters["length"]]))

    return Peer(sweep)


def pandas_ladder(task: Task) -> Peer:
    import pandas as pd

    def wma(x: Floats, n: int) -> Floats:
        return np.asarray(pd.Series(x).rolling(n).apply(hull.weights(n).dot, raw=True))

    return _peer(task, wma)


def numpy_ladder(task: Task) -> Peer:
    return _peer(task, lambda x, n: np.append(np.full(n - 1, np.nan), np.correlate(x, hull.weights(n))))
