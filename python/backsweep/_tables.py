"""Takes any kind of table apart into columns of numbers, times or text. The engine decides what they mean."""

import datetime
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from backsweep._errors import InputError

CCXT_COLUMNS = ["time", "open", "high", "low", "close", "volume"]
_NUMERIC_OBJECTS = {"boolean", "decimal", "floating", "integer", "mixed-integer-float", "empty"}
# Below 19700101, an index with no name is row numbers and no time.
_LEAST_TIME_NUMBER = 10**7
_MOST_DAYS = 100_000
_MOST_TIMES_OF_DAY = 12
_DAY = 86_400 * 10**6
# From here on, a whole number over a column is a ticker such as 7203, and not a position.
_LEAST_TICKER_NUMBER = 100


class Column(NamedTuple):
    header: str
    values: NDArray[np.float64] | NDArray[np.int64] | list[str]  # Numbers, microseconds or text.
    zone: datetime.tzinfo | None = None

    def utc_offsets(self) -> NDArray[np.int64] | None:
        """Of times that could be a day or more apart, whose zone decides their dates."""
        if self.zone is None:
            return None
        # A long table of daily bars has many rows, but few times of day.
        if len(self.values) > _MOST_DAYS and len(np.unique(np.asarray(self.values)[:5000] % _DAY)) > _MOST_TIMES_OF_DAY:
            return None
        times = pd.DatetimeIndex(np.asarray(self.values).view("datetime64[us]"))
        offsets = times.tz_localize("UTC").tz_convert(self.zone).tz_localize(None).to_numpy().view(np.int64)
        offsets = offsets - np.asarray(self.values)
        return offsets if offsets.any() else None


def as_pandas(table: Any, name: str) -> pd.DataFrame:
    if isinstance(table, pd.DataFrame):
        return table
    if isinstance(table, pd.Series):
        return table.to_frame("" if table.name is None else table.name)
    try:
        if hasattr(table, "__arrow_c_stream__"):
            import pyarrow as pa

            frame: pd.DataFrame = pa.table(table).to_pandas(date_as_object=False)
            return frame
        if isinstance(table, list | tuple | Mapping | np.ndarray):
            return pd.DataFrame(dict(table) if isinstance(table, Mapping) else table)
    except (ValueError, TypeError, NotImplementedError) as error:
        raise InputError.at(name, f"cannot be read as a table: {error}") from error
    hint = (
        "call its collect() first" if hasattr(table, "collect") else "give a path, or a pandas, Polars or Arrow table"
    )
    raise InputError.at(name, f"a value of type {type(table).__name__} is no table", hint)


def split_tickers(frame: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """yfinance heads its columns with a price and a ticker, in either order."""
    if frame.columns.nlevels == 1:
        return {"data": frame}
    levels = [{str(label).lower() for label in frame.columns.get_level_values(n)} for n in range(frame.columns.nlevels)]
    if len(levels) != 2 or ("close" in levels[0]) == ("close" in levels[1]):
        raise InputError.at(
            "data", "of two levels of columns, one must be tickers and one prices such as Close", "flatten them"
        )
    tickers = frame.columns.get_level_values(1 if "close" in levels[0] else 0)
    prices = frame.columns.get_level_values(0 if "close" in levels[0] else 1)
    # `frame["forecast"] = ...` leaves the second level empty, and that column is for every ticker.
    is_shared = frame.columns.get_level_values(1) == ""
    headers = np.where(is_shared, frame.columns.get_level_values(0), prices)
    split = {}
    for ticker in tickers[~is_shared].unique():
        is_own = (tickers == ticker) & ~is_shared
        # The index is that of all the tickers, whose markets close on different days.
        has_bar = frame.loc[:, is_own].notna().any(axis=1).to_numpy() | bool((is_own | is_shared).all())
        split[str(ticker)] = frame.loc[has_bar, is_own | is_shared].set_axis(headers[is_own | is_shared], axis=1)
    return split


def with_tickers_as_text(frame: pd.DataFrame) -> pd.DataFrame:
    labels = frame.columns.to_numpy()
    if labels.dtype.kind not in "iu" or len(labels) < 2 or labels.max() < max(_LEAST_TICKER_NUMBER, len(labels)):
        return frame
    return frame.rename(columns=str)


def as_csv(table: Any, name: str) -> str:
    """A small table of symbols. An index that is not row numbers counts as its first columns."""
    frame = as_pandas(table, name)
    is_numbered = frame.index.name is None and frame.index.dtype.kind in "iu"
    has_header = any(isinstance(label, str) for label in frame.columns)
    return frame.to_csv(
        index=not is_numbered, index_label=frame.index.names if any(frame.index.names) else "symbol", header=has_header
    )


def _as_text(header: str, values: "pd.Series[Any] | pd.Index[Any]") -> Column:
    return Column(
        header,
        ["" if blank else str(cell) for cell, blank in zip(values.tolist(), np.asarray(values.isna()), strict=True)],
    )


def _as_times(header: str, values: "pd.Series[Any] | pd.Index[Any]") -> Column:
    times = pd.DatetimeIndex(values)
    try:
        times = times if times.unit == "us" else times.as_unit("us")
    except ValueError as error:
        raise InputError.at(header or "the index", str(error), "check the unit of the times") from error
    in_utc = times if times.tz is None else times.tz_convert(None)
    return Column(header, np.ascontiguousarray(in_utc.to_numpy().view(np.int64)), times.tz)


def _column(label: object, values: "pd.Series[Any] | pd.Index[Any]") -> Column:
    header = label if isinstance(label, str) else ""
    if isinstance(values.dtype, pd.PeriodDtype):
        values = pd.PeriodIndex(values).to_timestamp()
    if isinstance(values.dtype, pd.CategoricalDtype):
        values = values.astype(object)
    if values.dtype.kind == "M":
        return _as_times(header, values)
    if values.dtype.kind in "biuf":
        plain = isinstance(values.dtype, np.dtype)
        return Column(
            header,
            np.ascontiguousarray(values.to_numpy() if plain else values.to_numpy(float, na_value=np.nan), np.float64),
        )
    if pd.api.types.infer_dtype(values.astype(object)) in _NUMERIC_OBJECTS:
        return Column(header, np.array([np.nan if pd.isna(cell) else float(cell) for cell in values], np.float64))
    return _as_text(header, values)


def _index_columns(frame: pd.DataFrame) -> Iterator[Column]:
    for level, name in enumerate(frame.index.names):
        values = frame.index.get_level_values(level)
        if name is not None or values.dtype.kind not in "iu" or (len(values) and values.max() >= _LEAST_TIME_NUMBER):
            yield _column(name, values)


def columns_of(frame: pd.DataFrame, guesses_roles: bool) -> tuple[list[Column], bool]:
    """The index comes first. Also says whether the first column is an index of times."""
    index = list(_index_columns(frame))
    columns = index + [_column(label, values) for label, values in frame.items()]
    if guesses_roles and len(columns) == len(CCXT_COLUMNS) and not any(column.header for column in columns):
        columns = [column._replace(header=header) for column, header in zip(columns, CCXT_COLUMNS, strict=True)]
    return columns, isinstance(frame.index, pd.DatetimeIndex | pd.PeriodIndex)
