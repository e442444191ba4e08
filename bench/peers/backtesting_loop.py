"""Backtest.run in a pool of processes, as in Backtest.optimize, which would return only one metric a row."""

import io
from contextlib import redirect_stderr
from typing import Any

import backtesting
import numpy as np
import pandas as pd

from peers import Peer, Task, pools
from peers.signals import averages, crossings
from series import minutes


def _row(task: Task, row: int) -> tuple[float, float]:
    given, bars = task.parameters, task.bars
    sides = given["sides"][row].tolist()
    stop, target = (given[name][row] / 100 if name in given else 0 for name in ("stop", "target"))

    def on_close(self: Any) -> None:
        bar = len(self.data) - 1
        if side := sides[bar]:
            close = bars.close[bar]
            levels = {"sl": close * (1 - side * stop), "tp": close * (1 + side * target)} if stop else {}
            self.position.close()
            (self.buy if side > 0 else self.sell)(size=1, **levels)

    strategy = type("Crossing", (backtesting.Strategy,), {"init": lambda self: None, "next": on_close})
    frame = pd.DataFrame(bars._asdict(), minutes(len(sides))).rename(columns=str.title)
    options = {"cash": 1e9, "commission": task.costs.fee_pct / 100, "trade_on_close": True}
    with redirect_stderr(io.StringIO()):  # a progress bar, and a warning about the trade still open
        returns = backtesting.Backtest(frame, strategy, **options).run()["_trades"]["ReturnPct"]
    return 100 * returns.sum(), len(returns)


def crossing(task: Task) -> Peer:
    fast, slow = averages(task)
    wanted = np.nan_to_num(np.sign(fast - slow))
    sides = np.sign(np.diff(wanted, prepend=0))
    return pools.peer(task._replace(parameters=task.parameters | {"sides": sides}), _row)


def stops(task: Task) -> Peer:
    fast, slow = averages(task)
    sides = crossings(fast, slow).astype(np.float64) - crossings(slow, fast)
    return pools.peer(task._replace(parameters=task.parameters | {"sides": sides}), _row)
