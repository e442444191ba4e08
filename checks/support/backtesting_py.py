"""Runs backtesting.py."""

from collections.abc import Callable
from contextlib import redirect_stderr
from io import StringIO
from typing import Any

import backtesting
import pandas as pd


def run_backtesting(bars: pd.DataFrame, on_close: Callable[[Any], None], **options: Any) -> Any:
    """`on_close` is given the strategy at each bar, and `options` are those of a Backtest."""
    strategy = type("Checked", (backtesting.Strategy,), {"init": lambda _: None, "next": on_close})
    frame = bars.set_index(pd.to_datetime(bars["time"])).drop(columns="time").rename(columns=str.title)
    with redirect_stderr(StringIO()):  # a progress bar, and a warning about the trade still open
        return backtesting.Backtest(frame, strategy, **options).run()
