"""Portfolio.from_signals, a column for each combination, all in one call."""

from functools import partial
from typing import Any

import numpy as np
import vectorbt as vbt

from peers import Peer, Task
from peers.signals import Mask, averages, crossings
from series import DAYS_A_YEAR, MINUTES_A_DAY, Floats, Integers, Table


def _averages(task: Task, engine: str) -> list[Floats]:
    """By bar and combination, in the order in memory that the engine is faster with."""
    return [np.asarray(lines.T, order="C" if engine == "rust" else "F") for lines in averages(task)]


def _simulate(task: Task, engine: str, long: Mask, short: Mask, **options: object) -> Any:
    if "engine" in vbt.settings:  # since 1.0
        vbt.settings["engine"] = "auto" if engine == "rust" else engine
        options["engine"] = engine
    close, fees = task.bars.close[:, None], task.costs.fee_pct / 100
    return vbt.Portfolio.from_signals(
        close, entries=long, short_entries=short, fees=fees, init_cash=1e6, freq="1min", **options
    )


def _metrics(portfolio: Any) -> Table:
    closed = portfolio.trades.closed
    column, returns = closed.values["col"], closed.values["return"]
    value = portfolio.value().to_numpy()
    bars, count = value.shape

    def total(weights: Floats | Mask) -> Floats:
        return np.bincount(column, weights, count).astype(np.float64)

    # vectorbt's own Sharpe ratio is by the bar and its profit factor is in money.
    day_ends = np.append(np.arange(MINUTES_A_DAY - 1, bars - 1, MINUTES_A_DAY), bars - 1)
    equity = np.vstack([np.ones(count), value[day_ends] / np.asarray(portfolio.init_cash)])
    daily = equity[1:] / equity[:-1] - 1
    trades = total(np.ones_like(returns))
    return {
        "pnl_pct": 100 * total(returns),
        "trades": trades,
        "return_pct": 100 * (equity[-1] - 1),
        "sharpe": daily.mean(axis=0) / daily.std(axis=0, ddof=1) * np.sqrt(DAYS_A_YEAR),
        "max_drawdown_pct": -100 * portfolio.max_drawdown().to_numpy(),
        "win_rate_pct": 100 * total(returns > 0) / trades,
        "profit_factor": total(np.maximum(returns, 0)) / total(np.maximum(-returns, 0)),
        "exposure_pct": 100 * portfolio.position_coverage().to_numpy(),
    }


def crossing(task: Task, engine: str = "numba") -> Peer:
    fast, slow = _averages(task, engine)
    return Peer(lambda: _metrics(_simulate(task, engine, fast > slow, fast < slow)))


def stops(task: Task, engine: str = "numba") -> Peer:
    fast, slow = _averages(task, engine)
    bars, grid = task.bars, task.parameters

    def signals() -> tuple[Mask, Mask]:
        return crossings(fast.T, slow.T).T, crossings(slow.T, fast.T).T

    def simulate() -> Any:
        prices = {"open": bars.open[:, None], "high": bars.high[:, None], "low": bars.low[:, None]}
        levels = {"sl_stop": grid["stop"][None, :] / 100, "tp_stop": grid["target"][None, :] / 100}
        long, short = signals()
        return _simulate(task, engine, long, short, **prices, **levels)

    def rows_with_a_trade_for_each_signal() -> Integers:
        count = np.logical_or(*signals()).sum(axis=0)
        return np.flatnonzero(simulate().trades.count().to_numpy() == count)

    return Peer(lambda: _metrics(simulate()), rows_with_a_trade_for_each_signal)


crossing_in_rust = partial(crossing, engine="rust")
stops_in_rust = partial(stops, engine="rust")
