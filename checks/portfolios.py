#!/usr/bin/env python3
"""Checks a rotation's equity against vectorbt and bt, and a slot system's trades against PyBroker, on real shares.

Usage: portfolios.py PROGRAM SHARED_DIR, where SHARED_DIR/data holds universes/. docs/differences.md has the settings.
"""

import os

# The peers run uncompiled in less time than they take to compile.
os.environ["NUMBA_DISABLE_JIT"] = "1"

import math
import tempfile
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import bt
import numpy as np
import pandas as pd
import pybroker
import talib
import vectorbt as vbt

from support import Check, CheckError, Floats, output_of, run_checks

CASH = 100_000
LOAN = 10_000_000  # vectorbt buys only with cash, so it shorts this much of a price that never moves.
TIE = 1 + 1e-12  # The peers have no tie rule.
PRICES = ["open", "high", "low", "close"]
TRADE_KEYS, TRADE_NUMBERS = ["entry_time", "symbol", "exit_time"], ["entry_price", "exit_price", "units"]
LEAST_TRADES = 100
VECTORBT_FROM = "2013-01-02"  # Uncompiled, it takes over a second for each year.


class Run(NamedTuple):
    equity: Floats
    trades: pd.DataFrame


def our_run(program: str, universe: Path, strategy: str, *options: str) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        source, equity, trades = (Path(folder, name) for name in ("check.strategy", "equity.csv", "trades.csv"))
        source.write_text(strategy)
        files = ("--equity", equity, "--trades", trades)
        output_of(program, "run", source, universe, "--adjusted", "--cash", str(CASH), *files, *options)
        run = Run(pd.read_csv(equity)["equity"].to_numpy(), pd.read_csv(trades, keep_default_na=False))
    if len(run.trades) < LEAST_TRADES or "delisted" not in set(run.trades["reason"]):
        raise CheckError(f"{len(run.trades)} trades are too few, or none ended with its symbol")
    return run


@cache
def adjusted_bars(universe: Path) -> pd.DataFrame:
    bars = pd.read_csv(universe, parse_dates=["time"], keep_default_na=False, float_precision="round_trip")
    bars[PRICES] = bars[PRICES].mul(bars["adj_close"] / bars["close"], axis=0)
    return bars.assign(is_last=~bars["symbol"].duplicated(keep="last"))


def by_symbol(bars: pd.DataFrame, values: Any) -> pd.DataFrame:
    return bars.assign(values=values).pivot(index="time", columns="symbol", values="values")


def rises(bars: pd.DataFrame, days: int) -> pd.DataFrame:
    """Over a symbol's own bars, and NaN for one that has not risen."""
    ratio = bars["close"] / bars.groupby("symbol")["close"].shift(days)
    return by_symbol(bars, ratio.where(ratio > TIE))


def require_same_equity(ours: Floats, theirs: Floats) -> None:
    if len(ours) != len(theirs):
        raise CheckError(f"there are {len(ours)} closes, not {len(theirs)}")
    are_close = np.isclose(ours, theirs, rtol=1e-9, atol=0)
    if not are_close.all():
        bar = np.argmin(are_close)
        raise CheckError(f"equity at close {bar} is {ours[bar]}, not {theirs[bar]}")


def vectorbt_equity(bars: pd.DataFrame, strength: pd.DataFrame, n: int, fee: float) -> Floats:
    """It has one order a bar and no delisting. So the last close is marked less the fee, and sold on the next day."""
    close = by_symbol(bars, bars["close"])
    month = pd.DatetimeIndex(close.index).month
    is_chosen = strength.reindex_like(close).rank(axis=1, ascending=False, method="first") <= n
    wanted = (is_chosen / n).where(close.notna() & (month != np.roll(month, -1))[:, None])
    is_over = close.bfill().isna()
    is_sold = is_over & ~is_over.shift(fill_value=False)
    before = close.ffill().shift()
    marks = close.ffill() * np.where(is_over.shift(-1, fill_value=False), 1 - fee, 1)
    loan = np.append(-LOAN, np.full(len(close) - 1, np.nan))
    portfolio = vbt.Portfolio.from_orders(
        marks.assign(loan=1.0),
        size=wanted.shift().mask(is_sold, 0).assign(loan=loan),
        size_type=[["targetpercent"] * close.shape[1] + ["amount"]],
        price=by_symbol(bars, bars["open"]).mask(is_sold, before).assign(loan=1.0),
        val_price=marks.shift().assign(loan=1.0),
        fees=[[fee] * close.shape[1] + [0]],
        init_cash=CASH,
        cash_sharing=True,
    )
    return np.asarray(portfolio.value())


def check_vectorbt(program: str, universe: Path, days: int, n: int, fee_pct: float) -> None:
    strategy = f"""portfolio()
strength = roc(close, {days})
when month_end: hold(size = if(rank(strength, strength > 0) <= {n}, 1 / {n}, 0))"""
    bars = adjusted_bars(universe)
    bars = bars[bars["time"] >= VECTORBT_FROM]
    ours = our_run(program, universe, strategy, "--fee-pct", str(fee_pct), "--from", VECTORBT_FROM)
    require_same_equity(ours.equity, vectorbt_equity(bars, rises(adjusted_bars(universe), days), n, fee_pct / 100))


def bt_equity(bars: pd.DataFrame, days: int, n: int) -> Floats:
    """It refuses a holding with no price. Without fees, a last close that is carried on is as good as cash."""
    algos = [
        bt.algos.RunMonthly(run_on_first_date=False, run_on_end_of_period=True),
        bt.algos.SetStat(rises(bars, days)),
        bt.algos.SelectN(n),
        bt.algos.WeighEqually(),
        bt.algos.Rebalance(),
    ]
    close = by_symbol(bars, bars["close"]).ffill()
    test = bt.Backtest(bt.Strategy("rotation", algos), close, initial_capital=CASH, integer_positions=False)
    test.run()
    return np.asarray(test.strategy.values)[1:]  # It adds a day before the first.


def check_bt(program: str, universe: Path, days: int, n: int) -> None:
    strategy = f"""portfolio()
strength = roc(close, {days})
chosen = rank(strength, strength > 0) <= {n}
when month_end: hold(size = if(chosen, 1 / count_all(chosen), 0))"""
    ours = our_run(program, universe, strategy, "--fill", "close")
    require_same_equity(ours.equity, bt_equity(adjusted_bars(universe), days, n))


class Slots(NamedTuple):
    level: int
    n: int
    fee_pct: float = 0
    cash_each: float | None = None  # otherwise a share of equity


def pybroker_result(bars: pd.DataFrame, slots: Slots) -> Any:
    closes: Any = bars.groupby("symbol")["close"]
    is_above = {n: bars["close"] > TIE * closes.transform(talib.SMA, n) for n in (5, 200)}
    rsi = closes.transform(talib.RSI, 2)
    enters = is_above[200] & (rsi < slots.level) & ~is_above[5] & ~bars["is_last"]
    frame = bars.rename(columns={"time": "date"}).assign(rsi=rsi, enters=enters, leaves=is_above[5])

    def on_close(ctx: Any) -> None:
        if ctx.long_pos():
            if ctx.leaves[-1]:
                ctx.sell_all_shares()
                ctx.sell_fill_price = pybroker.PriceType.OPEN
        elif ctx.enters[-1]:
            cash = slots.cash_each or float(ctx.total_equity) / slots.n
            ctx.buy_shares = cash / (ctx.close[-1] * (1 + slots.fee_pct / 100))
            ctx.buy_fill_price, ctx.long_score = pybroker.PriceType.OPEN, -ctx.rsi[-1]

    config = pybroker.StrategyConfig(
        initial_cash=CASH,
        fee_mode=pybroker.FeeMode.ORDER_PERCENT,
        fee_amount=slots.fee_pct,
        enable_fractional_shares=True,
        round_fill_price=False,
        round_test_result=False,
        exit_on_last_bar=True,
        exit_sell_fill_price=pybroker.PriceType.CLOSE,
        leverage=2,
    )
    pybroker.disable_logging()
    pybroker.disable_progress_bar()
    pybroker.register_columns("rsi", "enters", "leaves")
    strategy = pybroker.Strategy(frame, frame["date"].min(), frame["date"].max(), config)
    strategy.set_max_long_positions(slots.n)
    strategy.add_execution(on_close, sorted(set(frame["symbol"])))
    return strategy.backtest()


def without_halts(bars: pd.DataFrame) -> pd.DataFrame:
    """PyBroker gives out slots at the fill, so the order of a symbol that misses a day meets the next day's."""
    close = by_symbol(bars, bars["close"])
    is_halted = (close.isna() & close.ffill().notna() & close.bfill().notna()).any()
    return bars[bars["symbol"].isin(close.columns[~is_halted])]


def trade_rows(trades: pd.DataFrame, end: pd.Timestamp) -> list[tuple[Any, ...]]:
    """PyBroker also closes what is held when all the data ends, so that day's exits are left out."""
    times = {name: pd.to_datetime(trades[name], utc=True).dt.tz_localize(None) for name in ("entry_time", "exit_time")}
    kept = trades.assign(**times)[times["exit_time"] < end]
    return sorted(kept[TRADE_KEYS + TRADE_NUMBERS].itertuples(index=False, name=None))


def check_pybroker(program: str, universe: Path, slots: Slots) -> None:
    size = f"{slots.cash_each} / equity" if slots.cash_each else f"1 / {slots.n}"
    strategy = f"""portfolio(max_positions = {slots.n}, score = -rsi(close, 2))
long = close > sma(close, 200) and rsi(close, 2) < {slots.level}
exit_long = close > sma(close, 5)
size = {size}"""
    bars = without_halts(adjusted_bars(universe))
    symbols = [f"--symbol={name}" for name in bars["symbol"].unique()]
    ours = our_run(program, universe, strategy, "--fee-pct", str(slots.fee_pct), *symbols)
    result = pybroker_result(bars, slots)
    names = {"entry_date": "entry_time", "exit_date": "exit_time", "entry": "entry_price", "exit": "exit_price"}
    their_trades = result.trades.rename(columns=names | {"shares": "units"})
    our_rows, their_rows = (trade_rows(trades, bars["time"].max()) for trades in (ours.trades, their_trades))
    for number, (our, their) in enumerate(zip(our_rows, their_rows, strict=False), start=1):
        if our[:3] != their[:3] or not all(map(partial(math.isclose, rel_tol=1e-9), our[3:], their[3:])):
            raise CheckError(f"trade {number} is {our}, not {their}")
    if len(our_rows) != len(their_rows):
        raise CheckError(f"there are {len(our_rows)} trades, not {len(their_rows)}")
    require_same_equity(ours.equity[-1:], result.portfolio["equity"].to_numpy(float)[-1:])


def list_checks(program: str, data: Path) -> Iterator[Check]:
    universe = data / "universes" / "us-stocks-1d.csv.gz"
    yield "a rotation in vectorbt", partial(check_vectorbt, program, universe, 126, 10, 0.05)
    for days, n in [(63, 5), (252, 20)]:
        yield f"a rotation of {n} in bt", partial(check_bt, program, universe, days, n)
    for slots in (Slots(level=15, n=10), Slots(level=25, n=6, fee_pct=0.05, cash_each=15_000)):
        yield f"{slots} in PyBroker", partial(check_pybroker, program, universe, slots)


if __name__ == "__main__":
    run_checks(__doc__, list_checks)
