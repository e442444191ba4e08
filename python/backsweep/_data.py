"""Symbols, from paths and tables."""

import datetime
import enum
import functools
import os
import sys
import weakref
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from backsweep import _core
from backsweep._errors import InputError, warn
from backsweep._keywords import ReadOptions
from backsweep._running import perform
from backsweep._settings import Settings, path, text
from backsweep._tables import Column, as_pandas, columns_of, split_tickers, with_tickers_as_text

_READING_KEYS = (*ReadOptions.__annotations__, "bars", "adjusted_if_present", "symbol", "threads")

if sys.executable:
    _core.set_default_python(sys.executable)


class Expect(enum.IntEnum):
    """What a path or table is taken for, as in include/backsweep/read.h."""

    UNIVERSE = 0
    EITHER = 1
    SERIES = 2
    ONE_SYMBOL = 3


class Symbol(NamedTuple):
    bars: _core.Bars
    zone: datetime.tzinfo | None  # That results are given in, so that they line up with the user's table.
    has_volume: bool
    was_reordered: bool = False  # The data was newest first, or out of order.

    def time_index(self, microseconds: NDArray[Any]) -> pd.DatetimeIndex:
        times = pd.DatetimeIndex(microseconds.astype("datetime64[us]"), name="time")
        return times if self.zone is None else times.tz_localize("UTC").tz_convert(self.zone)

    def frame(self) -> pd.DataFrame:
        series = self.bars.series()
        if not self.has_volume:
            del series["volume"]
        return pd.DataFrame(series, index=self.time_index(self.bars.times()), copy=False)


def is_path(data: object) -> bool:
    return isinstance(data, str | os.PathLike)


class Source(NamedTuple):
    symbol: str  # Empty where the data or its path gives the names.
    name: str  # In messages, or the path.
    columns: list[Column] | None = None
    is_indexed: bool = False

    def for_engine(self) -> "tuple[str, str | _core._Table]":
        if self.columns is None:
            return self.symbol, self.name
        rows = len(self.columns[0].values) if self.columns else 0
        columns = [(each.header, each.values, each.zone is not None, each.utc_offsets()) for each in self.columns]
        return self.symbol, (self.name, rows, self.is_indexed, columns)

    def copy(self) -> "Source":
        if self.columns is None:
            return self
        return self._replace(columns=[column._replace(values=column.values.copy()) for column in self.columns])

    def zone(self, roles: list[str]) -> datetime.tzinfo:
        """That of its times. The roles are those of its columns, where they are known."""
        columns = self.columns or []
        if len(roles) == len(columns):
            return columns[roles.index("time")].zone or datetime.timezone.utc
        return next((column.zone for column in columns if column.zone), datetime.timezone.utc)


class _Reading(NamedTuple):
    symbols: dict[str, Symbol]
    warnings: list[str]


def _read(sources: list[Source], reading: Settings, expect: Expect) -> _Reading:
    given, picked = [source.for_engine() for source in sources], reading.get("symbol", [])
    found, warnings, roles, layout = perform(lambda _: _core.read_symbols(given, reading, picked, expect))
    by_symbol, is_alone = {source.symbol: source for source in sources}, len(found) == 1
    symbols = {}
    for name, bars in found.items():
        zone = by_symbol.get(name, sources[0]).zone(roles) if bars.is_zoned() else None
        has_volume = "volume" in roles if is_alone else bars.has_volume()
        symbols[name] = Symbol(
            bars, zone, has_volume, is_alone and not {"newest first", "sorted by time"}.isdisjoint(layout)
        )
    return _Reading(symbols, warnings)


@functools.cache
def _demo() -> _Reading:
    return _read([Source("", "demo")], {}, Expect.ONE_SYMBOL)


def _is_same(kept: Column, given: Column) -> bool:
    if (kept.header, kept.zone) != (given.header, given.zone):
        return False
    if isinstance(kept.values, list) or isinstance(given.values, list):
        return type(kept.values) is type(given.values) and kept.values == given.values
    return kept.values.dtype == given.values.dtype and np.array_equal(kept.values.view("i8"), given.values.view("i8"))


# A loop of sweeps passes one table again and again, and comparing it with a copy is quicker than reading it.
# This holds the last table's reading, for as long as that table lives.
_last_table: dict[str, tuple[object, list[Column], _Reading, object]] = {}


def _read_unless_known(sources: list[Source], reading: Settings, expect: Expect, owner: object) -> _Reading:
    if sources == [Source("", "demo")] and reading.keys() <= {"bars", "threads"}:
        return _demo()
    # A copy also cannot change while the engine reads it.
    if any(source.columns is None for source in sources) or not type(owner).__weakrefoffset__:
        return _read([source.copy() for source in sources], reading, expect)
    key = (reading, expect, [(each.symbol, each.name, len(each.columns or ()), each.is_indexed) for each in sources])
    last = _last_table.get("")
    if last is not None and last[0] == key and all(map(_is_same, last[1], _columns_in(sources))):
        return last[2]
    sources = [source.copy() for source in sources]
    result = _read(sources, reading, expect)
    _last_table[""] = (key, _columns_in(sources), result, weakref.ref(owner, lambda _: _last_table.clear()))
    return result


def _columns_in(sources: list[Source]) -> list[Column]:
    return [column for source in sources for column in source.columns or ()]


def _is_table_or_path(data: Any) -> bool:
    if isinstance(data, pd.Series):
        return False
    is_rows = isinstance(data, list) and data and isinstance(data[0], list | tuple | dict)
    return bool(is_path(data) or is_rows or hasattr(data, "columns") or getattr(data, "ndim", 1) == 2)


def is_collection(data: object) -> bool:
    """Of symbols, as against a dict of columns or a list of rows."""
    if isinstance(data, Mapping):
        return bool(data) and all(map(_is_table_or_path, data.values()))
    return isinstance(data, list | tuple) and bool(data) and (is_path(data[0]) or hasattr(data[0], "columns"))


def _one_source(symbol: str, name: str, data: object, reading: Settings) -> Source:
    if is_path(data):
        return Source(symbol, path(name, data))
    if is_collection(data):
        raise InputError.at(name, "holds several symbols", "give one")
    frames = split_tickers(as_pandas(data, name))
    if len(frames) != 1:
        raise InputError.at(name, f"holds the tickers {list(frames)}, and only one can stand here", "select one")
    return Source(symbol, name, *columns_of(frames.popitem()[1], guesses_roles="columns" not in reading))


def _named_sources(data: Mapping[Any, object], reading: Settings) -> list[Source]:
    if "" in data:
        raise InputError.at("data", "a symbol has an empty name", 'name each, as in {"btc": btc, "eth": eth}')
    return [_one_source(text("data", name), name, each, reading) for name, each in data.items()]


def _sources_of(data: Any, reading: Settings, expect: Expect) -> list[Source]:
    if is_path(data):
        return [Source("", path("data", data))]
    if is_collection(data) and isinstance(data, Mapping):
        return _named_sources(data, reading)
    if is_collection(data):
        if not all(map(is_path, data)):
            raise InputError.at("data", "several tables need names", 'give a dict, as in {"btc": btc, "eth": eth}')
        return [Source("", path("data", each)) for each in data]
    frame = as_pandas(data, "data")
    is_universe = expect != Expect.SERIES or "symbol" in reading
    if frame.columns.nlevels == 1:
        return [_one_source("", "data", with_tickers_as_text(frame) if is_universe else frame, reading)]
    tickers = split_tickers(frame)
    if len(tickers) == 1:
        return [_one_source(ticker, "data", each, reading) for ticker, each in tickers.items()]
    # yfinance leaves blank columns for a download that failed.
    if failed := [ticker for ticker, each in tickers.items() if each.empty and "symbol" not in reading]:
        warn([f"data: left out the tickers with no prices: {', '.join(failed)}"])
    return _named_sources({ticker: each for ticker, each in tickers.items() if ticker not in failed}, reading)


def _reading_of(settings: Settings) -> Settings:
    return {key: settings[key] for key in _READING_KEYS if settings.get(key)}


def read_symbols(data: object, settings: Settings, expect: Expect) -> dict[str, Symbol]:
    """Every symbol of any `data` argument that the keyword `symbol` keeps, in the order given."""
    reading = _reading_of(settings)
    symbols, warnings = _read_unless_known(_sources_of(data, reading, expect), reading, expect, data)
    warn(warnings)
    return dict(symbols)


def read_one(data: object, settings: Settings, name: str = "data") -> Symbol:
    reading = _reading_of(settings | {"symbol": None})
    symbols, warnings = _read_unless_known([_one_source("", name, data, reading)], reading, Expect.ONE_SYMBOL, data)
    warn(warnings)
    return next(iter(symbols.values()))


def lifetimes_of(symbols: dict[str, Symbol]) -> pd.DataFrame:
    table = _core.lifetimes({name: symbol.bars for name, symbol in symbols.items()})
    for column in ("first_time", "last_time"):
        table[column] = next(iter(symbols.values())).time_index(table[column])
    return pd.DataFrame(table).astype({"bars": "int64", "missing": "Int64"}).set_index("symbol")
