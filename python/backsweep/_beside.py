"""The tables beside the data: other symbols, funding, members, instruments and a benchmark."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from backsweep import _core
from backsweep._data import Source, is_collection, is_path, read_one
from backsweep._errors import InputError, warn
from backsweep._keywords import ReadOptions
from backsweep._running import perform
from backsweep._settings import Settings, path, settings_of, text
from backsweep._tables import as_csv, as_pandas, columns_of

_LIST_READERS: dict[str, Callable[[Any, Settings], object]] = {
    "members": _core.read_members,
    "instruments": _core.read_instruments,
    "compare": _core.read_trade_list,
}


def _own_settings(options: Mapping[str, Any], settings: Settings, names: list[str]) -> dict[str, Settings]:
    """The options for reading each of those tables. Few are inherited, since one layout says nothing of another."""
    shared: Settings = {key: settings[key] for key in ("timezone", "repair", "threads") if key in settings}
    shared["bars"] = settings.get("bars") or settings.get("trade_bars")
    shared["adjusted_if_present"] = settings.get("adjusted") or None
    own = options.get("read_as") or {}
    example = 'as in {"btc": {"time_format": "dmy"}}'
    if not isinstance(own, Mapping) or not all(isinstance(each, Mapping) for each in own.values()):
        raise InputError(f"`read_as` takes a dict of names and options, {example}")
    for name, given in own.items():
        if name not in names:
            raise InputError.at(
                "`read_as`",
                f"{name!r} is not one of `others`, or funding, members, instruments, benchmark or compare",
                f"name one, {example}",
            )
        for key in given.keys() - ReadOptions.__annotations__:
            raise InputError.at("`read_as`", f"{key!r} is not an option for reading", f"give one, {example}")
        if "adjusted" in given:
            own = {**own, name: {**given, "adjusted_if_present": None}}
    # A chart's zone has nothing to do with the data's.
    is_chart = "compare" in names and options.get("compare") is not None
    inherited = {name: {} if is_chart and name == "compare" else shared for name in names}
    return {name: settings_of({**inherited[name], **own.get(name, {})}) for name in names}


def _funding_source(symbol: str, funding: object) -> Source:
    name = f"funding ({symbol})" if symbol else "funding"
    if is_path(funding):
        return Source(symbol, path(name, funding))
    if isinstance(funding, pd.Series) and funding.name is None:
        funding = funding.rename("funding_rate")
    return Source(symbol, name, *columns_of(as_pandas(funding, name), guesses_roles=False))


def _read_fundings(funding: Any, own: Settings, names: list[str], is_portfolio: bool, are_picked: bool) -> Settings:
    is_dated = isinstance(funding, pd.DataFrame) and isinstance(funding.index, pd.DatetimeIndex)
    if is_dated and funding.columns.isin(names).any():
        table = funding.loc[:, funding.columns.isin(names)].dropna(axis=1, how="all")
        funding = {symbol: rates.dropna().rename(None) for symbol, rates in table.items()}
    is_by_symbol = isinstance(funding, Mapping) and (is_collection(funding) or any(key in names for key in funding))
    given = funding.items() if is_by_symbol else [("", funding)]
    sources = [_funding_source(text("funding", symbol), each).for_engine() for symbol, each in given]
    shared, by_symbol, warnings = perform(
        lambda _: _core.read_fundings(sources, own, sorted(names), is_portfolio, are_picked)
    )
    warn(warnings)
    return {"symbol_fundings": by_symbol} | ({} if shared is None else {"funding": shared})


def _read_list(name: str, table: object, own: Settings) -> object:
    source = path(name, table) if is_path(table) else (name, as_csv(table, name))
    return perform(lambda _: _LIST_READERS[name](source, own))


def read_beside(options: Mapping[str, object], settings: Settings, names: list[str], is_portfolio: bool) -> Settings:
    """Reads `others`, `funding`, `members`, `instruments`, `benchmark` and `compare`, for these symbols."""
    others = options.get("others")
    if others is not None and not isinstance(others, Mapping):
        raise InputError('`others` takes a dict of names and data, as in {"btc": "btcusdt.csv"}')
    keywords = ("funding", "benchmark", *_LIST_READERS)
    tables = {name: options[name] for name in keywords if options.get(name) is not None}
    own = _own_settings(options, settings, [*(others or ()), *tables])
    beside: Settings = {}
    if others is not None:
        beside["others"] = {text("others", name): read_one(data, own[name], name).bars for name, data in others.items()}
    if "benchmark" in tables:
        beside["benchmark"] = ("benchmark", read_one(tables.pop("benchmark"), own["benchmark"], "benchmark").bars)
    if "funding" in tables:
        beside |= _read_fundings(tables.pop("funding"), own["funding"], names, is_portfolio, "symbol" in settings)
    return beside | {name: _read_list(name, table, own[name]) for name, table in tables.items()}
