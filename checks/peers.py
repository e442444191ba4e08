#!/usr/bin/env python3
"""Checks lists of trades against vectorbt and backtesting.py on real bars, in settings where the rules should agree.

Usage: peers.py PROGRAM SHARED_DIR, where SHARED_DIR/data holds prices/. docs/differences.md has the other settings.
"""

import os

# On a few thousand bars, vectorbt runs uncompiled in far less time than it takes to compile.
os.environ["NUMBA_DISABLE_JIT"] = "1"

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import talib
import vectorbt as vbt

from support import Check, CheckError, run_checks
from support.backtesting_py import run_backtesting
from support.trades import Trade, our_trades, require_same_trades

# A usual stop for each series, in percent. Its last digits keep the levels off the ticks, where peers have no tie rule.
SERIES = {"goog-1d": 4.0137, "yhoo-1d": 6.0137, "btcperp-1m": 0.20137}
MOST_BARS = 2000
FAST, SLOW = 5, 20


class Setting(NamedTuple):
    """Trades on the crossings of two EMAs. Exits are multiples of the series' usual stop."""

    sides: str  # "long", "short" or "long short"
    fill: str = "close"
    fee_pct: float = 0
    slippage_pct: float = 0
    stop_loss: float = 0
    take_profit: float = 0
    trailing_stop: float = 0


EXITS = ("stop_loss", "take_profit", "trailing_stop")
SIGNALS_ALONE = [
    Setting(sides, fill, fee_pct)
    for sides, fee_pct in [("long", 0), ("short", 0.05), ("long short", 0.1)]
    for fill in ("close", "next-open")
]
# One side at a time, so that no entry signal can fall on the bar of a stop.
WITH_EXITS = [
    Setting(side, fee_pct=0.1, stop_loss=stop, take_profit=target, trailing_stop=trail)
    for side in ("long", "short")
    for stop, target, trail in [(1, 0, 0), (0, 1, 0), (1, 2, 0), (0, 0, 1), (0, 2, 1.5)]
]
FOR_VECTORBT = [*SIGNALS_ALONE, *WITH_EXITS, Setting("long short", "next-open", 0.1, slippage_pct=0.05)]
FOR_BACKTESTING = [*SIGNALS_ALONE, *WITH_EXITS, Setting("long short", fee_pct=0.1, stop_loss=1, take_profit=2)]


def strategy_of(setting: Setting, unit_pct: float) -> str:
    lines = [
        f"{name} = cross{way}(ema(close, {FAST}), ema(close, {SLOW}))"
        for name, way in [("up", "over"), ("down", "under")]
    ]
    if "long" in setting.sides:
        lines += ["long = up", "exit_long = down"]
    if "short" in setting.sides:
        lines += ["short = down", "exit_short = up"]
    lines += [f"{name}_pct = {getattr(setting, name) * unit_pct}" for name in EXITS if getattr(setting, name)]
    return "\n".join(lines)


def crossings(bars: pd.DataFrame) -> Any:
    """1 where the fast average crosses over the slow one, -1 where under, otherwise 0."""
    close = bars["close"].to_numpy(float)
    return np.nan_to_num(np.diff(np.sign(talib.EMA(close, FAST) - talib.EMA(close, SLOW)), prepend=np.nan)) / 2


def as_trades(bars: pd.DataFrame, is_long: Any, entry_bar: Any, exit_bar: Any, *numbers: Any) -> list[Trade]:
    times = bars["time"].to_numpy()
    sides = np.where(is_long, "long", "short").tolist()
    return [Trade._make(row) for row in zip(sides, times[entry_bar], times[exit_bar], *numbers, strict=True)]


def vectorbt_trades(bars: pd.DataFrame, setting: Setting, unit_pct: float) -> list[Trade]:
    signal, price = crossings(bars), bars["close"]
    if setting.fill == "next-open":
        signal, price = np.append(0, signal[:-1]), bars["open"]
    portfolio = vbt.Portfolio.from_signals(
        **{name: bars[name].astype(float) for name in ("open", "high", "low", "close")},
        entries=(signal > 0) & ("long" in setting.sides),
        exits=(signal < 0) & (setting.sides == "long"),
        short_entries=(signal < 0) & ("short" in setting.sides),
        short_exits=(signal > 0) & (setting.sides == "short"),
        price=price.astype(float),
        fees=setting.fee_pct / 100,
        slippage=setting.slippage_pct / 100,
        sl_stop=(setting.stop_loss or setting.trailing_stop or np.nan) * unit_pct / 100,
        sl_trail=bool(setting.trailing_stop),
        tp_stop=(setting.take_profit or np.nan) * unit_pct / 100,
        init_cash=1e9,
    )
    closed = portfolio.trades.closed.values
    columns = (closed[name] for name in ("entry_idx", "exit_idx", "entry_price", "exit_price"))
    return as_trades(bars, closed["direction"] == 0, *columns, 100 * closed["return"])


def backtesting_trades(bars: pd.DataFrame, setting: Setting, unit_pct: float) -> list[Trade]:
    signals = crossings(bars)
    stop, target, trail = (getattr(setting, name) * unit_pct / 100 for name in EXITS)

    def on_close(self: Any) -> None:
        side, close = signals[len(self.data) - 1], self.data.Close[-1]
        # Its own TrailingStrategy follows the close, so the stop is moved here.
        for trade in self.trades if trail else []:
            if trade.is_long:
                trade.sl = max(trade.sl, self.data.High[-1] * (1 - trail))
            else:
                trade.sl = min(trade.sl, self.data.Low[-1] * (1 + trail))
        if side:
            self.position.close()
        if side and ("long" if side > 0 else "short") in setting.sides:
            sl = close * (1 - side * (stop or trail)) if stop or trail else None
            tp = close * (1 + side * target) if target else None
            (self.buy if side > 0 else self.sell)(size=1, sl=sl, tp=tp)

    options = {"cash": 1e9, "commission": setting.fee_pct / 100, "trade_on_close": setting.fill == "close"}
    closed = run_backtesting(bars, on_close, **options)["_trades"]
    columns = (closed[name] for name in ("EntryBar", "ExitBar", "EntryPrice", "ExitPrice"))
    return as_trades(bars, closed["Size"] > 0, *columns, 100 * closed["ReturnPct"])


Peer = Callable[[pd.DataFrame, Setting, float], list[Trade]]


def compare(program: str, peer: Peer, bars: pd.DataFrame, setting: Setting, unit_pct: float) -> None:
    options = ["--fill", setting.fill, "--fee-pct", str(setting.fee_pct), "--slippage-pct", str(setting.slippage_pct)]
    ours, reasons = our_trades(program, strategy_of(setting, unit_pct), bars.to_csv(index=False), options)
    # backtesting.py never fills an order of the last bar, even at its close.
    last = bars["time"].iloc[-1]
    require_same_trades(
        [trade for trade in ours if trade.exit_time != last],
        [trade for trade in peer(bars, setting, unit_pct) if trade.exit_time != last],
    )
    if unused := [name for name in EXITS if getattr(setting, name) and name not in reasons]:
        raise CheckError(f"no trade ended by {unused[0]}, so it was not compared")


def list_checks(program: str, data: Path) -> Iterator[Check]:
    peers = [("vectorbt", vectorbt_trades, FOR_VECTORBT), ("backtesting.py", backtesting_trades, FOR_BACKTESTING)]
    for series, unit_pct in SERIES.items():
        bars = pd.read_csv(data / "prices" / f"{series}.csv.gz", nrows=MOST_BARS, float_precision="round_trip")
        for name, peer, settings in peers:
            for setting in settings:
                yield f"{name} on {series}, {setting}", partial(compare, program, peer, bars, setting, unit_pct)


if __name__ == "__main__":
    run_checks(__doc__, list_checks)
