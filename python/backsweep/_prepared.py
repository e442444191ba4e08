"""Sweeps that are set up once and called many times."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

import pandas as pd
from numpy.typing import NDArray

from backsweep import _core
from backsweep._catalog import RESULT_COLUMNS
from backsweep._errors import InputError
from backsweep._job import Job, ask, make_job
from backsweep._keywords import Data, Params, PrepareOptions, RunSelection, Selection, Strategy
from backsweep._params import as_rows, axes_of, chosen_of, count_values, is_table, product, table_of
from backsweep._results import RunResult, parameter_columns, rows_of, run_of
from backsweep._running import perform
from backsweep._settings import Settings, settings_of
from backsweep._signatures import takes

if TYPE_CHECKING:
    from typing_extensions import Unpack


def start_engine(job: Job, **changes: object) -> _core.Prepared:
    subject = job.subject(**changes)
    return perform(lambda _: _core.Prepared(subject))


def sweep_table(engine: _core.Prepared, job: Job, params: object, settings: Settings) -> pd.DataFrame:
    """The rows keep the table's labels, so that they join back onto it."""
    table = table_of(params, engine.parameters())
    # Any input of a script may be a parameter, whether or not it is one yet.
    named = [name for name in table.index.names if name not in (None, *RESULT_COLUMNS)]
    answer = ask(engine.sweep, settings | {"chosen": chosen_of(table, named if job.is_pine else engine.parameters())})
    rows = rows_of(answer, job.symbol)
    rows.index = table.index[answer["index"].astype("int64")]
    return rows


class PreparedSweep:
    """A checked strategy with its bars and options, as `prepare` returns it.

    It keeps its back end, with any GPU context and buffers, between calls. Calls from several threads take turns.
    It pickles, and in another process it sets itself up again on first use.
    """

    def __init__(self, job: Job) -> None:
        self._job = job
        # By process: after a fork, the parent's engine may be locked by a thread that is no longer there.
        self._engines: dict[int, _core.Prepared] = {}

    def __reduce__(self) -> tuple[type[PreparedSweep], tuple[Job]]:
        return PreparedSweep, (self._job,)

    def __repr__(self) -> str:
        axes = " x ".join(f"{len(values)} {name}" for name, values in self.params.items())
        return f"<PreparedSweep of {self._job.strategy[1]} on {self._job.bar_count:,} bars: {axes or '1 row'}>"

    def _engine(self) -> _core.Prepared:
        return self._engines.get(os.getpid()) or self._engines.setdefault(os.getpid(), start_engine(self._job))

    @property
    def params(self) -> dict[str, NDArray[Any]]:
        """Each parameter's values in the grid."""
        return parameter_columns(self._engine().parameters())

    @property
    def combinations(self) -> int:
        """How many points of the grid meet every `require`."""
        return perform(self._engine().combinations, progress=None)

    @takes(Selection)
    def sweep(self, params: Params | None = None, **options: Unpack[Selection]) -> pd.DataFrame:
        """Runs the grid, or the combinations of `params`, which need not lie on it. See `backsweep.sweep`."""
        engine, settings = self._engine(), settings_of(options)
        if is_table(params):
            return sweep_table(engine, self._job, params, settings)
        if axes := axes_of(params, engine.parameters()):
            settings |= {"chosen": product(engine.parameters(), axes), "is_generated": True}
        return rows_of(ask(engine.sweep, settings), self._job.symbol)

    @takes(RunSelection)
    def run(self, params: Params | None = None, **options: Unpack[RunSelection]) -> RunResult:
        """Runs one combination, trade by trade. See `backsweep.run`."""
        axes = axes_of(params, self._engine().parameters())
        for name, axis in axes.items():
            if (count := count_values(axis)) != 1:
                raise InputError.at("`params`", f"run takes one combination, and {name} has {count} values", "give one")
        chosen = {name: as_rows(axis) for name, axis in axes.items()}
        return run_of(ask(self._engine().run, settings_of(options) | {"chosen": chosen}), self._job.symbol)


@takes(PrepareOptions)
def prepare(strategy: Strategy, data: Data, **options: Unpack[PrepareOptions]) -> PreparedSweep:
    """Reads the data and compiles the strategy once, for any number of sweeps and runs.

    It takes the keywords of `sweep` that decide a row's numbers. Those that select rows go to each call.
    """
    prepared = PreparedSweep(make_job(strategy, data, options))
    prepared._engine()
    return prepared
