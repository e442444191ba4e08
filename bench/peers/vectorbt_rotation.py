"""Portfolio.from_orders with shared cash, a call for each combination, since one takes hundreds of megabytes."""

from typing import Any

import numpy as np
import vectorbt as vbt

from peers import CASH, ORDER_METRICS, Peer, Task
from series import Floats, Integers, Table
from universe import days_a_year, month_ends, spans

LOAN = 10_000_000  # It buys only with cash, so a last column shorts this much of a price that never moves.


def _with_loan(values: Floats, loan: float | Floats) -> Floats:
    return np.asfortranarray(np.column_stack([values, np.broadcast_to(loan, len(values))]))


def _weights(close: Floats, ends: Integers, lookback: int, n: int) -> Floats:
    """By day and symbol: the share of equity to trade to at that open, or NaN."""
    weights = np.full(close.shape, np.nan)
    for day in month_ends(len(close)):
        if lookback <= day < len(close) - 1:
            rise = np.nan_to_num(close[day] / close[day - lookback])
            leaders = np.argsort(-rise)[:n]
            weights[day + 1] = 0
            weights[day + 1, leaders[rise[leaders] > 1]] = 1 / n
    delisted = np.flatnonzero(ends < len(close))
    weights[ends[delisted], delisted] = 0
    return weights


def _metrics(portfolio: Any, is_listed: Floats) -> tuple[float, ...]:
    profits, equity = portfolio.positions.closed.values["pnl"], portfolio.value().to_numpy()
    daily = np.append(0, equity[1:] / equity[:-1] - 1)
    return (
        profits.sum(),
        len(profits),
        100 * (equity[-1] / CASH - 1),
        daily.mean() / daily.std(ddof=1) * np.sqrt(days_a_year(len(equity))),
        100 * (1 - equity / np.maximum.accumulate(equity)).max(),
        100 * np.mean(profits > 0),
        profits[profits > 0].sum() / -profits[profits < 0].sum(),
        100 * np.mean((portfolio.assets().to_numpy() * is_listed).any(axis=1)),
    )


def rotation(task: Task) -> Peer:
    """It has one order a bar and no delisting. So a last close is marked less the fee, and sold on the next day."""
    close, ends, fee = task.bars.close.T, spans(task.bars)[1], task.costs.fee_pct / 100
    days, symbols = close.shape
    day, last_close = np.arange(days)[:, None], close[ends - 1, np.arange(symbols)]
    is_over = (day >= ends - 1) & (ends < days)
    marks = _with_loan(np.where(is_over, last_close * (1 - fee), close), 1)
    options = {
        "size_type": [[vbt.portfolio.enums.SizeType.TargetPercent] * symbols + [vbt.portfolio.enums.SizeType.Amount]],
        "price": _with_loan(np.where(day >= ends, last_close, task.bars.open.T), 1),
        "val_price": np.roll(marks, 1, axis=0),
        "fees": [[fee] * symbols + [0]],
    }
    if "engine" in vbt.settings:  # since 1.0
        vbt.settings["engine"] = "numba"
    loan, is_listed = np.append(-LOAN, np.full(days - 1, np.nan)), _with_loan(~is_over, 0)
    grid = zip(task.parameters["days"], task.parameters["n"], strict=True)
    sizes = [_with_loan(_weights(close, ends, int(lookback), int(n)), loan) for lookback, n in grid]

    def sweep() -> Table:
        portfolios = (
            vbt.Portfolio.from_orders(marks, size, init_cash=CASH, cash_sharing=True, **options) for size in sizes
        )
        return dict(zip(ORDER_METRICS, np.array([_metrics(each, is_listed) for each in portfolios]).T, strict=True))

    return Peer(sweep)
