"""Combinatorial purged cross-validation."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import pandas as pd

from backsweep import _core
from backsweep._job import deliver, make_job
from backsweep._keywords import CrossValidationOptions, Data, Strategy
from backsweep._notebook import Charts, table
from backsweep._research import research
from backsweep._results import dates_of, parameter_columns, whole_if_exact
from backsweep._signatures import takes

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CrossValidationResult:
    """The paths that the splits' test groups make through all the bars.

    Attributes:
        paths: The metrics of each path.
        spread: For each metric, its lowest, median, highest, mean and deviation over the paths, and buy-and-hold's.
        summary: The same as one row, with the counts of groups, splits and paths.
        splits: Each split's test groups, the paths that those go into, its train windows, and the row that it chose.
        groups: The start and the end of each group, the end excluded.
        returns: The growth of equity on each day with bars, as a fraction, with a column for each path.
        buy_and_hold_returns, benchmark: As in a RunResult.
    """

    paths: pd.DataFrame
    spread: pd.DataFrame
    summary: pd.Series[Any]
    splits: pd.DataFrame
    groups: pd.DataFrame
    returns: pd.DataFrame
    buy_and_hold_returns: pd.Series[float]
    benchmark: str
    _text: str
    _charts: Charts = field(default_factory=Charts)

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return table(self.spread) + self._charts.frame()


def _with_counts(columns: dict[str, Any], *counts: str) -> pd.DataFrame:
    return pd.DataFrame(
        {name: whole_if_exact(values) if name in counts else values for name, values in columns.items()}
    )


@takes(CrossValidationOptions)
def cross_validate(strategy: Strategy, data: Data, **options: Unpack[CrossValidationOptions]) -> CrossValidationResult:
    """For each way to set some groups of bars aside, chooses the best row on the rest and trades it in those.

    Args:
        groups, test_groups: How many groups the bars are cut into, and how many each split tests; by default 10 and 3.
        purge: Bars, or a duration such as "5d", left out of training on both sides of a test group.
        embargo: More that are left out after it; by default the grid's longest warm-up.

    Those are skfolio's n_folds, n_test_folds, purged_size and embargo_size. `where` and `sort` make the choice. The
    other arguments are as for `sweep`.
    """
    job = make_job(strategy, data, options)
    answer = deliver(research(_core.Subject.cross_validate, job, options.get("client")), job.settings)
    paths = _with_counts(answer["paths"], "path", "trades")
    paths.attrs = answer["facts"]
    chosen = parameter_columns(answer["parameters"])
    bounds = {name: job.symbol.time_index(times) for name, times in answer["groups"].items()}
    summary = _with_counts(answer["summary"], "groups", "test_groups", "splits", "paths")
    dates = dates_of(answer)
    return CrossValidationResult(
        paths=paths,
        spread=pd.DataFrame(answer["spread"]).set_index("metric"),
        summary=summary.astype(object).iloc[0].rename(None),
        splits=_with_counts(answer["splits"] | chosen, "split.number"),
        groups=pd.DataFrame(bounds, pd.RangeIndex(1, len(bounds["start"]) + 1, name="group")),
        returns=pd.DataFrame(dict(enumerate(answer["returns"], 1)), dates).rename_axis(columns="path"),
        buy_and_hold_returns=pd.Series(answer["buy_and_hold_returns"], dates, name="buy_and_hold").astype(float),
        benchmark=answer["benchmark"],
        _charts=Charts(answer),
        _text=answer["text"].strip("\n"),
    )
