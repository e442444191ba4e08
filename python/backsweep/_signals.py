"""A strategy given as arrays of signals. They become columns of the bars, and a few lines of text that read them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from backsweep._data import Symbol
from backsweep._errors import InputError, warn
from backsweep._keywords import EVERY_KEYWORD
from backsweep._settings import Settings, refusal

Signal: TypeAlias = "pd.Series[Any] | pd.DataFrame | NDArray[Any] | Sequence[Any]"

_PAIRS = {"long": ("entries", "exits"), "short": ("short_entries", "short_exits")}
_CONDITIONS = {name for pair in _PAIRS.values() for name in pair}

# Keywords of vectorbt's from_signals, and what to write in their place. Its fractions are percentages here.
_OF_VECTORBT = {
    "sl_stop": "write stop_loss_pct or trailing_stop_pct, in percent",
    "sl_trail": "write trailing_stop_pct, in percent",
    "tp_stop": "write take_profit_pct, in percent",
    "fees": "give fee_pct, in percent, to the call that runs the signals",
    "fixed_fees": "give fee_per_order to the call that runs the signals",
    "slippage": "give slippage_pct, in percent, to the call that runs the signals",
    "init_cash": "give cash to the call that runs the signals",
    "direction": "give short_entries and short_exits for the short side",
    "size_type": "size is always a share of equity",
    "close": "give the prices to the call that runs the signals",
}


class Signals:
    """Stands for a strategy, where the signals were computed elsewhere.

    Args:
        entries, exits, short_entries, short_exits: True on the bars whose close gives that signal. A Series with an
            index of times is matched by time, and anything else by position. An entry and its exit on one bar cancel.
            A table holds several signals, and the parameter `column` counts them from 0.
        outputs: Any other outputs of the strategy language, such as stop_loss_pct=2 or size=weights. A number is
            also a parameter of that name, so `params` can sweep it.
    """

    def __init__(
        self,
        entries: Signal | None = None,
        exits: Signal | None = None,
        *,
        short_entries: Signal | None = None,
        short_exits: Signal | None = None,
        **outputs: float | Signal,
    ) -> None:
        if entries is None and short_entries is None:
            raise InputError.at("Signals", "nothing enters", "give `entries` or `short_entries`")
        for name in outputs.keys() & {*_PAIRS, "exit_long", "exit_short"}:
            raise InputError.at("Signals", f"`{name}` is made from the signals", "give `entries` and `exits`")
        for name in outputs:
            if name in _OF_VECTORBT or name in EVERY_KEYWORD:
                remedy = _OF_VECTORBT.get(name, "give it to the call that runs the signals")
                raise InputError.at("Signals", f"`{name}` is no output of a strategy, so it would be ignored", remedy)
        given = {"entries": entries, "exits": exits, "short_entries": short_entries, "short_exits": short_exits}
        self._given: dict[str, Any] = {name: each for name, each in (given | outputs).items() if each is not None}

    def __repr__(self) -> str:
        return f"<Signals: {', '.join(self._given)}>"


def _as_numbers(name: str, values: Any) -> pd.DataFrame:
    try:
        table = pd.DataFrame(values if isinstance(values, pd.Series | pd.DataFrame) else np.asarray(values))
        table = table.astype("Float64").astype(float)
    except (TypeError, ValueError) as error:
        raise refusal(name, values, "a Series or an array with a value for each bar") from error
    if table.columns.empty:
        raise InputError.at(f"`{name}`", "the table has no column", "give at least one")
    if name in _CONDITIONS and not (table.isin([0, 1]) | table.isna()).all(axis=None):
        raise InputError.at(f"`{name}`", "holds other values than True and False", "compare them, as in values > 0")
    return table


def _by_position(name: str, table: pd.DataFrame, symbol: Symbol) -> pd.DataFrame:
    remedy = "give a Series with the times as its index"
    if len(table) != len(symbol.bars):
        raise InputError.at(f"`{name}`", f"has {len(table):,} values for {len(symbol.bars):,} bars", remedy)
    if symbol.was_reordered:
        raise InputError.at(f"`{name}`", "has no times, and the data is newest first or out of order", remedy)
    return table


def _has_longer_steps(table: pd.DataFrame, bars: NDArray[np.int64]) -> bool:
    """Whether its times mostly skip bars. A list of only the true times must, so that does not count."""
    places = np.searchsorted(bars, np.sort(table.index))
    return len(places) > 2 and not (table == 1).all(axis=None) and bool(np.median(np.diff(places)) >= 2)


def _by_time(name: str, table: pd.DataFrame, symbol: Symbol, settings: Settings) -> pd.DataFrame:
    times = pd.DatetimeIndex(table.index)
    if times.tz is None and "timezone" in settings:
        try:
            times = times.tz_localize(settings["timezone"], ambiguous="infer")
        except Exception as error:  # Which one depends on the library that pandas takes its zones from.
            raise InputError.at(f"`{name}`", str(error), "give its index a time zone") from error
    table = table.set_axis(times.as_unit("us").tz_convert(None) if times.tz else times.as_unit("us"))
    table = table.set_axis(table.index.to_numpy().view(np.int64))
    table, bars = table[~table.index.duplicated(keep="last")], symbol.bars.times()
    is_known, is_inside = table.index.isin(bars), (table.index >= bars[0]) & (table.index <= bars[-1])
    strays = table.index[is_inside & ~is_known & table.fillna(0).any(axis=1).to_numpy()]
    if len(strays) or not is_known.any():
        where = f"its value at {symbol.time_index(strays.to_numpy())[0]} is" if len(strays) else "its times are"
        raise InputError.at(f"`{name}`", f"{where} on no bar of the data", "give both the same times and time zone")
    return table.reindex(table.index[is_inside])


def _check_labels(name: str, own: pd.Index[Any], rows: pd.Index[Any] | None) -> None:
    """Labels that are no times go by position, so they must not suggest another order."""
    if rows is not None and own.equals(rows):
        return
    if not own.is_monotonic_increasing or (rows is not None and set(own) == set(rows)):
        remedy = "give it the bars' times, or call its to_numpy() to match by position"
        raise InputError.at(f"`{name}`", "its index holds no times, and is not in the data's order", remedy)


def _paired(table: pd.DataFrame, earlier: list[pd.Index[Any]]) -> pd.DataFrame:
    """Orders its columns as the first earlier table with the same labels has them."""
    for columns in earlier:
        own = table.columns
        if (
            isinstance(own, pd.MultiIndex)
            and len(set(own.names)) == own.nlevels
            and set(own.names) == set(columns.names)
        ):
            own = own.reorder_levels(columns.names)
        if own.is_unique and len(own) == len(columns) and set(own) == set(columns):
            return table.set_axis(own, axis=1).reindex(columns=columns)
    return table


def _aligned(
    name: str, values: Any, data: object, symbol: Symbol, settings: Settings, doubts: set[str]
) -> pd.DataFrame:
    """A row for each bar. A warning goes to `doubts`, since several signals may earn the same one."""
    table = _as_numbers(name, values)
    if table.index.inferred_type == "date":
        table = table.set_axis(pd.DatetimeIndex(table.index))
    dated = pd.DatetimeIndex | pd.PeriodIndex
    if not isinstance(table.index, dated):
        rows = data.index if isinstance(data, pd.Series | pd.DataFrame) and len(data) == len(table) else None
        if isinstance(values, pd.Series | pd.DataFrame):
            _check_labels(name, table.index, rows)
        table = table if rows is None else table.set_axis(rows)
    if isinstance(table.index, pd.PeriodIndex):
        table = table.set_axis(table.index.to_timestamp())
    if isinstance(table.index, dated):
        table, bars = _by_time(name, table, symbol, settings), symbol.bars.times()
        if name in _CONDITIONS and _has_longer_steps(table, bars):
            doubts.add(
                "the signals have longer steps than the data, and each counts at the close of the bar with its time. "
                "If they come from resampled prices, they may see the future: give those prices as the data"
            )
        table = table.reindex(bars)
    else:
        table = _by_position(name, table, symbol)
    return table.fillna(0) if name in _CONDITIONS else table


def _choice(names: list[str], first: int = 0) -> str:
    """The series that `column` counts. Halving keeps the expression shallow."""
    half = len(names) // 2
    if half == 0:
        return names[0]
    return f"if(column < {first + half}, {_choice(names[:half], first)}, {_choice(names[half:], first + half)})"


def attach(signals: Signals, data: object, symbol: Symbol, settings: Settings) -> tuple[tuple[str, str], Symbol]:
    """The strategy's text and name, and the symbol with the columns that it reads."""
    if settings.get("times") == "close":
        raise InputError.at(
            "Signals",
            'times="close" moves the bars\' times',
            "compute the signals on what read_bars returns, and pass that",
        )
    if settings.get("bars"):
        warn(["`bars` merges the signals too: a candle has only those of its last bar"])
    doubts: set[str] = set()
    lines: list[str] = []
    columns: dict[str, NDArray[np.float64]] = {}
    widths = {1}
    labels: list[pd.Index[Any]] = []
    for name, values in signals._given.items():
        if name not in _CONDITIONS and isinstance(values, int | float | np.number):
            lines.append(f"param {name} = {float(values)!r}")
            continue
        table = _aligned(name, values, data, symbol, settings, doubts)
        if isinstance(values, pd.DataFrame):
            table = _paired(table, labels)
            labels.append(table.columns)
        own = {f"{name}_{place}": np.ascontiguousarray(each) for place, each in enumerate(table.to_numpy().T)}
        lines.append(f"{name} = {_choice(list(own))}" + " > 0" * (name in _CONDITIONS))
        columns |= own
        widths.add(len(own))
    warn(doubts)
    if len(widths) > 2:
        raise InputError.at("Signals", f"the tables have {sorted(widths - {1})} columns", "give each the same number")
    if max(widths) > 1:
        lines.insert(0, f"param column = 0..{max(widths) - 1}")
    for side, (enters, leaves) in _PAIRS.items():
        for output, own_signal, other in ((side, enters, leaves), (f"exit_{side}", leaves, enters)):
            if own_signal in signals._given:
                lines.append(f"{output} = {own_signal}" + f" and not {other}" * (other in signals._given))
    return ("\n".join(lines) + "\n", "signals"), symbol._replace(bars=symbol.bars.with_columns(columns))
