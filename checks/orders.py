#!/usr/bin/env python3
"""Checks adds, partial exits and fixed fees against backtesting.py on real bars: every fill, and equity at every close.

Usage: orders.py PROGRAM SHARED_DIR, where SHARED_DIR/data holds prices/.

Two of the peer's rules are not ours, and the settings keep clear of them. It fills a bar's orders as they were placed,
whatever the price reaches first, so there is one order a bar. It keeps each entry apart and charges a fixed fee for
each that an exit closes, so with such a fee no exit spans two entries.
"""

import math
import tempfile
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import talib

from support import Check, CheckError, Floats, output_of, run_checks
from support.backtesting_py import run_backtesting

# An order's distance from the close. Its last digits keep the levels off the ticks, where the peer has no tie rule.
SERIES = {"goog-1d": 0.005137, "yhoo-1d": 0.008137, "btcperp-1m": 0.0002137}
MOST_BARS = 2000
FAST, SLOW = 5, 20
CASH, UNITS, MOST_ENTRIES = 1e8, 20, 4
LEAST_FILLS = 20  # of adds, and of partial exits


class Setting(NamedTuple):
    """Enters with a trend and leaves with it. Between, it adds while behind its last fill, and trims while ahead."""

    side: int
    add: str  # "market", "stop", "limit", or "" for no adds
    trim: str  # likewise
    by_share: bool  # a trim is half and the last exit all; otherwise every order is of UNITS
    fee_pct: float = 0
    fee_per_unit: float = 0
    fee_per_order: float = 0
    min_fee: float = 0


FEES = Setting._fields[4:]
SETTINGS = [
    setting
    for side in (1, -1)
    for setting in (
        Setting(side, "limit", "limit", True, fee_pct=0.1),
        Setting(side, "stop", "stop", True, fee_per_unit=0.02),
        Setting(side, "market", "limit", False, fee_pct=0.05, fee_per_order=5),
        Setting(side, "limit", "market", False, fee_per_order=5),
        Setting(side, "", "limit", True, fee_per_order=5),
        Setting(side, "", "stop", True, fee_per_unit=0.1, min_fee=0.75),
    )
]


class Fill(NamedTuple):
    bar: int
    units: float
    price: float


class Outcome(NamedTuple):
    fills: list[Fill]
    equity: Floats


def levels(kind: str, direction: int, distance: float) -> dict[str, float]:
    """An order's price argument, as a multiple of the close. `direction` is 1 to buy."""
    return {"stop": {kind: 1 + direction * distance}, "limit": {kind: 1 - direction * distance}}.get(kind, {})


def strategy_of(setting: Setting, distance: float) -> str:
    side = setting.side
    enter, leave = ("buy", "sell") if side > 0 else ("short", "cover")

    def price(kind: str, direction: int) -> str:
        return "".join(f", {name} = close * {factor}" for name, factor in levels(kind, direction, distance).items())

    part, rest = ("share = 0.5", "") if setting.by_share else (f"units = {UNITS}",) * 2
    lines = [
        f"trend = {side} * (ema(close, {FAST}) - ema(close, {SLOW})) > 0",
        f"ahead = {side} * (close - last_fill) > 0",
        f"when trend and position == 0: {enter}(units = {UNITS})",
        f"when trend and position != 0 and ahead: {leave}({part}{price(setting.trim, -side)})",
        f"when not trend: {leave}({rest})",
    ]
    if setting.add:
        may_add = f"trend and position != 0 and not ahead and entries < {MOST_ENTRIES}"
        lines.append(f"when {may_add}: {enter}(units = {UNITS}{price(setting.add, side)})")
    return "\n".join(lines)


def ours(program: str, bars: pd.DataFrame, setting: Setting, distance: float) -> Outcome:
    options = ["--cash", str(CASH), "--lot", "1"]
    options += [f"--{name.replace('_', '-')}={getattr(setting, name)}" for name in FEES if getattr(setting, name)]
    with tempfile.TemporaryDirectory() as folder:
        source, fills, equity = (Path(folder, name) for name in ("check.strategy", "fills.csv", "equity.csv"))
        source.write_text(strategy_of(setting, distance))
        given = bars.to_csv(index=False)
        output_of(program, "run", source, "-", "--fills", fills, "--equity", equity, *options, given=given)
        found, curve = pd.read_csv(fills), pd.read_csv(equity)["equity"].to_numpy()
    bar_of = {time: bar for bar, time in enumerate(bars["time"])}
    rows = zip(found["time"], found["units"], found["price"], strict=True)
    return Outcome([Fill(bar_of[time], units, price) for time, units, price in rows], curve)


def theirs(bars: pd.DataFrame, setting: Setting, distance: float) -> Outcome:
    side, close = setting.side, bars["close"].to_numpy(float)
    trend = side * (talib.EMA(close, FAST) - talib.EMA(close, SLOW)) > 0
    entry_bars: set[int] = set()  # of the trade that is open

    def on_close(self: Any) -> None:
        bar, held = len(self.data) - 1, abs(self.position.size)

        def place(direction: int, units: int, kind: str = "market") -> None:
            prices = {name: close[bar] * factor for name, factor in levels(kind, direction, distance).items()}
            if units:
                (self.buy if direction > 0 else self.sell)(size=units, **prices)

        for order in self.orders:  # Its orders wait until they are cancelled.
            order.cancel()
        entry_bars.update(trade.entry_bar for trade in self.trades)
        if not held:
            entry_bars.clear()
            place(side, UNITS if trend[bar] else 0)
        elif not trend[bar]:
            place(-side, held if setting.by_share else UNITS)
        elif side * (close[bar] - self.trades[-1].entry_price) > 0:
            place(-side, held // 2 if setting.by_share else UNITS, setting.trim)
        elif setting.add and len(entry_bars) < MOST_ENTRIES:
            place(side, UNITS, setting.add)

    def fee(units: float, price: float) -> float:
        by_amount = abs(units) * (price * setting.fee_pct / 100 + setting.fee_per_unit)
        return max(by_amount + setting.fee_per_order, setting.min_fee)

    is_built_in = not setting.fee_per_unit and not setting.min_fee
    commission = (setting.fee_per_order, setting.fee_pct / 100) if is_built_in else fee
    result = run_backtesting(bars, on_close, cash=CASH, commission=commission)
    # It cuts an entry into a trade for each exit, and an exit into a trade for each entry.
    units_at: Counter[tuple[int, float]] = Counter()
    for trade in (*result["_strategy"].closed_trades, *result["_strategy"].trades):
        units_at[trade.entry_bar, trade.entry_price] += trade.size
        if trade.exit_bar is not None:
            units_at[trade.exit_bar, trade.exit_price] -= trade.size
    fills = [Fill(bar, units, price) for (bar, price), units in sorted(units_at.items())]
    return Outcome(fills, result["_equity_curve"]["Equity"].to_numpy())


def require_adds_and_partial_exits(fills: list[Fill], setting: Setting) -> None:
    units = setting.side * np.array([fill.units for fill in fills])
    after = units.cumsum()
    counts = {"partial exits": np.sum((units < 0) & (after > 0))}
    if setting.add:
        counts["adds"] = np.sum((units > 0) & (after > units))
    for name, count in counts.items():
        if count < LEAST_FILLS:
            raise CheckError(f"{count} {name} are too few to show agreement")


def compare(program: str, bars: pd.DataFrame, setting: Setting, distance: float) -> None:
    our, their = ours(program, bars, setting, distance), theirs(bars, setting, distance)
    for number, (a, b) in enumerate(zip(our.fills, their.fills, strict=False), start=1):
        if (a.bar, a.units) != (b.bar, b.units) or not math.isclose(a.price, b.price, rel_tol=1e-9):
            raise CheckError(f"fill {number} is {a}, not {b}")
    if len(our.fills) != len(their.fills):
        raise CheckError(f"there are {len(our.fills)} fills, not {len(their.fills)}")
    for bar in np.flatnonzero(~np.isclose(our.equity, their.equity, rtol=1e-12, atol=0))[:1]:
        raise CheckError(f"equity at bar {bar} is {our.equity[bar]}, not {their.equity[bar]}")
    require_adds_and_partial_exits(our.fills, setting)


def list_checks(program: str, data: Path) -> Iterator[Check]:
    for series, distance in SERIES.items():
        bars = pd.read_csv(data / "prices" / f"{series}.csv.gz", nrows=MOST_BARS, float_precision="round_trip")
        for setting in SETTINGS:
            yield f"backtesting.py on {series}, {setting}", partial(compare, program, bars, setting, distance)


if __name__ == "__main__":
    run_checks(__doc__, list_checks)
