"""batch_single_backtest, with an item for each side of each combination."""

from collections.abc import Callable
from typing import Any

import numpy as np
import raptorbt

from peers import Peer, Task, as_table
from peers.signals import Mask, averages, crossings
from series import Floats, Integers, Table, minutes


def _config(task: Task, row: int) -> Any:
    # By default it books money in cents, which ours does not.
    config = raptorbt.BacktestConfig(1e6, task.costs.fee_pct / 100, 0, fill_timing="same_bar_close", money_decimals=8)
    if "stop" in task.parameters:
        config.set_fixed_stop(task.parameters["stop"][row] / 100)
        config.set_fixed_target(task.parameters["target"][row] / 100)
    return config


def _closed(result: Any, fee_pct: float) -> tuple[float, float]:
    """raptorbt's mean counts the trade that is still open."""
    metrics = result.metrics
    total = metrics.avg_trade_return_pct * metrics.total_trades
    if metrics.total_open_trades:
        total -= result.trades()[-1].return_pct
    return total - fee_pct * metrics.total_closed_trades, metrics.total_closed_trades


def _peer(task: Task, signal: Callable[[Floats, Floats], Mask]) -> Peer:
    fast, slow = averages(task)
    bars, count = task.bars, len(task.bars.close)
    times, volume = minutes(count).astype("datetime64[ns]").astype(np.int64), np.ones(count)

    def simulate() -> list[Any]:
        items = []
        for row, (long, short) in enumerate(zip(signal(fast, slow), signal(slow, fast), strict=True)):
            items.append(raptorbt.BatchSingleItem("long", long, short, 1, config=_config(task, row)))
            items.append(raptorbt.BatchSingleItem("short", short, long, -1, config=_config(task, row)))
        results = raptorbt.batch_single_backtest(times, bars.open, bars.high, bars.low, bars.close, volume, items)
        return [result for _, result in results]

    def sweep() -> Table:
        sides = np.array([_closed(result, task.costs.round_trip_fee_pct) for result in simulate()])
        return as_table(sides[::2] + sides[1::2])

    def opened_past_its_target(trade: Any) -> bool:
        gain = trade.direction * (bars.open[trade.exit_idx] - trade.exit_price)
        return bool(trade.exit_reason == "TakeProfit" and gain > 0)

    def rows_without_such_a_gap() -> Integers:
        has_gap = np.array([any(map(opened_past_its_target, result.trades())) for result in simulate()])
        return np.flatnonzero(~(has_gap[::2] | has_gap[1::2]))

    return Peer(sweep, rows_without_such_a_gap)


def crossing(task: Task) -> Peer:
    return _peer(task, np.greater)


def stops(task: Task) -> Peer:
    return _peer(task, crossings)
