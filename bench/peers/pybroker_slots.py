"""Strategy.backtest in a pool of processes, a call for each combination."""

from decimal import Decimal
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pybroker
import talib
from pybroker.portfolio import Portfolio

from peers import CASH, ORDER_METRICS, Peer, Task, pools
from series import Bars
from universe import spans, weekdays

STOP = 0.92
LEVERAGE = 2  # Otherwise it cuts an entry that a gap has made dearer than the cash.


def _frame(bars: Bars) -> pd.DataFrame:
    days, frames = bars.close.shape[1], []
    for symbol, (first, end) in enumerate(zip(*spans(bars), strict=True)):
        prices = {name: values[symbol, first:end] for name, values in bars._asdict().items()}
        close, is_last = prices["close"], np.arange(first, end) == end - 1
        leaves = close > talib.SMA(close, 5)
        may_enter = (close > talib.SMA(close, 200)) & ~leaves & ~is_last
        signals = {"rsi": np.where(may_enter, talib.RSI(close, 2), np.inf), "leaves": leaves}
        about = {"symbol": f"S{symbol:05}", "date": weekdays(days)[first:end], "delisted": is_last & (end < days)}
        frames.append(pd.DataFrame(about | prices | signals))
    return pd.concat(frames, ignore_index=True).astype({"date": "datetime64[ns]"})


def _row(frame: pd.DataFrame, task: Task, row: int) -> tuple[float, float]:
    level, n, fee_pct = task.parameters["level"][row], int(task.parameters["n"][row]), task.costs.fee_pct
    rules: dict[str, Any] = {
        "fee_mode": pybroker.FeeMode.ORDER_PERCENT,
        "fee_amount": fee_pct,
        "enable_fractional_shares": True,
    }
    portfolio = Portfolio(CASH, max_long_positions=n, leverage=LEVERAGE, **rules)
    equity = 0.0

    def settle(contexts: Any) -> None:
        """Its own stops miss the entry's bar and fill a gap above the open, so the bar's are settled here."""
        nonlocal equity
        for symbol, position in list(portfolio.long_positions.items()):
            ctx, stop = contexts[symbol], STOP * float(position.entries[0].price)
            if ctx.low_price <= stop or ctx.delisted[-1]:
                price = min(stop, ctx.open_price) if ctx.low_price <= stop else ctx.close_price
                portfolio.sell(ctx.date[-1], symbol, position.shares, Decimal(price))
        held = sum(position.equity for position in portfolio.long_positions.values())
        equity = float(portfolio.cash - portfolio.margin_loan + held)

    def on_close(ctx: Any) -> None:
        if ctx.symbol in portfolio.long_positions:
            if ctx.leaves[-1]:
                ctx.sell_all_shares()
                ctx.sell_fill_price = pybroker.PriceType.OPEN
        elif (rsi := ctx.rsi[-1]) < level:
            ctx.buy_shares = equity / n / (ctx.close_price * (1 + fee_pct / 100))
            ctx.buy_fill_price, ctx.long_score = pybroker.PriceType.OPEN, -rsi

    pybroker.disable_logging()
    pybroker.disable_progress_bar()
    pybroker.register_columns("rsi", "leaves", "delisted")
    config = pybroker.StrategyConfig(CASH, round_fill_price=False, round_test_result=False, leverage=LEVERAGE, **rules)
    strategy = pybroker.Strategy(frame, frame["date"].min(), frame["date"].max(), config)
    strategy.set_max_long_positions(n)
    strategy.set_before_exec(settle)
    strategy.add_execution(on_close, frame["symbol"].unique())
    trades = strategy.backtest(portfolio=portfolio).trades
    fees = fee_pct / 100 * trades["shares"] * (trades["entry"] + trades["exit"])
    return (trades["pnl"] - fees).sum(), len(trades)


def slots(task: Task) -> Peer:
    pool = pools.peer(task, partial(_row, _frame(task.bars)))
    return pool._replace(sweep=lambda: dict(zip(ORDER_METRICS, pool.sweep().values(), strict=False)))
