"""The ladder on TA-Lib's O(1) weighted average."""

import numpy as np
import talib

from peers import Peer, Task, as_table, hull
from peers.numba_trades import reverse_at_close
from series import Floats, Table


def wma(x: Floats, n: int) -> Floats:
    """TA-Lib refuses a window of 1."""
    average: Floats = talib.WMA(x, n) if n > 1 else x
    return average


def ladder(task: Task) -> Peer:
    def sweep() -> Table:
        close, fee_pct = task.bars.close, task.costs.round_trip_fee_pct
        centred = hull.centred(close)
        lines = (hull.lines(wma, centred, int(n)) for n in task.parameters["length"])
        return as_table(np.array([reverse_at_close(close, hma3, hma, fee_pct) for hma3, hma in lines]))

    return Peer(sweep)
