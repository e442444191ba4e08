"""The keywords that each function takes, and their types. They are the command line's options."""

from __future__ import annotations

import datetime
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeAlias, TypedDict

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from backsweep._options import OPTIONS

if TYPE_CHECKING:
    from distributed import Client

    from backsweep._signals import Signals


class ArrowTable(Protocol):
    """A table of Polars, pyarrow, DuckDB or any other library with Arrow's stream interface."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


Path: TypeAlias = str | os.PathLike[str]
Strategy: TypeAlias = "Path | Signals"
Table: TypeAlias = "pd.DataFrame | pd.Series[Any] | ArrowTable | NDArray[Any] | Sequence[Any] | Mapping[str, Any]"
Data: TypeAlias = "Path | Table"
Values: TypeAlias = "float | np.number[Any] | Moment | Iterable[float] | Iterable[Moment]"
Params: TypeAlias = "Mapping[str, Values] | pd.DataFrame | pd.Series[Any] | ArrowTable | Sequence[Mapping[str, Any]]"
Moment: TypeAlias = str | datetime.date | np.datetime64
Length: TypeAlias = "int | str | datetime.timedelta | np.timedelta64"


class ReadOptions(TypedDict, total=False):
    columns: str | Sequence[str] | Mapping[str, str | int] | None
    time_format: str | None
    decimal: Literal[".", ","] | None
    timezone: str | None
    repair: bool
    allow_negative: bool
    adjusted: bool
    times: Literal["auto", "open", "close"]
    encoding: str | None
    blanks: Literal["last", "zero"] | Mapping[str, Literal["last", "zero"]] | None
    price_divisor: float | None
    trade_bars: Length | None


class DataOptions(ReadOptions, total=False):
    symbol: str | Iterable[str] | None
    threads: int | None


class _BarsOptions(DataOptions, total=False):
    params: Params | None
    start: Moment | None
    end: Moment | None
    session: str | None
    bars: Length | None
    others: Mapping[str, Data] | None
    members: Data | None
    read_as: Mapping[str, ReadOptions] | None


class _ComputeOptions(_BarsOptions, total=False):
    precision: Literal["auto", "f64", "f32x2", "f32"]


class _Backend(TypedDict, total=False):
    backend: Literal["auto", "reference", "cpu", "cuda", "opencl"]
    device: str | None


class EvaluateOptions(_ComputeOptions, _Backend, total=False):
    strategy: Path | None


class _Rules(TypedDict, total=False):
    fee_pct: float
    round_trip_fee_pct: float
    slippage_pct: float
    funding: Data | Mapping[str, Data] | None
    borrow_pct: float
    maker_fee_pct: float | None
    fee_per_unit: float
    fee_per_order: float
    min_fee: float | None
    slippage_ticks: float
    interest_pct: float
    cash: float | None
    point_value: float
    lot: float
    tick: float
    limit_through_ticks: float
    instruments: Data | None
    fill: Literal["next-open", "close"]
    maintenance_pct: float
    reentry: Literal["level", "fresh"]
    entry_bar: Literal["worst", "close"]
    flat_at_session_end: bool
    delay: int
    magnify: bool


class _SimulateOptions(_ComputeOptions, _Rules, total=False):
    periods_per_year: float | None


class OrdersOptions(_BarsOptions, _Rules, _Backend, total=False):
    next_bar: Moment | None


class PrepareOptions(_SimulateOptions, _Backend, total=False):
    common_start: bool
    benchmark: Data | None


class _Shown(TypedDict, total=False):
    metrics: str | Sequence[str] | None
    verify: int | Literal["all"] | None
    progress: bool | None


class RunSelection(_Shown, total=False):
    report: Path | None


class _Ranking(TypedDict, total=False):
    where: str | None
    sort: str | None
    checkpoint: Path | None


class _Choice(RunSelection, _Ranking):
    pass


class Selection(_Choice, total=False):
    top: int | None
    shard: str | tuple[int, int] | None


class _Search(TypedDict, total=False):
    search: Literal["random", "sobol", "descent"] | None
    budget: int | None
    seed: int | None


class _Shared(TypedDict, total=False):
    client: Client | None


class ExplainOptions(_SimulateOptions, total=False):
    metrics: str | Sequence[str] | None


class RunOptions(PrepareOptions, RunSelection, total=False):
    compare: Data | None


class SweepOptions(PrepareOptions, Selection, _Search, _Shared, total=False):
    pool: bool


class CrossValidationOptions(PrepareOptions, _Choice, _Search, _Shared, total=False):
    groups: int
    test_groups: int
    purge: Length | None
    embargo: Length | None


class AuditOptions(PrepareOptions, _Choice, _Search, _Shared, total=False):
    top: int | None
    prior_trials: int
    permutations: int | Literal["auto"] | None


class WalkForwardOptions(PrepareOptions, _Choice, _Search, _Shared, total=False):
    gap: Length | None
    anchored: bool
    permutations: int | Literal["auto"] | None


# The options whose names Python keeps for itself, or that take several values here.
RENAMED = {option.name[2:]: key for key, option in OPTIONS.items() if key.replace("_", "-") != option.name[2:]}

# The options that are not keywords, and what stands in their place.
REPLACED = {
    "audit": "call backsweep.audit",
    "format": "use the result's to_csv, to_json or to_string",
    "output": "use the result's to_csv or to_parquet",
    "export": "use the result's to_csv or to_parquet",
    "trades": "use the trades of what run or walk_forward returns",
    "fills": "use the fills of what run or walk_forward returns",
    "equity": "use the equity of what run or walk_forward returns",
    "holdings": "use the holdings of what run returns",
    "contributions": "use the contributions of what run returns",
    "summary": "use the summary of what audit, walk_forward or cross_validate returns",
    "splits": "use the splits of what cross_validate returns",
}

EVERY_KEYWORD = {"train", "test", "compare"}.union(
    *(
        each.__annotations__
        for each in (EvaluateOptions, OrdersOptions, SweepOptions, AuditOptions, WalkForwardOptions)
    ),
    CrossValidationOptions.__annotations__,
)
