"""The engine's answers as pandas objects."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from backsweep._catalog import ACCOUNT_COLUMNS
from backsweep._comparison import Comparison, comparison_of
from backsweep._data import Symbol
from backsweep._equity_plot import plot_equity
from backsweep._job import Answer
from backsweep._notebook import Charts, beside_benchmark, paragraph, positions_table, preformatted, table, with_charts
from backsweep._params import Column

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COUNTS = {"trades", "worst_trades", "bars_held", "fold", "folds", "trials", "sample_days"}
_FLAGS = {"touched_both", "is_real", "beats_holding", "is_too_good", "awaits_entry"}
_TEXTS = {"side", "reason", "symbol", "action", "type", "moment", "id", "entry_id", "exit_id"}
_TIMES = {"time", "entry_time", "exit_time", "train_from", "train_to", "test_from", "test_to"}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class _Traded:
    trades: pd.DataFrame
    equity: pd.Series[float]
    buy_and_hold: pd.Series[Any]
    buy_and_hold_equity: pd.Series[float]
    fills: pd.DataFrame = field(default_factory=pd.DataFrame)
    returns: pd.Series[float] = field(default_factory=pd.Series)
    buy_and_hold_returns: pd.Series[float] = field(default_factory=pd.Series)
    benchmark: str = "buy-and-hold"
    _start_equity: float = 1
    _charts: Charts = field(default_factory=Charts)

    def plot(self, *, log: bool = False, ax: Axes | None = None) -> Axes:
        """Draws the equity beside that of buy-and-hold, and shades the drawdowns."""
        return plot_equity(
            self.equity, self.buy_and_hold_equity, self.benchmark, self._start_equity, self._title(), log, ax
        )

    def _title(self) -> str:
        raise NotImplementedError


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RunResult(_Traded):
    """One combination in full.

    Attributes:
        params: Its parameters.
        row: Its parameters and metrics, as in a sweep.
        trades: A row for each closed trade.
        fills: A row for each fill, with its units, price and fee.
        position: What is still open, with its entry and its profit so far. None if nothing is, and in a portfolio.
        positions: The same as a table, with a row for each position.
        equity: At each close, from a start of 1, or of `cash` if that is given.
        returns: The growth of equity on each day with bars, as a fraction, by date. QuantStats takes it as it is.
        buy_and_hold, buy_and_hold_equity, buy_and_hold_returns: The same for a long that is never closed, or for an
            equal weight of a portfolio's symbols, or for the `benchmark` that was given.
        benchmark: Says which of those it is.
        after_warm_up: The metrics of both from the first decision, as the columns "strategy" and "buy_and_hold".
            None if the strategy can decide on the first bar.
        comparison: With `compare`, how the trades agree with TradingView's list. Otherwise None.

    A portfolio also has these, which are otherwise None:
        holdings: A row for each symbol held at each close, with its units, price, value and weight. Where that
            would be over ten million rows, it has each day's last close.
        weights: The weights alone, with a row for each of those closes and a column for each symbol that was ever held.
        contributions: By symbol, its trades, its profit with that of an open trade, and its share of the whole.
        turnover: The value traded in a year, as a multiple of equity.
        admissions: How many entries found "no_slot" or "no_room", and how many were "cut" to the room.
    """

    params: dict[str, Any]
    row: pd.Series[Any]
    after_warm_up: pd.DataFrame | None = None
    comparison: Comparison | None = None
    position: pd.Series[Any] | None = None
    positions: pd.DataFrame = field(default_factory=pd.DataFrame)
    holdings: pd.DataFrame | None = None
    contributions: pd.DataFrame | None = None
    turnover: float | None = None
    admissions: dict[str, int] | None = None
    _holding_times: pd.DatetimeIndex | None = None

    @property
    def weights(self) -> pd.DataFrame | None:
        if self.holdings is None:
            return None
        wide = self.holdings.pivot(index="time", columns="symbol", values="weight")
        return wide.reindex(self._holding_times).fillna(0.0)

    def _title(self) -> str:
        return _described(self.params)

    def __repr__(self) -> str:
        if self.comparison is not None:
            return repr(self.comparison)
        held = self.positions if self.position is None else self.position
        return self.row.to_string() + ("" if held.empty else "\n\nStill open:\n" + held.to_string())

    def _repr_html_(self) -> str:
        if self.comparison is not None:
            summary = preformatted(repr(self.comparison))
        else:
            summary = beside_benchmark(self.row.iloc[len(self.params) :], self.buy_and_hold, self.benchmark)
        return (
            paragraph(self._title(), is_title=True) + summary + positions_table(self.positions) + self._charts.frame()
        )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class OrdersResult:
    """Where the account stands after the last bar.

    Attributes:
        params: The combination.
        time, equity: Of that bar; the equity is in money.
        position: What is held, with its entry and its profit so far. None if nothing is, and in a portfolio.
        positions: The same as a table, with a row for each position.
        orders: A row for each order of the next bar, the market orders first. Units are negative for a sale.
        fills: What filled at that very close, as with fill="close". The position counts it already.
    """

    params: dict[str, Any]
    time: pd.Timestamp
    equity: float
    position: pd.Series[Any] | None
    orders: pd.DataFrame
    fills: pd.DataFrame
    positions: pd.DataFrame = field(default_factory=pd.DataFrame)
    _text: str

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return preformatted(self._text)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class WalkForwardResult(_Traded):
    """Each fold's choice, and the test windows end to end.

    Attributes:
        folds: Each fold's windows, chosen parameters and metrics in the test window.
        train: The same metrics in each fold's train window.
        summary: The metrics of the test windows end to end, and how they compare with the train windows.
        trades, fills, equity, returns, and those of buy_and_hold: As in a RunResult.
        next_params: What the latest bars choose for the next window, or None if no row passes there.
        is_real, verdict, years, shuffled_sharpes: As in an Audit.
    """

    folds: pd.DataFrame
    train: pd.DataFrame
    summary: pd.Series[Any]
    next_params: dict[str, Any] | None
    is_real: bool
    verdict: str
    years: pd.DataFrame
    shuffled_sharpes: pd.Series[float]
    _text: str

    def _title(self) -> str:
        return f"Out of sample, {len(self.folds)} test windows end to end"

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        summary = beside_benchmark(self.summary, self.buy_and_hold, self.benchmark)
        return paragraph(self._title(), is_title=True) + paragraph(self.verdict) + summary + self._charts.frame()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Audit:
    """Whether a sweep's best row is more than the luckiest of its trials.

    Attributes:
        rows: The sweep.
        params: The parameters of the row that is judged.
        summary: Every figure, such as luck_probability, sharpe_low and break_even_fee_pct.
        stress_tests: That row a bar late and with doubled costs, and buy-and-hold.
        is_real, verdict: The judgement, as a flag and in words.
        caveats: What the audit cannot know.
        years: The row's results in each calendar year.
        shuffled_sharpes: What the same search reached on each shuffled market.
    """

    rows: pd.DataFrame
    params: dict[str, Any]
    summary: pd.Series[Any]
    stress_tests: pd.DataFrame
    is_real: bool
    verdict: str
    caveats: list[str]
    years: pd.DataFrame
    shuffled_sharpes: pd.Series[float]
    _charts: Charts = field(default_factory=Charts)
    _text: str

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        summary = paragraph(_described(self.params), is_title=True) + paragraph(self.verdict) + table(self.stress_tests)
        return summary + self._charts.frame()


def _described(params: dict[str, Any]) -> str:
    return "  ".join(f"{name}={value:{'g' * isinstance(value, float)}}" for name, value in params.items())


def whole_if_exact(values: NDArray[np.float64]) -> NDArray[Any]:
    with np.errstate(invalid="ignore"):
        whole = values.astype(np.int64)
    return whole if (whole == values).all() else values


def parameter_values(column: Column) -> NDArray[Any]:
    """Labels are text, or flags where they are true and false. A fold with no choice has None."""
    if not isinstance(column, tuple):
        return whole_if_exact(column)
    positions, labels = column
    are_flags = set(labels) <= {"true", "false"}
    names = np.array([*(label == "true" if are_flags else label for label in labels), None], object)
    values: NDArray[Any] = names[np.nan_to_num(positions, nan=-1).astype(np.intp)]
    return values.astype(bool) if are_flags and not np.isnan(positions).any() else values


def _typed(name: str, values: Any, symbol: Symbol) -> Any:
    if name in _TIMES:
        return symbol.time_index(values.astype(np.int64))
    if name in _COUNTS:
        return whole_if_exact(values)
    if name in _TEXTS:
        return pd.Series(list(values), dtype=str)
    return values.astype(bool) if name in _FLAGS else values


def _table(columns: dict[str, Any], symbol: Symbol) -> dict[str, Any]:
    return {name: _typed(name, values, symbol) for name, values in columns.items()}


def parameter_columns(columns: dict[str, Column]) -> dict[str, NDArray[Any]]:
    return {name: parameter_values(values) for name, values in columns.items()}


def _first_row(columns: dict[str, Any]) -> dict[str, Any]:
    return {name: values.item(0) if isinstance(values, np.ndarray) else values[0] for name, values in columns.items()}


def _series(columns: dict[str, Any]) -> pd.Series[Any]:
    return pd.Series(_first_row(columns), dtype=object)


def dates_of(answer: Answer) -> pd.DatetimeIndex:
    """The days of the daily returns. They have no zone, whatever the bars' is."""
    return pd.DatetimeIndex(answer["date"].astype("datetime64[us]"), name="date")


def _traded(answer: Answer, symbol: Symbol) -> dict[str, Any]:
    index = symbol.time_index(answer["time"])
    dates = dates_of(answer)
    return {
        "fills": pd.DataFrame(_table(answer["fills"], symbol)),
        "returns": pd.Series(answer["returns"], dates, name="strategy"),
        "buy_and_hold_returns": pd.Series(answer["buy_and_hold_returns"], dates, name="buy_and_hold"),
        "benchmark": answer["benchmark"],
        "_charts": Charts(answer),
        "_start_equity": answer["start_equity"],
        "trades": pd.DataFrame(_table(answer["trades"], symbol)),
        "equity": pd.Series(answer["equity"], index, name="equity"),
        "buy_and_hold": _series(_table(answer["buy_and_hold"], symbol)),
        "buy_and_hold_equity": pd.Series(answer["buy_and_hold_equity"], index, name="buy_and_hold_equity"),
    }


def _positions(answer: Answer, symbol: Symbol) -> dict[str, Any]:
    columns = _table(answer["position"], symbol)
    is_one = "symbol" not in columns and len(columns["units"]) > 0
    return {"position": _series(columns) if is_one else None, "positions": pd.DataFrame(columns)}


def _portfolio(answer: Answer, symbol: Symbol) -> dict[str, Any]:
    if "portfolio" not in answer:
        return {}
    portfolio = answer["portfolio"]
    held = portfolio["holdings"]
    names = pd.Series(portfolio["symbols"], dtype=str).array.take(held["symbol"].astype(np.intp))
    return {
        "holdings": pd.DataFrame(held | {"time": _typed("time", held["time"], symbol), "symbol": names}, copy=False),
        "contributions": pd.DataFrame(_table(portfolio["contributions"], symbol)).set_index("symbol"),
        "_holding_times": symbol.time_index(answer["time"][portfolio["holding_bars"]]),
        "turnover": portfolio["turnover"],
        "admissions": portfolio["admissions"],
    }


def _facts(answer: Answer) -> dict[Any, Any]:
    """A parameter may have the name of a metric of the account, so a table with such metrics says which they are."""
    named = [name for name in answer["metrics"] if name in ACCOUNT_COLUMNS]
    return {**answer["facts"], **({"account_metrics": named} if named else {})}


def rows_of(answer: Answer, symbol: Symbol) -> pd.DataFrame:
    names = {"symbol": pd.Series(answer["symbol"], dtype=str)} if "symbol" in answer else {}
    rows = pd.DataFrame(names | parameter_columns(answer["parameters"]) | _table(answer["metrics"], symbol), copy=False)
    rows.attrs = _facts(answer)
    return with_charts(rows, answer)


def run_of(answer: Answer, symbol: Symbol) -> RunResult:
    parameters = parameter_columns(answer["parameters"])
    row = _series(parameters | _table(answer["metrics"], symbol))
    row.attrs = answer["facts"]
    sides = [_series(_table(metrics, symbol)) for metrics in answer.get("after_warm_up", ())]
    ready = pd.concat(sides, axis=1, keys=["strategy", "buy_and_hold"]) if sides else None
    return RunResult(
        params=_first_row(parameters),
        row=row,
        after_warm_up=ready,
        comparison=comparison_of(answer["comparison"], symbol) if "comparison" in answer else None,
        **_positions(answer, symbol),
        **_portfolio(answer, symbol),
        **_traded(answer, symbol),
    )


def orders_of(answer: Answer, symbol: Symbol) -> OrdersResult:
    return OrdersResult(
        params=_first_row(parameter_columns(answer["parameters"])),
        time=symbol.time_index(answer["time"])[0],
        equity=answer["equity"],
        orders=pd.DataFrame(_table(answer["orders"], symbol)),
        fills=pd.DataFrame(_table(answer["fills"], symbol)),
        _text=answer["text"].strip("\n"),
        **_positions(answer, symbol),
    )


def values_of(answer: Answer, symbol: Symbol) -> pd.Series[float]:
    values: NDArray[np.float64] = answer["values"]
    times = symbol.time_index(answer["time"])
    if not answer["symbols"]:
        return pd.Series(values, times)
    names = pd.Index(answer["symbols"], name="symbol").take(answer["symbol"])
    return pd.Series(values, pd.MultiIndex.from_arrays([times, names]))


def _judgement(answer: Answer) -> dict[str, Any]:
    return {
        "is_real": answer["is_real"],
        "verdict": answer["verdict"],
        "years": pd.DataFrame(answer["years"]).astype({"year": "int64", "days": "int64"}).set_index("year"),
        "shuffled_sharpes": pd.Series(answer["shuffled_sharpes"], name="sharpe"),
        "_text": answer["text"].strip("\n"),
    }


def walk_forward_of(answer: Answer, symbol: Symbol) -> WalkForwardResult:
    windows = _table(answer["windows"], symbol)
    parameters = parameter_columns(answer["parameters"])
    folds = pd.DataFrame(windows | parameters | _table(answer["metrics"], symbol))
    folds.attrs = _facts(answer)
    next_params = _first_row(parameter_columns(answer["next_parameters"]))
    return WalkForwardResult(
        folds=folds,
        train=pd.DataFrame({"fold": windows["fold"]} | parameters | _table(answer["train_metrics"], symbol)),
        summary=_series(_table(answer["summary"], symbol)),
        next_params=None if any(pd.isna(value) for value in next_params.values()) else next_params,
        **_judgement(answer),
        **_traded(answer, symbol),
    )


def audit_of(answer: Answer, symbol: Symbol) -> Audit:
    audit = answer["audit"]
    parameters = parameter_columns(audit["params"])
    summary = _series(parameters | _table(audit["summary"], symbol))
    tests = pd.DataFrame(audit["stress_tests"], columns=["test", "return_pct", "sharpe", "max_drawdown_pct", "trades"])
    return Audit(
        rows=rows_of(answer, symbol),
        _charts=Charts(answer),
        params=_first_row(parameters),
        summary=summary,
        stress_tests=tests.astype({"trades": "int64"}).set_index("test"),
        caveats=audit["caveats"],
        **_judgement(audit),
    )
